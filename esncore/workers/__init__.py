"""Background work: jobs on threads, and the pools of processes that they can hand tasks to."""

import threading

from esncore import progress
from esncore.workers.jobs import Job


def finish(job):
    published = {}
    for _ in range(600):
        news, done = job.collect(0.1)
        published |= news
        if done:
            return published
    raise AssertionError("the job never ended")


def until(event, inside=None):
    def work(job):
        while not event.wait(0.01):
            progress.report("Working")
            if inside:
                inside.set()
        job.publish({"answer": 42})

    return work


def test_a_job_that_is_cancelled_ends():
    job = Job(until(threading.Event(), inside := threading.Event()))
    assert inside.wait(60)
    job.cancel()
    assert (finish(job), job.error) == ({}, "")


def test_only_a_value_error_is_shown_as_it_is():
    def raising(error):
        def work(job):
            raise error

        finish(job := Job(work))
        return job.error

    assert raising(ValueError("Lower the radius.")) == "Lower the radius."
    assert raising(KeyError("internals")).startswith("These settings could not be computed")

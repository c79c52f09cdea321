"""What several experiments have in common. Every other package here is an experiment."""

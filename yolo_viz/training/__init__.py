"""Training: data, the step, evaluation, saved runs and the queue."""

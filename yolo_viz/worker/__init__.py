"""The one process that runs TensorFlow for the server, and what it can be asked. ui/worker.py starts it."""

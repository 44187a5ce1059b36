"""Launch settings, paths, child processes, and importing TensorFlow."""

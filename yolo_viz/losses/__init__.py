"""The losses. `catalogue` names them; every other module here imports TensorFlow."""

"""The Keras models, and NMS."""

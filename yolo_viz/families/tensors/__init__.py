"""The TensorFlow pieces that the families share."""

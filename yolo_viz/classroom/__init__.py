"""A live class: who has joined, where the lecturer is, and what was answered. Free of TensorFlow."""

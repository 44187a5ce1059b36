"""The numbers that a scene predicts."""

"""Boxes to target tensors and back, and the search for an encoder's mistake."""

"""Rank the labels of a set that a model's predictions put in doubt. See docs/review.md."""

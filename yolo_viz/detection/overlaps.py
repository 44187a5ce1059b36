"""How much each box of one list overlaps each of another. Rows start with x0, y0, x1, y1."""

import numpy as np


def areas(boxes: np.ndarray) -> np.ndarray:
    return (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])


def intersections(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """[a, b]"""
    width = np.minimum(a[:, None, 2], b[:, 2]) - np.maximum(a[:, None, 0], b[:, 0])
    height = np.minimum(a[:, None, 3], b[:, 3]) - np.maximum(a[:, None, 1], b[:, 1])
    return np.maximum(width, 0) * np.maximum(height, 0)


def ious(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """[a, b]. The boxes of one list, at least, have an area."""
    shared = intersections(a, b)
    return shared / (areas(a)[:, None] + areas(b) - shared)

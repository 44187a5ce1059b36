"""The working parts of YOLOv1. README.md says what each function must do."""

import numpy as np

S, B, C = 7, 2, 20  # cells a side, boxes a cell, classes


def encode(boxes: np.ndarray, labels: np.ndarray, width: int, height: int) -> np.ndarray:
    """[n, 4] corners in pixels and [n] classes -> the [S, S, 5 + C] target."""
    raise NotImplementedError


def iou(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """[n, 4] and [m, 4] corners -> [n, m]."""
    raise NotImplementedError


def loss(prediction: np.ndarray, target: np.ndarray) -> float:
    """[N, S, S, 5 B + C] and [N, S, S, 5 + C] -> the mean cost of an image."""
    raise NotImplementedError


def nms(boxes: np.ndarray, scores: np.ndarray, labels: np.ndarray, threshold: float) -> np.ndarray:
    """[n, 4] corners, [n] scores and [n] classes -> the indices of the boxes kept, highest score first."""
    raise NotImplementedError

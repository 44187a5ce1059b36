"""The end of a YOLOv8 network."""

import math

import numpy as np

from yolo_viz.families.settings import LossSettings
from yolo_viz.families.targets import targets_of
from yolo_viz.families.tensors.head import Head

_POSITIVES_A_SCALE = 5  # in a usual picture
_STARTING_DISTANCE = 2.0  # in cells. From flat bins a box is 15 cells wide, and u⁶ next to nothing


def starting_bias(settings: LossSettings, scale: int) -> np.ndarray:
    rows, columns, *cell = settings.prediction_shapes[scale]
    bias = np.zeros((1, 1, *cell))
    parts, bins = targets_of(settings).parts(bias), np.arange(settings.reg_max)
    parts.classes[:] = -math.log1p(rows * columns * len(settings.classes) / _POSITIVES_A_SCALE)
    for side in parts.box.values():  # a geometric distribution with that mean
        side[:] = -bins * math.log1p(1 / _STARTING_DISTANCE) if len(bins) > 1 else _STARTING_DISTANCE
    return bias[0, 0]


HEAD = Head(starting_bias)

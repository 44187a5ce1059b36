"""The end of a YOLOv4-tiny network."""

import numpy as np

from yolo_viz.families.anchored import split_logits
from yolo_viz.families.settings import LossSettings
from yolo_viz.families.tensors.head import Head


def starting_bias(settings: LossSettings, scale: int) -> np.ndarray:
    bias = np.zeros(settings.prediction_shapes[scale][2:])
    split_logits(bias).confidence[:] = -2.0  # most anchors see background
    return bias


HEAD = Head(starting_bias)

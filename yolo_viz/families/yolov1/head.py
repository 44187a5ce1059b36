"""The end of a YOLOv1 network."""

import keras
import numpy as np

from yolo_viz.families.settings import LossSettings
from yolo_viz.families.tensors.head import Head
from yolo_viz.families.yolov1.spec import split_prediction


def starting_bias(settings: LossSettings, scale: int) -> np.ndarray:
    """No confidence, no favourite class, and centred boxes of differing sizes, so that they do not tie."""
    bias = np.zeros(settings.prediction_shapes[scale][2:])
    start = split_prediction(bias, settings.boxes_per_cell)
    start.class_scores[:] = 1 / len(settings.classes)
    start.x[:] = start.y[:] = 0.5
    start.w[:] = start.h[:] = np.linspace(0.45, 0.55, settings.boxes_per_cell)
    return bias


def sizes_from_roots(x: keras.KerasTensor, settings: LossSettings) -> keras.KerasTensor:
    """The head learns s, the root of a size, and hands on s|s|. That undoes the loss's steep root."""
    is_size = np.zeros(x.shape[-1])
    parts = split_prediction(is_size, settings.boxes_per_cell)
    parts.w[:] = parts.h[:] = 1
    factor = keras.layers.Rescaling(
        is_size.tolist(), (1 - is_size).tolist(), dtype="float32", name="root_or_one"
    )
    return keras.layers.Multiply(dtype="float32", name="prediction")([x, factor(keras.ops.abs(x))])


HEAD = Head(starting_bias, finish=sizes_from_roots)

"""The losses in the form that `keras.Model.compile` takes."""

from collections.abc import Callable

import tensorflow as tf

from yolo_viz.losses.catalogue import V1
from yolo_viz.losses.objective import compute_loss
from yolo_viz.settings import LossSettings

KerasLoss = Callable[[tf.Tensor, tf.Tensor], tf.Tensor]


def keras_loss(settings: LossSettings) -> KerasLoss | list[KerasLoss]:
    """For YOLOv1, one loss. For YOLOv4, a list with one for each output, which add up to the total."""
    if settings.family is V1:
        return _share_of(settings, 1.0)
    return [
        _share_of(settings.replace(strides=[stride], anchors=[anchors]), 1 / len(settings.strides))
        for stride, anchors in zip(settings.strides, settings.anchors, strict=True)
    ]


def _share_of(settings: LossSettings, share: float) -> KerasLoss:
    def yolo_loss(labels: tf.Tensor, output: tf.Tensor) -> tf.Tensor:
        return share * compute_loss(settings, labels, [output]).total

    return yolo_loss

"""The losses in the form that `keras.Model.compile` takes."""

from typing import Any

import keras
import tensorflow as tf

from yolo_viz.families.catalogue import V1
from yolo_viz.families.settings import LossSettings
from yolo_viz.families.tensors.objective import compute_loss


@keras.saving.register_keras_serializable("yolo_viz")
class YoloLoss(keras.losses.Loss):
    """One output's `share` of the loss. Its settings are plain values, so that it is saved with a model."""

    def __init__(self, settings: dict[str, Any], share: float, **rest: Any) -> None:
        super().__init__(**rest)
        self.settings, self.share = LossSettings(**settings), share

    def call(self, labels: tf.Tensor, output: tf.Tensor) -> tf.Tensor:
        return self.share * compute_loss(self.settings, labels, [output]).total

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"settings": _plain(self.settings), "share": self.share}


def keras_loss(settings: LossSettings) -> YoloLoss | list[YoloLoss]:
    """For YOLOv1, one loss. For YOLOv4, a list with one for each output, which add up to the total."""
    if settings.family is V1:
        return YoloLoss(_plain(settings), 1.0)
    return [
        YoloLoss(_plain(settings) | {"strides": [stride], "anchors": [anchors]}, 1 / len(settings.strides))
        for stride, anchors in zip(settings.strides, settings.anchors, strict=True)
    ]


def _plain(settings: LossSettings) -> dict[str, Any]:
    return settings.model_dump(mode="json", include=set(LossSettings.model_fields))  # a Scene has more

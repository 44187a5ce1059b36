"""The losses in the form that `keras.Model.compile` takes."""

import threading
from typing import Any

import keras
import tensorflow as tf

from yolo_viz.errors import InputError
from yolo_viz.families.settings import LossSettings
from yolo_viz.families.tensors.objective import compute_loss

_thread = threading.local()


@keras.saving.register_keras_serializable("yolo_viz")
class YoloLoss(keras.losses.Loss):
    """One output's part of the loss. Its settings are plain values, so that it is saved with a model.

    Keras hands each output to a loss of its own, in order. So where scales interact, the loss of each `scale`
    but the last only keeps its output and costs 0, and the last one's is the whole.
    """

    def __init__(self, settings: dict[str, Any], share: float = 1.0, scale: int = 0, **rest: Any) -> None:
        super().__init__(**rest)
        self.settings, self.share, self.scale = LossSettings(**settings), share, scale

    def call(self, labels: tf.Tensor, output: tf.Tensor) -> tf.Tensor:
        outputs = [*(vars(_thread).pop("outputs", []) if self.scale else []), output]
        if len(outputs) != self.scale + 1:
            raise InputError(f"the scales of {self.settings.loss} interact, so call all its losses, in order")
        if len(outputs) < len(self.settings.grids):
            _thread.outputs = outputs
            return tf.zeros(tf.shape(output)[:1])
        return self.share * compute_loss(self.settings, labels, outputs).total

    def get_config(self) -> dict[str, Any]:
        own = {"settings": self.settings.loss_fields(), "share": self.share, "scale": self.scale}
        return super().get_config() | own


def keras_loss(settings: LossSettings) -> YoloLoss | list[YoloLoss]:
    """For YOLOv1, one loss. For the others, a list with one for each output, which add up to the total."""
    fields, scales = settings.loss_fields(), range(len(settings.grids))
    if settings.family.scales_interact:
        return settings.as_stored([YoloLoss(fields, scale=scale) for scale in scales])
    by_scale = fields.keys() & {"strides", "anchors"}
    alone = [fields | {name: [fields[name][scale]] for name in by_scale} for scale in scales]
    return settings.as_stored([YoloLoss(one, share=1 / len(scales)) for one in alone])

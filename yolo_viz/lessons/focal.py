"""Focal loss (Lin et al. 2017) on a real loss's confidences, beside the log loss that it rescales."""

from typing import NamedTuple

import numpy as np
import tensorflow as tf

from yolo_viz.families.tensors.compiled import NumpyFunction
from yolo_viz.families.tensors.presenter import Predicted

_NEVER_CERTAIN = 1e-6  # YOLOv1's confidence has no activation, and 0 has no logarithm


class Costs(NamedTuple):
    """One way to charge confidences."""

    each: np.ndarray  # [row, column, box]
    objects: float  # the sum over the boxes that answer for an object
    background: float

    @property
    def share(self) -> float:
        """The background's."""
        return self.background / ((self.objects + self.background) or 1)


class Balance(NamedTuple):
    log: Costs
    focal: Costs


def focal_loss(right: tf.Tensor, gamma: tf.Tensor) -> tf.Tensor:
    """The log loss, faded where the probability of the right answer is high already. γ = 0 fades nothing."""
    return (1 - right) ** gamma * -tf.math.log(right)


@NumpyFunction
def _losses(confidence: tf.Tensor, is_object: tf.Tensor, gamma: tf.Tensor) -> list[tf.Tensor]:
    right = tf.clip_by_value(tf.where(is_object, confidence, 1 - confidence), _NEVER_CERTAIN, 1)
    return [focal_loss(right, tf.zeros_like(gamma)), focal_loss(right, gamma)]


def balance_of(predicted: Predicted, gamma: float) -> Balance:
    is_object = predicted.answering
    # Without a confidence, a box is as sure of an object as of its best class.
    confidence = predicted.classes.max(axis=-1) if predicted.confidence is None else predicted.confidence
    losses = _losses(np.asarray(confidence, np.float32), is_object, np.float32(gamma))
    return Balance(
        *(Costs(each, float(each[is_object].sum()), float(each[~is_object].sum())) for each in losses)
    )

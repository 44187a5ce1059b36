"""One image through a loss, in NumPy arrays."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import tensorflow as tf

from yolo_viz.families.assignment import Assignment
from yolo_viz.families.settings import LossSettings
from yolo_viz.families.tensors.compiled import NumpyFunction
from yolo_viz.families.tensors.labels import split_labels
from yolo_viz.families.tensors.objective import Decoded, Loss, LossRecord, loss_of


@dataclass(repr=False)
class Result:
    settings: LossSettings
    labels: np.ndarray  # [object, 5]
    prediction: list[np.ndarray]  # one for each scale

    def __post_init__(self) -> None:
        # The loss's own, for a batch of this one image.
        self.record: LossRecord
        self.decoded: list[Decoded]
        self.metrics: list[dict[str, np.ndarray]]
        self.record, self.decoded, self.metrics = _forward(*self._arguments())

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}(loss={self.settings.caption!r}, total={self.total}, terms={self.terms})"
        )

    @property
    def total(self) -> float:
        return float(self.record.total[0])

    @property
    def terms(self) -> dict[str, float]:
        """Weighted, so they add up to the total."""
        return {name: float(self.record.terms[name][0]) for name in self.settings.family.terms}

    @functools.cached_property
    def assignment(self) -> Assignment:
        return loss_of(self.settings).assignment(self.record)

    @functools.cached_property
    def gradient(self) -> list[np.ndarray]:
        """Of the total, with respect to `prediction`."""
        return total_and_gradient(self.settings, self.labels, self.prediction)[1]

    def _arguments(self) -> tuple[Any, ...]:
        return _batch_of_one(self.settings, self.labels, self.prediction)


def total_and_gradient(
    settings: LossSettings, labels: np.ndarray, prediction: Sequence[np.ndarray]
) -> tuple[float, list[np.ndarray]]:
    """Quicker than a `Result`, because nothing else is computed."""
    total, gradient = _backward(*_batch_of_one(settings, labels, prediction))
    return float(total[0]), [scale[0] for scale in gradient]


def _batch_of_one(
    settings: LossSettings, labels: np.ndarray, prediction: Sequence[np.ndarray]
) -> tuple[Any, ...]:
    loss = loss_of(settings)
    return loss, loss.configure(settings), labels[None], [scale[None] for scale in prediction]


@NumpyFunction
def _forward(loss: Loss, config: Any, labels: tf.Tensor, outputs: list[tf.Tensor]) -> Any:
    record = loss.compute(split_labels(labels), outputs, config)
    return record, loss.decode(outputs, config), loss.metrics(record)


@NumpyFunction
def _backward(loss: Loss, config: Any, labels: tf.Tensor, outputs: list[tf.Tensor]) -> Any:
    with tf.GradientTape() as tape:
        tape.watch(outputs)
        total = loss.compute(split_labels(labels), outputs, config).total
    return total, list(map(tf.convert_to_tensor, tape.gradient(total, outputs)))

"""Put a scene through the real loss."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import tensorflow as tf

from yolo_viz.families.tensors.compiled import NumpyFunction
from yolo_viz.families.tensors.labels import split_labels
from yolo_viz.families.tensors.objective import Config, LossRecord, configured_loss, loss_config
from yolo_viz.families.yolov4 import loss as v4
from yolo_viz.families.yolov4.metrics import v4_metrics
from yolo_viz.scene.model import Scene
from yolo_viz.scene.recipes import scene_prediction

# Roots and logits have very steep places, so a step of descent treats a steeper gradient as this steep.
_STEEPEST = 1.5


@dataclass
class Evaluation:
    """A scene's loss. `record` is the loss's own, as NumPy arrays, for a batch of this one image."""

    scene: Scene
    prediction: list[np.ndarray]  # one for each scale
    record: Any
    activated: list[dict[str, np.ndarray]]  # YOLOv4: each scale's confidences and class probabilities
    metrics: list[dict[str, np.ndarray]]  # YOLOv4: for each scale

    def __repr__(self) -> str:
        return f"Evaluation(loss={self.scene.loss!r}, total={self.total}, terms={self.terms})"

    @property
    def total(self) -> float:
        return float(self.record.total[0])

    @property
    def terms(self) -> dict[str, float]:
        """Weighted, so they add up to the total."""
        return {name: float(self.record.terms[name][0]) for name in self.scene.family.weights}

    @functools.cached_property
    def gradient(self) -> list[np.ndarray]:
        """Of the total, with respect to `prediction`."""
        return gradient_of(self.scene, self.prediction)


@NumpyFunction
def _forward(config: Config, labels: tf.Tensor, outputs: list[tf.Tensor]) -> tuple[LossRecord, Any, Any]:
    record = configured_loss(config, split_labels(labels), outputs)
    scales = record.scales if isinstance(record, v4.V4Record) else []
    activated = [
        {"confidence": scale.everywhere.confidence, "classes": tf.nn.softmax(scale.everywhere.class_logits)}
        for scale in scales
    ]
    return record, activated, [v4_metrics(scale) for scale in scales]


@NumpyFunction
def _backward(config: Config, labels: tf.Tensor, outputs: list[tf.Tensor]) -> list[tf.Tensor]:
    with tf.GradientTape() as tape:
        tape.watch(outputs)
        total = configured_loss(config, split_labels(labels), outputs).total
    return tape.gradient(total, outputs)


def _batch_of_one(
    scene: Scene, prediction: Sequence[np.ndarray]
) -> tuple[Config, np.ndarray, list[np.ndarray]]:
    return loss_config(scene), scene.labels[None], [scale[None] for scale in prediction]


def evaluate(scene: Scene, prediction: list[np.ndarray] | None = None) -> Evaluation:
    """The loss of `scene`, with its own prediction unless another is given."""
    prediction = prediction or scene_prediction(scene)
    return Evaluation(scene, prediction, *_forward(*_batch_of_one(scene, prediction)))


def gradient_of(scene: Scene, prediction: Sequence[np.ndarray]) -> list[np.ndarray]:
    return [scale[0] for scale in _backward(*_batch_of_one(scene, prediction))]


def descend(scene: Scene, steps: int = 1, rate: float | None = None) -> Scene:
    """Gradient descent on the prediction itself, with no network: it goes where the loss wants it."""
    prediction, rate = scene_prediction(scene), scene.family.descent_rate if rate is None else rate
    for _ in range(steps):
        moves = [-rate * slope.clip(-_STEEPEST, _STEEPEST) for slope in gradient_of(scene, prediction)]
        # An IoU peaks in a sharp point, which steps of one length would jump over for ever.
        for _ in range(2):
            slopes = gradient_of(scene, list(map(np.add, prediction, moves)))
            overshoots = [move * slope > 0 for move, slope in zip(moves, slopes, strict=True)]
            if not any(map(np.any, overshoots)):
                break
            moves = [np.where(over, move / 10, move) for over, move in zip(overshoots, moves, strict=True)]
        prediction = list(map(np.add, prediction, moves))
    return scene.with_prediction([scale.astype(float).round(6) for scale in prediction])

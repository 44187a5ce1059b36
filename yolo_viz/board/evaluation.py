"""Put a scene through the real loss."""

from dataclasses import dataclass

import numpy as np

from yolo_viz.families.targets import targets_of
from yolo_viz.families.tensors.result import Result, total_and_gradient
from yolo_viz.networks.shipped import predict_scene
from yolo_viz.scene.model import Scene
from yolo_viz.scene.recipes import scene_prediction

# Roots and logits have very steep places, so a step of descent treats a steeper gradient as this steep.
_STEEPEST = 1.5


@dataclass(repr=False)
class Evaluation(Result):
    """A scene's loss: `total`, `terms`, `assignment`, `gradient`, and every tensor in `record`."""

    scene: Scene


def evaluate(scene: Scene, prediction: list[np.ndarray] | None = None) -> Evaluation:
    """The loss of `scene`, with its own prediction unless another is given."""
    return Evaluation(scene, scene.labels, prediction or scene_prediction(scene, predict_scene), scene)


def descend(scene: Scene, steps: int = 1, rate: float | None = None, *, packed: bool = False) -> Scene:
    """Gradient descent on the prediction itself, with no network: it goes where the loss wants it."""
    prediction, labels, targets = scene_prediction(scene, predict_scene), scene.labels, targets_of(scene)
    rate = scene.family.descent_rate if rate is None else rate
    for _ in range(steps):
        slopes = total_and_gradient(scene, labels, prediction)[1]
        moves = [-rate * slope.clip(-_STEEPEST, _STEEPEST) for slope in slopes]
        for move in moves:
            targets.tame(targets.parts(move))
        # An IoU peaks in a sharp point, which steps of one length would jump over for ever.
        for _ in range(2):
            slopes = total_and_gradient(scene, labels, list(map(np.add, prediction, moves, strict=True)))[1]
            overshoots = [move * slope > 0 for move, slope in zip(moves, slopes, strict=True)]
            if not any(map(np.any, overshoots)):
                break
            moves = [np.where(over, move / 10, move) for over, move in zip(overshoots, moves, strict=True)]
        prediction = list(map(np.add, prediction, moves, strict=True))
    return scene.with_prediction([scale.astype(float).round(6) for scale in prediction], packed)

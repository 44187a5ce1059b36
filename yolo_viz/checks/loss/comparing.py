"""Hold the rebuilt loss against the user's on random batches: nothing is named unless the two agree."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from yolo_viz.checks.loss.batch import Batch
from yolo_viz.checks.loss.calling import LossFailedError, UserLoss
from yolo_viz.checks.loss.formula import Formula, Rebuilt
from yolo_viz.checks.loss.measuring import relative_error
from yolo_viz.checks.loss.probes import random_batches

VALUE_TOLERANCE, GRADIENT_TOLERANCE = 0.001, 0.01


def confirm(loss: UserLoss, formula: Formula, rng: Generator) -> Formula:
    """The formula, with the IoU attached if the gradients say so. Raises LossFailedError if they differ."""
    if not any(weight for name, weight in formula.weights.items() if name != "other_box"):
        raise LossFailedError("has none of the paper's terms")
    gradients = []
    for batch in random_batches(loss.layout, formula, rng):
        try:
            value, gradient = loss.value_and_gradient(batch)
        except LossFailedError as failure:
            raise LossFailedError(f"{failure} on {_described(batch)}") from failure.__cause__
        rebuilt = Rebuilt(formula, batch).value()
        if relative_error(rebuilt, value) > VALUE_TOLERANCE:
            raise LossFailedError(
                f"gives {value:.6g} on {_described(batch)}, and the nearest known formula {rebuilt:.6g}"
            )
        if gradient is not None:
            gradients.append((batch, gradient))
    if not gradients:
        return formula

    def gradient_error(form: Formula) -> float:
        return max(relative_error(Rebuilt(form, batch).gradient(), theirs) for batch, theirs in gradients)

    attached = replace(formula, attached=True)
    if gradient_error(attached) < gradient_error(formula) / 2:
        formula = attached
    if (error := gradient_error(formula)) > GRADIENT_TOLERANCE:
        if not any(theirs.any() for _, theirs in gradients):
            raise LossFailedError("has a known value, but no gradient reaches the prediction")
        batch, theirs = gradients[0]
        part = _furthest_part(Rebuilt(formula, batch).gradient() - theirs, loss.layout.boxes_per_cell)
        raise LossFailedError(
            f"has a known value, but its gradient is {error:.0%} off, most of all for {part}"
        )
    return formula


def fails_on_negative_sizes(loss: UserLoss, batch: Batch) -> bool:
    try:
        loss.value(batch, negative_sizes=True)
    except LossFailedError:
        return True
    return False


def _described(batch: Batch) -> str:
    counts = batch.has_object.sum(-1).tolist()
    if len(counts) == 1:
        return f"an image with {counts[0]} object{'s' * (counts[0] != 1)}"
    return f"a batch of images with {', '.join(map(str, counts[:-1]))} and {counts[-1]} objects"


def _furthest_part(difference: np.ndarray, boxes: int) -> str:
    parts = np.split(difference, [4 * boxes, 5 * boxes], axis=-1)
    return ("the boxes", "the confidences", "the class scores")[np.argmax([np.linalg.norm(p) for p in parts])]

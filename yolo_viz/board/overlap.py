"""IoU, GIoU, DIoU and CIoU of two boxes: their values, their gradients, and their landscapes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import tensorflow as tf

from yolo_viz.errors import InputError
from yolo_viz.families.tensors.boxes import Boxes, boxes_from_corners
from yolo_viz.families.tensors.ciou_marks import ciou_marks, corners
from yolo_viz.families.tensors.compiled import NumpyFunction
from yolo_viz.families.tensors.iou_losses import CIoU, complete_iou, iou_losses
from yolo_viz.plots import palette
from yolo_viz.plots.arrows import descent_arrows
from yolo_viz.plots.panels import Mark, Panel, Row, Table, number
from yolo_viz.scene.model import Scene

_LANDSCAPE_STEPS = 28
_FORMULAS = {
    "IoU": "1 − IoU",
    "GIoU": "1 − IoU + empty share of the enclosing box",
    "DIoU": "1 − IoU + d²/e²",
    "CIoU": "1 − IoU + d²/e² + αv",
}
_COLOURS = dict(zip(_FORMULAS, (palette.OVERLAP, *palette.CLASS_COLOURS[-2:], palette.BOX_TERM), strict=True))


@dataclass
class Overlap:
    """The first entry of each array is the predicted box where it is; the rest, moved over the picture."""

    scene: Scene
    ciou: CIoU
    losses: dict[str, np.ndarray]
    gradients: dict[str, np.ndarray]  # [4]: for x, y, w and h, in units of the picture's longer side

    def rows(self) -> list[Row]:
        lines = [
            [name, text, *map(number, [self.losses[name][0], *self.gradients[name]])]
            for name, text in _FORMULAS.items()
        ]
        apart = "The boxes do not touch, so IoU is 0 all around: its landscape is flat and nothing pulls."
        note = "Pull the boxes apart and watch the first row's gradient." if self.ciou.iou[0] else apart
        table = Table(
            "Losses and gradients", ["loss", "formula", "value", "∂x", "∂y", "∂w", "∂h"], lines, 4, note
        )
        return [
            Row("Loss landscape", [self._landscape(name) for name in _FORMULAS]),
            Row("Gradient", [table]),
        ]

    def marks(self, chosen: str | None) -> list[Mark]:
        """The parts and the pull of the loss whose map is chosen, or else of CIoU."""
        name = chosen if chosen in _FORMULAS else "CIoU"
        true, predicted = self.scene.labels[:, :4]
        side, ciou = max(self.scene.width, self.scene.height), self.ciou
        enclosing = corners(ciou.enclosing)[0] * side
        parts = ciou_marks(predicted, true, enclosing, ciou.iou[0], ciou.distance[0], ciou.v[0])
        arrows = descent_arrows(predicted, self.gradients[name], side / 8, _COLOURS[name])
        return [mark for mark in parts if name != "IoU" or mark.kind == "area"] + arrows

    def _landscape(self, name: str) -> Panel:
        predicted, side = self.scene.labels[1, :4], max(self.scene.width, self.scene.height)
        pull = descent_arrows(predicted, self.gradients[name] * [1, 1, 0, 0], side / 4, palette.FAULT)
        return Panel(
            name,
            f"{name} loss",
            self.losses[name][1:].reshape(_LANDSCAPE_STEPS, -1),
            _COLOURS[name],
            f"{_FORMULAS[name]}, wherever the predicted centre is. The arrow is the pull where it is now.",
            total=float(self.losses[name][0]),
            marks=[Mark("box", predicted.tolist()), *pull],
        )


def compare_overlaps(scene: Scene) -> Overlap:
    """Takes the scene's first box as the true one and its second as the predicted one."""
    if len(scene.boxes) != 2:
        raise InputError("comparing IoU losses takes exactly two boxes: the true one, then the predicted one")
    side = max(scene.width, scene.height)
    true, predicted = (boxes_from_corners(*xyxy / side) for xyxy in scene.labels[:, :4])
    steps = (np.arange(_LANDSCAPE_STEPS) + 0.5) / _LANDSCAPE_STEPS / side
    x, y = np.meshgrid(steps * scene.width, steps * scene.height)
    moved = np.broadcast_arrays(
        np.append(predicted.x, x), np.append(predicted.y, y), predicted.w, predicted.h
    )
    return Overlap(scene, *_losses(np.array(moved, np.float32), np.array(true, np.float32)))


@NumpyFunction
def _losses(moved: tf.Tensor, true_box: tf.Tensor) -> tuple[CIoU, Any, Any]:
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(moved)
        predicted, true = Boxes(*tf.unstack(moved, 4)), Boxes(*tf.unstack(true_box, 4))
        ciou = complete_iou(predicted, true, alpha_has_gradient=False)
        losses = iou_losses(predicted, true, ciou)
    return ciou, losses, {name: tape.gradient(loss, moved)[:, 0] for name, loss in losses.items()}

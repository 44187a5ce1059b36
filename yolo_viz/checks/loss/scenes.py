"""A board scene on which a deviation shows."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from yolo_viz.checks.loss.batch import Batch
from yolo_viz.checks.loss.findings import Found
from yolo_viz.checks.loss.formula import Formula, Rebuilt
from yolo_viz.checks.loss.layout import LossLayout
from yolo_viz.checks.loss.probes import BESIDE, OBJECT
from yolo_viz.scene.model import Scene
from yolo_viz.scene.view import View

_SIDE = 448
_CLASSES = 3
_CANDIDATES = 64


class Showcase(NamedTuple):
    scene: Scene
    view: View
    costs: (
        tuple[float, float] | None
    )  # the paper's, and with the deviation, where one image shows those differ


def showcase(found: Found, layout: LossLayout) -> Showcase:
    """Of some tidy scenes with one object, that whose cost the deviation changes most."""
    batch = _candidates(layout.replace(classes=_CLASSES))
    if found.code == "empty-image-free":
        batch.has_object[:] = False
    paper, theirs = (Rebuilt(formula, batch).image_values() for formula in (Formula(), found.alone))
    best = int(np.argmax(np.abs(theirs - paper) / (theirs + paper)))
    shown = batch.take([best])
    if found.code == "nan-on-negative-size":
        shown = replace(shown, boxes=shown.boxes * [1, 1, -1, -1])
    in_empty_cell = found.code in ("class-all-cells", "empty-image-free")
    column, row = batch.cells[BESIDE if in_empty_cell else OBJECT].tolist()
    view = View(mode="gradients" if found.code == "iou-not-detached" else "maps", cell=(row, column))
    costs = None if np.isclose(paper[best], theirs[best]) else (float(paper[best]), float(theirs[best]))
    return Showcase(_scene(shown), view, costs)


def _candidates(layout: LossLayout) -> Batch:
    rng, middle = np.random.default_rng(0), (layout.grid - 1) // 2
    batch = Batch.quiet(layout, _CANDIDATES, np.array([[middle, middle], [middle + 1, middle]]))
    batch.has_object[:, OBJECT] = True
    batch.truth[:] = [0.75, 0.6, 0.5, 0.375]
    batch.boxes[:] = rng.uniform([0.1, 0.1, 0.2, 0.2], [0.9, 0.9, 0.65, 0.55], batch.boxes.shape).round(2)
    batch.confidence[:] = rng.uniform(0.2, 0.9, batch.confidence.shape).round(1)
    batch.scores[:] = [0.7, 0.2, 0.1]
    return batch


def _scene(batch: Batch) -> Scene:
    def pixels(boxes: np.ndarray) -> list[list[list[float]]]:
        centres, sizes = np.split(batch.in_image(boxes)[0] * _SIDE, 2, axis=-1)
        return np.concatenate([centres - sizes / 2, centres + sizes / 2], -1).round(3).tolist()

    edits = [
        {
            "row": row,
            "column": column,
            "box": box,
            "xyxy": xyxy,
            "confidence": batch.confidence[0, cell, box],
            "scores": dict(enumerate(batch.scores[0, cell].tolist())),
        }
        for cell, (column, row) in enumerate(batch.cells.tolist())
        for box, xyxy in enumerate(pixels(batch.boxes)[cell])
    ]
    truth = pixels(batch.truth[:, :, None])[OBJECT] if batch.has_object.any() else []
    return Scene.model_validate(
        {
            "loss": "v1-paper",
            "width": _SIDE,
            "height": _SIDE,
            "grid": batch.layout.grid,
            "boxes_per_cell": batch.layout.boxes_per_cell,
            "boxes": [{"xyxy": xyxy} for xyxy in truth],
            "recipe": {"source": "zeros"},
            "edits": edits,
        }
    )

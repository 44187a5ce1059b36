"""The rebuilt loss: the paper's, with a field for each way in which people's losses differ from it.

It is NumPy, and apart from the losses that students read. With every default it equals `v1-paper`.
"""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from yolo_viz.checks.loss.batch import Batch, joined_gradient

PAPER_WEIGHTS = {"xy": 5.0, "wh": 5.0, "object": 1.0, "noobject": 0.5, "other_box": 0.5, "class": 1.0}
IGNORED_OVERLAP = 0.5
_STEP = 1e-7

Choice = Literal["best", "confidence", "first", "worst"]
ClassTerm = Literal["squares", "softmax", "log"]


class Iou(NamedTuple):
    """What a loss takes for the IoU of two boxes of one cell."""

    of: Literal["sizes", "roots", "corners"] = "sizes"
    k: float = 1.0  # centres are at k x / S

    def __call__(self, batch: Batch, boxes: np.ndarray | None = None) -> np.ndarray:
        """[image, cell, box]: of each predicted box with its cell's truth."""
        boxes = batch.boxes if boxes is None else boxes
        return _iou(self._corners(batch, boxes), self._corners(batch, batch.truth[:, :, None]))

    def _corners(self, batch: Batch, boxes: np.ndarray) -> np.ndarray:
        if self.of == "corners":
            return batch.stored(boxes, batch.layout.prediction)
        sizes = np.sqrt(boxes[..., 2:]) if self.of == "roots" else boxes[..., 2:]
        return _corners(boxes[..., :2] * self.k / batch.layout.grid, sizes)


TRUE_IOU = Iou()


@dataclass(frozen=True)
class Formula:
    weights: dict[str, float] = field(default_factory=PAPER_WEIGHTS.copy)
    choice: Choice = "best"
    iou: Iou = TRUE_IOU
    class_term: ClassTerm = "squares"
    summed: bool = False
    no_root: bool = False
    attached: bool = False
    target_one: bool = False
    other_box_iou: bool = False
    noobject_all: bool = False
    overlap_ignored: bool = False
    empty_free: bool = False
    class_all: bool = False

    @property
    def iou_is_a_target(self) -> bool:
        by_object = self.weights["object"] > 0 and not self.target_one
        return by_object or (self.weights["other_box"] > 0 and self.other_box_iou)


class Rebuilt:
    """A formula on a batch. The masks are [image, cell, box]."""

    def __init__(self, formula: Formula, batch: Batch) -> None:
        self.formula, self.batch = formula, batch
        in_object_cell = batch.has_object[..., None]
        self.iou = formula.iou(batch)
        chosen = merits(formula.choice, self.iou, batch.confidence).argmax(-1)
        self.responsible = in_object_cell & (chosen[..., None] == np.arange(self.iou.shape[-1]))
        idle = ~self.responsible
        if formula.overlap_ignored:
            idle &= best_true_iou(batch) < IGNORED_OVERLAP
        self.other = idle & in_object_cell
        self.pays_noobject = (idle & ~in_object_cell) | (self.responsible & formula.noobject_all)
        self.pays_squares = np.where(in_object_cell, formula.class_term == "squares", formula.class_all)
        self.counts = np.logical_or(batch.has_object.any(-1), not formula.empty_free)  # [image]

        boxes, truth = batch.boxes, batch.truth[:, :, None]
        size = np.positive if formula.no_root else np.sqrt
        self.xy_error = (boxes[..., :2] - truth[..., :2]) * self.responsible[..., None]
        self.wh_error = (size(boxes[..., 2:]) - size(truth[..., 2:])) * self.responsible[..., None]
        self.object_error = (batch.confidence - (1 if formula.target_one else self.iou)) * self.responsible
        self.other_error = (batch.confidence - self.iou * formula.other_box_iou) * self.other
        self.noobject_error = batch.confidence * self.pays_noobject
        self.class_error = (batch.scores - batch.one_hot) * self.pays_squares

    def terms(self) -> np.ndarray:
        """[image, term], not weighted, in the order of the weights."""
        errors = self.xy_error, self.wh_error, self.object_error, self.noobject_error, self.other_error
        terms = [np.square(error).reshape(len(error), -1).sum(-1) for error in (*errors, self.class_error)]
        if self.formula.class_term != "squares":
            terms[-1] -= (np.log(self._probabilities()) * self.batch.one_hot).sum((1, 2))
        return np.stack(terms, -1) * self.counts[:, None]

    def image_values(self) -> np.ndarray:
        return self.terms() @ [self.formula.weights[name] for name in PAPER_WEIGHTS]

    def value(self) -> float:
        return float(self.image_values().sum() * self._share)

    def gradient(self) -> np.ndarray:
        formula, batch, weights = self.formula, self.batch, self.formula.weights
        size_slope = 1 if formula.no_root else 0.5 / np.sqrt(batch.boxes[..., 2:])
        of_xy, of_wh = 2 * weights["xy"] * self.xy_error, 2 * weights["wh"] * self.wh_error * size_slope
        of_boxes = np.concatenate([of_xy, of_wh], -1)
        by_object = 2 * weights["object"] * self.object_error
        by_other = 2 * weights["other_box"] * self.other_error
        of_confidence = by_object + by_other + 2 * weights["noobject"] * self.noobject_error
        if formula.attached:
            of_iou = -by_object * (not formula.target_one) - by_other * formula.other_box_iou
            of_boxes += of_iou[..., None] * self._iou_slopes()
        of_scores = 2 * self.class_error
        if formula.class_term == "softmax":
            of_scores += self._probabilities() * batch.has_object[..., None] - batch.one_hot
        elif formula.class_term == "log":
            of_scores -= batch.one_hot / batch.scores
        gradient = joined_gradient(of_boxes, of_confidence, weights["class"] * of_scores)
        return gradient * self.counts[:, None, None] * self._share

    @property
    def _share(self) -> float:
        return 1 if self.formula.summed else 1 / len(self.batch)

    def _probabilities(self) -> np.ndarray:
        if self.formula.class_term == "log":
            return self.batch.scores
        powers = np.exp(self.batch.scores)
        return powers / powers.sum(-1, keepdims=True)

    def _iou_slopes(self) -> np.ndarray:
        moved = [self.formula.iou(self.batch, self.batch.boxes + step) for step in np.eye(4) * _STEP]
        return (np.stack(moved, -1) - self.iou[..., None]) / _STEP


def merits(choice: Choice, iou: np.ndarray, confidence: np.ndarray) -> np.ndarray:
    """[image, cell, box]: the box with the largest is responsible."""
    if choice == "first":
        return np.broadcast_to(-np.arange(iou.shape[-1]), iou.shape)
    return {"best": iou, "worst": -iou, "confidence": confidence}[choice]


def best_true_iou(batch: Batch) -> np.ndarray:
    """[image, cell, box]: each predicted box's largest IoU with an object of its image."""
    predicted, true = (
        _corners(boxes[..., :2], boxes[..., 2:])
        for boxes in map(batch.in_image, (batch.boxes, batch.truth[:, :, None]))
    )
    best = np.zeros(batch.confidence.shape)
    for cell in np.flatnonzero(batch.has_object.any(0)):
        images = batch.has_object[:, cell]
        best[images] = np.maximum(best[images], _iou(predicted[images], true[images, cell, None]))
    return best


def _corners(centres: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    return np.concatenate([centres - sizes / 2, centres + sizes / 2], -1)


def _iou(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Of boxes in pairs. Corners that are the wrong way round overlap nothing."""
    shared = _area(np.maximum(a[..., :2], b[..., :2]), np.minimum(a[..., 2:], b[..., 2:]))
    union = _area(a[..., :2], a[..., 2:]) + _area(b[..., :2], b[..., 2:]) - shared
    return shared / np.where(shared > 0, union, 1)


def _area(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    sides = np.maximum(high - low, 0)
    return sides[..., 0] * sides[..., 1]

"""Which detections are right, and the average precision that follows, by COCO's rules."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from yolo_viz.detection.overlaps import areas, intersections, ious

RECALLS = np.linspace(0, 1, 101)
ANY_CLASS = -1  # of a region in which nothing was labelled
_NO_BOXES = np.zeros((0, 5))


class Truth(NamedTuple):
    """One picture's true boxes: rows of x0, y0, x1, y1, class. Only the `objects` have to be found."""

    objects: np.ndarray
    crowds: np.ndarray = _NO_BOXES  # a detection that lies mostly inside one is ignored, as in COCO
    difficult: np.ndarray = _NO_BOXES  # a detection that matches one is ignored, as in Pascal VOC


class Matches(NamedTuple):
    """For each detection of a picture."""

    found_object: np.ndarray  # an index into the truth's objects, or -1
    iou: np.ndarray  # with that object; without one, the best with any object of its class, taken or not
    is_ignored: np.ndarray  # neither right nor wrong

    @property
    def is_right(self) -> np.ndarray:
        return self.found_object >= 0


class PrecisionCurve(NamedTuple):
    """One class's detections in all pictures, best first, and where each of them leaves the curve."""

    detections: np.ndarray  # indices into the pictures' detections, laid end to end
    recall: np.ndarray
    precision: np.ndarray
    envelope: np.ndarray  # at each of RECALLS, the best precision at that recall or a higher one

    @property
    def average_precision(self) -> float:
        return float(self.envelope.mean())


def match(found: np.ndarray, truth: Truth, least_iou: float = 0.5) -> Matches:
    """Best first, each detection takes the free object of its class that it overlaps most."""
    overlap = ious(found, truth.objects) * _same_class(found, truth.objects)
    found_object, iou = np.full(len(found), -1), overlap.max(axis=1, initial=0)
    for detection in np.flatnonzero(iou >= least_iou):
        best = len(truth.objects) - 1 - overlap[detection, ::-1].argmax()  # on a tie, COCO takes the last
        if overlap[detection, best] >= least_iou:
            found_object[detection], iou[detection] = best, overlap[detection, best]
            overlap[:, best] = 0
    is_excused = np.zeros(len(found), bool)
    if len(truth.crowds):
        inside = intersections(found, truth.crowds) / areas(found)[:, None]
        is_excused |= (inside * _same_class(found, truth.crowds) >= least_iou).any(axis=1)
    if len(truth.difficult):
        is_excused |= (ious(found, truth.difficult) * _same_class(found, truth.difficult) >= least_iou).any(1)
    return Matches(found_object, iou, is_excused & (found_object < 0))


def precision_curves(
    found: Sequence[np.ndarray], truths: Sequence[Truth], matches: Sequence[Matches]
) -> dict[int, PrecisionCurve]:
    """By class, for each class that has an object. The arguments have an item for each picture."""
    scores, classes = np.concatenate(found)[:, 4:].T
    is_right = np.concatenate([each.is_right for each in matches])
    is_ignored = np.concatenate([each.is_ignored for each in matches])
    ranked = np.argsort(-scores, kind="stable")
    ranked = ranked[~is_ignored[ranked]]
    present = np.unique(np.concatenate([truth.objects[:, 4] for truth in truths]), return_counts=True)
    curves = {}
    for index, objects in zip(*present, strict=True):
        own = ranked[classes[ranked] == index]
        right_so_far = is_right[own].cumsum()
        recall, precision = right_so_far / objects, right_so_far / np.arange(1, len(own) + 1)
        best_from_here = np.maximum.accumulate(np.append(precision, 0)[::-1])[::-1]
        curves[int(index)] = PrecisionCurve(
            own, recall, precision, best_from_here[recall.searchsorted(RECALLS)]
        )
    return curves


def mean_average_precision(curves: dict[int, PrecisionCurve]) -> float:
    """0 when there is nothing to find, where pycocotools says -1."""
    return float(np.mean([curve.average_precision for curve in curves.values()])) if curves else 0.0


def _same_class(found: np.ndarray, true_boxes: np.ndarray) -> np.ndarray:
    return (found[:, None, 5] == true_boxes[:, 4]) | (true_boxes[:, 4] == ANY_CLASS)

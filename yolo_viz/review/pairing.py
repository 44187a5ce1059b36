"""Pair each label with the object that the model saw there."""

from typing import NamedTuple

import numpy as np

from yolo_viz.datasets import Dataset
from yolo_viz.detection.nms import winners
from yolo_viz.detection.overlaps import areas, intersections, ious
from yolo_viz.review.predictions import CLASS, SCORE, Predictions

NONE = -1
_ONE_OBJECT_IOU = 0.65  # predictions this close are one object, whatever their classes
_LEAST_IOU, _LEAST_IOU_ACROSS_CLASSES = 0.1, 0.35
_OTHER_CLASS_WEIGHT = 0.7
_FAINTEST = 0.02  # of the picture's best score


class Pairs(NamedTuple):
    """A row for each label and each object seen. A label and its object share one."""

    image: np.ndarray
    box: np.ndarray  # into Dataset.boxes, or NONE for an object with no label
    seen: np.ndarray  # [row, 6] the object's best prediction; zeros for a label with no object
    own_score: np.ndarray  # of the object's best prediction that has the label's class
    iou: np.ndarray
    covered: np.ndarray  # 0 to 1. For a lone label or object, how far its neighbours may explain it


def pair_up(dataset: Dataset, predictions: Predictions) -> Pairs:
    parts = [_of_image(dataset, index, predictions.of_image(index)) for index in predictions.images]
    table = np.concatenate([np.empty((0, 11)), *parts])
    return Pairs(table[:, 0].astype(int), table[:, 1].astype(int), table[:, 2:8], *table[:, 8:].T)


def _of_image(dataset: Dataset, index: int, found: np.ndarray) -> np.ndarray:
    image = dataset.image(index)
    labelled = np.flatnonzero(~image.crowd)
    boxes, classes = image.boxes[labelled], image.classes[labelled]
    found = found[found[:, SCORE] >= _FAINTEST * found[0, SCORE]]
    objects = found[winners(found, _ONE_OBJECT_IOU, per_class=False, most=len(found))]
    owners = (ious(found, objects) > _ONE_OBJECT_IOU).argmax(axis=1)
    own_scores = np.zeros((len(boxes), len(objects)))
    np.maximum.at(own_scores.T, owners, found[:, [SCORE]] * (found[:, [CLASS]] == classes))

    overlaps, agrees = ious(boxes, objects), classes[:, None] == objects[:, CLASS]
    affinity = overlaps * np.maximum(own_scores, _OTHER_CLASS_WEIGHT * objects[:, SCORE])
    label, seen = _best_first(
        affinity * (overlaps >= np.where(agrees, _LEAST_IOU, _LEAST_IOU_ACROSS_CLASSES))
    )
    is_spare = np.ones(len(objects), bool)
    is_spare[seen] = False

    table = np.zeros((len(boxes) + len(objects) - len(seen), 11))
    table[:, 0], table[:, 1] = index, NONE
    table[: len(boxes), 1] = dataset.starts[index] + labelled
    table[label, 2:10] = np.column_stack([objects[seen], own_scores[label, seen], overlaps[label, seen]])
    if len(label) < len(boxes):
        table[: len(boxes), 10] = _hidden(boxes, found)
    if is_spare.any():
        passed_over = np.vstack([image.boxes[image.crowd], image.regions])
        table[len(boxes) :, 2:8] = objects[is_spare]
        table[len(boxes) :, 10] = _covered(objects, is_spare, passed_over)
    return table


def _best_first(affinity: np.ndarray) -> tuple[list[int], list[int]]:
    rows, columns = np.nonzero(affinity)
    order = np.argsort(-affinity[rows, columns], kind="stable")
    paired: dict[int, int] = {}
    taken = set()
    for row, column in zip(rows[order].tolist(), columns[order].tolist(), strict=True):
        if row not in paired and column not in taken:
            paired[row] = column
            taken.add(column)
    return list(paired), list(paired.values())


def _hidden(boxes: np.ndarray, found: np.ndarray) -> np.ndarray:
    """A detector overlooks an object that lies against another, and seldom one in the open."""
    return np.minimum(4 * (intersections(boxes, found) / areas(boxes)[:, None]).max(axis=1), 1)


def _covered(objects: np.ndarray, is_spare: np.ndarray, passed_over: np.ndarray) -> np.ndarray:
    """Detectors also box a part of an object, or two together. Nothing in a crowd needs a box."""
    spare = objects[is_spare]
    is_rival = ~is_spare | (np.arange(len(objects)) < np.flatnonzero(is_spare)[:, None])
    nested = intersections(spare, objects) / np.minimum(areas(spare)[:, None], areas(objects))
    repeated = np.where(spare[:, [CLASS]] == objects[:, CLASS], nested, ious(spare, objects)) * is_rival
    inside = intersections(spare, passed_over) / areas(spare)[:, None]
    return np.maximum(repeated.max(axis=1), (inside > 0.5).any(axis=1))

"""Non-maximum suppression: of the boxes that overlap, the one with the best score stays.

A box is a row of x0, y0, x1, y1, score, class. Every list of them here is sorted, best first.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from yolo_viz.detection.overlaps import ious

THRESHOLD = 0.2  # of the detections that are shown: a good YOLOv1 gives scores near 0.55, so 0.5 drops many
LOWEST_SCORE = 0.01  # of those that are scored
NMS_IOU = 0.45
MOST_DETECTIONS = 100  # in a picture, as COCO counts
_AT_ONCE = 128  # the best boxes settle most pictures, so the rest are never compared
_LARGEST = 1e12  # an exponential can decode to infinity, whose IoU is NaN


class NmsStep(NamedTuple):
    """The best box that is left, and those that it removes. All are indices of candidates."""

    winner: int
    victims: np.ndarray
    ious: np.ndarray  # of each victim with the winner


def candidates(xyxy: ArrayLike, score: ArrayLike, class_scores: ArrayLike, threshold: float) -> np.ndarray:
    """One picture's decoded boxes that have an area and a score above `threshold`, each as its best class."""
    score = np.asarray(score)
    chosen = np.flatnonzero(score > threshold)
    chosen = chosen[np.argsort(-score[chosen], kind="stable")]
    corners = np.asarray(xyxy, float)[chosen].clip(-_LARGEST, _LARGEST)
    return _with_area(np.column_stack([corners, score[chosen], np.asarray(class_scores)[chosen].argmax(-1)]))


def winners(
    boxes: np.ndarray, nms_iou: float, per_class: bool = True, most: int = MOST_DETECTIONS
) -> list[int]:
    """The first `most` candidates whose IoU with every better winner is at most `nms_iou`."""
    kept: list[int] = []
    for start in range(0, len(boxes), _AT_ONCE):
        batch = boxes[start : start + _AT_ONCE]
        is_left = _rivalry(boxes[kept], batch, per_class).max(axis=0, initial=0) <= nms_iou
        for index, is_spared in enumerate(_rivalry(batch, batch, per_class) <= nms_iou):
            if is_left[index]:
                kept.append(start + index)
                is_left &= is_spared
        if len(kept) >= most:
            break
    return kept[:most]


def nms_steps(boxes: np.ndarray, nms_iou: float) -> list[NmsStep]:
    """The same suppression, told one winner at a time."""
    kept = winners(boxes, nms_iou)
    is_left = np.ones(len(boxes), bool)
    is_left[kept] = False
    steps = []
    for winner, overlap in zip(kept, _rivalry(boxes[kept], boxes, per_class=True), strict=True):
        victims = np.flatnonzero(is_left & (overlap > nms_iou))
        is_left[victims] = False
        steps.append(NmsStep(winner, victims, overlap[victims]))
    return steps


def detections(boxes: np.ndarray, nms_iou: float, size: tuple[int, int]) -> np.ndarray:
    """The candidates that win, cut to a picture of this width and height."""
    return _with_area(cut_to(boxes[winners(boxes, nms_iou)], size))


def cut_to(boxes: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """YOLOv1 has no activation, so nothing else holds its boxes in the picture or its scores below 1."""
    return boxes.clip(0, [*size, *size, 1, np.inf])


def _with_area(boxes: np.ndarray) -> np.ndarray:
    return boxes[(boxes[:, 2:4] > boxes[:, :2]).all(axis=1)]


def _rivalry(a: np.ndarray, b: np.ndarray, per_class: bool) -> np.ndarray:
    """[a, b] IoUs, which count only within a class if `per_class`."""
    return ious(a, b) * (a[:, None, 5] == b[:, 5]) if per_class else ious(a, b)

"""How likely each label is to be wrong, from 0 to 1.

A disagreement is measured against what is usual for this model on this set, so that a timid model and a
bold one rank alike, and a class that the model cannot tell raises no alarm.
"""

import numpy as np

from yolo_viz.datasets import Dataset
from yolo_viz.detection.overlaps import areas
from yolo_viz.review.pairing import NONE, Pairs
from yolo_viz.review.predictions import CLASS, SCORE

_AGREEING_IOU = 0.5
_HALF_SURE = 0.5  # of the usual score
_LEAST_MISFIT, _LEAST_LOOSE = 0.04, 0.22  # in 1 - IoU
_LOOSE_DEVIATIONS, _FEWEST_TO_FIT = 2.5, 20
_SUREST_STRAY = 0.5  # even a good model overlooks an object more often than someone boxes nothing


def suspicion_scores(dataset: Dataset, pairs: Pairs) -> dict[str, np.ndarray]:
    """For each code, a score for each row."""
    has_label, score, seen_class = pairs.box != NONE, pairs.seen[:, SCORE], pairs.seen[:, CLASS].astype(int)
    classes = np.append(dataset.box_classes, 0)[pairs.box]
    is_pair, is_other = has_label & (score > 0), classes != seen_class
    agrees = confirmed(dataset, pairs)
    usual = np.median(score[agrees]) if agrees.any() else score.max(initial=1e-9)
    sure = _rising(score / usual, _HALF_SURE, 4)

    lead = (score - pairs.own_score) / (score + pairs.own_score + 1e-12)
    mix_ups = _share_among(classes * len(dataset.classes) + seen_class, classes, is_pair)
    unseen = has_label * (1 - _rising(score / usual, 0.08, 4))
    missed = (np.bincount(classes, unseen) / np.bincount(classes, has_label).clip(1))[classes]
    is_plain = ~np.append(dataset.box_difficult, False)[pairs.box]
    return {
        "missing-box": ~has_label * sure * (1 - _rising(pairs.covered, 0.6, 6)) * (pairs.covered < 1),
        "wrong-class": is_pair * is_other * sure * lead * (1 - mix_ups),
        "loose-box": is_pair * sure * _looseness(dataset, pairs, agrees),
        "stray-box": _SUREST_STRAY
        * is_plain
        * unseen
        * (1 - pairs.covered / 2)
        * _rising(1 - missed, 0.85, 20),
    }


def confirmed(dataset: Dataset, pairs: Pairs) -> np.ndarray:
    """[row] the labels that the model found, with their class."""
    same_class = np.append(dataset.box_classes, NONE)[pairs.box] == pairs.seen[:, CLASS]
    return same_class & (pairs.iou >= _AGREEING_IOU)


def _looseness(dataset: Dataset, pairs: Pairs, agrees: np.ndarray) -> np.ndarray:
    """The log of 1 - IoU is about normal, around a mean that falls with the object's size and its score."""
    misfit = np.log(np.maximum(1 - pairs.iou, _LEAST_MISFIT))
    size = areas(pairs.seen) / dataset.sizes[pairs.image].prod(axis=1)
    traits = np.column_stack(
        [np.log(size + 1e-9), 10 * pairs.seen[:, SCORE] / pairs.seen[:, SCORE].max(initial=1e-9)]
    )
    limit = np.zeros(len(size))
    if agrees.sum() >= _FEWEST_TO_FIT:
        traits -= traits[agrees].mean(axis=0)
        known = traits[agrees]
        slopes = np.linalg.solve(known.T @ known + 10 * np.eye(2), known.T @ misfit[agrees])  # a ridge fit
        expected = traits @ np.minimum(slopes, 0)
        middle, upper = np.percentile((misfit - expected)[agrees], [50, 75])
        limit = np.exp(expected + middle + _LOOSE_DEVIATIONS * (upper - middle) / 0.674)
    return _rising(1 - pairs.iou, np.maximum(limit, _LEAST_LOOSE), 5)


def _share_among(kinds: np.ndarray, groups: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """For each row, the share of the other counted rows of its group that are of its kind."""
    _, kinds = np.unique(kinds, return_inverse=True)
    others = (np.bincount(each, counted)[each] - counted for each in (kinds, groups))
    return next(others) / (next(others) + 1)


def _rising(value: np.ndarray, half: np.ndarray | float, steepness: int) -> np.ndarray:
    """From 0 towards 1, and a half at `half`."""
    power = (value / half) ** steepness
    return power / (1 + power)

"""Anchors fitted to a set's boxes by k-means, with 1 - IoU as the distance."""

from typing import NamedTuple

import numpy as np

from yolo_viz.datasets.dataset import Dataset
from yolo_viz.datasets.targets import STRIDES, Target, input_sizes
from yolo_viz.errors import InputError
from yolo_viz.families.catalogue import V4
from yolo_viz.families.settings import LossSettings
from yolo_viz.families.shape_match import shape_iou
from yolo_viz.io.json_files import validate

_MOST_FITTED = 5000  # boxes: more moves the anchors very little. The scores use every box.
_STARTS, _MOST_ROUNDS = 4, 40
_SMALLEST_SIDE = 0.1


class AnchorScore(NamedTuple):
    mean_iou: float  # of each box with its best anchor, centre on centre
    best_possible_recall: float  # the share of boxes whose best anchor reaches the liable threshold


class FittedAnchors(NamedTuple):
    settings: LossSettings  # YOLOv4-tiny with these anchors, the largest on the coarsest grid
    score: AnchorScore
    default_score: AnchorScore  # of the anchors that the settings would have had


def fit_anchors(
    dataset: Dataset, side: int = V4.side, resize: str = "stretch", per_scale: int = 3
) -> FittedAnchors:
    """Anchors for the set's boxes, once its images are resized to `side` x `side`."""
    if not len(dataset.boxes):
        raise InputError(f"{dataset.source.name}: there are no usable boxes to fit anchors to")
    fields = {"loss": "v4-tiny", "width": side, "height": side, "strides": STRIDES}
    default = validate(LossSettings, fields, "anchors")
    sizes = input_sizes(dataset, Target(resize=resize, side=side))
    anchors = k_means(sizes, per_scale * len(STRIDES)).round(1).clip(_SMALLEST_SIDE)
    by_scale = anchors[np.argsort(anchors.prod(axis=1))].reshape(len(STRIDES), per_scale, 2)[::-1]
    settings = validate(LossSettings, fields | {"anchors": by_scale.tolist()}, "anchors")
    return FittedAnchors(settings, score(sizes, settings), score(sizes, default))


def score(sizes: np.ndarray, settings: LossSettings) -> AnchorScore:
    best = shape_iou(sizes, np.concatenate(settings.anchors)).max(axis=0)
    return AnchorScore(float(best.mean()), float((best >= settings.liable_threshold).mean()))


def k_means(sizes: np.ndarray, count: int) -> np.ndarray:
    """[count, 2] widths and heights: the best of a few seeded starts."""
    rng = np.random.default_rng(0)
    sample = sizes[rng.permutation(len(sizes))[:_MOST_FITTED]].clip(_SMALLEST_SIDE)
    sample = np.asfortranarray(sample)  # widths and heights are each read as one run
    tries = [_settle(sample, _spread_out(sample, count, rng)) for _ in range(_STARTS)]
    return max(tries, key=lambda anchors: shape_iou(sample, anchors).max(axis=0).mean())


def _spread_out(sizes: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """k-means++: a box far from the anchors so far is likelier to be the next."""
    anchors = sizes[:1]
    while len(anchors) < count:
        weights = (1 - shape_iou(sizes, anchors).max(axis=0)) ** 2 + 1e-12
        anchors = np.vstack([anchors, sizes[rng.choice(len(sizes), p=weights / weights.sum())]])
    return anchors


def _settle(sizes: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    logs = np.log(sizes.T)  # IoU depends on ratios, so the centre of a cluster is its geometric mean
    for _ in range(_MOST_ROUNDS):
        nearest = shape_iou(sizes, anchors).argmax(axis=0)
        members = np.bincount(nearest, minlength=len(anchors))[:, None]
        sums = np.column_stack([np.bincount(nearest, axis, len(anchors)) for axis in logs])
        anchors, before = np.where(members, np.exp(sums / members.clip(1)), anchors), anchors
        if np.allclose(anchors, before, rtol=1e-3):
            break
    return anchors

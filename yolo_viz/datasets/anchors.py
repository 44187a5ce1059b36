"""Anchors fitted to a set's boxes by k-means, with the family's own measure of how well an anchor fits."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from yolo_viz.datasets.dataset import Dataset
from yolo_viz.datasets.loss_setup import LossSetup
from yolo_viz.datasets.lost_boxes import input_sizes
from yolo_viz.errors import InputError
from yolo_viz.families.settings import LossSettings
from yolo_viz.families.targets import targets_of
from yolo_viz.geometry import shape_iou

DEFAULT_LOSS = "v4-tiny"
_MOST_FITTED = 5000  # boxes: more moves the anchors very little. The scores use every box.
_STARTS, _MOST_ROUNDS = 4, 40
_SMALLEST_SIDE = 0.1

Fit = Callable[[np.ndarray, np.ndarray], np.ndarray]  # of sizes and anchors: [anchor, box], and 1 is best


class AnchorScore(NamedTuple):
    mean_iou: float  # of each box with its best anchor, centre on centre
    best_possible_recall: float  # the share of boxes that some anchor fits, by the family's test


class FittedAnchors(NamedTuple):
    settings: LossSettings  # the loss with these anchors, the largest on the coarsest grid
    score: AnchorScore
    default_score: AnchorScore  # of the anchors that the settings would have had


def fit_anchors(
    dataset: Dataset,
    side: int | None = None,
    resize: str = "stretch",
    per_scale: int | None = None,
    loss: str = DEFAULT_LOSS,
) -> FittedAnchors:
    """Anchors for the set's boxes, once its images are resized to `side` x `side`."""
    setup = LossSetup.of(loss, side, resize)
    default, sizes = setup.settings, input_sizes(dataset, setup)[~dataset.box_crowd].clip(_SMALLEST_SIDE)
    if not default.family.has_anchors:
        raise InputError(f"{default.loss} has no anchors")
    if not len(sizes):
        raise InputError(f"{dataset.source.name}: there are no usable boxes to fit anchors to")
    shape = len(default.strides), per_scale or len(default.anchors[0])
    anchors = k_means(sizes, shape[0] * shape[1], targets_of(default).anchor_fit).round(1)
    smallest_first = anchors[np.argsort(anchors.prod(axis=1))].reshape(*shape, 2)
    by_scale = smallest_first[np.argsort(default.strides).argsort()].tolist()
    settings = replace(setup, anchors=by_scale).settings
    return FittedAnchors(settings, score(sizes, settings), score(sizes, default))


def score(sizes: np.ndarray, settings: LossSettings) -> AnchorScore:
    targets, anchors = targets_of(settings), np.concatenate(settings.anchors)
    fitting = targets.anchor_fit(sizes, anchors).max(axis=0) >= targets.least_fit
    return AnchorScore(float(shape_iou(sizes, anchors).max(axis=0).mean()), float(fitting.mean()))


def k_means(sizes: np.ndarray, count: int, fit: Fit) -> np.ndarray:
    """[count, 2] widths and heights: the best of a few seeded starts."""
    rng = np.random.default_rng(0)
    sample = sizes[rng.permutation(len(sizes))[:_MOST_FITTED]]
    sample = np.asfortranarray(sample)  # widths and heights are each read as one run
    tries = [_settle(sample, _spread_out(sample, count, fit, rng), fit) for _ in range(_STARTS)]
    return max(tries, key=lambda anchors: fit(sample, anchors).max(axis=0).mean())


def _spread_out(sizes: np.ndarray, count: int, fit: Fit, rng: np.random.Generator) -> np.ndarray:
    """k-means++: a box far from the anchors so far is likelier to be the next."""
    anchors = sizes[:1]
    while len(anchors) < count:
        weights = (1 - fit(sizes, anchors).max(axis=0)) ** 2 + 1e-12
        anchors = np.vstack([anchors, sizes[rng.choice(len(sizes), p=weights / weights.sum())]])
    return anchors


def _settle(sizes: np.ndarray, anchors: np.ndarray, fit: Fit) -> np.ndarray:
    logs = np.log(sizes.T)  # the fit depends on ratios, so the centre of a cluster is its geometric mean
    for _ in range(_MOST_ROUNDS):
        nearest = fit(sizes, anchors).argmax(axis=0)
        members = np.bincount(nearest, minlength=len(anchors))[:, None]
        sums = np.column_stack([np.bincount(nearest, axis, len(anchors)) for axis in logs])
        anchors, before = np.where(members, np.exp(sums / members.clip(1)), anchors), anchors
        if np.allclose(anchors, before, rtol=1e-3):
            break
    return anchors

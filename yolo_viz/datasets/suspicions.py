"""Findings that take the whole set to see: doubled boxes, repeated pictures and uneven classes."""

import re
from collections.abc import Iterator

import numpy as np

from yolo_viz.datasets import limits
from yolo_viz.datasets.dataset import Dataset
from yolo_viz.datasets.findings import Finding, counted, quoted
from yolo_viz.datasets.names import folded
from yolo_viz.datasets.splits import SPLITS

# Neighbours in a crowded picture rarely pass 0.6, and one object drawn twice is rarely under 0.8.
_SAME_OBJECT_IOU, _SAME_BOX_IOU = 0.8, 0.9


def suspicions(dataset: Dataset) -> Iterator[Finding]:
    yield from _repeated_pictures(dataset)
    yield from _doubled_boxes(dataset)
    yield from _classes_missing_from_splits(dataset)
    yield from _similar_classes(dataset)


def _repeated_pictures(dataset: Dataset) -> Iterator[Finding]:
    first: dict[int, tuple[str, str]] = {}
    rows = list(zip(dataset.keys, dataset.splits, dataset.digests.tolist(), strict=True))
    for split in SPLITS:
        for key, digest in ((key, digest) for key, own, digest in rows if own == split):
            other, other_split = first.setdefault(digest, (key, split))
            if other_split != split:
                cause = f"it is in {split}, and byte for byte the same as {other} in {other_split}"
                yield Finding("duplicate-image", key, key, "", cause)


def _doubled_boxes(dataset: Dataset) -> Iterator[Finding]:
    twins, overlaps = _earlier_twins(dataset)
    for box in np.flatnonzero(twins >= 0).tolist():
        twin = int(twins[box])
        code = (
            "near-duplicate-box" if dataset.box_classes[box] == dataset.box_classes[twin] else "two-classes"
        )
        yield dataset.finding(
            code, box, f"it overlaps {dataset.box_named(twin)} with IoU {overlaps[box]:.2f}"
        )


def _earlier_twins(dataset: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """For each box, the earlier one that it doubles or -1, and their IoU.

    Twins have left edges close together. So with the boxes in order of that edge, each meets its next
    neighbour, then the one after, until the edges are too far apart.
    """
    objects = np.flatnonzero(~dataset.box_crowd)
    spacing = 2.0 * dataset.sizes.max(initial=1)  # lays the pictures side by side
    lefts = dataset.box_images[objects] * spacing + dataset.boxes[objects, 0]
    order = np.argsort(lefts, kind="stable")
    objects, lefts = objects[order], lefts[order]
    boxes, classes = dataset.boxes[objects], dataset.box_classes[objects]
    sides = boxes[:, 2:] - boxes[:, :2]
    ends = np.searchsorted(lefts, lefts + (1 - _SAME_OBJECT_IOU) * sides[:, 0], side="right")
    twins, overlaps = np.full(len(dataset.boxes), -1), np.zeros(len(dataset.boxes))
    left = np.arange(len(objects))
    for step in range(1, limits.NEIGHBOURS_COMPARED + 1):
        left = left[left + step < ends[left]]
        if not len(left):
            break
        a, b = boxes[left], boxes[left + step]
        shared = (np.minimum(a[:, 2:], b[:, 2:]) - np.maximum(a[:, :2], b[:, :2])).clip(0).prod(axis=1)
        iou = shared / (sides[left].prod(axis=1) + sides[left + step].prod(axis=1) - shared + 1e-300)
        close = iou >= np.where(classes[left] == classes[left + step], _SAME_OBJECT_IOU, _SAME_BOX_IOU)
        earlier, later = np.sort([objects[left[close]], objects[left[close] + step]], axis=0)
        better = iou[close] > overlaps[later]
        twins[later[better]], overlaps[later[better]] = earlier[better], iou[close][better]
    return twins, overlaps


def _classes_missing_from_splits(dataset: Dataset) -> Iterator[Finding]:
    used, first, totals = np.unique(dataset.box_classes, return_index=True, return_counts=True)
    for split in SPLITS:
        inside = np.array([own == split for own in dataset.splits], bool)[dataset.box_images]
        counts = np.bincount(dataset.box_classes[inside], minlength=len(dataset.classes))
        absent = (counts[used] == 0) & inside.any()  # a split may have no labels
        for box, total in zip(first[absent].tolist(), totals[absent].tolist(), strict=True):
            cause = f"the class has {counted(total, 'box', 'es')}, and none in {split}"
            yield dataset.finding("class-missing-from-split", box, cause)


def _similar_classes(dataset: Dataset) -> Iterator[Finding]:
    """A notice at the first box of each rarer spelling of a name, such as `Cat.` beside `cat`."""
    commonest: dict[str, str] = {}
    used, first, counts = np.unique(dataset.box_classes, return_index=True, return_counts=True)
    for index in np.lexsort((first, -counts)):
        name = dataset.classes[used[index]]
        usual = commonest.setdefault(re.sub(r"[\s_-]|\.$", "", folded(name)), name)
        if usual != name:
            cause = f"{quoted(name)} ({counts[index]:,} in all) and {quoted(usual)} count as two classes"
            yield dataset.finding("similar-class", int(first[index]), cause)

"""The batches that a loss is measured and compared on.

A probe is one image with one object. It lies in the first cell, with small offsets and large sizes, where a
box is valid even when read as corners. The cell beside it is empty.
"""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from yolo_viz.checks.loss.batch import Batch
from yolo_viz.checks.loss.formula import IGNORED_OVERLAP, Formula, Iou, best_true_iou, merits
from yolo_viz.checks.loss.layout import LossLayout

OBJECT, BESIDE = 0, 1
_CELLS = np.array([[0, 0], [1, 0]])
_SMALLEST_SIDE, _LARGEST_SIDE = 0.05, 0.99
_CLEAR_LEAD = 2e-5  # of one IoU over another: float32 and an epsilon of 1e-6 cannot undo it
_DRAWS = 40


def iou_kinds(layout: LossLayout) -> list[Iou]:
    """Corners are not tried where every such IoU is 0, as when only the centres are in pixels."""
    prediction = layout.prediction
    if prediction.size_curve == "log" or (prediction.xy == "pixels" and prediction.wh != "pixels"):
        return [Iou(), Iou("roots")]
    return [Iou(), Iou("corners"), Iou("roots")]


def class_probes(layout: LossLayout, rng: Generator) -> Batch:
    """The object's boxes stay as they are, while the scores and the empty cell vary."""
    batch = _one_object(layout, 9, [0.1, 0.15, 0.7, 0.8])
    batch.boxes[:, OBJECT, :, 2] *= 1 - 0.002 * np.arange(layout.boxes_per_cell)
    batch.confidence[:, OBJECT] = np.linspace(0.5, 0.4, layout.boxes_per_cell)
    batch.scores[1:6, OBJECT, :4] = rng.uniform(0.05, 0.95, batch.scores[1:6, OBJECT, :4].shape)
    batch.scores[6, BESIDE, :4] = 0.6
    batch.confidence[7:, BESIDE] = rng.uniform(0.3, 0.9, (2, layout.boxes_per_cell))
    return batch


def centred_probes(layout: LossLayout, rng: Generator) -> Batch:
    """Boxes share the truth's centre, so the unit of the centres plays no part in any IoU.

    Some are a hair from the truth, so that a huge size term cannot drown the confidences.
    """
    count, boxes = 600, layout.boxes_per_cell
    batch = _one_object(layout, count, rng.uniform([0.05, 0.05, 0.6, 0.6], [0.2, 0.2, 0.8, 0.8], (count, 4)))
    spread = np.resize([0.005, 0.03, 0.15, 0.5, 0.65, 0.65], (boxes, count)).T[..., None]
    spread[5::6, 0] = 0.005
    batch.boxes[:, OBJECT, :, 2:] *= 1 + spread * rng.uniform(-1, 0.35, (count, boxes, 2))
    batch.confidence[:, OBJECT] = rng.permuted(np.tile(np.linspace(0.15, 0.85, boxes), (count, 1)), axis=1)
    batch.confidence[:, OBJECT] += rng.uniform(-0.04, 0.04, (count, boxes))
    batch.confidence[:, OBJECT] *= rng.uniform(0.3, 1.1, (count, 1))

    ious = [iou(batch)[:, OBJECT] for iou in iou_kinds(layout)]
    is_clear = np.all([_lead(sign * iou) > _CLEAR_LEAD for iou in ious for sign in (1, -1)], axis=0)
    is_clear &= ~_near_the_ignored_overlap(batch)[:, OBJECT].any(-1)
    let_off = np.sort(ious[0]) >= IGNORED_OVERLAP
    wanted = [is_clear] * 5 + [~let_off[:, 0], ~let_off[:, -1], let_off[:, -1] & ~let_off[:, 0]]
    wanted += [pick(iou, -1) != pick(ious[0], -1) for iou in ious[1:] for pick in (np.argmax, np.argmin)]
    chosen: list[int] = []
    for kind in wanted:
        chosen += [index for index in np.flatnonzero(kind & is_clear).tolist() if index not in chosen][:4]
    return batch.take(chosen) + _overlapped_from_beside(layout)


def shifted_probes(layout: LossLayout, rng: Generator) -> Batch:
    """Each box is further off and lower than the one before, so every kind of IoU ranks them alike."""
    count, boxes = 12, layout.boxes_per_cell
    widths = np.resize([0.8, 0.3, 0.1], count)
    batch = _one_object(
        layout, count, np.column_stack([[0.02] * count, [0.02] * count, widths, [0.9] * count])
    )
    rank = rng.permuted(np.tile(np.linspace(0, 1, boxes), (count, 1)), axis=1)
    batch.boxes[:, OBJECT, :, 0] += widths[:, None] * (rng.uniform(0.2, 0.5, (count, 1)) + 0.2 * rank)
    batch.boxes[:, OBJECT, :, 3] *= np.resize([0.98, 0.45], (count, 1)) * (1 - 0.2 * rank)
    batch.confidence[:, OBJECT] = 0.1 + 0.8 * rng.permuted(rank, axis=1)
    return batch.take(np.flatnonzero(~_near_the_ignored_overlap(batch).any((1, 2))))


def rival_probe(layout: LossLayout, formula: Formula, width: float, share: float) -> Batch:
    """Box 0 is off the centre, and box 1 is centred with a `share` of the width. The rest cannot win."""
    batch = _one_object(layout, 1, [0.02, 0.02, width, 0.8])
    batch.boxes[0, OBJECT, 0, 0] += width / 2
    batch.boxes[0, OBJECT, 1, 2] *= share
    if formula.choice == "best":
        batch.boxes[0, OBJECT, 2:, 2:] = _SMALLEST_SIDE
    batch.confidence[0, OBJECT] = np.linspace(0.9, 0.2, layout.boxes_per_cell)
    return batch


def batching_probe(layout: LossLayout) -> Batch:
    """A loud image with no object, between two with one."""
    batch = class_probes(layout, np.random.default_rng(0)).take([0, 0, 1])
    batch.has_object[1] = False
    batch.confidence[1], batch.scores[1, :, :4] = 0.9, 0.9
    return batch


def random_batches(layout: LossLayout, formula: Formula, rng: Generator) -> Iterator[Batch]:
    """Sparse, crowded and empty images. A loud background hides small terms, so half are quiet."""
    crowd = min(layout.grid**2 * 2 // 3, 40)
    for objects in ([1], [2, 0, 3], [crowd, 1], [3, crowd // 2, 0, 1]):
        for is_loud in (False, True):
            yield _clear_of_the_ignored_overlap(_random_batch(layout, formula, rng, objects, is_loud))
    yield _clear_of_the_ignored_overlap(_neighbours(layout))


def _neighbours(layout: LossLayout) -> Batch:
    """A small object whose boxes fit the large one beside it, which a crowd would show only faintly."""
    batch, count = Batch.quiet(layout, 1), layout.boxes_per_cell
    batch.has_object[0, :2] = True
    batch.truth[0, :2] = [[0.1, 0.1, 0.3, 0.3], [0.12, 0.1, 0.9, 0.9]]
    batch.boxes[0, :2] = np.linspace([0.13, 0.13, 0.8, 0.8], [0.13, 0.13, 0.7, 0.7], count)
    batch.confidence[0, :2], batch.scores[0, :2, 0] = np.linspace(0.9, 0.6, count), 0.9
    return batch


def _random_batch(
    layout: LossLayout, formula: Formula, rng: Generator, objects: list[int], is_loud: bool
) -> Batch:
    batch = Batch.quiet(layout, len(objects))
    batch.boxes[:] = _random_boxes(rng, batch.confidence.shape)
    batch.labels[:] = rng.integers(layout.classes, size=batch.labels.shape)
    batch.confidence[:], batch.scores[:] = (
        rng.uniform(0.02, 0.98, a.shape) for a in (batch.confidence, batch.scores)
    )
    for image, count in enumerate(objects):
        # An object needs a cell where some box clearly wins. With an IoU of corners, many cells have none.
        cells = rng.permutation(len(batch.cells))
        cells = np.append(cells[: 2 * count], [] if 0 in cells[: 2 * count] else [0]).astype(int)
        draws, is_clear = _drawn_objects(layout, formula, rng, batch.cells[cells])
        for place in np.flatnonzero(is_clear.any(0))[:count]:
            for name in ("boxes", "confidence", "truth", "has_object"):
                getattr(batch, name)[image, cells[place]] = getattr(draws, name)[
                    is_clear[:, place].argmax(), place
                ]
    if not is_loud:
        batch.confidence[~batch.has_object] *= 0.01
        batch.scores[~batch.has_object] *= 0.01
    return batch


def _clear_of_the_ignored_overlap(batch: Batch) -> Batch:
    while (is_near := _near_the_ignored_overlap(batch)).any():
        batch.boxes[is_near, 2] *= 0.9999
    return batch


def _drawn_objects(
    layout: LossLayout, formula: Formula, rng: Generator, cells: np.ndarray
) -> tuple[Batch, np.ndarray]:
    """Many tries at an object in each of `cells`, and which tries have no near tie."""
    draws = Batch.quiet(layout, _DRAWS, cells)
    draws.has_object[:] = True
    draws.truth[:] = _random_boxes(rng, draws.labels.shape)
    draws.truth[_DRAWS // 2 :, :, :2] *= 0.3
    # From unrelated to the truth, to close to it.
    nearness = rng.choice([0, 0.5, 0.9], (*draws.labels.shape, 1, 1))
    unrelated = _random_boxes(rng, draws.confidence.shape)
    draws.boxes[:] = nearness * draws.truth[:, :, None] + (1 - nearness) * unrelated
    draws.confidence[:] = rng.uniform(0.02, 0.98, draws.confidence.shape)
    return draws, _lead(merits(formula.choice, formula.iou(draws), draws.confidence)) > 0.005


def _random_boxes(rng: Generator, shape: tuple[int, ...]) -> np.ndarray:
    return rng.uniform(
        [0.02] * 2 + [_SMALLEST_SIDE + 0.01] * 2, [0.98] * 2 + [_LARGEST_SIDE] * 2, (*shape, 4)
    )


def _one_object(layout: LossLayout, images: int, truth: np.ndarray | list[float]) -> Batch:
    """Every box of the object's cell starts as the truth, and its class as all but certain."""
    batch = Batch.quiet(layout, images, _CELLS)
    batch.has_object[:, OBJECT] = True
    batch.truth[:, OBJECT] = truth
    batch.boxes[:, OBJECT] = batch.truth[:, OBJECT, None]
    batch.scores[:, OBJECT, 0] = 0.99
    return batch


def _overlapped_from_beside(layout: LossLayout) -> Batch:
    """The boxes of the empty cell fit the object well."""
    batch = _one_object(layout, 1, [0.45, 0.1, 0.98, 0.8])
    batch.boxes[0, OBJECT, :, 3] *= 1 - 0.002 * np.arange(layout.boxes_per_cell)
    batch.confidence[0] = np.linspace(0.9, 0.6, layout.boxes_per_cell)
    batch.boxes[0, BESIDE] = [0.01, 0.1, 0.98, 0.8]
    return batch


def _lead(merit: np.ndarray) -> np.ndarray:
    """How far the winning box is ahead of the next."""
    ranked = np.sort(merit)
    return ranked[..., -1] - ranked[..., -2] if merit.shape[-1] > 1 else np.ones(merit.shape[:-1])


def _near_the_ignored_overlap(batch: Batch) -> np.ndarray:
    return np.abs(best_true_iou(batch) - IGNORED_OVERLAP) < 2e-4

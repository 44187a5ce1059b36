"""Inputs with their right results, drawn at random: a student's self-test, and the marking of IoU and NMS."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from yolo_viz.checks.encoder.diagnosis import encode_target
from yolo_viz.checks.homework.assignment import LAYOUT, encoder_arguments, random_scene, right_nms
from yolo_viz.checks.loss.batch import Batch, tensors
from yolo_viz.checks.loss.formula import Formula, Rebuilt
from yolo_viz.detection.overlaps import ious


class Example(NamedTuple):
    about: str
    arguments: tuple[Any, ...]
    result: np.ndarray


def encode_examples(rng: Generator) -> Iterator[Example]:
    for about, objects in (("one object", 1), ("several objects", 5), ("no object", 0)):
        scene = random_scene(rng, objects)
        yield Example(about, encoder_arguments(scene), encode_target(scene, LAYOUT.target))


def iou_examples(rng: Generator) -> Iterator[Example]:
    """Each has some boxes that overlap in part, so that no constant passes any."""
    a, b = _cluster(rng, 3), _cluster(rng, 3)
    sizes = np.tile(a[:, 2:] - a[:, :2], 2)
    pairs = {
        "boxes that overlap in part": (a, b),
        "lists of different lengths": (a[:2], _cluster(rng, 5)),
        "boxes inside others": (a, a + sizes * rng.uniform(0.05, 0.3, a.shape) * [1, 1, -1, -1]),
        "boxes apart along one axis or both": (
            a,
            np.vstack([b[0], b[1:] + np.array([[400, 0] * 2, [160] * 4])]),
        ),
        "boxes in fractions of the image": (a / 500, b / 500),
    }
    for about, pair in pairs.items():
        yield Example(about, pair, ious(*pair))


def nms_examples(rng: Generator) -> Iterator[Example]:
    """Each but the last needs a box removed, and none lists its boxes by score."""

    def example(about: str, boxes: np.ndarray, scores: Any, labels: Any, threshold: float) -> Example:
        order = rng.permutation(len(boxes))
        while len(order) > 1 and np.argmax(np.asarray(scores)[order]) == 0:
            order = rng.permutation(len(boxes))
        arguments = boxes[order], np.array(scores, float)[order], np.array(labels, np.int64)[order], threshold
        return Example(about, arguments, right_nms(*arguments))

    def row(shifts: list[float]) -> np.ndarray:
        """Boxes of one size, each moved right by a share of its width."""
        box = _cluster(rng, 1)[0]
        return box + np.outer(shifts, [1, 0, 1, 0]) * (box[2] - box[0])

    def falling(count: int) -> np.ndarray:
        return -np.sort(-rng.uniform(0.1, 1, count))

    yield example("two objects, each found twice", row([0, 0.1, 3, 3.1]), falling(4), [0] * 4, 0.5)
    yield example(
        "a chain, where a removed box must remove no other",
        row([0, 0.25, 0.5, 3, 3.1]),
        falling(5),
        [0] * 5,
        0.5,
    )
    yield example(
        "boxes of different classes", row([0, 0.05, 0.1, 0.15, 3]), falling(5), [0, 1, 0, 1, 0], 0.5
    )
    yield example("another threshold", row([0, 0.5, 0.9, 3]), falling(4), [0] * 4, 0.25)
    crowd = np.vstack([_cluster(rng, 10) + shift for shift in (0, 50, 300)])
    yield example("a crowd", crowd, rng.permutation(falling(30)), rng.integers(3, size=30), 0.45)
    yield example("no box", np.zeros((0, 4)), [], [], 0.5)


def loss_examples(rng: Generator) -> Iterator[Example]:
    """Each adds one error to a perfect prediction, so that a wrong value points to a term."""
    perfect = Batch.quiet(LAYOUT, 1)
    cell, empty = 2 * LAYOUT.grid + 4, 0
    perfect.has_object[0, cell], perfect.labels[0, cell] = True, 3
    perfect.truth[0, cell] = perfect.boxes[0, cell, 1] = rng.uniform(0.3, 0.6, 4).round(2)
    perfect.confidence[0, cell, 1] = perfect.scores[0, cell, 3] = 1
    errors = {
        "a wrong class score": ("scores", (cell, 5), 0.4),
        "an empty cell with a confidence": ("confidence", (empty, 0), 0.6),
        "an empty cell with a class score": ("scores", (empty, 5), 0.4),
        "a responsible box with a low confidence": ("confidence", (cell, 1), 0.3),
        "a box that is not responsible, with a confidence": ("confidence", (cell, 0), 0.7),
        "a centre that is off": ("boxes", (cell, 1, 0), 0.9),
        "a width that is off": ("boxes", (cell, 1, 2), 0.85),
    }
    batches = {"a perfect prediction": perfect}
    for about, (name, place, value) in errors.items():
        batches[about] = perfect.take([0])
        getattr(batches[about], name)[(0, *place)] = round(value + rng.uniform(-0.09, 0.09), 2)
    first, *rest = batches.values()
    batches["a batch of those"] = sum(rest, first)
    background = batches["an image with no object, in a batch"] = perfect + perfect
    background.has_object[1] = False
    background.confidence[1, cell, 1] = rng.uniform(0.5, 0.9)
    for about, batch in batches.items():
        yield Example(about, tensors(batch), np.array(Rebuilt(Formula(), batch).value()))
    negative = tensors(perfect, negative_sizes=True)
    yield Example("negative sizes, where any finite number will do", negative, np.array(np.nan))


EXAMPLES = {"encode": encode_examples, "iou": iou_examples, "loss": loss_examples, "nms": nms_examples}


def _cluster(rng: Generator, count: int) -> np.ndarray:
    """Boxes that all overlap."""
    centres, halves = rng.uniform(100, 130, (count, 2)), rng.uniform(25, 50, (count, 2))
    return np.hstack([centres - halves, centres + halves])

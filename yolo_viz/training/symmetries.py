"""Find the flips and recolourings that a set is indifferent to, and train with those.

A mirror turns a left arrow into a right one, and another hue a red light into a green one. So a change is
used only if, in every class, changed objects look as much like the set's own as those do like each other.
"""

from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple

import numpy as np
from PIL import Image

from yolo_viz.datasets import Dataset
from yolo_viz.networks.catalogue import Size
from yolo_viz.training.data import Draw, Sample

_MOST_PICTURES, _MOST_CROPS, _FEWEST_CROPS = 400, 200, 8  # crops of a class
_SIDE, _MARGIN = 16, 0.15
_MOST_FURTHER, _NOISE = 1.2, 0.05  # times the usual distance within a class, and on top of that


class Symmetry(NamedTuple):
    of_pixels: Callable[[np.ndarray], np.ndarray]  # [..., row, column, colour]
    of_boxes: Callable[[np.ndarray], np.ndarray] = lambda rows: rows


SYMMETRIES = {
    "mirror": Symmetry(
        lambda x: x[..., ::-1, :], lambda r: r[:, [2, 1, 0, 3, 4]] * [-1, 1, -1, 1, 1] + [1, 0, 1, 0, 0]
    ),
    "flip": Symmetry(
        lambda x: x[..., ::-1, :, :], lambda r: r[:, [0, 3, 2, 1, 4]] * [1, -1, 1, -1, 1] + [0, 1, 0, 1, 0]
    ),
    "negative": Symmetry(lambda x: 255 - x),
    "negative red": Symmetry(lambda x: x ^ np.array([255, 0, 0], np.uint8)),
    "negative green": Symmetry(lambda x: x ^ np.array([0, 255, 0], np.uint8)),
    "swap red and green": Symmetry(lambda x: x[..., [1, 0, 2]]),
    "swap green and blue": Symmetry(lambda x: x[..., [0, 2, 1]]),
    "swap red and blue": Symmetry(lambda x: x[..., ::-1]),
}


def symmetries_of(dataset: Dataset, pictures: Sequence[int]) -> list[str]:
    by_class = [np.stack(crops) for crops in _crops(dataset, pictures) if len(crops) >= _FEWEST_CROPS]
    return [
        name
        for name, symmetry in SYMMETRIES.items()
        if by_class and all(_is_alike(crops, symmetry.of_pixels(crops)) for crops in by_class)
    ]


def with_symmetries(draw: Draw, names: Sequence[str]) -> Draw:
    def changed(random: Random, size: Size) -> Sample:
        picture, rows = draw(random, size)
        pixels, boxes = np.asarray(picture), np.asarray(rows)
        for symmetry in (SYMMETRIES[name] for name in names if random.random() < 0.5):
            pixels, boxes = symmetry.of_pixels(pixels), symmetry.of_boxes(boxes)
        return Image.fromarray(pixels), boxes

    return changed


def _crops(dataset: Dataset, pictures: Sequence[int]) -> list[list[np.ndarray]]:
    crops: list[list[np.ndarray]] = [[] for _ in dataset.classes]
    for index in Random(0).sample(pictures, min(len(pictures), _MOST_PICTURES)):
        image = dataset.image(index)
        photo = dataset.open_image(image, 320)
        for xyxy, own in zip(image.boxes * photo.width / image.width, image.classes, strict=True):
            if len(crops[own]) < _MOST_CROPS:
                margin = _MARGIN * (xyxy[2:] - xyxy[:2])
                area = (xyxy + np.concatenate([-margin, margin])).clip(0, photo.size * 2)
                crops[own].append(np.asarray(photo.resize((_SIDE, _SIDE), box=tuple(area))))
    return crops


def _is_alike(crops: np.ndarray, changed: np.ndarray) -> bool:
    """By each aspect alone: objects of many colours would otherwise hide a change in their shape."""
    for aspect in (_colours, _outlines):
        own, other = aspect(crops), aspect(changed)
        if _usual_distance(other, own) > _MOST_FURTHER * _usual_distance(own, own) + _NOISE:
            return False
    return True


def _colours(crops: np.ndarray) -> np.ndarray:
    """Of the object's middle, and of the corners around it."""
    middle = slice(_SIDE * 3 // 8, _SIDE * 5 // 8)
    parts = crops[:, middle, middle], crops[:, :: _SIDE - 1, :: _SIDE - 1]
    return np.hstack([np.median(part, axis=(1, 2)) for part in parts]) / 255


def _outlines(crops: np.ndarray) -> np.ndarray:
    down, across = np.gradient(crops.astype(float), axis=(1, 2))
    edges = np.sqrt((down**2 + across**2).sum(axis=-1)).reshape(len(crops), -1)
    return edges / (np.linalg.norm(edges, axis=1, keepdims=True) + 1e-9)


def _usual_distance(these: np.ndarray, those: np.ndarray) -> float:
    """From each of these to the nearest sixth of those. The very nearest may be mislabelled."""
    squares = (these**2).sum(axis=1)[:, None] + (those**2).sum(axis=1) - 2 * these @ those.T
    np.fill_diagonal(squares, np.inf)
    return float(np.sqrt(np.median(np.sort(squares)[:, len(those) // 6]).clip(0)))

"""What a network learns from. A batch depends only on the seed and the step, so a run can be resumed."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from random import Random
from typing import Any, Literal

import numpy as np
from PIL import Image

from yolo_viz.detection.precision import Truth
from yolo_viz.families.family import Family
from yolo_viz.families.settings import LossSettings
from yolo_viz.io.json_files import validate
from yolo_viz.networks.catalogue import NETWORKS, Size
from yolo_viz.scene.model import Scene
from yolo_viz.scene.shapes import picture_of, random_shapes
from yolo_viz.training import captchas
from yolo_viz.training.settings import RunSettings

HELD_OUT = 500  # generated pictures
FRAME_SIDE = 224  # seven coarse cells, which a CPU can afford. A run's given anchors are measured in it
Rows = Sequence[Sequence[float]] | np.ndarray
Sample = tuple[Image.Image, Rows]  # rows of x0, y0, x1, y1 as fractions of the picture, and the class
Draw = Callable[[Random, Size], Sample]


@dataclass(frozen=True)
class Data:
    loss: LossSettings
    draw: Draw  # one picture to train on, at the size asked for
    held_out: Callable[[int, Size], tuple[Image.Image, Truth]]  # in fractions too
    held_out_count: int
    summary: str
    stride: int = 8  # the pixels that a small network needs across a coarse cell to make out these objects
    training_count: int | None = None  # None: there is no end to them
    most_objects: int = 6  # in a picture
    kept_bytes: int = 0  # of pictures, in memory
    resize: Literal["stretch", "letterbox"] = "stretch"
    left_out: str = ""
    labels_digest: str = ""
    pictures_digest: str = ""

    def input_size(self, network: str) -> Size:
        return NETWORKS[network].input_size(self.loss, self.stride)

    def training_batch(self, seed: int, step: int, count: int, size: Size) -> tuple[np.ndarray, np.ndarray]:
        """uint8 pictures, and [picture, object, 5] labels in the loss's pixels, padded with class -1."""
        random = Random(f"training {seed} {step}")
        pictures, boxes = zip(*(self.draw(random, size) for _ in range(count)), strict=True)
        return np.stack(pictures), self._in_pixels(padded_labels(boxes))

    def held_out_batch(self, indices: Iterable[int], size: Size) -> tuple[np.ndarray, list[Truth]]:
        pictures, truths = zip(*(self.held_out(index, size) for index in indices), strict=True)
        return np.stack(pictures), [Truth(*map(self._in_pixels, truth)) for truth in truths]

    def _in_pixels(self, rows: np.ndarray) -> np.ndarray:
        return (rows * ((self.loss.width, self.loss.height) * 2 + (1,))).astype(np.float32)


def padded_labels(boxes: Sequence[Rows]) -> np.ndarray:
    labels = np.full((len(boxes), max(map(len, boxes)), 5), -1, np.float32)
    for index, rows in enumerate(boxes):
        labels[index, : len(rows)] = np.reshape(rows, (-1, 5))
    return labels


def frame_side(family: Family) -> int:
    """A grid that stretches with the picture costs the same at any size, so that family keeps its own."""
    return family.image_size if family.grid_kind == "cells" else FRAME_SIDE


def loss_settings(settings: RunSettings, **of_data: Any) -> LossSettings:
    """The run's loss, on the data's size and classes, and with those of its options that the family has."""
    family = settings.family
    known = LossSettings.model_fields | family.options.model_fields
    fields: dict[str, Any] = dict.fromkeys(["width", "height"], frame_side(family))
    fields |= {name: value for name, value in of_data.items() if name in known}
    if settings.anchors:
        stretch = np.array([fields["width"], fields["height"]]) / FRAME_SIDE
        fields["anchors"] = [(np.array(scale) * stretch).tolist() for scale in settings.anchors]
    chosen = {"loss": settings.loss, "weights": settings.weights, "switches": settings.switches}
    return validate(LossSettings, fields | chosen, settings.data).for_training()


def generated_data(loss: LossSettings, draw: Draw, stride: int = 8) -> Data:
    """Every seed is scored on the same held-out pictures, so that runs compare."""

    def held_out(index: int, size: Size) -> tuple[Image.Image, Truth]:
        picture, rows = draw(Random(f"held out {index}"), size)
        return picture, Truth(np.reshape(rows, (-1, 5)))

    return Data(loss, draw, held_out, HELD_OUT, f"new pictures at every step, {HELD_OUT} held out", stride)


def shapes_data(settings: RunSettings) -> Data:
    return generated_data(loss_settings(settings), random_shapes)


def captcha_data(settings: RunSettings) -> Data:
    fields = {"width": captchas.WIDTH, "height": captchas.HEIGHT, "classes": captchas.CHARACTERS}
    strides = loss_settings(settings).options.get("strides")
    if strides == captchas.ANCHOR_STRIDES:
        fields["anchors"] = captchas.ANCHORS
    # A frame this wide has pixels to spare, unless it is squeezed into a square grid.
    return generated_data(loss_settings(settings, **fields), captchas.random_captcha, 8 if strides else 16)


def scene_data(settings: RunSettings, scene: Scene) -> Data:
    width, height = scene.width, scene.height
    if scene.family is not settings.family:  # the other family's grid was never chosen, and may not fit
        width, height = (
            math.ceil(side * frame_side(settings.family) / max(width, height)) for side in (width, height)
        )
    options = scene.options if scene.family is settings.family else {}
    if scene.loss != settings.loss:  # an option that makes either variant what it is comes from the run's
        variants = (each.family.variants[each.loss] for each in (scene, settings))
        set_by_variants = {name for variant in variants for name in variant.options}
        options = {name: value for name, value in options.items() if name not in set_by_variants}
    boxes = scene.labels / (scene.width, scene.height, scene.width, scene.height, 1)
    picture = cache(partial(picture_of, scene))
    return Data(
        loss_settings(settings, width=width, height=height, classes=scene.classes, **options),
        draw=lambda _, size: (picture(size), boxes),
        held_out=lambda _, size: (picture(size), Truth(boxes)),
        held_out_count=1,
        summary="one picture, both to train on and to score",
        training_count=1,
        most_objects=len(boxes),
    )

"""What a network learns from. A batch depends only on the seed and the step, so a run can be resumed."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from random import Random
from typing import Any, Literal

import numpy as np
from PIL import Image

from yolo_viz.families.catalogue import V1, V4
from yolo_viz.families.settings import LossSettings
from yolo_viz.io.json_files import validate
from yolo_viz.io.pictures import from_data_url
from yolo_viz.scene.model import Scene
from yolo_viz.scene.shapes import random_shapes, scene_picture
from yolo_viz.training import captchas
from yolo_viz.training.settings import RunSettings

HELD_OUT = 500  # generated pictures
Size = tuple[int, int]
Rows = Sequence[Sequence[float]] | np.ndarray
Sample = tuple[Image.Image, Rows]  # rows of x0, y0, x1, y1 as fractions of the picture, and the class
Draw = Callable[[Random, Size], Sample]


@dataclass(frozen=True)
class Data:
    loss: LossSettings
    draw: Draw  # one picture to train on, at the size asked for
    held_out: Callable[[int, Size], Sample]
    held_out_count: int
    summary: str
    stride: int = 8  # the pixels that a small network needs across a coarse cell to make out these objects
    training_count: int | None = None  # None: there is no end to them
    resize: Literal["stretch", "letterbox"] = "stretch"
    labels_digest: str = ""

    def input_size(self, network: str) -> Size:
        if network == "nilboy":
            return V1.side, V1.side
        stride = 32 if network in ("csp", "resnet18") else self.stride
        if self.loss.family is V1:
            # From 14 cells up, the head reads the network's fine map.
            cells = self.loss.grid if self.loss.grid < 14 else math.ceil(self.loss.grid / 2)
            return cells * stride, cells * stride
        shrink = max(self.loss.strides) / stride
        return math.ceil(self.loss.width / shrink), math.ceil(self.loss.height / shrink)

    def training_batch(self, seed: int, step: int, count: int, size: Size) -> tuple[np.ndarray, np.ndarray]:
        random = Random(f"training {seed} {step}")
        return self._stacked(self.draw(random, size) for _ in range(count))

    def held_out_batch(self, indices: Iterable[int], size: Size) -> tuple[np.ndarray, np.ndarray]:
        return self._stacked(self.held_out(index, size) for index in indices)

    def _stacked(self, samples: Iterable[Sample]) -> tuple[np.ndarray, np.ndarray]:
        """uint8 pictures, and [picture, object, 5] labels in the loss's pixels, padded with class -1."""
        pictures, boxes = zip(*samples, strict=True)
        labels = padded_labels(boxes)
        labels[..., :4] *= (self.loss.width, self.loss.height) * 2
        return np.stack(pictures), labels


def padded_labels(boxes: Sequence[Rows]) -> np.ndarray:
    labels = np.full((len(boxes), max(map(len, boxes)), 5), -1, np.float32)
    for index, rows in enumerate(boxes):
        labels[index, : len(rows)] = np.reshape(rows, (-1, 5))
    return labels


def loss_settings(settings: RunSettings, **of_data: Any) -> LossSettings:
    """The run's loss, on the data's size, classes, grid and anchors."""
    fields = of_data | {"loss": settings.loss, "weights": settings.weights, "switches": settings.switches}
    if settings.anchors:
        stretch = np.array([fields.get("width", V4.side), fields.get("height", V4.side)]) / V4.side
        fields["anchors"] = [(np.array(scale) * stretch).tolist() for scale in settings.anchors]
    return validate(LossSettings, fields, settings.data)


def generated_data(loss: LossSettings, draw: Draw, stride: int = 8) -> Data:
    """Every seed is scored on the same held-out pictures, so that runs compare."""
    summary = f"new pictures at every step, {HELD_OUT} held out"
    return Data(
        loss, draw, lambda index, size: draw(Random(f"held out {index}"), size), HELD_OUT, summary, stride
    )


def shapes_data(settings: RunSettings) -> Data:
    return generated_data(loss_settings(settings), random_shapes)


def captcha_data(settings: RunSettings) -> Data:
    loss = loss_settings(
        settings,
        width=captchas.WIDTH,
        height=captchas.HEIGHT,
        classes=captchas.CHARACTERS,
        anchors=captchas.ANCHORS,
    )
    return generated_data(loss, captchas.random_captcha, stride=16 if loss.family is V1 else 8)


def scene_data(settings: RunSettings, scene: Scene) -> Data:
    fields = {name: getattr(scene, name) for name in LossSettings.model_fields}
    if scene.family is not settings.family:  # the other family's grid was never chosen, and may not fit
        shrink = max(scene.width, scene.height) / settings.family.side
        width, height = (math.ceil(side / shrink) for side in (scene.width, scene.height))
        fields = {"classes": scene.classes, "width": width, "height": height}
    boxes = scene.labels / (scene.width, scene.height, scene.width, scene.height, 1)

    @cache
    def sample(size: Size) -> Sample:
        return picture_of(scene, size), boxes

    return Data(
        loss_settings(settings, **fields),
        draw=lambda _, size: sample(size),
        held_out=lambda _, size: sample(size),
        held_out_count=1,
        summary="one picture, both to train on and to score",
        training_count=1,
    )


def picture_of(scene: Scene, size: Size) -> Image.Image:
    """The scene's photo if it has one, or else its boxes painted as shapes."""
    if scene.picture:
        return from_data_url(scene.picture, 2 * max(size)).resize(size, Image.Resampling.BILINEAR)
    return scene_picture(scene, size)

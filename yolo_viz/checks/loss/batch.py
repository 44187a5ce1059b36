"""A batch in the paper's units, and the tensors that hold it in a layout's."""

from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np

from yolo_viz.checks.loss.layout import LossLayout
from yolo_viz.layouts.layout import BOX, Layout

QUIET = 1e-6  # costs nothing once squared, and still has a logarithm
_QUIET_SIDE = 0.05
_STEP = 1e-6


@dataclass(frozen=True, eq=False)
class Batch:
    """Some cells of some images. Every other cell is empty, and predicts next to nothing.

    A box is x and y as offsets in its cell, then w and h as fractions of the image.
    """

    layout: LossLayout
    cells: np.ndarray  # [cell, 2]: column, row
    boxes: np.ndarray  # [image, cell, box, 4]
    confidence: np.ndarray  # [image, cell, box]
    scores: np.ndarray  # [image, cell, class]
    has_object: np.ndarray  # [image, cell]
    truth: np.ndarray  # [image, cell, 4]
    labels: np.ndarray  # [image, cell]

    @classmethod
    def quiet(cls, layout: LossLayout, images: int, cells: np.ndarray | None = None) -> Self:
        """Images with no object, to fill in. `cells` is the whole grid unless given."""
        if cells is None:
            cells = np.argwhere(np.ones((layout.grid, layout.grid)))[:, ::-1]
        shape, count = (images, len(cells)), layout.boxes_per_cell
        return cls(
            layout,
            cells,
            boxes=np.full((*shape, count, 4), [0.4, 0.4, _QUIET_SIDE, _QUIET_SIDE]),
            confidence=np.full((*shape, count), QUIET),
            scores=np.full((*shape, layout.classes), QUIET),
            has_object=np.zeros(shape, bool),
            truth=np.full((*shape, 4), 0.5),
            labels=np.zeros(shape, int),
        )

    def __len__(self) -> int:
        return len(self.boxes)

    def take(self, images: list[int] | np.ndarray) -> Self:
        """A copy with these images."""
        return replace(self, **{name: getattr(self, name)[images] for name in _OF_IMAGES})

    def __add__(self, other: Self) -> Self:
        joined: dict[str, Any] = {
            name: np.concatenate([getattr(self, name), getattr(other, name)]) for name in _OF_IMAGES
        }
        return replace(self, **joined)

    @property
    def one_hot(self) -> np.ndarray:
        """[image, cell, class]: all false in an empty cell."""
        return (self.labels[..., None] == np.arange(self.layout.classes)) & self.has_object[..., None]

    def in_image(self, boxes: np.ndarray) -> np.ndarray:
        """[image, cell, box, 4] boxes, with their centres too as fractions of the image."""
        return np.concatenate([(boxes[..., :2] + self.cells[:, None]) / self.layout.grid, boxes[..., 2:]], -1)

    def stored(self, boxes: np.ndarray, tensor: Layout) -> np.ndarray:
        """[image, cell, box, 4] boxes in a tensor's units."""
        units, boxes = self.layout.units(tensor), self.in_image(boxes)
        centres = units.store_centre(boxes[..., :2], self.cells[:, None])
        return np.concatenate([centres, units.store_size(boxes[..., 2:])], -1)


_OF_IMAGES = [field.name for field in fields(Batch) if field.name not in ("layout", "cells")]


def tensors(batch: Batch, negative_sizes: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """The prediction and the target, each [image, row, column, channel]."""
    layout, whole = batch.layout, _on_whole_grid(batch)
    boxes = whole.stored(whole.boxes, layout.prediction)
    if negative_sizes:
        boxes[..., 2:] = -np.abs(boxes[..., 2:])
    predicted = {"conf": whole.confidence, "classes": whole.scores, **_by_coordinate(boxes)}
    true = {
        "conf": np.ones((*whole.labels.shape, 1)),
        "classes": np.tile(whole.one_hot, layout.target.channels.count("classes") or 1),
        "class-index": whole.labels[..., None],
        **_by_coordinate(whole.stored(whole.truth[:, :, None], layout.target)),
    }
    target = np.where(whole.has_object[..., None], _in_channels(true, layout.target, layout.classes), 0.0)
    shape = (len(batch), layout.grid, layout.grid, -1)
    return _in_channels(predicted, layout.prediction, layout.classes).reshape(shape), target.reshape(shape)


def in_paper_units(gradient: np.ndarray, batch: Batch) -> np.ndarray:
    """A whole-grid batch's gradient as [image, cell, the boxes' coordinates | confidences | scores]."""
    prediction = batch.layout.prediction
    roles = np.array(prediction.roles(batch.layout.classes))
    gradient = gradient.reshape(*batch.labels.shape, -1)
    rise = batch.stored(batch.boxes + _STEP, prediction) - batch.stored(batch.boxes - _STEP, prediction)
    of_boxes = np.stack([gradient[..., roles == name] for name in BOX], -1) * rise / (2 * _STEP)
    return joined_gradient(of_boxes, gradient[..., roles == "conf"], gradient[..., roles == "classes"])


def joined_gradient(boxes: np.ndarray, confidence: np.ndarray, scores: np.ndarray) -> np.ndarray:
    return np.concatenate([boxes.reshape(*boxes.shape[:2], -1), confidence, scores], -1)


def _on_whole_grid(batch: Batch) -> Batch:
    whole = Batch.quiet(batch.layout, len(batch))
    column, row = batch.cells.T
    for name in _OF_IMAGES:
        getattr(whole, name)[:, row * batch.layout.grid + column] = getattr(batch, name)
    return whole


def _by_coordinate(boxes: np.ndarray) -> dict[str, np.ndarray]:
    return dict(zip(BOX, np.moveaxis(boxes, -1, 0), strict=True))


def _in_channels(blocks: dict[str, np.ndarray], tensor: Layout, classes: int) -> np.ndarray:
    roles = np.array(tensor.roles(classes))
    values = np.zeros((*blocks["x"].shape[:2], len(roles)))
    for name in blocks.keys() & set(tensor.channels):
        values[..., roles == name] = blocks[name]
    return values

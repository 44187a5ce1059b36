"""What a resize and a grid do to a whole set."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from yolo_viz.datasets.dataset import Dataset, LabelledImage
from yolo_viz.families.catalogue import V4
from yolo_viz.geometry import RESIZES, Grid, Resize, round_trip

STRIDES = (32, 16)
INPUT_SIDES = (160, 224, 320, 416, 512, 608, 640)
LETTERBOX = "#808080"  # the colour of its bars


class Target(NamedTuple):
    """How labels become a target tensor: a resize to a square input, then a grid."""

    grid: int = 7  # YOLOv1's cells a side
    resize: str = "stretch"
    side: int = V4.side
    stride: int | None = None  # a YOLOv4 scale, in place of `grid`

    @property
    def cells(self) -> int:
        return self._grid().rows

    @property
    def title(self) -> str:
        return f"{f'YOLOv4 stride {self.stride}' if self.stride else 'YOLOv1'}, {self.cells}x{self.cells}"

    def fitted(self, size: ArrayLike) -> Resize:
        """The resize of an image of this size, or of [box, 2] sizes, to the input."""
        return RESIZES[self.resize](size, (self.side, self.side))

    def encoder(self, size: ArrayLike) -> tuple[Resize, Grid]:
        if self.resize == "stretch" and not self.stride:
            # Stretching moves no centre to another cell, but its rounding could, against the audit.
            return Resize.stretch(size, size), Grid.v1(self.grid, size)
        return self.fitted(size), self._grid()

    def _grid(self) -> Grid:
        size = (self.side, self.side)
        return Grid.v4(self.stride, size) if self.stride else Grid.v1(self.grid, size)


def lost_boxes(dataset: Dataset, target: Target) -> np.ndarray:
    """[box] which boxes the target has no room for, when a cell holds one object."""
    resize, grid = target.encoder(dataset.box_image_sizes)
    return ~grid.kept(resize.apply(dataset.boxes), dataset.box_images)


def centres_per_cell(dataset: Dataset, target: Target) -> np.ndarray:
    """[row, column] how many centres of the whole set fall in each cell."""
    resize, grid = target.encoder(dataset.box_image_sizes)
    row, column = grid.centre_cells(resize.apply(dataset.boxes))
    return np.bincount(row * grid.columns + column, minlength=grid.rows * grid.columns).reshape(grid.rows, -1)


def input_sizes(dataset: Dataset, target: Target) -> np.ndarray:
    """[box, 2] each box's width and height in the input's pixels."""
    return (dataset.boxes[:, 2:] - dataset.boxes[:, :2]) * target.fitted(dataset.box_image_sizes).scale


def image_round_trip(image: LabelledImage, target: Target) -> tuple[np.ndarray, np.ndarray]:
    """The [object, 5] labels decoded back from the image's target, and which of its boxes they are."""
    labels = np.column_stack([image.boxes, image.classes])
    return round_trip(labels, *target.encoder((image.width, image.height)))

"""What a grid does to boxes: their cells, the boxes that it loses, and the way to a target tensor and back.

Boxes are [box, 4] corners in pixels. A size is (width, height), or [box, 2] for boxes of many images.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike


def cell_index(position: np.ndarray, cells: ArrayLike) -> np.ndarray:
    """The cell that holds a position counted in cells. Outside the grid, the nearest cell."""
    return np.clip(np.floor(position), 0, np.asarray(cells) - 1).astype(np.int64)


def shape_iou(sizes: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """[anchor, box] IoU when the centres coincide."""
    (width, height), (anchor_width, anchor_height) = sizes.T, anchors.T[:, :, None]
    overlap = np.minimum(width, anchor_width) * np.minimum(height, anchor_height)
    return overlap / (width * height + anchor_width * anchor_height - overlap)


@dataclass(frozen=True, eq=False)
class Grid:
    """Cells over an image: `cells` of them to every `pixels`, along x and along y."""

    rows: int
    columns: int
    # A ratio, not a cell size, so that a centre on a border is rounded exactly as the loss rounds it.
    cells: int
    pixels: np.ndarray

    @classmethod
    def stretched(cls, cells: int, size: ArrayLike) -> Self:
        """`cells` a side, whatever the image's shape."""
        return cls(cells, cells, cells, np.asarray(size, np.float32))

    @classmethod
    def strided(cls, stride: int, size: tuple[int, int]) -> Self:
        """Square cells of `stride` pixels. The last row and column may overhang the image."""
        width, height = size
        return cls(-(-height // stride), -(-width // stride), 1, np.full(2, stride, np.float32))

    @property
    def cell_size(self) -> tuple[float, float]:
        """Width and height in pixels, on one image."""
        width, height = self.pixels.tolist()
        return width / self.cells, height / self.cells

    def centres(self, xyxy: ArrayLike) -> np.ndarray:
        """[box, 2] x and y of each centre, counted in cells."""
        corners = np.asarray(xyxy, np.float32).reshape(-1, 4)
        return (corners[:, :2] + corners[:, 2:]) / 2 * self.cells / self.pixels

    def centre_cells(self, xyxy: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """The row and the column that answer for each box."""
        column, row = cell_index(self.centres(xyxy), (self.columns, self.rows)).T
        return row, column

    def keepers(self, xyxy: ArrayLike, images: ArrayLike = 0) -> np.ndarray:
        """For each box, the index of the first box in its cell. `images` numbers each box's image."""
        row, column = self.centre_cells(xyxy)
        places = (np.asarray(images, np.int64) * self.rows + row) * self.columns + column
        _, first, place_of_box = np.unique(places, return_index=True, return_inverse=True)
        return first[place_of_box]

    def kept(self, xyxy: ArrayLike, images: ArrayLike = 0) -> np.ndarray:
        """Which boxes survive when a cell holds one object, the first listed."""
        keepers = self.keepers(xyxy, images)
        return keepers == np.arange(len(keepers))

    def encode(self, labels: ArrayLike) -> np.ndarray:
        """One image's [object, 5] labels (x0, y0, x1, y1, class) as a [row, column, 6] target.

        The channels are confidence, x and y within the cell, width and height in cells, and class index.
        """
        objects = np.asarray(labels, np.float32).reshape(-1, 5)
        objects = objects[self.kept(objects[:, :4])]
        row, column = self.centre_cells(objects[:, :4])
        offsets = self.centres(objects[:, :4]) - np.column_stack([column, row])
        sizes = (objects[:, 2:4] - objects[:, :2]) * self.cells / self.pixels
        target = np.zeros((self.rows, self.columns, 6), np.float32)
        target[row, column] = np.column_stack([np.ones(len(objects)), offsets, sizes, objects[:, 4]])
        return target

    def decode(self, target: np.ndarray) -> np.ndarray:
        """The [object, 5] labels that a target of `encode` holds, row by row."""
        row, column = np.nonzero(target[..., 0])
        held = target[row, column]
        cell_size = self.pixels / self.cells
        centres = (held[:, 1:3] + np.column_stack([column, row])) * cell_size
        halves = held[:, 3:5] * cell_size / 2
        return np.column_stack([centres - halves, centres + halves, held[:, 5]])


@dataclass(frozen=True, eq=False)
class Resize:
    """How an image, and so its boxes, is fitted to a network's input: scaled, then shifted."""

    scale: np.ndarray  # x and y
    shift: np.ndarray

    @classmethod
    def stretch(cls, size: ArrayLike, to: ArrayLike) -> Self:
        """Each axis is scaled by itself, so shapes are distorted."""
        scale = np.asarray(to) / np.asarray(size)
        return cls(scale, np.zeros_like(scale))

    @classmethod
    def letterbox(cls, size: ArrayLike, to: ArrayLike) -> Self:
        """Shapes are kept, and the image is centred between two equal bars."""
        scale = (np.asarray(to) / np.asarray(size)).min(axis=-1, keepdims=True).repeat(2, axis=-1)
        return cls(scale, np.subtract(to, scale * np.asarray(size)) / 2)

    def apply(self, xyxy: ArrayLike) -> np.ndarray:
        """Boxes of the image, in the input's pixels."""
        return np.reshape(xyxy, (-1, 4)) * np.tile(self.scale, 2) + np.tile(self.shift, 2)

    def undo(self, xyxy: ArrayLike) -> np.ndarray:
        """Boxes of the input, in the image's pixels."""
        return (np.reshape(xyxy, (-1, 4)) - np.tile(self.shift, 2)) / np.tile(self.scale, 2)


RESIZES = {"stretch": Resize.stretch, "letterbox": Resize.letterbox}

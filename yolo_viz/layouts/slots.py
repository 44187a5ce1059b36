"""The places of a tensor that can hold a box, numbered through scales, rows, columns and anchors."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from yolo_viz.layouts.layout import Layout


@dataclass(frozen=True, eq=False)
class Slots:
    spans: np.ndarray  # [scale, 2] how many cells span the image, along x and y; the last may overhang
    anchor_counts: np.ndarray  # [scale]

    @classmethod
    def of(cls, layout: Layout, grid: int, pixels: np.ndarray) -> Self:
        """`grid` is used if the layout has no strides; `pixels` is the size of the network's input."""
        spans = pixels / np.array(layout.strides)[:, None] if layout.strides else np.full((1, 2), grid)
        return cls(spans, np.array([len(anchors) for anchors in layout.anchors] or [1]))

    @cached_property
    def sides(self) -> np.ndarray:
        """[scale, 2] columns and rows."""
        return np.ceil(self.spans).astype(np.int64)

    @cached_property
    def shapes(self) -> list[tuple[int, int, int]]:
        """Rows, columns and anchors of each scale."""
        scales = zip(self.sides.tolist(), self.anchor_counts.tolist(), strict=True)
        return [(rows, columns, anchors) for (columns, rows), anchors in scales]

    @cached_property
    def starts(self) -> np.ndarray:
        """The number of each scale's first slot, and then the number of slots."""
        return np.cumsum([0, *np.prod(self.shapes, axis=1)])

    @property
    def count(self) -> int:
        return int(self.starts[-1])

    def number(self, scale: np.ndarray, cell: np.ndarray, anchor: np.ndarray) -> np.ndarray:
        """`cell` is [..., 2] column and row; `anchor` counts within the scale."""
        in_grid = cell[..., 1] * self.sides[scale, 0] + cell[..., 0]
        return self.starts[scale] + in_grid * self.anchor_counts[scale] + anchor

    def place(self, number: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The inverse of `number`."""
        scale = np.searchsorted(self.starts, number, side="right") - 1
        in_grid, anchor = np.divmod(number - self.starts[scale], self.anchor_counts[scale])
        row, column = np.divmod(in_grid, self.sides[scale, 0])
        return scale, np.stack([column, row], axis=-1), anchor

    def by_scale(self, values: np.ndarray) -> list[np.ndarray]:
        """Values of all slots as one [row, column, anchor, channel] array a scale."""
        parts = np.split(values.reshape(self.count, -1), self.starts[1:-1])
        return [part.reshape(*shape, -1) for part, shape in zip(parts, self.shapes, strict=True)]

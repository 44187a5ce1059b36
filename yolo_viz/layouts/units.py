"""Between fractions of the image and the units that a layout stores. Every pair is (x, y)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from yolo_viz.layouts.layout import Layout

_SMALLEST = 1e-9  # a size of 0 has no logarithm
_LARGEST_LOG = 30.0


@dataclass(frozen=True, eq=False)
class Units:
    """A layout's units on one image. Each field says how many of that unit span the image."""

    layout: Layout
    cell: ArrayLike
    pixels: ArrayLike
    anchor: ArrayLike = 1.0
    image: ArrayLike = 1.0

    def span(self, unit: str) -> np.ndarray:
        return np.asarray(getattr(self, "cell" if unit == "grid" else unit))

    def store_centre(self, centre: np.ndarray, cell: np.ndarray) -> np.ndarray:
        """A centre, as fractions of the image, as it is stored in `cell` (column, row)."""
        if self.layout.xy == "cell":
            return centre * self.cell - cell
        if self.layout.xy == "offset-image":
            return centre - cell / self.span("cell")
        return centre * self.span(self.layout.xy)

    def read_centre(self, xy: np.ndarray, cell: np.ndarray) -> np.ndarray:
        if self.layout.xy == "cell":
            return (xy + cell) / self.cell
        if self.layout.xy == "offset-image":
            return xy + cell / self.span("cell")
        return xy / self.span(self.layout.xy)

    def store_size(self, extent: np.ndarray) -> np.ndarray:
        """Width and height, as fractions of the image, as they are stored."""
        return curved(extent * self.span(self.layout.size_base), self.layout.size_curve)

    def read_size(self, wh: np.ndarray) -> np.ndarray:
        if self.layout.size_curve == "sqrt":
            wh = wh * np.abs(wh)
        elif self.layout.size_curve == "log":
            wh = np.exp(np.minimum(wh, _LARGEST_LOG))
        return wh / self.span(self.layout.size_base)


def curved(size: np.ndarray, curve: str) -> np.ndarray:
    """The root or the logarithm of sizes. A negative size counts as none."""
    if curve == "sqrt":
        return np.sqrt(np.maximum(size, 0))
    return np.log(np.maximum(size, _SMALLEST)) if curve == "log" else size

"""Work out an encoder function's grid, classes and, if none is declared, its layout, from what it returns."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from yolo_viz import limits
from yolo_viz.checks.encoder.calling import Caller
from yolo_viz.checks.encoder.fitting import LayoutFit, fit_layouts
from yolo_viz.checks.encoder.probes import probe_scenes
from yolo_viz.checks.encoder.setup import PAPER_GRID
from yolo_viz.errors import InputError
from yolo_viz.layouts.layout import PRESETS, Layout
from yolo_viz.layouts.reading import as_arrays, batches
from yolo_viz.layouts.scales import strided_batches
from yolo_viz.scene.model import Scene

_CLASS_COUNT = 20  # the paper's
# A flat tensor can suit several grids, so the usual ones go first.
_GRIDS = (PAPER_GRID, 13, 14, *range(limits.GRID, 0, -1))
_MOST_CANDIDATES = 8


class Dimensions(NamedTuple):
    grid: int
    classes: Sequence[str]


def numbered(count: int) -> list[str]:
    return [str(index) for index in range(min(count, limits.CLASSES + 1))]


@dataclass(frozen=True)
class Outputs:
    """An encoder, and whatever its user has said about it."""

    call: Caller
    grid: int | None
    classes: Sequence[str] | None
    size: tuple[int, int] | None

    def dimensions(self, layout: Layout) -> Dimensions:
        """The grid and classes that the shape of its output implies in `layout`, or else the paper's."""
        if self.grid and self.classes:
            return Dimensions(self.grid, self.classes)
        implied = next(self._implied(layout), None)
        return implied if implied and self._has_classes(layout, implied) else self._assumed(layout)

    def _has_classes(self, layout: Layout, dimensions: Dimensions) -> bool:
        """False if the shape was misread, as 25 x 7 x 7 can be for a 5 x 5 grid of 49 channels."""
        if self.classes or len(dimensions.classes) <= _CLASS_COUNT:
            return True
        scene = next(iter(probe_scenes(dimensions.classes, dimensions.grid, self.size, layout).values()))
        high = len(dimensions.classes) - 2  # not the last, on which an encoder that is off by one raises
        try:
            self.call(scene.replace(boxes=[box.replace(class_index=high) for box in scene.boxes]), layout)
        except Exception:
            return False
        return True

    def candidates(self) -> list[tuple[LayoutFit, Dimensions]]:
        """The layouts that fit one probe, at each grid and number of classes that some preset would imply."""
        guesses: dict[object, tuple[Layout, Dimensions]] = {}
        for preset in PRESETS.values():
            for layout in (preset, preset.replace(channels_first=not preset.channels_first)):
                for found in islice(self._implied(layout, probes=1), 1):
                    guesses.setdefault((found.grid, len(found.classes), layout.strides), (layout, found))
        candidates: list[tuple[LayoutFit, Dimensions]] = []
        for layout, found in guesses.values():
            for scene, arrays in islice(self._samples(layout, found, probes=1), 1):
                with contextlib.suppress(InputError):
                    candidates += [(fit, found) for fit in fit_layouts(scene, arrays)]
            if any(fit.preset and not fit.mistakes for fit, _ in candidates):
                break
        candidates.sort(key=lambda pair: (pair[0].preset is None, pair[0].layout.channels.count("unused")))
        candidates.sort(key=lambda pair: len(pair[0].mistakes))
        return [(self._for_any_size(fit), found) for fit, found in candidates[:_MOST_CANDIDATES]]

    @staticmethod
    def _for_any_size(fit: LayoutFit) -> LayoutFit:
        """With strides, each probe's own shapes tell the size of its input."""
        layout = fit.layout.replace(input_size=None) if fit.layout.strides else fit.layout
        return LayoutFit(layout, fit.preset)

    def _assumed(self, layout: Layout) -> Dimensions:
        count = _CLASS_COUNT if "classes" in layout.channels else 2
        return Dimensions(self.grid or PAPER_GRID, self.classes or numbered(count))

    def _samples(
        self, layout: Layout, dimensions: Dimensions, probes: int | None
    ) -> Iterator[tuple[Scene, dict[str, np.ndarray]]]:
        """What the encoder raises is passed over here, and reported later."""
        last = len(dimensions.classes) - 1
        for scene in islice(
            probe_scenes(dimensions.classes, dimensions.grid, self.size, layout).values(), probes
        ):
            for indices in ((1, 0), (0,), (1,)):  # the lowest classes are the likeliest to exist
                boxes = [
                    box.replace(class_index=min(indices[number % len(indices)], last))
                    for number, box in enumerate(scene.boxes)
                ]
                low = scene.replace(boxes=boxes)
                try:
                    arrays = as_arrays(self.call(low, layout), "")
                except Exception:
                    continue
                yield low, arrays
                break

    def _implied(self, layout: Layout, probes: int | None = None) -> Iterator[Dimensions]:
        assumed = self._assumed(layout)
        blocks = layout.channels.count("classes")
        for scene, arrays in self._samples(layout, assumed, probes):
            for grid, depth in self._shapes(layout, arrays):
                count, left = divmod(depth - (len(layout.channels) - blocks), blocks or 1)
                suits = count == len(self.classes) if self.classes and blocks else (count > 0) == (blocks > 0)
                if left or not suits or not 0 <= count <= limits.CLASSES:
                    continue
                if not layout.strides or strided_batches(arrays, layout, (scene.width, scene.height), count):
                    yield Dimensions(grid, self.classes or (numbered(count) if blocks else assumed.classes))

    def _shapes(self, layout: Layout, arrays: dict[str, np.ndarray]) -> Iterator[tuple[int, int]]:
        """Each grid and number of channels that the arrays could have."""
        if layout.strides:
            anchors = len(layout.anchors[0]) if layout.anchors else 1
            lengths = [length for array in arrays.values() for length in array.shape[::-1]]
            depths = dict.fromkeys(depth for length in lengths for depth in (length, length // anchors))
            yield from ((self.grid or PAPER_GRID, depth) for depth in depths)
            return
        for side in (self.grid,) if self.grid else _GRIDS:
            found = reversed(batches(arrays, side, layout.channels_first))
            yield from ((side, batch.shape[-1]) for _, batch in found if len(batch) == 1)

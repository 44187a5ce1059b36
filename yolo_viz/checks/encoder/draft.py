"""The right encoding of a scene, as named steps. A mistake replaces the result of one step."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from yolo_viz.checks.encoder.setup import Setup
from yolo_viz.geometry import Resize, cell_index, shape_iou
from yolo_viz.layouts.layout import Layout
from yolo_viz.layouts.units import Units, curved

# A centre on a border belongs to either cell, and a box that two anchors fit alike to either anchor.
# So each is also tried a hair to every side.
_NUDGES = np.array([(0, 0), (1, 1), (1, -1), (-1, 1), (-1, -1)])[:, None, :]
_HAIR = 1e-4


@dataclass(frozen=True)
class Slip:
    """One exact way to go wrong: `wrong(draft)` takes the place of the result of `step`."""

    step: str
    wrong: Callable[[Draft], Any]
    code: str = ""
    variant: str = ""


class AnchorSizes(NamedTuple):
    """[anchor, 2] pixels, for each of their two uses."""

    to_choose: np.ndarray
    to_divide: np.ndarray


class ScaleOrder(NamedTuple):
    anchors_reversed: bool = False
    arrays_reversed: bool = False


class Draft:
    """Every step of encoding a scene, with some slips. Pairs are (x, y).

    From `anchor` on, steps broadcast to [choice of anchor, nudge, object, ...], and [0, 0] is the plain way.
    """

    corners: np.ndarray  # [object, 4] pixels
    divisors: np.ndarray  # what turns pixels into fractions of the image
    framing: Resize  # from those to fractions of the input
    outline: np.ndarray  # [object, 4] corners as fractions of the input
    centre: np.ndarray  # [object, 2] u, v
    extent: np.ndarray  # [object, 2] a, b
    anchor_sizes: AnchorSizes
    anchor: np.ndarray  # counted through all scales
    scale_order: ScaleOrder
    scale: np.ndarray
    units: Units
    position: np.ndarray  # the number that is floored to find the cell
    cell: np.ndarray  # column, row
    xy: np.ndarray  # as stored
    size: np.ndarray  # in the layout's unit, before any root or logarithm
    wh: np.ndarray  # as stored
    place: np.ndarray  # the column and row written to
    class_index: np.ndarray  # [object]
    keeps_class_bits: bool  # of the objects that lost their slot

    def __init__(self, setup: Setup, slips: Sequence[Slip] = ()) -> None:
        self.setup, self._slips = setup, slips
        self._step("corners", setup.boxes)
        self._step("divisors", setup.image_size)
        self._step("framing", setup.framing)
        pairs = self.corners.reshape(-1, 2, 2) / self.divisors * self.framing.scale + self.framing.shift
        self.outline = pairs.reshape(-1, 4)
        self._step("centre", (pairs[:, 0] + pairs[:, 1]) / 2)
        self._step("extent", pairs[:, 1] - pairs[:, 0])

        self._step("anchor_sizes", AnchorSizes(setup.anchor_sizes, setup.anchor_sizes))
        self._step("anchor", self._best_anchors())
        self._step("scale_order", ScaleOrder())
        scales = setup.anchor_scales[self.anchor]
        self.scale = len(setup.first_anchors) - 1 - scales if self.scale_order.anchors_reversed else scales
        self.units = setup.units(self.scale, self.anchor_sizes.to_divide[self.anchor])

        spans = self.units.span("cell")
        reach = _HAIR if setup.blur is None else setup.blur * spans
        self._step("position", self.centre * spans + _NUDGES * reach)
        self._step("cell", cell_index(self.position, setup.slots.sides[self.scale]))
        self._step("xy", self.units.store_centre(self.centre, self.cell))
        self._step("size", self.extent * self.units.span(setup.layout.size_base))
        self._step("wh", curved(self.size, setup.layout.size_curve))
        self._step("place", self.cell)
        self._step("class_index", setup.classes)
        self._step("keeps_class_bits", bool(setup.layout.anchors))

    def _step(self, name: str, right: Any) -> None:
        setattr(self, name, right)
        for slip in self._slips:
            if slip.step == name:
                setattr(self, name, slip.wrong(self))

    def _best_anchors(self) -> np.ndarray:
        setup = self.setup
        if not setup.layout.anchors:
            return np.zeros((1, 1, 1), np.int64)
        reach = self.extent * _HAIR if setup.blur is None else setup.blur
        sizes = np.maximum(self.extent + _NUDGES * reach, 0) * setup.pixels
        best = shape_iou(sizes.reshape(-1, 2), self.anchor_sizes.to_choose).argmax(axis=0)
        best = best.reshape(len(_NUDGES), 1, -1)
        return best[:1] if (best == best[0]).all() else best

    def blurred(self, blur: np.ndarray) -> Draft:
        """This draft with its boxes moved and shrunk by `blur`, but left in their slots."""
        changes = {
            "centre": self.centre + blur,
            "extent": self.extent - blur,
            "anchor": self.anchor,
            "cell": self.cell,
        }
        return Draft(self.setup, [*self._slips, *(replacing(*change) for change in changes.items())])


def replacing(step: str, result: Any) -> Slip:
    return Slip(step, lambda _: result)


def _from_one_based(draft: Draft) -> np.ndarray:
    last_pixel = draft.setup.image_size * (1 - 1 / draft.setup.pixels)
    return np.clip(draft.corners - 1, 0, np.tile(last_pixel, 2))


def conventions(layout: Layout) -> list[tuple[Slip, ...]]:
    """The ways to read the boxes that are all right in this layout."""
    return [(), (Slip("corners", _from_one_based),)] if layout.one_based else [()]

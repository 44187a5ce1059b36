"""The right encoding of a scene, as named steps. A mistake replaces the result of one step."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from yolo_viz.errors import InputError
from yolo_viz.geometry import cell_index
from yolo_viz.layouts.layout import Layout
from yolo_viz.scene.model import Scene

MOST_BOX_CHANNELS = 250_000

# A centre on a border belongs to either cell, so each is also tried a hair to every side.
_NUDGES = np.array([(0, 0), (1, 1), (1, -1), (-1, 1), (-1, -1)])[:, None, :] * 1e-4


class Setup:
    """What an encoder is given, and the layout that it should produce."""

    def __init__(self, scene: Scene, layout: Layout) -> None:
        self.scene, self.layout, self.grid = scene, layout, scene.grid
        self.boxes = np.array([box.xyxy for box in scene.boxes], np.float64).reshape(-1, 4)
        self.classes = np.array([box.class_index for box in scene.boxes], np.int64)
        self.image_size = np.array([scene.width, scene.height], np.float64)
        # What a fraction of the image is multiplied by, in each unit.
        self.units = {
            "image": np.ones(2),
            "cell": np.full(2, scene.grid),
            "pixels": np.array(layout.input_size or self.image_size),
        }
        self.size_unit = self.units[layout.wh.removeprefix("sqrt-")]
        self.roles = roles = np.array(layout.roles(len(scene.classes)))
        self.depth = len(roles)
        if len(self.boxes) * max(self.depth, len(scene.classes)) > MOST_BOX_CHANNELS:
            raise InputError(f"boxes x channels is above the limit of {MOST_BOX_CHANNELS:,}; use fewer boxes")
        self.channels = {role: np.flatnonzero(roles == role) for role in ("conf", "class-index")}
        self.slots = np.column_stack([np.flatnonzero(roles == role) for role in "xywh"])  # [slot, xywh]
        self.class_blocks = np.flatnonzero(roles == "classes").reshape(-1, len(scene.classes))

    @cached_property
    def channel_names(self) -> list[str]:
        return self.layout.channel_names(self.scene.classes)


@dataclass(frozen=True)
class Slip:
    """One exact way to go wrong: `wrong(draft)` takes the place of the result of `step`."""

    step: str
    wrong: Callable[["Draft"], Any]
    code: str = ""
    variant: str = ""


class Draft:
    """Every step of encoding a scene, with some slips. Pairs are (x, y); some steps have a nudge axis."""

    corners: np.ndarray  # [object, 4] pixels
    divisors: np.ndarray  # what turns pixels into fractions of the image
    centre: np.ndarray  # [object, 2] fractions of the image: u, v
    extent: np.ndarray  # [object, 2] fractions of the image: a, b
    position: np.ndarray  # [nudge, object, 2] the number that is floored to find the cell
    cell: np.ndarray  # [nudge, object, 2] column, row
    xy: np.ndarray  # as stored
    size: np.ndarray  # in the layout's unit, before any root
    wh: np.ndarray  # as stored
    place: np.ndarray  # [nudge, object, 2] the column and row written to
    class_index: np.ndarray  # [object]
    keeps_class_bits: bool  # of the objects that lost their cell

    def __init__(self, setup: Setup, slips: Sequence[Slip] = ()) -> None:
        self.setup, self._slips = setup, slips
        self._step("corners", setup.boxes)
        self._step("divisors", setup.image_size)
        self._step("centre", (self.corners[:, :2] + self.corners[:, 2:]) / 2 / self.divisors)
        self._step("extent", (self.corners[:, 2:] - self.corners[:, :2]) / self.divisors)
        self._step("position", self.centre * setup.grid + _NUDGES)
        self._step("cell", cell_index(self.position, setup.grid))
        self._step("xy", self._stored_centre())
        self._step("size", self.extent * setup.size_unit)
        self._step("wh", root(self.size) if setup.layout.wh == "sqrt-image" else self.size)
        self._step("place", self.cell)
        self._step("class_index", setup.classes)
        self._step("keeps_class_bits", False)

    def _step(self, name: str, right: Any) -> None:
        setattr(self, name, right)
        for slip in self._slips:
            if slip.step == name:
                setattr(self, name, slip.wrong(self))

    def _stored_centre(self) -> np.ndarray:
        unit, grid = self.setup.layout.xy, self.setup.grid
        if unit == "cell":
            return self.centre * grid - self.cell
        if unit == "offset-image":
            return self.centre - self.cell / grid
        return self.centre * self.setup.units[unit]


def root(size: np.ndarray) -> np.ndarray:
    """A corner taken for a size can be negative."""
    return np.sqrt(np.maximum(size, 0))


def _from_one_based(draft: Draft) -> np.ndarray:
    last_pixel = draft.setup.image_size * (1 - 1 / draft.setup.units["pixels"])
    return np.clip(draft.corners - 1, 0, np.tile(last_pixel, 2))


def conventions(layout: Layout) -> list[tuple[Slip, ...]]:
    """The ways to read the boxes that are all right in this layout."""
    return [(), (Slip("corners", _from_one_based),)] if layout.one_based else [()]

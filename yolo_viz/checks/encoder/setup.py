"""What an encoder is given, and the layout that it should produce."""

import copy
from functools import cached_property
from typing import Self

import numpy as np

from yolo_viz.errors import InputError
from yolo_viz.geometry import Resize
from yolo_viz.layouts.layout import BOX, Layout
from yolo_viz.layouts.scales import input_pixels
from yolo_viz.layouts.slots import Slots
from yolo_viz.layouts.units import Units
from yolo_viz.scene.model import Scene

PAPER_GRID = 7
MOST_BOX_CHANNELS = 250_000
INPUT_SIDES = (224, 256, 320, 416, 448, 512, 608, 640)
ROUNDING = 1.5  # pixels: corners cut to whole ones, and then their centre as well
_PADDING_ROUNDING = 0.5


def grid_of(scene: Scene) -> int:
    """Cells a side, for a layout with no strides. The scenes of some losses have no such setting."""
    return getattr(scene, "grid", PAPER_GRID)


class Setup:
    """Pairs are (x, y). Fractions are of the network's input, which includes any padding."""

    def __init__(self, scene: Scene, layout: Layout) -> None:
        self.scene, self.layout = scene, layout
        self.boxes = np.array([box.xyxy for box in scene.boxes], np.float64).reshape(-1, 4)
        self.classes = np.array([box.class_index for box in scene.boxes], np.int64)
        self.image_size = np.array([scene.width, scene.height], np.float64)
        self.pixels = input_pixels(layout, (scene.width, scene.height))
        self.slots = Slots.of(layout, grid_of(scene), self.pixels)
        self.blur: np.ndarray | None = None  # the fractions by which rounding may have moved a box

        self.roles = roles = np.array(layout.roles(len(scene.classes)))
        self.depth = len(roles)
        if len(self.boxes) * max(self.depth, len(scene.classes)) > MOST_BOX_CHANNELS:
            raise InputError(f"boxes x channels is above the limit of {MOST_BOX_CHANNELS:,}; use fewer boxes")
        singles = ("conf", "class-index", "box-weight", "any")
        self.channels = {role: np.flatnonzero(roles == role) for role in singles}
        self.box_channels = np.column_stack([np.flatnonzero(roles == role) for role in BOX])  # [copy, xywh]
        self.class_blocks = np.flatnonzero(roles == "classes").reshape(-1, len(scene.classes))

        # Anchors are numbered through all scales. A layout without any has one, of no meaning.
        counts = self.slots.anchor_counts
        self.anchor_sizes = np.concatenate(layout.anchors or [[(1.0, 1.0)]])
        self.anchor_scales = np.repeat(np.arange(len(counts)), counts)
        self.first_anchors = np.cumsum(counts) - counts

    def to_whole_pixels(self) -> Self:
        """The same, for an encoder that may round to the pixels of the image or of any usual input."""
        rounded, layout = copy.copy(self), self.layout
        coarsest = np.minimum(self.image_size, layout.input_size or min(INPUT_SIDES))
        rounded.blur = (ROUNDING + _PADDING_ROUNDING * bool(layout.letterbox)) / coarsest
        rounded.blur += self.changed_by_reading.any() / self.image_size
        return rounded

    @cached_property
    def changed_by_reading(self) -> np.ndarray:
        """[object] those with a corner that is not on a pixel of the image."""
        outside = (self.boxes < 0) | (self.boxes >= np.tile(self.image_size, 2))
        return ((self.boxes % 1 != 0) | outside).any(axis=1)

    @cached_property
    def framing(self) -> Resize:
        """From fractions of the image to fractions of the input."""
        if not self.layout.letterbox:
            return Resize(np.ones(2), np.zeros(2))
        resize = Resize.letterbox(self.image_size, self.pixels)
        shift = resize.shift * (self.layout.letterbox != "top-left")
        return Resize(resize.scale * self.image_size / self.pixels, shift / self.pixels)

    def units(self, scale: np.ndarray, anchor_sizes: np.ndarray) -> Units:
        return Units(self.layout, self.slots.spans[scale], self.pixels, self.pixels / anchor_sizes)

    @cached_property
    def channel_names(self) -> list[str]:
        return self.layout.channel_names(self.scene.classes)

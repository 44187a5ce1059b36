"""Read a layout off a tensor's values: any channel order, in any units."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product
from typing import Any, get_args

import numpy as np

from yolo_viz.checks.encoder.draft import Draft
from yolo_viz.checks.encoder.matching import Matcher
from yolo_viz.checks.encoder.placements import Placements
from yolo_viz.checks.encoder.search import is_right
from yolo_viz.checks.encoder.setup import INPUT_SIDES, Setup
from yolo_viz.layouts.layout import BOX, MOST_BLOCKS, CentreUnit, Layout, SizeUnit
from yolo_viz.layouts.reading import GivenTensor
from yolo_viz.scene.model import Scene

_ORDERS_TRIED = 20  # for each choice of units; more arise only from scenes that say very little
_NUMBERS = (*BOX, "box-weight")


def inferred_layouts(scene: Scene, read_as: Layout, target: GivenTensor) -> Iterator[Layout]:
    """Layouts in which the tensor is right. They keep the strides and the channel axis of `read_as`."""
    base = read_as.replace(channels=BOX, xy="cell", wh="image")
    readings = [(base, Matcher(target))]
    if not base.strides:
        turned = replace(target, values=target.values.swapaxes(0, 1))
        readings.append((base.replace(columns_first=not base.columns_first), Matcher(turned)))
    letterboxes = (False,) if scene.width == scene.height else (False, True, "top-left")
    for whole_pixels in (False, True):
        found = False
        for (axes, matcher), letterbox in product(readings, letterboxes):
            for layout in _Inference(scene, matcher, whole_pixels).layouts(axes.replace(letterbox=letterbox)):
                found = True
                yield layout
        if found:
            return


class _Inference:
    def __init__(self, scene: Scene, matcher: Matcher, whole_pixels: bool) -> None:
        self.scene, self.matcher, self.whole_pixels = scene, matcher, whole_pixels

    def layouts(self, base: Layout) -> Iterator[Layout]:
        filled = np.flatnonzero(self.matcher.filled)
        if not len(filled) or not np.isin(filled, self._placements(base).slots).all():
            return
        sizes = [unit for unit in get_args(SizeUnit) if base.anchors or unit != "log-anchor"]
        centres = self._possible(base, "xy", get_args(CentreUnit), "x")
        for xy, wh in product(centres, self._possible(base, "wh", sizes, "w") if centres else ()):
            if "input_size" in xy and "input_size" in wh and xy["input_size"] != wh["input_size"]:
                continue
            units = base.replace(**xy | wh)
            for order in islice(self._orders(self._placements(units)), _ORDERS_TRIED):
                if len({order.count(role) for role in BOX}) == 1 and "x" in order:
                    layout = units.replace(channels=order)
                    if is_right(Setup(self.scene, layout), self.matcher):
                        yield layout

    def _placements(self, layout: Layout) -> Placements:
        setup = Setup(self.scene, layout)
        return Placements(Draft(setup.to_whole_pixels() if self.whole_pixels else setup))

    def _possible(self, base: Layout, field: str, units: Any, role: str) -> list[dict[str, Any]]:
        """Changes to `base` that name a unit in which some channel is `role`."""
        inputs = [base.input_size, *(() if base.strides else [(side, side) for side in INPUT_SIDES])]
        possible: list[dict[str, Any]] = []
        for unit in units:
            in_pixels = unit.endswith("pixels")
            changes = [{field: unit, "input_size": size} for size in inputs] if in_pixels else [{field: unit}]
            fitting = (
                one for one in changes if self._holds(self._placements(base.replace(**one)), role).any()
            )
            possible += islice(fitting, 1)
        return possible

    def _in_every_slot(self, placements: Placements, matches: np.ndarray) -> np.ndarray:
        """[placement, channel] -> [channel]"""
        in_filled = placements.any_in_slot(matches)[self.matcher.filled[placements.slots]]
        return in_filled.all(axis=0) & in_filled.any(axis=0)

    def _holds(self, placements: Placements, role: str) -> np.ndarray:
        """[channel] those that could be x, y, w, h or the box's weight."""
        k, found = _NUMBERS.index(role), self.matcher.by_slot[placements.slots]
        return self._in_every_slot(placements, self.matcher.near(found, placements, slice(k, k + 1)))

    def _block_starts(self, placements: Placements) -> dict[str, np.ndarray]:
        """For each kind of block, the channels at which it could start."""
        found, agree = self.matcher.by_slot[placements.slots], self.matcher.target.agree
        count, depth = len(self.scene.classes), found.shape[1]
        ones, zeros = agree(found, 1.0), agree(found, 0.0)
        nonzero = np.pad(np.cumsum(~zeros, axis=1), ((0, 0), (1, 0)))
        first = np.arange(max(depth - count + 1, 0))
        own_bit = np.take_along_axis(ones, first + placements.classes[:, None], axis=1)
        one_hot = own_bit & (nonzero[:, first + count] - nonzero[:, first] == 1)
        matches = {
            "conf": ones,
            "classes": np.pad(one_hot, ((0, 0), (0, depth - len(first)))),
            "unused": zeros,
            "class-index": agree(found, placements.classes[:, None]),
        }
        numbers = {role: self._holds(placements, role) for role in _NUMBERS}
        return numbers | {role: self._in_every_slot(placements, match) for role, match in matches.items()}

    def _orders(self, placements: Placements) -> Iterator[tuple[str, ...]]:
        """Sequences of blocks in which each block, taken alone, could have made its channels."""
        starts, depth = self._block_starts(placements), self.matcher.by_slot.shape[1]
        # endings[k]: the likeliest ways to fill the channels from k on.
        endings: dict[int, list[tuple[str, ...]]] = {depth: [()]}
        for start in reversed(range(depth)):
            options = [
                (role, *rest)
                for role, fits in starts.items()
                if fits[start]
                for rest in endings[start + (len(self.scene.classes) if role == "classes" else 1)]
                if len(rest) < MOST_BLOCKS
            ]
            endings[start] = sorted(options, key=_oddness)[:_ORDERS_TRIED]
        least = min(map(_oddness, endings[0]), default=None)
        yield from (order for order in endings[0] if least and _oddness(order)[0] == least[0])


def _oddness(order: tuple[str, ...]) -> tuple[int, int]:
    """Prefer an order that tells the class once and has a confidence, then the one with the fewest blocks."""
    told = order.count("classes") + order.count("class-index")
    return abs(told - 1) + ("conf" not in order) + ("classes" not in order), len(order)

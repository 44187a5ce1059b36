"""Which layouts fit a tensor."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice, product
from typing import Any, get_args

import numpy as np

from yolo_viz.checks.encoder.draft import Draft, Setup
from yolo_viz.checks.encoder.matching import Matcher, Placements
from yolo_viz.checks.encoder.search import codes, find_causes, fit
from yolo_viz.errors import InputError
from yolo_viz.layouts.layout import BOX, MOST_BLOCKS, PRESETS, CentreUnit, Layout, SizeUnit
from yolo_viz.layouts.reading import GivenTensor, as_arrays, batches, read_target
from yolo_viz.scene.model import Scene

_ORDERS_TRIED = 20  # for each choice of units; more arise only from scenes that say very little
_MOST_INFERRED = 8


@dataclass(frozen=True)
class LayoutFit:
    layout: Layout
    preset: str | None = None
    mistakes: tuple[str, ...] = ()  # what the encoder did wrong, if this is the layout it meant

    def __str__(self) -> str:
        layout = self.layout
        switches = [
            name.replace("_", " ") for name in ("columns_first", "channels_first") if dict(layout)[name]
        ]
        parts = [" ".join(layout.channels), f"xy: {layout.xy}", f"wh: {layout.wh}", *switches]
        text = f"{self.preset} ({'; '.join(parts)})" if self.preset else "; ".join(parts)
        return f"{text}, with {' and '.join(self.mistakes)}" if self.mistakes else text

    def to_fields(self) -> dict[str, Any]:
        return {"preset": self.preset, "layout": self.layout.to_fields(), "mistakes": list(self.mistakes)}


def fit_layouts(
    scene: Scene, tensor: Any, name: str = "the tensor", batch_index: int | None = None
) -> list[LayoutFit]:
    """Layouts in which the tensor is right, presets first; then presets that fit with mistakes."""
    arrays = as_arrays(tensor, name)
    readings = {first: batches(arrays, scene.grid, first) for first in (False, True)}
    sizes = [len(batch) for found in readings.values() for _, batch in found]
    if not sizes:
        shapes = ", ".join(str(array.shape) for array in islice(arrays.values(), 8))
        raise InputError(f"{name}: has shape {shapes}; expected ({scene.grid}, {scene.grid}, channels)")
    if batch_index is None and min(sizes) > 1:
        raise InputError(f"{name}: a batch of {min(sizes)} targets; give the batch index of this scene")
    if (batch_index or 0) >= max(sizes):
        raise InputError(f"{name}: no batch index {batch_index} in a batch of {max(sizes)}")

    presets = list(_presets_of_that_shape(scene, arrays, batch_index))
    exact = [
        LayoutFit(setup.layout, preset) for preset, setup, matcher in presets if fit((), [(setup, matcher)])
    ]
    inferred = (
        layout.replace(channels_first=first, batch_index=batch_index)
        for first, found in readings.items()
        for _, batch in found
        if (batch_index or 0) < len(batch)
        for layout in inferred_layouts(scene, batch[batch_index or 0])
    )
    known = {_essence(found.layout) for found in exact}
    others = [
        LayoutFit(layout) for layout in islice(inferred, _MOST_INFERRED) if _essence(layout) not in known
    ]
    if exact:
        return exact + others
    mistaken = [
        LayoutFit(setup.layout, preset, tuple(codes(cause)))
        for preset, setup, matcher in presets
        for cause in find_causes([(setup, matcher)])[:1]
    ]
    return others + sorted(mistaken, key=lambda found: len(found.mistakes))


def _essence(layout: Layout) -> tuple[Any, ...]:
    return layout.channels, layout.xy, layout.wh, layout.columns_first, layout.channels_first


def _presets_of_that_shape(
    scene: Scene, arrays: Mapping[str, np.ndarray], batch_index: int | None
) -> Iterator[tuple[str, Setup, Matcher]]:
    for (preset, plain), channels_first in product(PRESETS.items(), (False, True)):
        layout = plain.replace(channels_first=channels_first, batch_index=batch_index)
        with contextlib.suppress(InputError):  # another shape
            target = read_target(arrays, layout, scene.grid, len(scene.classes), "")
            yield preset, Setup(scene, layout), Matcher(target)


def inferred_layouts(scene: Scene, by_cell: np.ndarray) -> Iterator[Layout]:
    """Layouts, in any channel order, in which a [cell, channel] tensor is right."""
    stored = by_cell.astype(np.float64).reshape(scene.grid, scene.grid, -1)
    for columns_first in (False, True):
        matcher = Matcher(GivenTensor(stored.swapaxes(0, 1) if columns_first else stored, by_cell.dtype))
        for xy, wh in product(get_args(CentreUnit)[:4], get_args(SizeUnit)[:4]):
            units = Layout(channels=("x", "y", "w", "h"), xy=xy, wh=wh, columns_first=columns_first)
            for order in islice(_orders(scene, units, matcher), _ORDERS_TRIED):
                if len({order.count(role) for role in BOX}) == 1 and "x" in order:
                    layout = units.replace(channels=order)
                    if fit((), [(Setup(scene, layout), matcher)]):
                        yield layout


def _orders(scene: Scene, units: Layout, matcher: Matcher) -> Iterator[tuple[str, ...]]:
    """Sequences of blocks in which each block, taken alone, could have made its channels."""
    placements = Placements(Draft(Setup(scene, units)))
    cells = np.flatnonzero(matcher.filled)
    if not len(cells) or not np.isin(cells, placements.cells).all():
        return
    found, agree = matcher.by_cell[placements.cells], matcher.target.agree
    count, depth = len(scene.classes), found.shape[1]

    def in_every_cell(matches: np.ndarray) -> np.ndarray:
        """[placement, channel] -> [channel]"""
        return np.logical_and.reduce(placements.any_in_cell(matches)[matcher.filled[placements.cells]])

    starts = {role: in_every_cell(agree(found, placements.boxes[:, [k]])) for k, role in enumerate(BOX)}
    if not all(start.any() for start in starts.values()):
        return
    ones, zeros = agree(found, 1.0), agree(found, 0.0)
    nonzero = np.pad(np.cumsum(~zeros, axis=1), ((0, 0), (1, 0)))
    first = np.arange(max(depth - count + 1, 0))
    own_bit = np.take_along_axis(ones, first + placements.classes[:, None], axis=1)
    one_hot = in_every_cell(own_bit & (nonzero[:, first + count] - nonzero[:, first] == 1))
    starts |= {
        "conf": in_every_cell(ones),
        "classes": np.pad(one_hot, (0, depth - len(one_hot))),
        "unused": in_every_cell(zeros),
        "class-index": in_every_cell(agree(found, placements.classes[:, None])),
    }
    # endings[k]: the likeliest ways to fill the channels from k on.
    endings: dict[int, list[tuple[str, ...]]] = {depth: [()]}
    for start in reversed(range(depth)):
        options = [
            (role, *rest)
            for role, fits in starts.items()
            if fits[start]
            for rest in endings[start + (count if role == "classes" else 1)]
            if len(rest) < MOST_BLOCKS
        ]
        endings[start] = sorted(options, key=_oddness)[:_ORDERS_TRIED]
    least = min(map(_oddness, endings[0]), default=None)
    yield from (order for order in endings[0] if least and _oddness(order)[0] == least[0])


def _oddness(order: tuple[str, ...]) -> tuple[int, int]:
    """Prefer an order that tells the class once and has a confidence, then the one with the fewest blocks."""
    told = order.count("classes") + order.count("class-index")
    return abs(told - 1) + ("conf" not in order) + ("classes" not in order), len(order)

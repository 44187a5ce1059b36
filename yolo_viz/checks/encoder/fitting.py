"""Which layouts fit a tensor."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice, product
from typing import Any

import numpy as np

from yolo_viz.checks.encoder.evidence import read_evidence
from yolo_viz.checks.encoder.inference import inferred_layouts
from yolo_viz.checks.encoder.matching import Matcher
from yolo_viz.checks.encoder.search import codes, explain, is_right
from yolo_viz.checks.encoder.setup import Setup, grid_of
from yolo_viz.errors import InputError
from yolo_viz.layouts.layout import BOX, PRESETS, Layout
from yolo_viz.layouts.reading import GivenTensor, as_arrays, batches, one_of_batch, shapes_of
from yolo_viz.layouts.scales import strided_batches
from yolo_viz.scene.model import Scene

_MOST_INFERRED = 8

Arrays = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class LayoutFit:
    layout: Layout
    preset: str | None = None
    mistakes: tuple[str, ...] = ()  # what the encoder did wrong, if this is the layout it meant

    def __str__(self) -> str:
        text = f"{self.preset} ({self.layout})" if self.preset else str(self.layout)
        return f"{text}, with {' and '.join(self.mistakes)}" if self.mistakes else text

    def to_fields(self) -> dict[str, Any]:
        return {"preset": self.preset, "layout": self.layout.to_fields(), "mistakes": list(self.mistakes)}


def fit_layouts(
    scene: Scene, tensor: Any, name: str = "the tensor", batch_index: int | None = None
) -> list[LayoutFit]:
    """Layouts in which the tensor is right, presets first; then presets that fit with mistakes."""
    arrays = as_arrays(tensor, name)
    _check_shape(scene, arrays, name, batch_index)
    presets = list(presets_of_that_shape(scene, arrays, batch_index))
    exact = [
        LayoutFit(setup.layout, preset) for preset, setup, matcher in presets if is_right(setup, matcher)
    ]
    readings = [(setup.layout, matcher.target) for _, setup, matcher in presets if setup.layout.anchors]
    readings += _grid_readings(scene, arrays, batch_index)
    inferred = (layout for reading in readings for layout in inferred_layouts(scene, *reading))
    if len(arrays) > 1:  # boxes alone, in one of them, would pass whatever the others hold
        inferred = (layout for layout in inferred if {"classes", "class-index"} & set(layout.channels))
    known = {_essence(found.layout) for found in exact}
    others = [
        LayoutFit(layout) for layout in islice(inferred, _MOST_INFERRED) if _essence(layout) not in known
    ]
    if exact:
        return exact + others
    mistaken = [
        LayoutFit(setup.layout, preset, tuple(codes(cause)))
        for preset, setup, matcher in presets
        for cause in explain([(setup, matcher)]).causes[:1]
    ]
    return others + sorted(mistaken, key=lambda found: len(found.mistakes))


def _check_shape(scene: Scene, arrays: Arrays, name: str, batch_index: int | None) -> None:
    found = [batch for first in (False, True) for _, batch in batches(arrays, grid_of(scene), first)]
    for preset in PRESETS.values():
        if preset.strides and (
            read := strided_batches(arrays, preset, (scene.width, scene.height), len(scene.classes))
        ):
            found += read[1]
    if not found:
        grid = grid_of(scene)
        raise InputError(
            f"{name}: cannot judge shape {shapes_of(arrays)}; expected ({grid}, {grid}, channels) "
            f"or a preset's, for {len(scene.classes)} classes"
        )
    likeliest = min(found, key=len) if batch_index is None else max(found, key=len)
    one_of_batch(likeliest, _bare(batch_index=batch_index), name)


def _bare(**axes: Any) -> Layout:
    return Layout(channels=BOX, xy="cell", wh="image", **axes)


def _grid_readings(
    scene: Scene, arrays: Arrays, batch_index: int | None
) -> Iterator[tuple[Layout, GivenTensor]]:
    for first in (False, True):
        for _, batch in batches(arrays, grid_of(scene), first):
            if (batch_index or 0) < len(batch):
                values = (
                    batch[batch_index or 0].astype(np.float64).reshape(grid_of(scene), grid_of(scene), -1)
                )
                yield _bare(channels_first=first, batch_index=batch_index), GivenTensor(values, batch.dtype)


def _essence(layout: Layout) -> tuple[Any, ...]:
    return (
        layout.channels,
        layout.xy,
        layout.wh,
        layout.columns_first,
        layout.channels_first,
        layout.letterbox,
    )


def presets_of_that_shape(
    scene: Scene, arrays: Arrays, batch_index: int | None = None
) -> Iterator[tuple[str, Setup, Matcher]]:
    for (preset, plain), channels_first in product(PRESETS.items(), (False, True)):
        layout = plain.replace(channels_first=channels_first, batch_index=batch_index)
        with contextlib.suppress(InputError):  # another shape
            yield preset, *read_evidence(scene, arrays, layout, "")

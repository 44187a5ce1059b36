"""Check an encoder function, by probing it with scenes built to expose every mistake."""

import contextlib
import re
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from yolo_viz import limits
from yolo_viz.checks.encoder.calling import Caller
from yolo_viz.checks.encoder.diagnosis import Diagnosis, Verdict, check_target
from yolo_viz.checks.encoder.probes import probe_scenes
from yolo_viz.checks.encoder.search import Cause, find_causes
from yolo_viz.errors import InputError
from yolo_viz.families.settings import LossSettings
from yolo_viz.io.json_files import validate
from yolo_viz.layouts.layout import Layout, LayoutLike, as_layout
from yolo_viz.layouts.reading import as_arrays, batches
from yolo_viz.scene.model import Scene

_GRID, _CLASS_COUNT = 7, 20  # the paper's
_NOT_THE_USERS = re.compile(r"(site-packages|dist-packages|yolo_viz)[/\\]")
# A flat tensor can suit several grids, so the usual ones go first.
_GRIDS = (_GRID, 13, 14, *range(limits.GRID, 0, -1))


@dataclass(frozen=True)
class Failure:
    """A probe that gave no tensor to compare."""

    code: str  # "exception" or "wrong-shape"
    probe: str
    scene: Scene
    error: Exception

    def __str__(self) -> str:
        if self.code == "wrong-shape":
            return str(self.error)
        frames = traceback.extract_tb(self.error.__traceback__)
        # The user's own last line says more than one deep in NumPy.
        own = [frame for frame in frames if not _NOT_THE_USERS.search(frame.filename)]
        frame = (own or frames)[-1]
        place = f"{Path(frame.filename).name}, line {frame.lineno}"
        return f"raised {type(self.error).__name__}: {self.error} ({place})"


@dataclass(eq=False, repr=False)
class EncoderReport(Verdict):
    """The verdict on a function: one cause has to account for all the probes."""

    causes: list[Cause]
    probes: dict[str, Diagnosis]
    failures: list[Failure]

    @property
    def mistakes(self) -> list[str]:
        """If the only fault is that some probes failed, the codes of those failures."""
        return super().mistakes or sorted({failure.code for failure in self.failures})

    @property
    def verdict(self) -> str:
        if self.causes != [()]:
            return f"The encoder is wrong{self._explained()}"
        count = len(self.probes) + len(self.failures)
        if self.failures:
            return f"The encoder failed on {len(self.failures)} of {count} probes."
        return f"The encoder is correct on all {count} probes."

    def __repr__(self) -> str:
        lines = [self.verdict, *(f"Right for {code}: {formula}" for code, formula in self.fixes.items())]
        lines += [f"On '{failure.probe}': {failure}" for failure in self.failures]
        if not self.causes:
            lines += [f"On '{name}': {probe!r}" for name, probe in self.probes.items() if not probe]
        return "\n".join(lines)


def check_encoder(
    encode: Callable[..., Any],
    layout: LayoutLike,
    *,
    classes: int | Sequence[str] | None = None,
    grid: int | None = None,
    size: tuple[int, int] | None = None,
) -> EncoderReport:
    """Probe `encode(boxes, labels, width, height)`. The report is true when the encoder is correct.

    `boxes` is a float [object, 4] array of corners in pixels, and `labels` an integer [object] array.
    `classes` and `grid` are read from the encoder's output unless given. Give `size`, as (width, height),
    for an encoder that takes images of one size only.
    """
    layout = as_layout(layout)
    names = _numbered(int(classes)) if isinstance(classes, int | np.integer) else classes
    given = {key: value for key, value in (("grid", grid), ("classes", names)) if value is not None}
    validate(LossSettings, given, "check_encoder")
    call = Caller(encode, settled=set(given))
    if size is None and not call.takes_image_size:
        raise InputError(
            "the encoder takes no width and height: give the size it assumes, as size=(448, 448)"
        )
    if grid is None or names is None:
        grid, names = _read_dimensions(call, layout, grid, names, size)

    probes, failures = {}, []
    for name, scene in probe_scenes(names, grid, size).items():
        try:
            tensor = call(scene)
        except Exception as error:
            failures.append(Failure("exception", name, scene, error))
            continue
        try:
            probes[name] = check_target(scene, tensor, layout, "its result")
        except InputError as error:
            failures.append(Failure("wrong-shape", name, scene, error))
    return EncoderReport(find_causes([(p.setup, p.matcher) for p in probes.values()]), probes, failures)


def assert_encoder(encode: Callable[..., Any], layout: LayoutLike, **options: Any) -> None:
    """`check_encoder` for a test: raises AssertionError, with the whole report, unless it is correct."""
    __tracebackhide__ = True  # pytest then points at the caller's line
    report = check_encoder(encode, layout, **options)
    if not report:
        raise AssertionError(report) from next((failure.error for failure in report.failures), None)


def _numbered(count: int) -> list[str]:
    return [str(index) for index in range(min(count, limits.CLASSES + 1))]


def _read_dimensions(
    call: Caller, layout: Layout, grid: int | None, names: Sequence[str] | None, size: tuple[int, int] | None
) -> tuple[int, Sequence[str]]:
    """The grid and classes that the shape of the encoder's output implies."""
    blocks = layout.channels.count("classes")
    fallback = names or _numbered(_CLASS_COUNT if blocks else 2)
    others = len(layout.channels) - blocks
    for scene in probe_scenes(fallback, grid or _GRID, size).values():
        # The lowest classes are the likeliest to exist. What the encoder raises is reported later.
        for index in (0, 1):
            boxes = [box.replace(class_index=min(index, len(fallback) - 1)) for box in scene.boxes]
            with contextlib.suppress(Exception):
                arrays = as_arrays(call(scene.replace(boxes=boxes)), "")
                for side in (grid,) if grid else _GRIDS:
                    for _, batch in reversed(batches(arrays, side, layout.channels_first)):
                        count, left = divmod(batch.shape[-1] - others, blocks or 1)
                        suits = count == len(names) if names and blocks else (count > 0) == (blocks > 0)
                        if len(batch) == 1 and left == 0 and 0 <= count <= limits.CLASSES and suits:
                            return side, names or (_numbered(count) if blocks else fallback)
    return grid or _GRID, fallback

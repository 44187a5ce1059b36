"""Check an encoder function, by probing it with scenes built to expose every mistake."""

import re
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from yolo_viz.checks.encoder.calling import Caller
from yolo_viz.checks.encoder.diagnosis import Diagnosis, check_target, layout_note
from yolo_viz.checks.encoder.dimensions import Dimensions, Outputs, numbered
from yolo_viz.checks.encoder.fitting import LayoutFit
from yolo_viz.checks.encoder.probes import probe_scenes
from yolo_viz.checks.encoder.search import SearchResult, explain, is_right
from yolo_viz.checks.encoder.verdict import Verdict
from yolo_viz.errors import InputError
from yolo_viz.families.settings import LossSettings
from yolo_viz.io.json_files import validate
from yolo_viz.layouts.layout import Layout, LayoutLike, as_layout, is_auto
from yolo_viz.scene.model import Scene

_NOT_THE_USERS = re.compile(r"(site-packages|dist-packages|yolo_viz)[/\\]")
_PROBES_TOLD = 3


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

    layout: Layout
    probes: dict[str, Diagnosis]
    failures: list[Failure]
    layout_note: str = ""

    @cached_property
    def searched(self) -> SearchResult:  # type: ignore[override]
        return explain([(probe.setup, probe.matcher) for probe in self.probes.values()])

    @property
    def is_plainly_wrong(self) -> bool:  # type: ignore[override]
        return any(probe.is_plainly_wrong for probe in self.probes.values())

    @property
    def judged(self) -> bool:
        return bool(self.probes) and super().judged

    @property
    def mistakes(self) -> list[str]:
        """If the only fault is that some probes failed, the codes of those failures."""
        return super().mistakes or sorted({failure.code for failure in self.failures})

    @property
    def verdict(self) -> str:
        count = len(self.probes) + len(self.failures)
        if not self.probes:
            return f"Cannot judge: none of {count} probes gave a tensor of this layout's shape."
        if self.failures and self.causes == [()]:
            return f"The encoder failed on {len(self.failures)} of {count} probes."
        return self._in_words("encoder", f" on all {count} probes")

    def __repr__(self) -> str:
        lines = [self.verdict, *(f"Right for {code}: {formula}" for code, formula in self.fixes.items())]
        failures = self.failures if self.probes else self.failures[:_PROBES_TOLD]
        lines += [f"On '{failure.probe}': {failure}" for failure in failures]
        if not self.causes:
            odd = [name for name, probe in self.probes.items() if not is_right(probe.setup, probe.matcher)]
            for name in odd[:_PROBES_TOLD]:
                probe = self.probes[name]
                lines.append(f"On '{name}': {' '.join(probe.clues) or probe.verdict}")
            if odd[_PROBES_TOLD:]:
                lines.append(f"It also differs on: {'; '.join(odd[_PROBES_TOLD:])}.")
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
    declared = None if is_auto(layout) else as_layout(layout)
    names = numbered(int(classes)) if isinstance(classes, int | np.integer) else classes
    given = {key: value for key, value in (("grid", grid), ("classes", names)) if value is not None}
    validate(LossSettings, given, "check_encoder")
    call = Caller(encode, settled=set(given))
    if size is None and not call.takes_image_size:
        raise InputError(
            "the encoder takes no width and height: give the size it assumes, as size=(448, 448)"
        )
    outputs = Outputs(call, grid, names, size)
    if declared:
        return _probe(call, declared, outputs.dimensions(declared), size)
    candidates = outputs.candidates()
    reports = [(_probe(call, found.layout, dimensions, size), found) for found, dimensions in candidates]
    if not reports:
        raise InputError(
            "cannot judge the encoder, as no layout fits what it returns; declare the one you meant"
        )
    reports.sort(key=lambda pair: (not pair[0].causes, len(pair[0].failures), len(pair[0].mistakes)))
    fits = [
        LayoutFit(one.layout, found.preset, tuple(one.fixes) if found.preset else ())
        for one, found in reports
    ]
    best = reports[0][0]
    best.layout_note = layout_note(fits[:1] if best and fits[0].preset else fits)
    return best


def _probe(
    call: Caller, layout: Layout, dimensions: Dimensions, size: tuple[int, int] | None
) -> EncoderReport:
    probes, failures = {}, []
    for name, scene in probe_scenes(dimensions.classes, dimensions.grid, size, layout).items():
        try:
            tensor = call(scene, layout)
        except Exception as error:
            failures.append(Failure("exception", name, scene, error))
            continue
        try:
            probes[name] = check_target(scene, tensor, layout, "its result")
        except InputError as error:
            failures.append(Failure("wrong-shape", name, scene, error))
    return EncoderReport(layout, probes, failures)


def assert_encoder(encode: Callable[..., Any], layout: LayoutLike, **options: Any) -> None:
    """`check_encoder` for a test: raises AssertionError, with the whole report, unless it is correct."""
    __tracebackhide__ = True  # pytest then points at the caller's line
    report = check_encoder(encode, layout, **options)
    if not report:
        raise AssertionError(report) from next((failure.error for failure in report.failures), None)

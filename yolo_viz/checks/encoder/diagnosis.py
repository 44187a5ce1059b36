"""Check one target tensor against its scene, and say what is wrong with it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import Any

import numpy as np

from yolo_viz.checks.encoder.clues import clues, is_plainly_wrong
from yolo_viz.checks.encoder.decoding import decode_target
from yolo_viz.checks.encoder.draft import Draft, Slip, conventions
from yolo_viz.checks.encoder.evidence import matcher_of, read_evidence, stored
from yolo_viz.checks.encoder.fitting import LayoutFit, fit_layouts, presets_of_that_shape
from yolo_viz.checks.encoder.matching import Matcher
from yolo_viz.checks.encoder.mistakes import MISTAKES, slips_in
from yolo_viz.checks.encoder.probes import revealing_scenes
from yolo_viz.checks.encoder.search import Cause, SearchResult, codes, explain, fit
from yolo_viz.checks.encoder.setup import Setup, grid_of
from yolo_viz.checks.encoder.verdict import Verdict
from yolo_viz.errors import InputError
from yolo_viz.layouts.layout import Layout, LayoutLike, as_layout, is_auto
from yolo_viz.layouts.reading import as_arrays
from yolo_viz.scene.model import Scene

PLACE = ("scale", "row", "column", "anchor")  # of a differing slot; on one grid, only the middle two
_CHANNELS_LISTED = 50  # for each differing cell
_RIVALS_COMPARED = 12


@dataclass(eq=False, repr=False)
class Diagnosis(Verdict):
    """The verdict on one tensor. Its arrays are [row, column, channel], or [slot, channel] with strides."""

    setup: Setup
    matcher: Matcher
    layout_note: str = ""

    @cached_property
    def searched(self) -> SearchResult:  # type: ignore[override]
        return explain([(self.setup, self.matcher)])

    @property
    def layout(self) -> Layout:  # type: ignore[override]
        return self.setup.layout

    @cached_property
    def is_plainly_wrong(self) -> bool:  # type: ignore[override]
        return is_plainly_wrong(self.matcher, self._nearest(self.setup.to_whole_pixels()))

    @property
    def theirs(self) -> np.ndarray:
        return self.matcher.target.values

    @cached_property
    def _as_judged(self) -> Setup:
        return self.setup.to_whole_pixels() if self.searched.whole_pixels else self.setup

    @cached_property
    def right(self) -> np.ndarray:
        """The correct tensor that is most like theirs."""
        return self._nearest(self._as_judged)

    def _nearest(self, setup: Setup) -> np.ndarray:
        options = [self.matcher.nearest_tensor(Draft(setup, way)) for way in conventions(setup.layout)]
        if len(options) == 1:
            return options[0]
        return min(options, key=lambda right: np.count_nonzero(self._differs_from(right)))

    @cached_property
    def differs(self) -> np.ndarray:
        return self._differs_from(self.right)

    def _differs_from(self, right: np.ndarray) -> np.ndarray:
        differs = self.theirs != right  # few do, and `agree` is slow on a million values
        differs[differs] = ~self.matcher.target.agree(self.theirs[differs], right[differs])
        return differs

    @property
    def boxes(self) -> np.ndarray:
        """Their tensor decoded: [object, 5] rows of x0, y0, x1, y1, class."""
        return decode_target(self.setup, self.matcher)

    @property
    def verdict(self) -> str:
        return self._in_words("tensor")

    @cached_property
    def clues(self) -> list[str]:
        """Observations, when the tensor is unexplained."""
        return [] if self.causes else list(clues(self.setup, self.matcher, self.right))

    @cached_property
    def unseen(self) -> list[str]:
        """For a correct tensor, the mistakes that would not have shown on this scene."""
        if not self.correct:
            return []
        revealing = self._revealing[0]
        there = [(revealing, matcher_of(Draft(revealing)))]
        slips = slips_in(self.setup.layout)
        hidden = (slip for slip in slips if fit((slip,), [(self._as_judged, self.matcher)]))
        return list(dict.fromkeys(slip.code for slip in hidden if not fit((slip,), there)))

    @cached_property
    def better_scene(self) -> Scene | None:
        """A scene that tells the alternatives apart, or shows the unseen mistakes, if there are any."""
        if self.unseen:
            return self._revealing[0].scene
        if not self.alternatives:
            return None
        rivals = self.causes[:_RIVALS_COMPARED]
        return next((setup.scene for setup in self._revealing if _tells_apart(setup, rivals)), None)

    @cached_property
    def _revealing(self) -> list[Setup]:
        scenes = revealing_scenes(self.setup.scene.classes, grid_of(self.setup.scene), self.layout)
        return [Setup(scene, self.setup.layout) for scene in scenes]

    @property
    def differing_cells(self) -> list[dict[str, Any]]:
        """For each slot that differs: its place, and the channels' names, right and found values."""
        names, depth = self.setup.channel_names, self.setup.depth
        differs, right = self.differs.reshape(-1, depth), self.right.reshape(-1, depth)
        slots = np.flatnonzero(differs.any(axis=-1))
        places = (part.tolist() for part in self.setup.slots.place(slots))
        cells = []
        for slot, scale, (column, row), anchor in zip(slots, *places, strict=True):
            channels = np.flatnonzero(differs[slot])[:_CHANNELS_LISTED]
            place = dict(zip(PLACE, (scale, row, column, anchor), strict=True))
            cells.append(
                (place if self.layout.anchors else {"row": row, "column": column})
                | {
                    "channels": [names[channel] for channel in channels],
                    "expected": _for_json(right[slot, channels]),
                    "found": _for_json(self.matcher.by_slot[slot, channels]),
                }
            )
        return cells

    def to_fields(self) -> dict[str, Any]:
        better = self.better_scene
        shown = {"width", "height", "classes", "grid", "boxes"}
        return {
            "correct": self.correct,
            "judged": self.judged,
            "mistakes": self.mistakes,
            "alternatives": self.alternatives,
            "verdict": self.verdict,
            "fixes": self.fixes,
            "clues": self.clues,
            "unseen": self.unseen,
            "better_scene": better and better.model_dump(mode="json", include=shown),
            "differing_cells": self.differing_cells,
        }

    def __repr__(self) -> str:
        return " ".join([self.verdict, *self.clues])


def _for_json(values: np.ndarray) -> list[float | str]:
    return [round(value, 6) if math.isfinite(value) else str(value) for value in values.tolist()]


def _tells_apart(setup: Setup, rivals: Sequence[Cause]) -> bool:
    matchers = {cause: matcher_of(Draft(setup, cause)) for cause in rivals}
    return not any(
        codes(one) != codes(other) and fit(one, [(setup, matchers[other])])
        for one, other in permutations(rivals, 2)
    )


def check_target(scene: Scene, tensor: Any, layout: LayoutLike, name: str = "the tensor") -> Diagnosis:
    """Compare someone's tensor for `scene` with the right one. `name` is what error messages call it."""
    arrays = as_arrays(tensor, name)
    if not is_auto(layout):
        return Diagnosis(*read_evidence(scene, arrays, as_layout(layout), name))
    if fits := fit_layouts(scene, arrays, name):
        return Diagnosis(*read_evidence(scene, arrays, fits[0].layout, name), layout_note(fits))
    for preset, setup, matcher in presets_of_that_shape(scene, arrays):
        return Diagnosis(
            setup, matcher, f"No layout fits, so it was held against {preset}, which has its shape."
        )
    raise InputError(f"{name}: cannot judge it, as no layout fits; declare the one that you meant")


def layout_note(fits: Sequence[LayoutFit]) -> str:
    """What someone who named no layout must be told of the first of `fits`."""
    chosen = LayoutFit(fits[0].layout, fits[0].preset)
    note = f"Its layout was taken to be {chosen}; only you know whether your loss expects that."
    for meant in fits[1:]:
        if meant.mistakes and not fits[0].mistakes:
            return f"{note} If you meant {meant.preset}, it has {' and '.join(meant.mistakes)}."
    return note


def check_in_full(scene: Scene, tensor: Any, layout: LayoutLike, name: str = "the tensor") -> Diagnosis:
    """The same with every search already made, for a cache or for another process."""
    diagnosis = check_target(scene, tensor, layout, name)
    for part in ("differs", "clues", "better_scene", "is_plainly_wrong"):
        getattr(diagnosis, part)
    return diagnosis


def check_our_own(scene: Scene, layout: Layout) -> Diagnosis:
    """Of the right tensor, to show it."""
    return check_in_full(scene, encode_target(scene, layout), layout)


def encode_target(scene: Scene, layout: LayoutLike, mistakes: Sequence[str] = ()) -> Any:
    """The scene's target, right or with some mistakes planted: an array, or with anchors one a scale."""
    setup = Setup(scene, as_layout(layout))
    if unknown := set(mistakes) - set(MISTAKES):
        raise InputError(f"unknown mistake '{min(unknown)}'; the mistakes are {', '.join(MISTAKES)}")
    slips = [slip for code in MISTAKES if code in mistakes for slip in visible_slips(setup, code)[:1]]
    return stored(Draft(setup, slips))


def visible_slips(setup: Setup, code: str) -> list[Slip]:
    """The variants of a mistake that change the scene's tensor, those that fit it most exactly first."""
    ranks = {}
    for slip in (slip for slip in slips_in(setup.layout) if slip.code == code):
        evidence = [(setup, matcher_of(Draft(setup, (slip,))))]
        if not fit((), evidence):
            ranks[slip] = -fit((slip,), evidence)
    return sorted(ranks, key=ranks.__getitem__)

"""Check one target tensor against its scene, and say what is wrong with it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import Any

import numpy as np

from yolo_viz.checks.encoder.clues import clues
from yolo_viz.checks.encoder.decoding import decode_target
from yolo_viz.checks.encoder.draft import Draft, Setup, Slip, conventions
from yolo_viz.checks.encoder.matching import Matcher, write
from yolo_viz.checks.encoder.mistakes import MISTAKES, UNEXPLAINED, slips_in
from yolo_viz.checks.encoder.probes import revealing_scenes
from yolo_viz.checks.encoder.search import Cause, codes, find_causes, fit
from yolo_viz.errors import InputError
from yolo_viz.layouts.layout import LayoutLike, as_layout
from yolo_viz.layouts.reading import GivenTensor, as_arrays, as_stored, read_target
from yolo_viz.scene.model import Scene

_CHANNELS_LISTED = 50  # for each differing cell
_ALTERNATIVES_NAMED = 3
_RIVALS_COMPARED = 12


class Verdict:
    """What the causes that fit come to. True when the encoding is correct."""

    causes: list[Cause]

    @property
    def mistakes(self) -> list[str]:
        """The codes of the likeliest cause. Empty when correct."""
        return codes(self.causes[0]) if self.causes else [UNEXPLAINED]

    @property
    def alternatives(self) -> list[list[str]]:
        """Other sets of codes that fit as well."""
        return [list(found) for found in dict.fromkeys(tuple(codes(cause)) for cause in self.causes)][1:]

    @property
    def correct(self) -> bool:
        return not self.mistakes

    @property
    def fixes(self) -> dict[str, str]:
        """The right formula for each mistake."""
        return {code: MISTAKES[code].formula for code in self.mistakes if code in MISTAKES}

    def __bool__(self) -> bool:
        return self.correct

    def _explained(self) -> str:
        """Follows "is wrong"."""
        if not self.causes:
            return ", and no one or two known mistakes reproduce it (unexplained)."
        told = "; and ".join(
            f"{MISTAKES[slip.code].explanation} ({', '.join(filter(None, [slip.code, slip.variant]))})"
            for slip in self.causes[0]
        )
        if not self.alternatives:
            return f": {told}."
        rivals = [" with ".join(found) for found in self.alternatives[:_ALTERNATIVES_NAMED]]
        more = len(self.alternatives) - len(rivals)
        rivals += [f"{more} more"] if more else []
        return f", perhaps because {told}. These boxes cannot tell that from {', or '.join(rivals)}."


@dataclass(eq=False, repr=False)
class Diagnosis(Verdict):
    """The verdict on one tensor. Its arrays are [row, column, channel], whatever the layout's axes."""

    setup: Setup
    matcher: Matcher

    @cached_property
    def causes(self) -> list[Cause]:  # type: ignore[override]
        return find_causes([(self.setup, self.matcher)])

    @property
    def theirs(self) -> np.ndarray:
        return self.matcher.target.values

    @cached_property
    def right(self) -> np.ndarray:
        """The correct tensor that is most like theirs."""
        options = [self.matcher.nearest(Draft(self.setup, way)) for way in conventions(self.setup.layout)]
        return min(options, key=lambda right: np.count_nonzero(self._differs_from(right)))

    @cached_property
    def differs(self) -> np.ndarray:
        return self._differs_from(self.right)

    def _differs_from(self, right: np.ndarray) -> np.ndarray:
        return ~self.matcher.target.agree(self.theirs, right)

    @property
    def boxes(self) -> np.ndarray:
        """Their tensor decoded: [object, 5] rows of x0, y0, x1, y1, class."""
        return decode_target(self.theirs, self.setup)

    @property
    def verdict(self) -> str:
        return "The tensor is correct." if self.correct else f"The tensor is wrong{self._explained()}"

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
        there = [(revealing, _matcher_for(revealing, ()))]
        slips = slips_in(self.setup.layout)
        hidden = (slip for slip in slips if fit((slip,), [(self.setup, self.matcher)]))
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
        scenes = revealing_scenes(self.setup.scene.classes, self.setup.grid)
        return [Setup(scene, self.setup.layout) for scene in scenes]

    @property
    def differing_cells(self) -> list[dict[str, Any]]:
        """For each cell that differs: its row and column, and the channels' names, right and found values."""
        names = self.setup.channel_names
        cells = []
        for row, column in np.argwhere(self.differs.any(axis=-1)).tolist():
            channels = np.flatnonzero(self.differs[row, column])[:_CHANNELS_LISTED]
            cells.append(
                {
                    "row": row,
                    "column": column,
                    "channels": [names[channel] for channel in channels],
                    "expected": _for_json(self.right[row, column, channels]),
                    "found": _for_json(self.theirs[row, column, channels]),
                }
            )
        return cells

    def to_fields(self) -> dict[str, Any]:
        better = self.better_scene
        shown = {"width", "height", "classes", "grid", "boxes"}
        return {
            "correct": self.correct,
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


def _matcher_for(setup: Setup, cause: Cause) -> Matcher:
    values = write(Draft(setup, cause))
    return Matcher(GivenTensor(values, values.dtype))


def _tells_apart(setup: Setup, rivals: Sequence[Cause]) -> bool:
    matchers = {cause: _matcher_for(setup, cause) for cause in rivals}
    return not any(
        codes(one) != codes(other) and fit(one, [(setup, matchers[other])])
        for one, other in permutations(rivals, 2)
    )


def check_target(scene: Scene, tensor: Any, layout: LayoutLike, name: str = "the tensor") -> Diagnosis:
    """Compare someone's tensor for `scene` with the right one. `name` is what error messages call it."""
    setup = Setup(scene, as_layout(layout))
    target = read_target(as_arrays(tensor, name), setup.layout, scene.grid, len(scene.classes), name)
    return Diagnosis(setup, Matcher(target))


def check_in_full(scene: Scene, tensor: Any, layout: LayoutLike, name: str = "the tensor") -> Diagnosis:
    """The same with every search already made, for a cache or for another process."""
    diagnosis = check_target(scene, tensor, layout, name)
    for searched in ("differs", "clues", "better_scene"):
        getattr(diagnosis, searched)
    return diagnosis


def encode_target(scene: Scene, layout: LayoutLike, mistakes: Sequence[str] = ()) -> np.ndarray:
    """The scene's target tensor, right or with some mistakes planted."""
    setup = Setup(scene, as_layout(layout))
    if unknown := set(mistakes) - set(MISTAKES):
        raise InputError(f"unknown mistake '{min(unknown)}'; the mistakes are {', '.join(MISTAKES)}")
    slips = [slip for code in MISTAKES if code in mistakes for slip in visible_slips(setup, code)[:1]]
    return as_stored(write(Draft(setup, slips)), setup.layout)


def visible_slips(setup: Setup, code: str) -> list[Slip]:
    """The variants of a mistake that change the scene's tensor, those that fit it most exactly first."""
    if not MISTAKES[code].applies(setup.layout):
        return []
    ranks = {}
    for slip in MISTAKES[code].slips:
        evidence = [(setup, _matcher_for(setup, (slip,)))]
        if not fit((), evidence):
            ranks[slip] = -fit((slip,), evidence)
    return sorted(ranks, key=ranks.__getitem__)

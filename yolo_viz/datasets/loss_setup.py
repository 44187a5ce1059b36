"""A loss, and how pictures reach it. Families are imported late, since a plain audit needs none."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from yolo_viz.datasets import limits
from yolo_viz.datasets.findings import quoted
from yolo_viz.errors import InputError
from yolo_viz.geometry import RESIZES, Resize

if TYPE_CHECKING:
    from yolo_viz.families.settings import LossSettings

Anchors = tuple[tuple[tuple[float, float], ...], ...]  # [scale][anchor] width and height


@dataclass(frozen=True)
class LossSetup:
    """By default, the bare grid: stretched over each picture, with room for one object in a cell."""

    loss: str = "v1-paper"
    side: int = 448  # of the square input
    resize: str = "stretch"
    grid: int | None = 7  # for a loss that has one
    switches: tuple[tuple[str, str], ...] = ()
    anchors: Anchors | None = None  # in place of the loss's own

    @classmethod
    def of(
        cls,
        loss: str,
        side: int | None = None,
        resize: str | None = None,
        grid: int | None = None,
        switches: Mapping[str, str] | None = None,
    ) -> Self:
        """A loss or a family by name, with that family's own custom for whatever is not given."""
        from yolo_viz.families import FAMILIES, LOSSES

        name = loss.strip().lower().removeprefix("yolo")
        name = FAMILIES[name].default_loss if name in FAMILIES else name
        if name not in LOSSES:
            raise InputError(
                f"{quoted(loss)} is not a loss. They are {', '.join(dict.fromkeys([*FAMILIES, *LOSSES]))}"
            )
        family, usual = LOSSES[name], LOSSES[name].sides_of(name)
        stretches = family.grid_kind == "cells"
        if side is not None and not limits.SMALLEST_INPUT <= side <= limits.LARGEST_INPUT:
            raise InputError(
                f"the size must be {limits.SMALLEST_INPUT} to {limits.LARGEST_INPUT:,} px, not {side}"
            )
        if resize not in (None, *RESIZES):
            raise InputError(f"{quoted(resize)} is not a resize. They are {', '.join(RESIZES)}")
        if grid is not None and not stretches:
            raise InputError(f"{name} takes its grids from the input's size, so give a size and no grid")
        setup = cls(
            name,
            side or family.usual_input or family.image_size,
            resize or ("stretch" if stretches else "letterbox"),
            cls.grid if grid is None and stretches else grid,
            tuple(sorted(item for item in (switches or {}).items() if item not in usual.items())),
        )
        _ = setup.settings  # refuses a wrong switch now, before a set is read
        return setup

    @cached_property
    def settings(self) -> LossSettings:
        from yolo_viz.families.settings import LossSettings
        from yolo_viz.io.json_files import validate

        return validate(LossSettings, self.fields, self.loss)

    @property
    def fields(self) -> dict[str, Any]:
        fields = {"loss": self.loss, "width": self.side, "height": self.side, "switches": dict(self.switches)}
        own = {"grid": self.grid, "anchors": self.anchors}
        return fields | {name: value for name, value in own.items() if value is not None}

    @property
    def is_bare_grid(self) -> bool:
        return self == LossSetup(side=self.side, grid=self.grid)

    @property
    def title(self) -> str:
        """To follow "lost"."""
        if self.is_bare_grid:
            return f"on a {self.grid}x{self.grid} grid"
        scale = f"on a {self.grid}x{self.grid} grid" if self.grid else f"at {self.side} px"
        resized = "stretched" if self.resize == "stretch" else "letterboxed"
        return f"by {self.settings.caption} {scale}, {resized}{', with fitted anchors' * bool(self.anchors)}"

    def at(self, side: int) -> Self:
        """At another input size. Fitted anchors grow with it, as a new fit would."""
        times = side / self.side
        anchors = self.anchors and tuple(
            tuple((w * times, h * times) for w, h in own) for own in self.anchors
        )
        return replace(self, side=side, anchors=anchors)

    def resize_of(self, size: ArrayLike) -> Resize:
        """For a picture's size, or for [box, 2] sizes. A letterbox's bars are whole pixels."""
        scale = RESIZES[self.resize](size, (self.side, self.side)).scale
        return Resize(scale, (self.side - np.round(scale * size)) // 2)

"""Everything that a loss needs to know besides the labels and the prediction."""

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import ConfigDict, Field, StringConstraints, model_validator

from yolo_viz import limits
from yolo_viz.families import FAMILIES, LOSSES
from yolo_viz.families.family import Family
from yolo_viz.io.json_files import FieldError
from yolo_viz.io.stored import Name, Pixels, Stored

SHAPE_CLASSES = ("ellipse", "rectangle", "triangle")
_DEFAULT_LOSS = "v1-nilboy"
_SEEN_IN_THE_GRID = ("grid", "boxes_per_cell", "strides", "anchors")

ClassName = Annotated[str, StringConstraints(min_length=1, max_length=limits.CLASS_NAME_LENGTH)]


def _default_size(fields: dict[str, Any]) -> int:
    return LOSSES[fields["loss"]].image_size


class LossSettings(Stored):
    """A named loss, the image size and classes it works on, and any weights or switches that differ.

    The family's own options, such as `grid` or `strides`, stand beside these fields and read the same way.
    """

    model_config = ConfigDict(extra="allow")

    loss: Name = _DEFAULT_LOSS
    width: Pixels = Field(default_factory=_default_size)
    height: Pixels = Field(default_factory=_default_size)
    classes: tuple[ClassName, ...] = Field(SHAPE_CLASSES, min_length=1, max_length=limits.CLASSES)
    weights: dict[Name, Annotated[float, Field(ge=0, le=limits.MAGNITUDE)]] = {}
    switches: dict[Name, Name] = {}

    if TYPE_CHECKING:

        def __init__(self, **fields: Any) -> None: ...

        def __getattr__(self, option: str) -> Any: ...

    @property
    def family(self) -> Family:
        return LOSSES[self.loss]

    @property
    def options(self) -> dict[str, Any]:
        return dict(self.model_extra or {})

    @property
    def term_weights(self) -> dict[str, float]:
        return self.family.weights | self.weights

    @property
    def switch_sides(self) -> dict[str, str]:
        return self.family.sides_of(self.loss) | self.switches

    @property
    def caption(self) -> str:
        """The loss's name, and every switch, weight and rule that has been changed."""
        family, usual = self.family, self.family.sides_of(self.loss)
        fields = family.options.model_fields
        rules = {name: field.default for name, field in fields.items() if name not in _SEEN_IN_THE_GRID}
        rules |= family.variants[self.loss].options
        changes = [
            *(f"{family.switches[s].title}: {to}" for s, to in self.switches.items() if to != usual[s]),
            *(f"λ {term} = {to:g}" for term, to in self.weights.items() if to != family.weights[term]),
            *(f"{name} = {to}" for name, to in self.options.items() if to != rules.get(name, to)),
        ]
        return f"{self.loss} ({', '.join(changes)})" if changes else self.loss

    @property
    def grids(self) -> list[tuple[int, int]]:
        """Rows and columns of each scale."""
        return [(grid.rows, grid.columns) for grid in self.family.grids(self)]

    @property
    def cell_sizes(self) -> list[tuple[float, float]]:
        """Width and height of a cell in pixels, for each scale."""
        return [grid.cell_size for grid in self.family.grids(self)]

    @property
    def prediction_shapes(self) -> list[tuple[int, ...]]:
        """The shape of one image's prediction, for each scale."""
        return [(*grid, *self.family.cell_shape(self, scale)) for scale, grid in enumerate(self.grids)]

    @property
    def prediction_values(self) -> int:
        return sum(map(math.prod, self.prediction_shapes))

    def boxes_in_cell(self, scale: int) -> int:
        return self.family.slots_in_cell(self, scale)

    def as_stored[Value](self, scales: Sequence[Value]) -> Value | list[Value]:
        """Files hold a list by scale, but a family that never has more than one scale holds that one bare."""
        return scales[0] if self.family.grid_kind == "cells" else list(scales)

    def loss_fields(self) -> dict[str, Any]:
        """As plain values, without what a subclass adds."""
        return self.model_dump(mode="json", include={*LossSettings.model_fields, *self.options})

    def for_training(self) -> Self:
        """With the weights scaled as the family's own trainer scales them."""
        factors, weights = self.family.training_factors(self), self.term_weights
        return self.replace(weights=self.weights | {term: weights[term] * factors[term] for term in factors})

    def replace(self, **changes: Any) -> Self:
        """Under a loss of another family, the options start from that family's defaults."""
        loss = _loss_name(changes.get("loss", self.loss))
        dropped: Iterable[str] = self.options
        if LOSSES.get(loss) is self.family:  # then only those that either variant sets
            variants = self.family.variants
            dropped = () if loss == self.loss else variants[loss].options | variants[self.loss].options
        return self.model_validate({name: value for name, value in self if name not in dropped} | changes)

    @model_validator(mode="before")
    @classmethod
    def _with_options(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        loss = _loss_name(fields.get("loss", _DEFAULT_LOSS))
        _check_known(["loss"], loss, LOSSES)
        family, shared = LOSSES[loss], cls.model_fields
        given = {name: fields[name] for name in fields if name not in shared}
        given = {name: value for name, value in given.items() if name not in family.ignored_options}
        for name in (name for name in given if name not in family.options.model_fields):
            owners = ", ".join(one.name for one in FAMILIES.values() if name in one.options.model_fields)
            raise FieldError(
                [name], f"is a setting of {owners}, not of {loss}" if owners else "unknown field"
            )
        options = family.options.model_validate(family.variants[loss].options | given)
        return {name: fields[name] for name in fields if name in shared} | dict(options)

    @model_validator(mode="after")
    def _fields_agree(self) -> Self:
        family = self.family
        for term in self.weights:
            _check_known(["weights", term], term, family.terms)
        for switch, side in self.switches.items():
            _check_known(["switches", switch], switch, family.switches)
            _check_known(["switches", switch], side, family.switches[switch].sides)
        if family.has_anchors and len(self.anchors) != len(self.strides):
            message = f"one list of anchors is needed for each of {len(self.strides)} strides"
            raise FieldError(["anchors"], message)
        return self


def _loss_name(typed: Any) -> str:
    return str(typed).strip().lower()


def _check_known(location: list[str], name: str, known: Iterable[str]) -> None:
    if name not in known:
        choices = f"one of {', '.join(known)}" if known else "known: this loss has none"
        raise FieldError(location, f"'{name[:40]}' is not {choices}")

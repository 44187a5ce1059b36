"""What a family's `spec.py` says: its names, terms, switches, variants, options and shapes."""

from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field

from yolo_viz import limits
from yolo_viz.detection import nms
from yolo_viz.geometry import Grid
from yolo_viz.io.stored import Pixels, Stored

if TYPE_CHECKING:
    from yolo_viz.families.settings import LossSettings

Strides = Annotated[
    tuple[Pixels, ...],
    Field(min_length=1, max_length=limits.SCALES, title="Strides", description="Pixels a cell, by scale."),
]
AnchorLength = Annotated[float, Field(ge=0.01, le=limits.MAGNITUDE)]
ScaleAnchors = Annotated[
    tuple[tuple[AnchorLength, AnchorLength], ...], Field(min_length=1, max_length=limits.BOXES_PER_CELL)
]
Anchors = Annotated[  # [scale][anchor] (w, h)
    tuple[ScaleAnchors, ...], Field(title="Anchors", description="Starting shapes: width x height in pixels.")
]


@dataclass
class Term:
    weight: float
    colour: str  # terms that do the same job share a colour in every family
    title: str  # in plain words


@dataclass
class Switch:
    """One thing that implementations do differently."""

    title: str
    sides: dict[str, str]  # each side's name, and what it does


@dataclass
class Variant:
    """A named loss: the family with its switches and options set."""

    short: str  # its name among the family's variants
    title: str
    about: str  # whose code it is, and how it differs from the paper
    switches: dict[str, str] = field(default_factory=dict)  # one that is left out is at its first side
    options: dict[str, Any] = field(default_factory=dict)  # defaults that differ from the family's


class Family(ABC):
    """Losses that share one implementation."""

    name: str
    title: str  # as a newcomer knows it
    about: str  # in a sentence, how it chooses which predictions learn an object
    terms: dict[str, Term]
    variants: dict[str, Variant]  # by the name of the loss. Compare starts with the first two
    default_loss: str  # the variant to take when only the family is chosen
    switches: dict[str, Switch] = {}
    # Its own settings, which stand flat beside the shared ones. Their titles label the form.
    options: type[Stored]
    ignored_options: tuple[str, ...] = ()  # other families' fields, which its stored files may hold

    # "cells": one scale, `grid` cells a side, stretched with the image. "strides": square cells, in pixels.
    grid_kind: Literal["cells", "strides"] = "strides"
    image_size: int  # the default width and height
    usual_input: int | None = None  # what people train it at, if that is too large for the board
    slot: str = "anchor"  # what it calls one of a cell's predictors
    slots: str = "anchors"
    has_confidence = True
    has_probabilities = True  # False: confidences and class scores have no activation, so no bounds
    has_ciou = False  # the board can take its CIoU apart on the picture
    scales_interact = True  # False: its loss is the mean of each scale's own
    legend: dict[str, str] = {}  # the picture's key, by style of line: "dashed" or "dotted"
    glossary: dict[str, str] = {}  # its terms of art

    descent_rate: float  # suits gradient descent on the prediction itself
    score_threshold = nms.THRESHOLD  # of the detections that are shown
    nms_iou = nms.NMS_IOU

    def grids(self, settings: LossSettings) -> list[Grid]:
        return [Grid.strided(stride, (settings.width, settings.height)) for stride in settings.strides]

    def slots_in_cell(self, settings: LossSettings, scale: int) -> int:
        return len(settings.anchors[scale]) if self.has_anchors else 1

    @abstractmethod
    def cell_shape(self, settings: LossSettings, scale: int) -> tuple[int, ...]:
        """The axes of a prediction that follow row and column."""

    def values_held(self, settings: LossSettings, objects: int) -> int:
        """Roughly how many values the loss holds at once. It bounds a scene, and tells light from heavy."""
        return settings.prediction_values + objects**2

    def training_factors(self, settings: LossSettings) -> dict[str, float]:
        """What a trainer multiplies some terms' weights by."""
        return {}

    @property
    def has_anchors(self) -> bool:
        return "anchors" in self.options.model_fields

    @property
    def weights(self) -> dict[str, float]:
        return {name: term.weight for name, term in self.terms.items()}

    def part(self, module: str, name: str) -> Any:
        """A name from another module of the family's folder, which is imported only now."""
        return getattr(import_module(f"{self.__module__.rpartition('.')[0]}.{module}"), name)

    def description(self) -> dict[str, Any]:
        """All that the browser knows of the family."""
        told = "name title about default_loss grid_kind image_size slot slots legend glossary descent_rate"
        can = "has_anchors has_confidence has_probabilities has_ciou score_threshold nms_iou weights"
        fields = self.options.model_json_schema()["properties"]
        return {name: getattr(self, name) for name in f"{told} {can}".split()} | {
            "terms": {name: asdict(term) for name, term in self.terms.items()},
            "switches": {name: asdict(switch) for name, switch in self.switches.items()},
            "variants": {
                loss: asdict(variant) | {"switches": self.sides_of(loss)}
                for loss, variant in self.variants.items()
            },
            "fields": [_form_field(name, schema) for name, schema in fields.items()],
        }

    def sides_of(self, loss: str) -> dict[str, str]:
        """Where each switch stands in a variant."""
        first = {name: next(iter(switch.sides)) for name, switch in self.switches.items()}
        return first | self.variants[loss].switches


def _form_field(name: str, schema: dict[str, Any]) -> dict[str, Any]:
    value = schema.get("anyOf", [schema])[0]
    return {
        "name": name,
        "title": schema["title"],
        "help": schema.get("description", ""),
        "kind": name if value["type"] == "array" else value["type"],  # integer, number, strides or anchors
        "min": value.get("minimum", value.get("exclusiveMinimum")),
        "max": value.get("maximum"),
        "optional": "anyOf" in schema,
    }

"""Everything that a loss needs to know besides the labels and the prediction."""

import math
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

from yolo_viz import limits
from yolo_viz.families.catalogue import LOSSES, V1, Family
from yolo_viz.io.json_files import FieldError

SHAPE_CLASSES = ("ellipse", "rectangle", "triangle")
# Tall, square and wide, in cells: so they are large on a coarse grid and small on a fine one.
ANCHORS_IN_CELLS = ((1.75, 3.5), (2.5, 2.5), (3.5, 1.75))

Name = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True)]
ClassName = Annotated[str, StringConstraints(min_length=1, max_length=limits.CLASS_NAME_LENGTH)]
Side = Annotated[int, Field(ge=1, le=limits.IMAGE_SIDE)]
AnchorSide = Annotated[float, Field(ge=0.01, le=limits.MAGNITUDE)]
ScaleAnchors = Annotated[
    tuple[tuple[AnchorSide, AnchorSide], ...], Field(min_length=1, max_length=limits.BOXES_PER_CELL)
]


class Record(BaseModel):
    """Part of a stored file: immutable, and strict about misspelt fields and non-finite numbers."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        validate_by_name=True,
        serialize_by_alias=True,
        coerce_numbers_to_str=True,
    )

    def replace(self, **changes: Any) -> Self:
        """A validated copy with some fields changed."""
        return self.model_validate({**dict(self), **changes})


def _default_side(fields: dict[str, Any]) -> int:
    return LOSSES.get(fields.get("loss", ""), V1).side


def _default_anchors(fields: dict[str, Any]) -> tuple[tuple[tuple[float, float], ...], ...]:
    return tuple(tuple((w * stride, h * stride) for w, h in ANCHORS_IN_CELLS) for stride in fields["strides"])


class LossSettings(Record):
    """A named loss, the image size and classes it works on, and any weights or switches that differ."""

    loss: Name = "v1-nilboy"
    width: Side = Field(default_factory=_default_side)
    height: Side = Field(default_factory=_default_side)
    classes: tuple[ClassName, ...] = Field(SHAPE_CLASSES, min_length=1, max_length=limits.CLASSES)
    weights: dict[Name, Annotated[float, Field(ge=0, le=limits.MAGNITUDE)]] = {}
    switches: dict[Name, Name] = {}
    # YOLOv1 only
    grid: int = Field(7, ge=1, le=limits.GRID)
    boxes_per_cell: int = Field(2, ge=1, le=limits.BOXES_PER_CELL)
    # YOLOv4 only
    strides: tuple[Side, ...] = Field((32, 16), min_length=1, max_length=limits.SCALES)
    anchors: tuple[ScaleAnchors, ...] = Field(default_factory=_default_anchors)  # [scale][anchor] (w, h) px
    liable_threshold: float = Field(0.5, ge=0, le=1)

    @property
    def family(self) -> Family:
        return LOSSES[self.loss]

    @property
    def term_weights(self) -> dict[str, float]:
        return self.family.weights | self.weights

    @property
    def switch_sides(self) -> dict[str, str]:
        return dict.fromkeys(self.family.switches, self.loss.partition("-")[2]) | self.switches

    @property
    def grids(self) -> list[tuple[int, int]]:
        """Rows and columns of each scale. YOLOv1 has one scale."""
        if self.family is V1:
            return [(self.grid, self.grid)]
        return [(math.ceil(self.height / stride), math.ceil(self.width / stride)) for stride in self.strides]

    @property
    def cell_sizes(self) -> list[tuple[float, float]]:
        """Width and height of a cell in pixels, for each scale."""
        if self.family is V1:
            return [(self.width / self.grid, self.height / self.grid)]
        return [(stride, stride) for stride in self.strides]

    @property
    def prediction_shapes(self) -> list[tuple[int, ...]]:
        """The shape of one image's prediction, for each scale."""
        if self.family is V1:
            return [(self.grid, self.grid, len(self.classes) + 5 * self.boxes_per_cell)]
        scales = zip(self.grids, self.anchors, strict=True)
        return [(*grid, len(anchors), len(self.classes) + 5) for grid, anchors in scales]

    @property
    def prediction_values(self) -> int:
        return sum(map(math.prod, self.prediction_shapes))

    def boxes_in_cell(self, scale: int) -> int:
        return self.boxes_per_cell if self.family is V1 else len(self.anchors[scale])

    @model_validator(mode="after")
    def _fields_agree(self) -> Self:
        _check_known(["loss"], self.loss, list(LOSSES))
        for term in self.weights:
            _check_known(["weights", term], term, list(self.family.weights))
        for switch, side in self.switches.items():
            _check_known(["switches", switch], switch, list(self.family.switches))
            _check_known(["switches", switch], side, [self.family.original, self.family.mended])
        if len(self.anchors) != len(self.strides):
            raise FieldError(
                ["anchors"], f"one list of anchors is needed for each of {len(self.strides)} strides"
            )
        for scale, (rows, columns) in enumerate(self.grids):
            if max(rows, columns) > limits.SCALE_GRID:
                message = f"gives a {rows}x{columns} grid; the limit is {limits.SCALE_GRID} cells a side"
                raise FieldError(["strides", scale], message)
        values = self.prediction_values
        if values > limits.PREDICTION_VALUES:
            raise ValueError(
                f"the prediction would hold {values:,} values; the limit is {limits.PREDICTION_VALUES:,}. "
                "Use a coarser grid or fewer classes"
            )
        return self


def _check_known(location: list[str], name: str, known: list[str]) -> None:
    if name not in known:
        raise FieldError(location, f"'{name[:40]}' is not one of {', '.join(known)}")

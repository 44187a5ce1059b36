"""What the user drew, and its file format."""

import base64
import json
import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from yolo_viz import limits
from yolo_viz.errors import InputError
from yolo_viz.families.settings import SHAPE_CLASSES, LossSettings
from yolo_viz.families.targets import Edit
from yolo_viz.io.json_files import FieldError, parse_model, read_bytes
from yolo_viz.io.plain_json import to_json
from yolo_viz.io.stored import Corners, Index, Stored

VERSION = 1
MOST_LISTED_VALUES = 4000  # of a prediction in a link, or on its way to the board
_MOST_JSON_OBJECTS = 2 * limits.BOXES + 2 * limits.EDITS + limits.CLASSES
_LABEL_KEYS = re.compile(rb'"(annotations|images|categories|shapes|imagePath)"\s*:')
SMALLEST_SIDE = 1e-6  # of a box, as a share of its distance from the origin: float32 resolves no less


class Box(Stored):
    """A true box: corners in pixels, and the index of its class."""

    xyxy: Corners
    class_index: Index = Field(0, alias="class")

    @field_validator("xyxy")
    @classmethod
    def _has_area(cls, xyxy: Corners) -> Corners:
        x0, y0, x1, y1 = xyxy
        if min(x1 - x0, y1 - y0) <= SMALLEST_SIDE * max(1.0, *map(abs, xyxy)):
            raise ValueError(
                f"the box is {x1 - x0:g} wide and {y1 - y0:g} high; it needs x0 < x1 and y0 < y1"
            )
        return xyxy


class Recipe(Stored):
    """How to generate a prediction."""

    source: Literal["near", "perfect", "random", "zeros", "model"] = "near"
    seed: int = Field(0, ge=0, lt=2**32)
    noise: float = Field(0.3, ge=0, le=1)
    # The true boxes when it was generated, so that it stays put while they move. None: the scene's own.
    truth: tuple[Box, ...] | None = Field(None, max_length=limits.BOXES)


class Scene(LossSettings):
    """One image: the loss's settings, the true boxes and a prediction."""

    version: int = VERSION
    boxes: tuple[Box, ...] = Field((), max_length=limits.BOXES)
    # Exact numbers, nested as `as_stored` says. Between the board and the server, many travel packed as text.
    prediction: list[Any] | str | None = None
    recipe: Recipe = Recipe()  # used when there are no exact numbers
    edits: tuple[Edit, ...] = Field((), max_length=limits.EDITS)
    picture: str | None = Field(None, pattern=r"^data:image/(jpeg|png);base64,[A-Za-z0-9+/=]+$")

    @property
    def labels(self) -> np.ndarray:
        """[object, 5] rows of x0, y0, x1, y1, class: what the losses take."""
        return label_rows(self.boxes)

    @property
    def exact_prediction(self) -> list[np.ndarray] | None:
        """`prediction` as one array a scale."""
        if self.prediction is None:
            return None
        if isinstance(self.prediction, str):
            values, shapes = np.frombuffer(base64.b64decode(self.prediction), "<f4"), self.prediction_shapes
            ends = np.cumsum([math.prod(shape) for shape in shapes[:-1]], dtype=int)
            return [part.reshape(shape) for part, shape in zip(np.split(values, ends), shapes, strict=True)]
        scales = [self.prediction] if self.family.grid_kind == "cells" else self.prediction
        return [np.array(scale, np.float32) for scale in scales]

    @property
    def box_cell_values(self) -> int:
        """Roughly how many values the loss holds at once, and so how heavy the scene is."""
        return self.family.values_held(self, len(self.boxes))

    @property
    def staleness(self) -> str:
        """A sentence if the prediction was generated for other true boxes than these."""
        recipe = self.recipe
        follows_boxes = self.prediction is None and recipe.source in ("near", "perfect")
        if not follows_boxes or recipe.truth is None or recipe.truth == self.boxes:
            return ""
        return f'The "{recipe.source}" prediction was made before the true boxes changed, and has stayed put.'

    def as_variant(self, loss: str) -> Self:
        """Under a loss of the same family, exactly as it is named: with no switch turned."""
        bare = self.replace(loss=loss, switches={}, prediction=None, edits=())
        kept = {"prediction": self.prediction, "edits": self.edits}
        return bare.model_copy(update=kept) if bare.prediction_shapes == self.prediction_shapes else bare

    def with_prediction(self, scales: np.ndarray | Sequence[np.ndarray], packed: bool = False) -> Self:
        """This scene with exact predicted numbers: one array, or a list with one for each scale."""
        scales = [scales] if isinstance(scales, np.ndarray) else scales
        if packed and self.prediction_values > MOST_LISTED_VALUES:
            values = b"".join(np.asarray(scale, "<f4").tobytes() for scale in scales)
            return self.replace(prediction=base64.b64encode(values).decode(), edits=())
        lists = [np.asarray(scale).tolist() for scale in scales]
        return self.replace(prediction=self.as_stored(lists), edits=())

    def to_fields(self) -> dict[str, Any]:
        """Every option is written, so that a later change of its default leaves the scene as it is."""
        fields = {"version": self.version} | self.loss_fields()
        rest = self.model_dump(mode="json", exclude={*fields, "prediction"}, exclude_none=True)
        return fields | rest | ({} if self.prediction is None else {"prediction": self.prediction})

    def for_board(self) -> dict[str, Any]:
        """Its fields, with a large prediction packed: parsing that as lists would hold up every visitor."""
        exact = self.exact_prediction if self.prediction_values > MOST_LISTED_VALUES else None
        return (
            self.with_prediction(exact, packed=True).replace(edits=self.edits) if exact else self
        ).to_fields()

    def to_json(self) -> str:
        """The scene file: one field a line."""
        texts = {name: json.dumps(value) for name, value in self.to_fields().items()}
        if isinstance(self.prediction, str):
            texts["prediction"] = to_json(self.as_stored(self.exact_prediction or [])).decode()
        lines = (f"  {json.dumps(name)}: {text}" for name, text in texts.items())
        return "{\n" + ",\n".join(lines) + "\n}\n"

    @model_validator(mode="before")
    @classmethod
    def _as_typed(cls, fields: Any) -> Any:
        """Refuse a later format before its new fields are called unknown, and let boxes name their class."""
        if not isinstance(fields, dict):
            raise ValueError("a scene is one JSON object, {...}")
        if fields.get("version", VERSION) != VERSION:
            raise FieldError(
                ["version"], f"this release reads version {VERSION}; upgrade yolo-viz to open it"
            )
        classes, boxes = fields.get("classes", SHAPE_CLASSES), fields.get("boxes")
        if not isinstance(boxes, list) or not isinstance(classes, list | tuple):
            return fields
        return fields | {"boxes": [_with_class_index(box, classes, index) for index, box in enumerate(boxes)]}

    @model_validator(mode="after")
    def _fits_its_settings(self) -> Self:
        self._check_classes(["boxes"], self.boxes)
        self._check_classes(["recipe", "truth"], self.recipe.truth or ())
        self._check_size()
        self._check_prediction()
        for index, edit in enumerate(self.edits):
            if not self._has_place_for(edit):
                raise FieldError(["edits", index], "no such scale, cell, box or class in this scene")
            if edit.confidence is not None and not self.family.has_confidence:
                raise FieldError(["edits", index, "confidence"], f"{self.loss} predicts no confidence")
        return self

    def _check_classes(self, location: list[str], boxes: Sequence[Box]) -> None:
        for index, box in enumerate(boxes):
            if box.class_index >= len(self.classes):
                message = f"unknown class {box.class_index}; the classes are 0 to {len(self.classes) - 1}"
                raise FieldError([*location, index, "class"], message)

    def _check_size(self) -> None:
        for scale, (rows, columns) in enumerate(self.grids):
            if max(rows, columns) > limits.SCALE_GRID:
                message = f"gives a {rows}x{columns} grid; the limit is {limits.SCALE_GRID} cells a side"
                raise FieldError(["strides", scale], message)
        if (values := self.prediction_values) > limits.PREDICTION_VALUES:
            raise ValueError(
                f"the prediction would hold {values:,} values; the limit is {limits.PREDICTION_VALUES:,}. "
                "Use a coarser grid or fewer classes"
            )
        if (held := self.box_cell_values) > limits.BOX_CELL_VALUES:
            raise ValueError(
                f"boxes x cells x channels is {held:,}; the limit is "
                f"{limits.BOX_CELL_VALUES:,}. Use fewer boxes or classes, or a coarser grid"
            )

    def _check_prediction(self) -> None:
        if self.prediction is None:
            return
        expected = " and ".join(str(list(shape)) for shape in self.prediction_shapes)
        try:
            with np.errstate(over="ignore"):
                scales = self.exact_prediction or []
        except ValueError, TypeError, OverflowError:
            raise FieldError(["prediction"], f"not a regular array of numbers; expected {expected}") from None
        if [scale.shape for scale in scales] != self.prediction_shapes:
            found = " and ".join(str(list(scale.shape)) for scale in scales[: limits.SCALES]) or "[]"
            raise FieldError(["prediction"], f"has shape {found}; these settings need {expected}")
        for index, scale in enumerate(scales):
            for place in np.argwhere(~(np.abs(scale) <= limits.MAGNITUDE))[:1].tolist():
                listed = [] if self.family.grid_kind == "cells" else [index]
                location: list[str | int] = ["prediction", *listed, *place]
                value = str(scale[tuple(place)]).replace("nan", "NaN")
                raise FieldError(location, f"is {value}; values must lie within ±{limits.MAGNITUDE:,.0f}")

    def _has_place_for(self, edit: Edit) -> bool:
        if edit.scale >= len(self.grids):
            return False
        rows, columns = self.grids[edit.scale]
        boxes = self.boxes_in_cell(edit.scale)
        known_classes = all(index < len(self.classes) for index in edit.scores)
        return edit.row < rows and edit.column < columns and edit.box < boxes and known_classes


def _with_class_index(box: Any, classes: Sequence[Any], index: int) -> Any:
    name = box.get("class") if isinstance(box, dict) else None
    if not isinstance(name, str) or (name.isdigit() and name not in classes):
        return box
    if name not in classes:
        raise FieldError(["boxes", index, "class"], f"unknown class '{name[:40]}': it is not in `classes`")
    return box | {"class": classes.index(name)}


def label_rows(boxes: Sequence[Box]) -> np.ndarray:
    return np.array([(*box.xyxy, box.class_index) for box in boxes], np.float32).reshape(-1, 5)


def boxes_from_rows(rows: np.ndarray) -> tuple[Box, ...]:
    """Boxes from [object, 5] label rows, without the padding (class -1)."""
    return tuple(Box(xyxy=row[:4], class_index=int(row[4])) for row in rows.tolist() if row[4] >= 0)


def parse_scene(data: bytes, name: str) -> Scene:
    if _LABEL_KEYS.search(data, 0, 2**16) or data.count(b"{") > _MOST_JSON_OBJECTS:  # before any parsing
        raise InputError(
            f"{name}: this looks like a data set's labels, not a scene. "
            "Open it on the Labels page, or with `yolo-viz audit`"
        )
    return parse_model(Scene, data, name)


def load_scene(path: str | Path) -> Scene:
    return parse_scene(read_bytes(path), str(path))

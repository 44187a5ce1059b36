"""What a loss function takes, and the layouts of public ones."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from yolo_viz import limits
from yolo_viz.io.json_files import FieldError, parse_model, validate
from yolo_viz.io.stored import Stored
from yolo_viz.layouts.layout import BOX, PREDICTION_PRESETS, PRESETS, Layout, preset_or_file
from yolo_viz.layouts.units import Units

Framework = Literal["numpy", "tensorflow", "torch"]
_PLAIN_BLOCKS = {*BOX, "conf", "classes", "unused"}


class LossLayout(Stored):
    """The two tensors of a loss, each in its own order and units."""

    prediction: Layout
    target: Layout
    grid: int = Field(7, ge=2, le=limits.GRID)  # one cell would leave no empty cell to measure
    classes: int = Field(20, ge=1, le=limits.CLASSES)
    framework: Framework | None = None  # None: the one whose tensors the function takes

    @property
    def boxes_per_cell(self) -> int:
        return self.prediction.channels.count("x")

    def units(self, tensor: Layout) -> Units:
        return Units(tensor, self.grid, np.array(tensor.input_size or 1))

    @model_validator(mode="after")
    def _suits_yolov1(self) -> Self:
        for name, tensor, blocks in (
            ("prediction", self.prediction, _PLAIN_BLOCKS),
            ("target", self.target, {*_PLAIN_BLOCKS, "class-index"}),
        ):
            if tensor.strides or tensor.in_blocks:
                raise FieldError([name], "must be one S x S grid; rearrange it in a lambda")
            if "pixels" in (tensor.xy, tensor.size_base) and not tensor.input_size:
                raise FieldError([name], "`pixels` needs `input_size`, such as [448, 448]")
            if unknown := set(tensor.channels) - blocks:
                raise FieldError([name, "channels"], f"'{min(unknown)}' has no meaning in a loss's {name}")
        count = self.prediction.channels.count
        if count("conf") != self.boxes_per_cell or count("classes") != 1:
            raise FieldError(["prediction", "channels"], "needs one `conf` for each box, and `classes` once")
        if not {"classes", "class-index"} & set(self.target.channels):
            raise FieldError(["target", "channels"], "needs `classes` or `class-index`")
        if self.boxes_per_cell > limits.BOXES_PER_CELL:
            raise FieldError(["prediction", "channels"], f"has over {limits.BOXES_PER_CELL} boxes, the limit")
        if self.grid**2 * len(self.prediction.roles(self.classes)) > limits.CHECKED_LOSS_VALUES:
            raise ValueError(
                f"one prediction holds over {limits.CHECKED_LOSS_VALUES:,} values, the limit; "
                "check the loss on a coarser grid or with fewer classes"
            )
        return self


def _preset(repository: str, channels: str = "", grid: int = 7) -> tuple[str, LossLayout]:
    """The target has these `channels`; or else it is the repository's encoder's, or like the prediction."""
    prediction = PREDICTION_PRESETS[repository]
    target = (
        prediction.replace(channels=channels.split()) if channels else PRESETS.get(repository, prediction)
    )
    return repository, LossLayout(prediction=prediction, target=target, grid=grid)


LOSS_PRESETS = dict(
    [
        _preset("cs444", grid=14),
        _preset("aladdinpersson/Machine-Learning-Collection"),
        _preset("abeardear/pytorch-YOLO-v1", grid=14),
        _preset("motokimura/yolo_v1_pytorch"),
        _preset("tanjeffreyz/yolo-v1"),
        _preset("lavendelion/YOLOv1-from-scratch"),
        _preset("JY-112553/yolov1-keras-voc", "classes x y w h conf"),
    ]
)

LossLayoutLike = LossLayout | Mapping[str, Any] | str | Path


def as_loss_layout(layout: LossLayoutLike, **changes: Any) -> LossLayout:
    """A layout from itself, its fields, a preset's name or a JSON file's path. None changes nothing."""
    if isinstance(layout, str | Path):
        layout = preset_or_file(layout, LOSS_PRESETS, partial(parse_model, LossLayout))
    found = validate(LossLayout, layout, "layout")
    given = {name: value for name, value in changes.items() if value is not None}
    return validate(LossLayout, dict(found) | given, "layout")

"""How a tensor is meant to be laid out, and the target layouts of well-known implementations."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, RootModel, model_validator

from yolo_viz import limits
from yolo_viz.errors import InputError
from yolo_viz.families.family import ScaleAnchors
from yolo_viz.io.json_files import FieldError, parse_json, read_bytes, validate
from yolo_viz.io.stored import Pixels, Stored

BOX = ("x", "y", "w", "h")
MOST_BLOCKS = 100

Block = Literal["conf", "x", "y", "w", "h", "classes", "class-index", "box-weight", "unused", "any"]
CentreUnit = Literal["cell", "image", "pixels", "offset-image", "grid"]
SizeUnit = Literal[
    "cell", "image", "pixels",
    "sqrt-image", "sqrt-cell", "sqrt-pixels",
    "log-image", "log-cell", "log-pixels", "log-anchor",
]  # fmt: skip


def _as_typed(word: Any) -> Any:
    return word.strip().lower().replace("_", "-") if isinstance(word, str) else word


_AnyCase = BeforeValidator(_as_typed)
# A size has no origin, so one counted on the grid is one counted in cells.
_GridIsCell = BeforeValidator(lambda word: word.replace("grid", "cell") if isinstance(word, str) else word)


class Layout(Stored):
    """The order of a tensor's channels and axes, and the units of its boxes."""

    channels: tuple[Annotated[Block, _AnyCase], ...] = Field(max_length=MOST_BLOCKS)
    xy: Annotated[CentreUnit, _AnyCase]
    wh: Annotated[SizeUnit, _GridIsCell, _AnyCase]
    columns_first: bool = False  # indexed [column, row]
    channels_first: bool = False
    in_blocks: bool = False  # flat, with all cells' classes, confidences and boxes each kept together
    batch_index: int | None = Field(None, ge=0)  # which image of a batch is the scene
    input_size: tuple[Pixels, Pixels] | None = None  # `pixels` are those of the image resized to this
    letterbox: Annotated[bool | Literal["top-left"], _AnyCase] = False  # padded to the input, not stretched
    strides: tuple[Pixels, ...] = Field((), max_length=limits.SCALES)  # none: one S x S grid
    anchors: tuple[ScaleAnchors, ...] = ()  # [scale][anchor] (w, h) in pixels of the input
    shared_slots: bool = False  # a repeated box may hold another object of the cell's class
    one_based: bool = False  # may subtract 1 from the corners, and keep them off the last pixel
    skips_below: float = Field(0, ge=0, le=1)  # may skip boxes with a side under this share of the image
    any_class_order: bool = False  # may number the classes in its own way

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        counts = [self.channels.count(name) for name in BOX]
        if min(counts) == 0 or len(set(counts)) > 1:
            raise FieldError(["channels"], "needs each of x, y, w and h, and equally often")
        if (self.anchors or len(self.strides) > 1) and len(self.anchors) != len(self.strides):
            raise FieldError(["anchors"], "needs `strides`, and one list of [w, h] anchors for each stride")
        if self.size_base == "anchor" and not self.anchors:
            raise FieldError(["wh"], "log-anchor needs `anchors` and `strides`")
        if self.in_blocks and (self.strides or self.channels_first):
            raise FieldError(["in_blocks"], "goes with neither `strides` nor `channels_first`")
        return self

    @property
    def size_curve(self) -> str:
        """What is taken of a size before it is stored: "sqrt", "log" or nothing."""
        return self.wh.rpartition("-")[0]

    @property
    def size_base(self) -> str:
        """What a size is counted in: "image", "cell", "pixels" or "anchor"."""
        return self.wh.rpartition("-")[2]

    def roles(self, class_count: int) -> list[str]:
        """The block that each channel belongs to."""
        return [block for block in self.channels for _ in range(class_count if block == "classes" else 1)]

    def channel_names(self, classes: Sequence[str]) -> list[str]:
        """A name for each channel. Repeats are numbered from the second on."""
        names = []
        for index, block in enumerate(self.channels):
            repeat = self.channels[:index].count(block)
            stems = [f"class {name}" for name in classes] if block == "classes" else [block]
            names += [f"{stem} {repeat + 1}" if repeat else stem for stem in stems]
        return names

    def __str__(self) -> str:
        parts = [" ".join(self.channels), f"xy: {self.xy}", f"wh: {self.wh}"]
        switches = ("columns_first", "channels_first", "in_blocks", "letterbox")
        parts += [name.replace("_", " ") for name in switches if getattr(self, name)]
        parts += ["at the top left"] * (self.letterbox == "top-left")
        parts += ["input {}x{}".format(*self.input_size)] if self.input_size else []
        parts += [f"strides {', '.join(map(str, self.strides))}"] if self.strides else []
        return "; ".join(parts)

    def to_fields(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)


def _preset(channels: str, xy: str, wh: str, **more: Any) -> Layout:
    return Layout.model_validate({"channels": channels.split(), "xy": xy, "wh": wh, **more})


_COCO_ANCHORS = [
    [(116, 90), (156, 198), (373, 326)],
    [(30, 61), (62, 45), (59, 119)],
    [(10, 13), (16, 30), (33, 23)],
]

# By GitHub repository, or course.
PRESETS = {
    "pjreddie/darknet": _preset("conf classes x y w h", "cell", "image", skips_below=0.005),
    "aladdinpersson/Machine-Learning-Collection": _preset(
        "classes conf x y w h" + " unused" * 5, "cell", "cell"
    ),
    "abeardear/pytorch-YOLO-v1": _preset("x y w h conf " * 2 + "classes", "cell", "image"),
    "motokimura/yolo_v1_pytorch": _preset("x y w h conf " * 2 + "classes", "cell", "image"),
    "hizhangp/yolo_tensorflow": _preset(
        "conf x y w h classes", "pixels", "pixels", input_size=(448, 448), one_based=True
    ),
    "thtrieu/darkflow": _preset("classes conf conf" + " x y w h" * 2, "cell", "sqrt-image"),
    "tanjeffreyz/yolo-v1": _preset(
        "classes" + " x y w h conf" * 2, "offset-image", "image", input_size=(448, 448), shared_slots=True
    ),
    "DeepBaksuVision/You_Only_Look_Once": _preset(
        "conf x y w h class-index", "cell", "image", columns_first=True
    ),
    "Tshzzz/pytorch_yolov1": _preset(
        "classes conf conf" + " x y w h" * 2, "grid", "sqrt-cell", channels_first=True
    ),
    "yjh0410/new-YOLOv1_PyTorch": _preset(
        "conf class-index x y w h box-weight", "cell", "log-pixels", strides=[32]
    ),
    "cs444": _preset("x y w h classes conf", "cell", "image"),
    "qqwweee/keras-yolo3": _preset(
        "x y w h conf classes", "image", "image", strides=[32, 16, 8], anchors=_COCO_ANCHORS
    ),
}

# What the networks of such repositories put out, with two boxes a cell.
_BOXES_THEN_CLASSES = _preset("x y w h conf " * 2 + "classes", "cell", "image")
_GROUPED = _preset("classes conf conf" + " x y w h" * 2, "cell", "image")
PREDICTION_PRESETS = {
    "cs444": _BOXES_THEN_CLASSES,
    "abeardear/pytorch-YOLO-v1": _BOXES_THEN_CLASSES,
    "motokimura/yolo_v1_pytorch": _BOXES_THEN_CLASSES,
    "lavendelion/YOLOv1-from-scratch": _BOXES_THEN_CLASSES.replace(channels_first=True),
    "aladdinpersson/Machine-Learning-Collection": _preset("classes" + " conf x y w h" * 2, "cell", "cell"),
    "tanjeffreyz/yolo-v1": _preset("classes" + " x y w h conf" * 2, "offset-image", "image"),
    "JY-112553/yolov1-keras-voc": _GROUPED,
    "pjreddie/darknet": _GROUPED.replace(wh="sqrt-image", in_blocks=True),
    "hizhangp/yolo_tensorflow": _GROUPED.replace(wh="sqrt-image", in_blocks=True),
}

LayoutLike = Layout | Mapping[str, Any] | str | Path


def parse_layout(data: bytes, name: str, holder: str = "layout") -> Layout:
    """A layout file: the layout itself, or any object that holds one under the key `holder`."""
    fields = parse_json(data, name)
    if isinstance(fields, dict) and holder in fields:
        return validate(_Layouts, {holder: fields[holder]}, name, data).root[holder]
    return validate(Layout, fields, name, data)


_Layouts = RootModel[dict[str, Layout]]


def is_auto(layout: LayoutLike) -> bool:
    """Whether the layout is to be read off the tensor."""
    return isinstance(layout, str) and _as_typed(layout) == "auto"


def as_layout(layout: LayoutLike) -> Layout:
    """A layout from itself, its fields, a preset's name or a JSON file's path."""
    if not isinstance(layout, str | Path):
        return validate(Layout, layout, "layout")
    return preset_or_file(layout, PRESETS, parse_layout)


def preset_or_file[Named](
    name: str | Path, presets: Mapping[str, Named], parse: Callable[[bytes, str], Named]
) -> Named:
    """A preset goes by its repository's owner, its name or both."""
    for repository, preset in presets.items():
        if str(name).lower() in (repository.lower(), *repository.lower().split("/")):
            return preset
    try:
        data = read_bytes(name)
    except InputError as error:
        raise InputError(f"{error}. A layout is a JSON file or a preset: {', '.join(presets)}") from None
    return parse(data, str(name))

"""YOLOv4-tiny's names, options and shapes."""

from typing import TYPE_CHECKING, Any

from pydantic import Field

from yolo_viz.families.family import Anchors, Family, Strides, Switch, Term, Variant
from yolo_viz.io.stored import Stored
from yolo_viz.plots import palette

if TYPE_CHECKING:
    from yolo_viz.families.settings import LossSettings

# Tall, square and wide, in cells: so they are large on a coarse grid and small on a fine one.
_ANCHORS_IN_CELLS = ((1.75, 3.5), (2.5, 2.5), (3.5, 1.75))


def _default_anchors(fields: dict[str, Any]) -> Anchors:
    return tuple(
        tuple((w * stride, h * stride) for w, h in _ANCHORS_IN_CELLS) for stride in fields["strides"]
    )


class Options(Stored):
    strides: Strides = (32, 16)
    anchors: Anchors = Field(default_factory=_default_anchors)
    liable_threshold: float = Field(
        0.5, ge=0, le=1, title="Liable threshold", description="From this IoU up, an anchor is liable too."
    )


def _switch(title: str, luoyi: str, tiny: str) -> Switch:
    return Switch(title, {"luoyi": luoyi, "tiny": tiny})


class YoloV4(Family):
    name = "v4"
    title = "YOLOv4-tiny"
    about = "On every scale, the centre cell's anchors answer for an object if their predicted boxes fit it."
    terms = {
        "boxes": Term(1.0, palette.BOX_TERM, "Wrong box"),
        "confidence": Term(1.0, palette.OBJECT_TERM, "Wrong confidence"),
        "unconfidence": Term(0.1, palette.BACKGROUND_TERM, "False alarms"),
        "cls": Term(1.0, palette.CLASS_TERM, "Wrong class"),
    }
    switches = {
        "confidence_target": _switch(
            "Confidence target", "the anchor's IoU, with its bug", "the predicted IoU"
        ),
        "idle_anchors": _switch("Non-liable anchors", "are in no term", "are background"),
        "alpha_gradient": _switch("CIoU's α", "gradient flows through it", "held constant"),
    }
    variants = {
        "v4-luoyi": Variant(
            "luoyi",
            "YOLOv4-tiny, luoyi's code",
            "This is luoyi9340/yolo from GitHub, with its bugs. It differs from Darknet's YOLOv4: it chooses "
            "anchors by their predicted boxes, not their shapes, and its confidence target "
            "ignores the prediction.",
        ),
        "v4-tiny": Variant(
            "tiny",
            "YOLOv4-tiny, mended",
            "This is luoyi9340/yolo from GitHub with three faults mended. It still differs from Darknet's "
            "YOLOv4, which chooses anchors by their shapes and not by their predicted boxes.",
            dict.fromkeys(switches, "tiny"),
        ),
    }
    default_loss = "v4-tiny"
    options = Options
    ignored_options = ("grid", "boxes_per_cell")

    image_size = 224
    has_ciou = True
    scales_interact = False
    legend = {"dashed": "predicted box (liable, or hovered)", "dotted": "anchor"}
    glossary = {
        "luoyi": "The GitHub user luoyi9340, whose version of YOLOv4-tiny this is. It is not Darknet's.",
        "liable": "luoyi's word for responsible: an anchor that learns an object.",
        "unconfidence": "luoyi's name for the cost of confidence where there is no object.",
        "cls": "The cost of a liable anchor's class.",
        "mae_boxes": "Mean absolute error of the predicted corners, in cells.",
        "mae_confidence": "Mean absolute error of the confidence in cells that hold an object.",
        "mae_unconfidence": "The mean confidence in cells that hold no object.",
        "mae_classes": "Really an accuracy: the share of liable anchors with the right class.",
    }
    descent_rate = 0.3
    score_threshold = 0.5  # it charges little for confidence in the background

    def cell_shape(self, settings: LossSettings, scale: int) -> tuple[int, ...]:
        return len(settings.anchors[scale]), len(settings.classes) + 5


V4 = YoloV4()

"""YOLOv8's names, options and shapes, with the heads of YOLOv10 and YOLO26."""

from typing import TYPE_CHECKING

from pydantic import Field

from yolo_viz import limits
from yolo_viz.families.family import Family, Strides, Switch, Term, Variant
from yolo_viz.io.stored import Stored
from yolo_viz.plots import palette

if TYPE_CHECKING:
    from yolo_viz.families.settings import LossSettings

SIDES = ("left", "top", "right", "bottom")


class Options(Stored):
    strides: Strides = (8, 16, 32)
    reg_max: int = Field(
        16,
        ge=1,
        le=limits.BINS,
        title="Bins a side",
        description="reg_max. A side reaches one cell less than this. With 1 there is no histogram.",
    )
    topk: int = Field(
        10, ge=1, le=limits.PICKS, title="Top k", description="topk. How many points each object picks."
    )
    topk_final: int | None = Field(
        None,
        ge=1,
        le=limits.PICKS,
        title="Points kept",
        description="topk_final. How many points an object keeps after the contests. Empty: all of them.",
    )


def least_side(settings: LossSettings) -> int:
    """G, to which a smaller side grows when candidates are sought: the second finest stride."""
    return sorted(settings.strides)[:2][-1] if settings.switch_sides["small_boxes"] == "grown" else 0


class YoloV8(Family):
    name = "v8"
    title = "YOLOv8 / YOLO11"
    about = "An object trains the few points inside it that already predict its class and its box best."
    terms = {
        "box": Term(7.5, palette.BOX_TERM, "Wrong box"),
        "class": Term(0.5, palette.CLASS_TERM, "Wrong class"),
        "dfl": Term(1.5, palette.SECOND_BOX_TERM, "Wrong sides"),
    }
    switches = {
        "small_boxes": Switch(
            "Small boxes",
            {"grown": "grow, to have candidates (since 8.4)", "plain": "may lie between the points (to 8.3)"},
        )
    }
    variants = {
        "v8": Variant(
            "YOLOv8", "YOLOv8 / YOLO11", "This is the loss of YOLOv8 and YOLO11 in Ultralytics 8.4."
        ),
        "v8-yolov10": Variant(
            "YOLOv10",
            "YOLOv10, one-to-one head",
            "This is YOLOv10's second head, in Ultralytics 8.3. With one point an object it needs no NMS.",
            {"small_boxes": "plain"},
            {"topk": 1},
        ),
        "v8-yolo26": Variant(
            "YOLO26",
            "YOLO26, one-to-one head",
            "This is YOLO26's second head. An object picks 7 points and keeps one. It has no histograms.",
            options={"reg_max": 1, "topk": 7, "topk_final": 1},
        ),
    }
    default_loss = "v8"
    options = Options

    image_size = 160
    usual_input = 640
    slot, slots = "point", "points"
    has_confidence = False
    has_ciou = True
    legend = {"dashed": "predicted box (of the chosen object or cell)"}
    glossary = {
        "point": "The middle of a cell. It predicts class scores and its distance to each side of a box.",
        "candidate": "A point inside an object's box. Only candidates can learn the object.",
        "alignment": "a = √score · CIoU⁶: how well a candidate already predicts an object's class and box.",
        "top k": "The k candidates of largest alignment, which an object picks.",
        "contest": "A point that several objects pick. It goes to the one that its box fits best.",
        "soft target": "t, the class score that a point should predict. It also weights the point's box.",
        "DFL": "Distribution focal loss. Each side is a histogram, which should peak at the true distance.",
        "one-to-one head": "A head that trains one point an object, so that no duplicates need suppressing.",
    }
    descent_rate = 4.0

    def cell_shape(self, settings: LossSettings, scale: int) -> tuple[int, ...]:
        return 1, len(settings.classes) + len(SIDES) * settings.reg_max

    def values_held(self, settings: LossSettings, objects: int) -> int:
        """Every object is set against every point."""
        return settings.prediction_values + 2 * objects * sum(
            rows * columns for rows, columns in settings.grids
        )


V8 = YoloV8()

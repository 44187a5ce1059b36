"""YOLOv5's names, options and shapes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from yolo_viz import limits
from yolo_viz.families.anchored import AnchoredOptions
from yolo_viz.families.family import Family, Term, Variant
from yolo_viz.plots import palette

if TYPE_CHECKING:
    from yolo_viz.families.settings import LossSettings

NEIGHBOURS = ("own cell", "left", "above", "right", "below")  # of a centre, in the order of their matches


class Options(AnchoredOptions):
    anchor_threshold: float = Field(
        4.0,
        gt=1,
        le=limits.MAGNITUDE,
        title="Anchor threshold",
        description="An anchor fits a box if neither side is this many times longer or shorter.",
    )


def balance(strides: Sequence[int]) -> list[float]:
    """Each scale's weight in the object term. The finest counts most."""
    finest_first = (4.0, 1.0, 0.4) if len(strides) == 3 else (4.0, 1.0, 0.25, 0.06, 0.02)
    return [finest_first[rank] for rank in np.argsort(strides, kind="stable").argsort()]


class YoloV5(Family):
    name = "v5"
    title = "YOLOv5"
    about = "An object trains every anchor of roughly its size, in its centre's cell and the two nearest."
    terms = {
        "box": Term(0.05, palette.BOX_TERM, "Wrong box"),
        "object": Term(1.0, palette.OBJECT_TERM, "Wrong confidence"),
        "class": Term(0.5, palette.CLASS_TERM, "Wrong class"),
    }
    variants = {
        "v5": Variant("Ultralytics", "YOLOv5", "This is the loss of ultralytics/yolov5, which has no paper.")
    }
    default_loss = "v5"
    options = Options

    image_size = 160
    usual_input = 640
    has_ciou = True
    legend = {"dashed": "predicted box (of the chosen object or cell)", "dotted": "anchor"}
    glossary = {
        "side ratio": "How many times longer or shorter than an anchor a box is, on its worse side.",
        "match": "An object with one slot that learns it. An object has many, and a slot may have several.",
        "neighbour": "A cell next to that of an object's centre, and under half a cell from the centre.",
        "confidence target": "What a slot's confidence should be: its box's CIoU, or 0 with no match.",
        "balance": "A scale's weight in the object term. The finest scale's is the largest.",
    }
    descent_rate = 40.0  # its terms are means over many slots, so each slot's gradient is small

    def cell_shape(self, settings: LossSettings, scale: int) -> tuple[int, ...]:
        return len(settings.anchors[scale]), len(settings.classes) + 5

    def values_held(self, settings: LossSettings, objects: int) -> int:
        matches = objects * len(NEIGHBOURS) * sum(map(len, settings.anchors))
        return settings.prediction_values + matches * (len(settings.classes) + 5)

    def training_factors(self, settings: LossSettings) -> dict[str, float]:
        """The weights suit three scales, 80 classes and 640 pixels."""
        scales, size = 3 / len(settings.strides), max(settings.width, settings.height) / 640
        return {"box": scales, "object": scales * size**2, "class": scales * len(settings.classes) / 80}


V5 = YoloV5()

"""YOLOv3's names, options and shapes."""

import math
from typing import TYPE_CHECKING

from pydantic import Field

from yolo_viz.families.anchored import AnchoredOptions
from yolo_viz.families.family import Family, Term, Variant
from yolo_viz.plots import palette

if TYPE_CHECKING:
    from yolo_viz.families.settings import LossSettings


class Options(AnchoredOptions):
    ignore_threshold: float = Field(
        0.7,
        ge=0,
        le=1,
        title="Ignore threshold",
        description="A slot whose box has a larger IoU with any object is not charged as background.",
    )


class YoloV3(Family):
    name = "v3"
    title = "YOLOv3"
    about = "An object trains one slot: the anchor most like it in shape, of any scale, in its centre's cell."
    terms = {
        "xy": Term(1.0, palette.BOX_TERM, "Wrong centre"),
        "wh": Term(1.0, palette.SECOND_BOX_TERM, "Wrong size"),
        "object": Term(1.0, palette.OBJECT_TERM, "Too unsure"),
        "noobject": Term(1.0, palette.BACKGROUND_TERM, "False alarms"),
        "class": Term(1.0, palette.CLASS_TERM, "Wrong class"),
    }
    variants = {
        "v3": Variant(
            "Darknet",
            "YOLOv3",
            "This is Darknet's YOLOv3. Darknet defines only the gradient; this is the loss that has it.",
        )
    }
    default_loss = "v3"
    options = Options

    image_size = 160
    usual_input = 416
    legend = {"dashed": "predicted box (of the chosen object or cell)", "dotted": "anchor"}
    glossary = {
        "slot": "One anchor of one cell of one scale. It predicts one box.",
        "shape IoU": "The IoU of a true box and an anchor when they share a centre.",
        "owned": "A slot that learns an object's box, confidence and class.",
        "ignored": "A slot that no object owns but whose box fits one well. It is in no term.",
        "background": "A slot that is neither owned nor ignored. It learns a confidence of 0.",
        "overwritten": "An object whose slot a later object also claims. Only its class is learnt.",
        "BCE": "Binary cross-entropy: −t ln p − (1 − t) ln(1 − p), for a prediction p and a target t.",
    }
    descent_rate = 0.4

    def cell_shape(self, settings: LossSettings, scale: int) -> tuple[int, ...]:
        return len(settings.anchors[scale]), len(settings.classes) + 5

    def values_held(self, settings: LossSettings, objects: int) -> int:
        """The ignore test sets every object against every slot of a scale."""
        slots = max(math.prod(shape[:3]) for shape in settings.prediction_shapes)
        return super().values_held(settings, objects) + objects * slots


V3 = YoloV3()

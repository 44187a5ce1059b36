"""YOLOv1's names, options and shapes."""

from typing import TYPE_CHECKING, Any, NamedTuple

from pydantic import Field

from yolo_viz import limits
from yolo_viz.families.family import Family, Switch, Term, Variant
from yolo_viz.geometry import Grid
from yolo_viz.io.stored import Stored
from yolo_viz.plots import palette

if TYPE_CHECKING:
    from yolo_viz.families.settings import LossSettings


class Options(Stored):
    grid: int = Field(7, ge=1, le=limits.GRID, title="Grid S", description="Cells along each edge.")
    boxes_per_cell: int = Field(
        2, ge=1, le=limits.BOXES_PER_CELL, title="Boxes a cell B", description="How many each cell predicts."
    )


class Prediction(NamedTuple):
    class_scores: Any  # the last axis is class; in the other fields it is box
    confidence: Any
    x: Any  # the centre's offset in its cell, 0 to 1
    y: Any
    w: Any  # a fraction of the image
    h: Any


def split_prediction(output: Any, B: Any) -> Prediction:
    """A cell holds its class scores, then a confidence for each of B boxes, then x, y, w, h for each."""
    x, y, w, h = (output[..., first - 4 * B :: 4] for first in range(4))
    class_scores, confidence = output[..., : -5 * B], output[..., -5 * B : -4 * B]
    return Prediction(class_scores=class_scores, confidence=confidence, x=x, y=y, w=w, h=h)


def _switch(title: str, nilboy: str, paper: str) -> Switch:
    return Switch(title, {"nilboy": nilboy, "paper": paper})


class YoloV1(Family):
    name = "v1"
    title = "YOLOv1"
    about = "The cell of an object's centre answers for it, with whichever of its boxes overlaps it best."
    terms = {
        "class": Term(1.0, palette.CLASS_TERM, "Wrong class"),
        "object": Term(1.0, palette.OBJECT_TERM, "Wrong confidence"),
        "noobject": Term(0.5, palette.BACKGROUND_TERM, "False alarms"),
        "coord": Term(5.0, palette.BOX_TERM, "Wrong box"),
    }
    switches = {
        "half_factor": _switch("Factor ½", "every term is halved", "no factor"),
        "class_cells": _switch("Class cells", "every cell the box covers", "the centre cell only"),
        "noobject_count": _switch("noobject charged", "once per object", "once per image"),
        "ties": _switch("Tied IoUs", "every tied box is responsible", "the lowest index is"),
        "iou_gradient": _switch("IoU target", "gradient flows through it", "held constant"),
        "shared_cell": _switch("Shared cell", "all its objects count", "only the first listed counts"),
        "size_root": _switch("Root of a size", "clamped to [0, 1]", "signed, with no cap"),
    }
    variants = {
        "v1-nilboy": Variant(
            "nilboy",
            "YOLOv1, nilboy's code",
            "This is nilboy/tensorflow-yolo, a much-copied version on GitHub. It differs from the paper: it "
            "halves every term, teaches the class in every covered cell, and charges background "
            "once per object.",
        ),
        "v1-paper": Variant(
            "paper",
            "YOLOv1, the paper",
            "This is the loss as Redmon et al. (2016) write it, in equation 3.",
            dict.fromkeys(switches, "paper"),
        ),
    }
    default_loss = "v1-paper"
    options = Options
    ignored_options = ("strides", "anchors", "liable_threshold")

    grid_kind = "cells"
    image_size = 448
    slot, slots = "box", "boxes"
    has_probabilities = False
    scales_interact = False
    legend = {"dashed": "predicted box (responsible, or hovered)"}
    glossary = {
        "nilboy": "The GitHub user who wrote a popular TensorFlow YOLOv1. It is not the paper's.",
        "responsible": "The centre cell's box that overlaps the object best. Only it learns the box.",
        "objects": "The cells that must predict an object's class. At 2, two objects ask the cell.",
        "response": "The cell that holds an object's centre.",
        "I": "1 for a responsible box, 0 for the rest.",
        "no_I": "The boxes that are not responsible. nilboy counts each per object: 3 objects give 3.",
        "c": "Small c is the confidence that the network predicts.",
        "C": "Capital C is the confidence that it should predict: its box's IoU with the object.",
        "noobject": "The cost of confidence where there is no object.",
        "coord": "The cost of a responsible box's centre and size.",
    }
    descent_rate = 0.02

    def grids(self, settings: LossSettings) -> list[Grid]:
        return [Grid.stretched(settings.grid, (settings.width, settings.height))]

    def slots_in_cell(self, settings: LossSettings, scale: int) -> int:
        return settings.boxes_per_cell

    def cell_shape(self, settings: LossSettings, scale: int) -> tuple[int, ...]:
        return (len(settings.classes) + 5 * settings.boxes_per_cell,)

    def values_held(self, settings: LossSettings, objects: int) -> int:
        return settings.prediction_values * max(objects, 1)  # every object meets every cell


V1 = YoloV1()

"""The ways in which a loss can differ from the paper's: their codes, grades and formulas."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, NamedTuple

from yolo_viz.checks.loss.formula import PAPER_WEIGHTS, Formula, Iou

Grade = Literal["harmless", "convention", "fault"]
UNEXPLAINED = "unexplained"
_SAME = 0.02
_SETS_THE_SCALE = ("class", "object", "noobject", "xy", "wh")
_TRUE_IOU = "IoU of (x/S, y/S, w, h)"
_BEST_BOX = "responsible = argmax IoU"
_OTHER_BOX = "other box: c²"


class Deviation(NamedTuple):
    grade: Grade
    meaning: str
    paper: str
    theirs: str = ""  # empty where it depends on what was measured


DEVIATIONS = {
    "scaled": Deviation(
        "harmless", "The whole loss is multiplied by a constant, as a learning rate would.", "loss"
    ),
    "batch-summed": Deviation(
        "convention",
        "Images are added, not averaged, so the step grows with the batch.",
        "mean over images",
        "sum over images",
    ),
    "weights-differ": Deviation("convention", "The terms are not weighted as in the paper.", ""),
    "no-root": Deviation(
        "fault",
        "Sizes are compared without a root, so a miss costs a small box no more than a large one.",
        "(√w - √w')² + (√h - √h')²",
        "(w - w')² + (h - h')²",
    ),
    "nan-on-negative-size": Deviation(
        "fault",
        "It fails when a predicted size is negative. A network that ends in a sigmoid makes this safe.",
        "sign(w) √|w|",
        "an error, NaN or infinity for w < 0",
    ),
    "box-by-confidence": Deviation(
        "fault",
        "The most confident box is responsible, however it fits.",
        _BEST_BOX,
        "responsible = argmax c",
    ),
    "box-always-first": Deviation(
        "fault", "Box 0 is always responsible, so no other learns to fit.", _BEST_BOX, "responsible = 0"
    ),
    "box-worst": Deviation(
        "fault", "The box that fits worst is responsible.", _BEST_BOX, "responsible = argmin IoU"
    ),
    "iou-mixed-units": Deviation("fault", "The IoU has centres and sizes in different units.", _TRUE_IOU),
    "iou-of-corners": Deviation(
        "fault",
        "The IoU reads a centre and a size as two corners.",
        "x0, x1 = x/S - w/2, x/S + w/2",
        "x0, y0, x1, y1 = x, y, w, h",
    ),
    "iou-not-detached": Deviation(
        "fault",
        "The gradient flows through the IoU, so a box with a low confidence is pushed to fit worse.",
        "(c - stop_gradient(IoU))²",
        "(c - IoU)²",
    ),
    "confidence-target-one": Deviation(
        "convention",
        "The confidence learns 1, so it does not say how well a box fits.",
        "(c - IoU)²",
        "(c - 1)²",
    ),
    "other-box-ignored": Deviation(
        "convention",
        "In an object's cell, a box that is not responsible pays nothing.",
        _OTHER_BOX,
        "other box: 0",
    ),
    "other-box-iou": Deviation(
        "convention",
        "In an object's cell, a box that is not responsible learns its own IoU.",
        _OTHER_BOX,
        "other box: (c - IoU)²",
    ),
    "noobject-all-cells": Deviation(
        "fault",
        "The responsible box pays the no-object term too, which pulls its confidence down.",
        "Σ (1 - responsible) c²",
        "Σ c²",
    ),
    "overlap-ignored": Deviation(
        "convention",
        "A box that overlaps an object well is let off the no-object term, as in later YOLOs.",
        "Σ (1 - responsible) c²",
        "Σ (1 - responsible) [IoU with every object < 0.5] c²",
    ),
    "empty-image-free": Deviation(
        "fault",
        "An image with no object costs nothing, so backgrounds teach nothing.",
        "empty image: noobject · Σ c²",
        "empty image: 0",
    ),
    "class-all-cells": Deviation(
        "fault",
        "Empty cells pay for their class scores too.",
        "Σ (p - p')² in objects' cells",
        "in every cell",
    ),
    "class-cross-entropy": Deviation(
        "convention", "Classes are scored by cross-entropy, not by squares.", "Σ (p - p')²"
    ),
    "changes-input": Deviation(
        "fault",
        "It writes into an argument, so whatever uses that afterwards gets other values.",
        "size = sqrt(prediction[..., 2:4])",
        "an assignment such as prediction[..., 2:4] = ...",
    ),
}
_FLAGS = {
    "batch-summed": "summed",
    "no-root": "no_root",
    "iou-not-detached": "attached",
    "confidence-target-one": "target_one",
    "other-box-iou": "other_box_iou",
    "noobject-all-cells": "noobject_all",
    "overlap-ignored": "overlap_ignored",
    "empty-image-free": "empty_free",
    "class-all-cells": "class_all",
}
_CHOICES = {"confidence": "box-by-confidence", "first": "box-always-first", "worst": "box-worst"}


class Found(NamedTuple):
    code: str
    alone: Formula = Formula()  # the paper's loss with only this deviation
    theirs: str = ""
    paper: str = ""


def scale_of(formula: Formula) -> float:
    """The ratio to the paper's weights that most terms share."""
    ratios = [
        formula.weights[name] / PAPER_WEIGHTS[name] for name in _SETS_THE_SCALE if formula.weights[name]
    ]
    return max(ratios, key=lambda ratio: sum(_is_same(other, ratio) for other in ratios))


def weights_of(formula: Formula, boxes_per_cell: int) -> dict[str, float | None]:
    """With the scale taken out."""
    scale = scale_of(formula)
    weights: dict[str, float | None] = {
        name: rounded(weight / scale) for name, weight in formula.weights.items()
    }
    return weights if boxes_per_cell > 1 else weights | {"other_box": None}


def rounded(number: float) -> float:
    return float(f"{number:.4g}")


def deviations_of(formula: Formula, boxes_per_cell: int) -> Iterator[Found]:
    paper, scale, weights = Formula(), scale_of(formula), weights_of(formula, boxes_per_cell)
    if not _is_same(scale, 1):
        scaled = {name: scale * weight for name, weight in PAPER_WEIGHTS.items()}
        yield Found("scaled", Formula(scaled), f"{scale:.4g} · loss")
    if weights["other_box"] == 0:
        del weights["other_box"]
        yield Found("other-box-ignored", Formula(PAPER_WEIGHTS | {"other_box": 0}))
    differing = {
        name: weight
        for name, weight in weights.items()
        if weight is not None and not _is_same(weight, PAPER_WEIGHTS[name])
    }
    if differing:
        theirs, right = (
            ", ".join(f"{name} {of[name]:g}" for name in differing) for of in (differing, PAPER_WEIGHTS)
        )
        yield Found("weights-differ", Formula(PAPER_WEIGHTS | differing), theirs, right)
    for code, flag in _FLAGS.items():
        if getattr(formula, flag):
            yield Found(code, replace(paper, **{flag: getattr(formula, flag)}))
    if formula.choice != "best":
        yield Found(_CHOICES[formula.choice], Formula(choice=formula.choice))
    if formula.iou.of == "corners":
        yield Found("iou-of-corners", Formula(iou=formula.iou))
    elif formula.iou != Iou():
        k = "" if formula.iou.k == 1 else f"{formula.iou.k:.3g} "
        sizes = "√w, √h" if formula.iou.of == "roots" else "w, h"
        yield Found("iou-mixed-units", Formula(iou=formula.iou), f"IoU of ({k}x/S, {k}y/S, {sizes})")
    if formula.class_term != "squares":
        theirs = "-ln softmax(p)[true class]" if formula.class_term == "softmax" else "-ln p[true class]"
        yield Found("class-cross-entropy", Formula(class_term=formula.class_term), theirs)


def _is_same(number: float, reference: float) -> bool:
    return abs(number - reference) <= _SAME * reference

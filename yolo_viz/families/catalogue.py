"""The named losses, their terms and their switches. Free of TensorFlow, so that the server can read it."""

from typing import NamedTuple


class Switch(NamedTuple):
    """One difference between an original loss and its mended twin."""

    title: str
    original: str
    mended: str


class Family(NamedTuple):
    """Losses that share one implementation and differ only in their switches."""

    name: str
    original: str  # a switch stands at one of these two names
    mended: str
    side: int  # default image width and height
    descent_rate: float  # suits gradient descent on the prediction itself
    weights: dict[str, float]  # the terms, in order, with their default weights
    switches: dict[str, Switch]


V1 = Family(
    name="v1",
    original="nilboy",
    mended="paper",
    side=448,
    descent_rate=0.02,
    weights={"class": 1.0, "object": 1.0, "noobject": 0.5, "coord": 5.0},
    switches={
        "half_factor": Switch("Factor ½", "every term is halved", "no factor"),
        "class_cells": Switch("Class cells", "every cell the box covers", "the centre cell only"),
        "noobject_count": Switch("noobject charged", "once per object", "once per image"),
        "ties": Switch("Tied IoUs", "every tied box is responsible", "the lowest index is"),
        "iou_gradient": Switch("IoU target", "gradient flows through it", "held constant"),
        "shared_cell": Switch("Shared cell", "all its objects count", "only the first listed counts"),
        "size_root": Switch("Root of a size", "clamped to [0, 1]", "signed, with no cap"),
    },
)

V4 = Family(
    name="v4",
    original="luoyi",
    mended="tiny",
    side=224,
    descent_rate=0.3,
    weights={"boxes": 1.0, "confidence": 1.0, "unconfidence": 0.1, "cls": 1.0},
    switches={
        "confidence_target": Switch(
            "Confidence target", "the anchor's IoU, with its bug", "the predicted IoU"
        ),
        "idle_anchors": Switch("Non-liable anchors", "are in no term", "are background"),
        "alpha_gradient": Switch("CIoU's α", "gradient flows through it", "held constant"),
    },
)

# A loss is a family with all its switches at one side: "v1-paper" is V1 at "paper".
LOSSES = {f"{family.name}-{side}": family for family in (V1, V4) for side in (family.original, family.mended)}

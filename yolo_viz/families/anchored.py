"""What families with anchors share without TensorFlow: the channels of a slot, and COCO's nine anchors."""

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from pydantic import Field

from yolo_viz.families.family import Anchors, Strides
from yolo_viz.io.stored import Stored

if TYPE_CHECKING:
    from yolo_viz.families.settings import LossSettings

_OBJECTS_A_SCALE = 3  # in a usual picture
# Found by k-means on COCO, by stride. They are in pixels at any image size.
_COCO_ANCHORS = {
    8: ((10, 13), (16, 30), (33, 23)),
    16: ((30, 61), (62, 45), (59, 119)),
    32: ((116, 90), (156, 198), (373, 326)),
}


def _default_anchors(fields: dict[str, Any]) -> Anchors:
    """Any other stride takes the anchors of the nearest, at the same size in cells."""
    scales = []
    for stride in fields["strides"]:
        nearest = min(_COCO_ANCHORS, key=lambda usual: abs(math.log(usual / stride)))
        scales.append(tuple((w * stride / nearest, h * stride / nearest) for w, h in _COCO_ANCHORS[nearest]))
    return tuple(scales)


class AnchoredOptions(Stored):
    strides: Strides = tuple(_COCO_ANCHORS)
    anchors: Anchors = Field(default_factory=_default_anchors)


class Logits(NamedTuple):
    """A slot's raw channels, as tensors or arrays."""

    classes: Any  # the last axis is class
    confidence: Any
    tx: Any
    ty: Any
    tw: Any
    th: Any


def split_logits(output: Any) -> Logits:
    """A slot holds its class logits, a confidence logit, and tx, ty, tw, th."""
    box = output[..., -4:]
    tx, ty, tw, th = (box[..., channel] for channel in range(4))
    return Logits(classes=output[..., :-5], confidence=output[..., -5], tx=tx, ty=ty, tw=tw, th=th)


def starting_bias(settings: LossSettings, scale: int) -> np.ndarray:
    """Each slot starts as its anchor, and as unsure as the odds that it holds an object of a class."""
    shape = settings.prediction_shapes[scale]
    bias = split_logits(values := np.zeros(shape[2:]))
    bias.confidence[:] = -math.log1p(math.prod(shape[:3]) / _OBJECTS_A_SCALE)
    bias.classes[:] = -math.log(len(settings.classes))
    return values

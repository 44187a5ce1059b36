"""CIoU as YOLOv5 and YOLOv8 compute it: a score, of which 1 is best."""

import math
from typing import NamedTuple

import tensorflow as tf

from yolo_viz.families.tensors.boxes import Boxes, enclosing_box, intersection_area

EPSILON = 1e-7
THINNEST = 1e-18  # a lower box would have no finite gradient


class CompleteIoU(NamedTuple):
    iou: tf.Tensor
    distance: tf.Tensor  # d²/e²
    v: tf.Tensor
    alpha: tf.Tensor
    score: tf.Tensor


def complete_iou(predicted: Boxes, true: Boxes, extra_height: float = 0.0) -> CompleteIoU:
    """CIoU = IoU − d²/e² − αv

    The overlap, less the distance d between the centres against the diagonal e of the box around both,
    less the difference v in shape. α = v / (1 − IoU + v) makes shape count once the overlap is good.
    """
    h, true_h = predicted.h + extra_height, true.h + extra_height
    overlap = intersection_area(predicted, true)
    iou = overlap / tf.maximum(predicted.w * h + true.w * true_h - overlap + EPSILON, EPSILON)

    around = enclosing_box(predicted, true)
    d_squared = tf.square(predicted.x - true.x) + tf.square(predicted.y - true.y)
    distance = d_squared / (tf.square(around.w) + tf.square(around.h) + EPSILON)

    v = 4 / math.pi**2 * tf.square(shape_angle(true.w, true_h) - shape_angle(predicted.w, h))
    alpha = tf.stop_gradient(v / (tf.nn.relu(1 - iou) + v + EPSILON))
    return CompleteIoU(iou=iou, distance=distance, v=v, alpha=alpha, score=iou - distance - alpha * v)


def shape_angle(w: tf.Tensor, h: tf.Tensor) -> tf.Tensor:
    """atan(w / h), without dividing by a height that may be 0."""
    return tf.atan2(tf.where(h < 0, -w, w), tf.maximum(tf.abs(h), THINNEST))

"""From IoU to CIoU: four ways to say how far a predicted box is from the true one. 0 is best."""

import math
from typing import NamedTuple

import tensorflow as tf

from yolo_viz.families.tensors.boxes import Boxes, box_iou, enclosing_box, intersection_area


class CIoU(NamedTuple):
    """The complete-IoU loss (Zheng et al. 2020) and its parts."""

    iou: tf.Tensor
    enclosing: Boxes
    distance: tf.Tensor  # d²/e²
    v: tf.Tensor
    alpha: tf.Tensor
    loss: tf.Tensor


def centre_distance(predicted: Boxes, true: Boxes, enclosing: Boxes) -> tf.Tensor:
    """d²/e²: the distance between the centres, against the diagonal of the box around both."""
    d_squared = tf.square(predicted.x - true.x) + tf.square(predicted.y - true.y)
    return tf.math.divide_no_nan(d_squared, tf.square(enclosing.w) + tf.square(enclosing.h))


def aspect_gap(predicted: Boxes, true: Boxes) -> tf.Tensor:
    """v: 0 for boxes of the same shape, whatever their size."""
    angle = tf.atan(predicted.w / predicted.h) - tf.atan(true.w / true.h)
    return 4 / math.pi**2 * tf.square(angle)


def complete_iou(predicted: Boxes, true: Boxes, alpha_has_gradient: tf.Tensor) -> CIoU:
    """1 − IoU + d²/e² + αv

    The lack of overlap, plus the distance between the centres, plus the difference in shape.
    """
    iou = box_iou(predicted, true)
    enclosing = enclosing_box(predicted, true)
    distance = centre_distance(predicted, true, enclosing)
    v = aspect_gap(predicted, true)
    # Shape counts for more as the overlap grows. relu: rounding can put an IoU a hair above 1.
    alpha = tf.math.divide_no_nan(v, tf.nn.relu(1 - iou) + v)
    alpha = tf.where(alpha_has_gradient, alpha, tf.stop_gradient(alpha))
    loss = 1 - iou + distance + alpha * v
    return CIoU(iou=iou, enclosing=enclosing, distance=distance, v=v, alpha=alpha, loss=loss)


def empty_share(predicted: Boxes, true: Boxes) -> tf.Tensor:
    """What GIoU adds to 1 - IoU: the share of the enclosing box that neither box covers."""
    union = predicted.area + true.area - intersection_area(predicted, true)
    return 1 - union / enclosing_box(predicted, true).area


def iou_losses(predicted: Boxes, true: Boxes, ciou: CIoU) -> dict[str, tf.Tensor]:
    return {
        "IoU": 1 - ciou.iou,
        "GIoU": 1 - ciou.iou + empty_share(predicted, true),
        "DIoU": 1 - ciou.iou + ciou.distance,
        "CIoU": ciou.loss,
    }

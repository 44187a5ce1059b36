"""Boxes and their overlap. The fields of two `Boxes` broadcast against each other."""

from typing import NamedTuple

import tensorflow as tf


class Boxes(NamedTuple):
    """Centres and sizes, all in one unit."""

    x: tf.Tensor
    y: tf.Tensor
    w: tf.Tensor
    h: tf.Tensor

    @property
    def left(self) -> tf.Tensor:
        return self.x - self.w / 2

    @property
    def top(self) -> tf.Tensor:
        return self.y - self.h / 2

    @property
    def right(self) -> tf.Tensor:
        return self.x + self.w / 2

    @property
    def bottom(self) -> tf.Tensor:
        return self.y + self.h / 2

    @property
    def area(self) -> tf.Tensor:
        return self.w * self.h

    @property
    def xyxy(self) -> tf.Tensor:
        return tf.stack([self.left, self.top, self.right, self.bottom], axis=-1)

    def scaled(self, factor: tf.Tensor) -> Boxes:
        return Boxes(self.x * factor, self.y * factor, self.w * factor, self.h * factor)


def boxes_from_corners(x0: tf.Tensor, y0: tf.Tensor, x1: tf.Tensor, y1: tf.Tensor) -> Boxes:
    return Boxes(x=(x0 + x1) / 2, y=(y0 + y1) / 2, w=x1 - x0, h=y1 - y0)


def intersection_area(a: Boxes, b: Boxes) -> tf.Tensor:
    width = tf.minimum(a.right, b.right) - tf.maximum(a.left, b.left)
    height = tf.minimum(a.bottom, b.bottom) - tf.maximum(a.top, b.top)
    return tf.nn.relu(width) * tf.nn.relu(height)


def box_iou(a: Boxes, b: Boxes, epsilon: float = 0.0) -> tf.Tensor:
    """IoU = intersection / union

    It is 1 for equal boxes, and 0 for boxes that do not overlap.
    """
    intersection = intersection_area(a, b)
    union = a.area + b.area - intersection + epsilon
    # A negative predicted size overlaps nothing, but can make the union 0 or less. Then the IoU is 0.
    return tf.math.divide_no_nan(intersection, tf.nn.relu(union))


def enclosing_box(a: Boxes, b: Boxes) -> Boxes:
    """The smallest box around both."""
    left, top = tf.minimum(a.left, b.left), tf.minimum(a.top, b.top)
    right, bottom = tf.maximum(a.right, b.right), tf.maximum(a.bottom, b.bottom)
    return boxes_from_corners(left, top, right, bottom)

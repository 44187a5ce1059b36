"""The cells of every scale, as one list of points."""

from collections.abc import Sequence
from typing import NamedTuple

import tensorflow as tf

from yolo_viz.families.tensors.labels import Labels
from yolo_viz.families.tensors.slots import address


class Points(NamedTuple):
    """The middle of every cell of every scale, row by row."""

    x: tf.Tensor
    y: tf.Tensor
    stride: tf.Tensor
    scale: tf.Tensor
    row: tf.Tensor
    column: tf.Tensor


def grid_points(outputs: Sequence[tf.Tensor], strides: Sequence[tf.Tensor]) -> Points:
    """point = ((column + ½) · stride, (row + ½) · stride)"""
    scales = []
    for scale, (output, stride) in enumerate(zip(outputs, strides, strict=True)):
        rows, columns = tf.shape(output)[1], tf.shape(output)[2]
        cell = tf.range(rows * columns)
        row, column = cell // columns, cell % columns
        x, y = ((tf.cast(index, tf.float32) + 0.5) * stride for index in (column, row))
        scales.append(Points(x=x, y=y, stride=0 * x + stride, scale=0 * cell + scale, row=row, column=column))
    return Points(*(tf.concat(field, axis=0) for field in zip(*scales, strict=True)))


def joined(grids: Sequence[tf.Tensor]) -> tf.Tensor:
    """From each scale's [batch, row, column, 1, ...] to one [batch, point, ...]."""
    shape = tf.concat([tf.shape(grids[0])[:1], [-1], tf.shape(grids[0])[4:]], axis=0)
    return tf.concat([tf.reshape(grid, shape) for grid in grids], axis=1)


def own_class_logits(outputs: Sequence[tf.Tensor], labels: Labels) -> tf.Tensor:
    """[batch, object, point]: each point's logit for each object's class."""
    scales = [tf.gather(output, labels.class_index, axis=4, batch_dims=1) for output in outputs]
    return tf.concat([tf.transpose(joined([scale]), [0, 2, 1]) for scale in scales], axis=-1)


def gather_points(outputs: Sequence[tf.Tensor], points: Points) -> tf.Tensor:
    """The channels of some [batch, pick] points. Joining the scales first would copy all the others."""
    found = 0.0
    for scale, output in enumerate(outputs):
        here = points.scale == scale
        slot = address(tf.where(here, points.row, 0), tf.where(here, points.column, 0), 0)
        found = tf.where(here[..., None], tf.gather_nd(output, slot), found)
    return found

"""True boxes, and the grid cells that they fall in."""

from typing import NamedTuple

import tensorflow as tf

from yolo_viz.families.tensors.boxes import Boxes, boxes_from_corners


class Labels(NamedTuple):
    """A batch's true boxes in pixels. Every field is [batch, object]."""

    x0: tf.Tensor
    y0: tf.Tensor
    x1: tf.Tensor
    y1: tf.Tensor
    class_index: tf.Tensor
    present: tf.Tensor  # 1 for an object, 0 for padding

    @property
    def boxes(self) -> Boxes:
        return boxes_from_corners(self.x0, self.y0, self.x1, self.y1)


def split_labels(rows: tf.Tensor) -> Labels:
    """From [batch, object, 5] rows of x0, y0, x1, y1, class. A row of zeros, or of class -1, is padding."""
    rows = tf.cast(rows, tf.float32)
    missing = tf.maximum(0, 1 - tf.shape(rows)[1])
    rows = tf.pad(rows, [[0, 0], [0, missing], [0, 0]])  # a maximum over no objects would be -inf
    padding = (rows[..., 4] < 0) | tf.reduce_all(rows == 0, axis=-1)
    # Padding becomes a real box, because masking cannot undo a NaN: 0 * NaN is NaN.
    rows = tf.where(padding[..., None], [0.0, 0.0, 1.0, 1.0, 0.0], rows)
    x0, y0, x1, y1, class_index = tf.unstack(rows, 5, axis=-1)
    return Labels(x0, y0, x1, y1, tf.cast(class_index, tf.int32), tf.cast(~padding, tf.float32))


def cell_of(position: tf.Tensor, cells: tf.Tensor, length: tf.Tensor) -> tf.Tensor:
    """floor(position / cell size), clipped to the grid. A position on a line goes right or down."""
    # Count the grid lines passed. Dividing would round, and move a position that is exactly on a line.
    cells = tf.cast(cells, tf.float32)
    passed = position[..., None] * cells >= tf.range(cells)[1:] * length
    return tf.reduce_sum(tf.cast(passed, tf.int32), axis=-1)


def last_cell_of(far_edge: tf.Tensor, cells: tf.Tensor, length: tf.Tensor) -> tf.Tensor:
    """ceil(far_edge / cell size) - 1, clipped: a box that ends on a line does not enter the next cell."""
    cells = tf.cast(cells, tf.float32)
    crossed = far_edge[..., None] * cells > tf.range(cells)[1:] * length
    return tf.reduce_sum(tf.cast(crossed, tf.int32), axis=-1)


def first_in_cell(row: tf.Tensor, column: tf.Tensor, present: tf.Tensor) -> tf.Tensor:
    """1 for each object that no earlier object shares its centre cell with."""
    same_cell = (row[:, :, None] == row[:, None]) & (column[:, :, None] == column[:, None])
    order = tf.range(tf.shape(present)[1])
    earlier = (order < order[:, None]) & (present[:, None] > 0)  # [batch, object, other object]
    return tf.where(tf.reduce_any(same_cell & earlier, axis=-1), 0.0, present)  # [batch, object]


def cell_coordinates(rows: tf.Tensor, columns: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Each cell's row and column, shaped to broadcast against [..., row, column, box]."""
    return tf.cast(tf.range(rows), tf.float32)[:, None, None], tf.cast(tf.range(columns), tf.float32)[:, None]

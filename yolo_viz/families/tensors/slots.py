"""What YOLOv3, YOLOv5 and YOLOv8 share. A slot is one anchor of one cell, and predicts one box."""

import tensorflow as tf


def bce(logit: tf.Tensor, target: tf.Tensor | float) -> tf.Tensor:
    """BCE(z, t) = −t ln σ(z) − (1 − t) ln(1 − σ(z)) = softplus(z) − t z

    The binary cross-entropy. Its gradient is σ(z) − t.
    """
    return tf.nn.softplus(logit) - target * logit


def address(*axes: tf.Tensor) -> tf.Tensor:
    """[batch, ..., 1 + axes]: the image and then `axes`, as `tf.gather_nd` and `tf.scatter_nd` take them."""
    zeros = tf.zeros_like(sum(axes))
    image = tf.reshape(tf.range(tf.shape(zeros)[0]), [-1] + [1] * (zeros.shape.rank - 1))
    return tf.stack([zeros + axis for axis in (image, *axes)], axis=-1)


def last_in_slot(slot: tf.Tensor, claims: tf.Tensor, grid: tf.Tensor) -> tf.Tensor:
    """Of the `claims` (1 or 0) that share a `slot` of the grid, only the last listed stays 1."""
    turn = tf.reshape(tf.range(tf.size(claims)) + 1, tf.shape(claims)) * tf.cast(claims, tf.int32)
    last_turn = tf.tensor_scatter_nd_max(tf.zeros(grid, tf.int32), slot, turn)
    return tf.where(tf.gather_nd(last_turn, slot) == turn, claims, 0.0)


def image_sums(values: tf.Tensor) -> tf.Tensor:
    return tf.reduce_sum(values, axis=list(range(1, values.shape.rank)))  # [batch]


def over_batch(values: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The sum of `values` and the number of images, in the whole batch even if several devices share it."""
    sums = tf.reduce_sum(values), tf.cast(tf.shape(values)[0], tf.float32)
    devices = tf.distribute.get_replica_context()
    if devices and devices.num_replicas_in_sync > 1:
        return devices.all_reduce("SUM", sums)
    return sums

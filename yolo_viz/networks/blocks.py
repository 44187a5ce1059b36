"""Pieces that the networks share. They use built-in Keras layers only, so a saved model loads anywhere."""

import math
from typing import TypeAlias

import keras
import numpy as np
import tensorflow as tf
from keras import layers

from yolo_viz.families.catalogue import V1
from yolo_viz.families.settings import LossSettings

Tensor: TypeAlias = keras.KerasTensor


def picture_input(size: tuple[int, int]) -> Tensor:
    """Every network takes RGB from 0 to 255, and scales it itself."""
    width, height = size
    return keras.Input((height, width, 3), name="picture")


def centred(picture: Tensor) -> Tensor:
    return layers.Rescaling(1 / 127.5, -1, name="centred")(picture)


def convolution(
    x: Tensor,
    name: str,
    filters: int,
    size: int = 3,
    stride: int = 1,
    slope: float = 0.1,
    padding: str = "same",
    bias: bool = False,
) -> Tensor:
    """Convolution, batch norm, leaky ReLU."""
    x = layers.Conv2D(filters, size, stride, padding, use_bias=bias, name=name)(x)
    return layers.LeakyReLU(slope, name=f"{name}_leaky")(batch_norm(x, f"{name}_norm"))


def batch_norm(x: Tensor, name: str) -> Tensor:
    # Synchronised, several devices normalise over the whole batch, as one would.
    synchronized = tf.distribute.get_strategy().num_replicas_in_sync > 1
    return layers.BatchNormalization(momentum=0.9, synchronized=synchronized, name=name)(x)


def resized(x: Tensor, grid: tuple[int, int], name: str) -> Tensor:
    return x if x.shape[1:3] == grid else layers.Resizing(*grid, name=name)(x)


def convolutional_head(x: Tensor, loss: LossSettings, scale: int) -> Tensor:
    """A linear 1x1 convolution to one scale's prediction. It stays float32 under mixed precision."""
    shape = loss.prediction_shapes[scale]
    start = keras.initializers.RandomNormal(stddev=0.01)
    head = layers.Conv2D(
        math.prod(shape[2:]), 1, kernel_initializer=start, dtype="float32", name=f"head{scale}"
    )
    x = head(x)
    if loss.family is V1:
        head.bias.assign(_v1_start(loss))
        return _sizes_from_roots(x, loss)
    anchor_start = np.r_[np.zeros(len(loss.classes)), -2.0, np.zeros(4)]  # most anchors see background
    head.bias.assign(np.tile(anchor_start, shape[2]))
    return layers.Reshape(shape, dtype="float32", name=f"prediction{scale}")(x)


def dense_head(x: Tensor, loss: LossSettings) -> Tensor:
    """YOLOv1's own kind of head: every output has its own weights, so no cell learns from another."""
    shape = loss.prediction_shapes[0]
    x = layers.Dense(256, name="dense")(layers.Flatten(name="flatten")(x))
    x = layers.LeakyReLU(0.1, name="dense_leaky")(x)
    start = keras.initializers.RandomNormal(stddev=0.01)
    head = layers.Dense(math.prod(shape), kernel_initializer=start, dtype="float32", name="head")
    x = head(x)
    head.bias.assign(np.tile(_v1_start(loss), loss.grid**2))
    return _sizes_from_roots(layers.Reshape(shape, dtype="float32", name="cells")(x), loss)


def _v1_start(loss: LossSettings) -> np.ndarray:
    """No confidence, no favourite class, and centred boxes of differing sizes, so that they do not tie."""
    classes, boxes = len(loss.classes), loss.boxes_per_cell
    coordinates = [(0.5, 0.5, root, root) for root in np.linspace(0.45, 0.55, boxes)]
    return np.r_[np.full(classes, 1 / classes), np.zeros(boxes), np.ravel(coordinates)]


def _sizes_from_roots(x: Tensor, loss: LossSettings) -> Tensor:
    """The head learns s, the root of a size, and hands on s|s|. That undoes the loss's steep root."""
    is_size = np.r_[np.zeros(len(loss.classes) + loss.boxes_per_cell), [0, 0, 1, 1] * loss.boxes_per_cell]
    factor = layers.Rescaling(is_size.tolist(), (1 - is_size).tolist(), dtype="float32", name="root_or_one")
    return layers.Multiply(dtype="float32", name="prediction")([x, factor(keras.ops.abs(x))])

"""Pieces that the networks share. They use built-in Keras layers only, so a saved model loads anywhere."""

import math

import keras
import numpy as np
import tensorflow as tf
from keras import layers

from yolo_viz.families.settings import LossSettings
from yolo_viz.families.tensors.head import head_of

type Tensor = keras.KerasTensor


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
    head.bias.assign(head_of(loss).starting_bias(loss, scale).ravel())
    if x.shape[1:] != shape:
        x = layers.Reshape(shape, dtype="float32", name=f"prediction{scale}")(x)
    return head_of(loss).finish(x, loss)


def dense_head(x: Tensor, loss: LossSettings) -> Tensor:
    """YOLOv1's own kind of head: every output has its own weights, so no cell learns from another."""
    shape = loss.prediction_shapes[0]
    x = layers.Dense(256, name="dense")(layers.Flatten(name="flatten")(x))
    x = layers.LeakyReLU(0.1, name="dense_leaky")(x)
    start = keras.initializers.RandomNormal(stddev=0.01)
    head = layers.Dense(math.prod(shape), kernel_initializer=start, dtype="float32", name="head")
    x = head(x)
    head.bias.assign(np.broadcast_to(head_of(loss).starting_bias(loss, 0), shape).ravel())
    return head_of(loss).finish(layers.Reshape(shape, dtype="float32", name="cells")(x), loss)

"""The network for class use: it serves every family, and learns in seconds on a CPU."""

import math

import keras
import numpy as np
from keras import layers

from yolo_viz.families.settings import LossSettings
from yolo_viz.networks.blocks import (
    Tensor,
    batch_norm,
    centred,
    convolution,
    convolutional_head,
    dense_head,
    picture_input,
    resized,
)

_EDGE_FILTERS, _COLOUR_FILTERS = 12, 4
_FILTERS = (32, 64, 64, 64)


def small_network(loss: LossSettings, size: tuple[int, int], stride: int, dense: bool = False) -> keras.Model:
    """`stride` is the side of a coarse cell in the picture's pixels: 8, 16 or 32."""
    picture = picture_input(size)
    x = _edges_and_colours(centred(picture))
    maps = []
    for index, filters in enumerate(_FILTERS[: int(math.log2(stride)) - 1], start=1):
        x = convolution(x, f"down{index}", filters, stride=2)
        maps.append(x)
    for index in range(2 if stride == 8 else 3):
        x = convolution(x, f"context{index}", 64)
    return keras.Model(
        picture, [dense_head(x, loss)] if dense else heads([*maps[:-1], x], loss), name="small"
    )


def _edges_and_colours(x: Tensor) -> Tensor:
    """The first layer takes absolute values, so dark on light and light on dark look alike at once.

    That cuts the steps to a good detector by two thirds. Its filters are random, and learn like any others.
    """
    first = layers.Conv2D(_EDGE_FILTERS + _COLOUR_FILTERS, 3, 2, "same", name="down0")
    x = first(x)
    is_edge = np.arange(first.filters) < _EDGE_FILTERS
    kernel = first.kernel.numpy()
    first.kernel.assign(
        kernel - is_edge * kernel.mean(axis=(0, 1))
    )  # summing to zero, it ignores flat colour
    first.bias.assign(np.where(is_edge, 0, 1.5))  # away from the fold, opposite colours stay apart
    return batch_norm(keras.ops.abs(x), "down0_norm")


def heads(maps: list[Tensor], loss: LossSettings) -> list[Tensor]:
    """A prediction for each scale, from maps listed fine to coarse. Context flows down to the finer ones."""
    *finer, x = maps
    predictions = {}
    for scale, grid in sorted(enumerate(loss.grids), key=lambda each: math.prod(each[1])):
        if not loss.family.scales_interact:  # each is a detector of its own, so has a branch of its own
            *finer, x = maps[-2:]
        if finer and math.prod(grid) > math.prod(x.shape[1:3]):
            fine = finer.pop()
            x = resized(convolution(x, f"narrow{scale}", fine.shape[-1], 1), fine.shape[1:3], f"up{scale}")
            x = convolution(layers.Add(name=f"join{scale}")([x, fine]), f"detail{scale}", fine.shape[-1])
        predictions[scale] = convolutional_head(resized(x, grid, f"to_grid{scale}"), loss, scale)
    return [predictions[scale] for scale in sorted(predictions)]

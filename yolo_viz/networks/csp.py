"""YOLOv4-tiny as in luoyi9340/yolo."""

from functools import partial

import keras
import numpy as np
from keras import layers

from yolo_viz.families.settings import LossSettings
from yolo_viz.networks.blocks import Tensor, centred, convolution, convolutional_head, picture_input

_conv = partial(convolution, slope=0.3, bias=True)


def csp_network(loss: LossSettings, size: tuple[int, int]) -> keras.Model:
    picture = picture_input(size)
    x = centred(picture)
    for index, filters in enumerate((32, 64)):
        x = layers.ZeroPadding2D(name=f"down{index}_pad")(x)
        x = _conv(x, f"down{index}", filters, stride=2, padding="valid")
    fine = _csp_block(_csp_block(x, "block0", 128), "block1", 256)
    neck = _conv(_conv(_csp_block(fine, "block2", 512), "neck0", 512), "neck1", 256, 1)

    coarse = _conv(neck, "coarse", 512)
    doubled = _corner_aligned_resize(_conv(neck, "narrow", 128, 1), *fine.shape[1:3])
    fine = _conv(layers.Concatenate(name="join")([fine, doubled]), "fine", 256)
    predictions = [convolutional_head(x, loss, scale) for scale, x in enumerate([coarse, fine])]
    return keras.Model(picture, predictions, name="yolov4_tiny")


def _csp_block(x: Tensor, name: str, filters: int) -> Tensor:
    """Half of the channels take a detour through two convolutions; the whole then joins the result."""
    a = _conv(x, f"{name}_a", filters // 2)
    b = _conv(a[:, :, :, filters // 4 :], f"{name}_b", filters // 4)
    d = _conv(b, f"{name}_d", filters // 4)
    e = _conv(layers.Concatenate(name=f"{name}_bd")([b, d]), f"{name}_e", filters // 2, 1)
    x = layers.Concatenate(name=f"{name}_ae")([a, e])
    # The original pads the 45 and 23 rows of its 180 px picture. Padding any odd side serves every size.
    odd_rows, odd_columns = x.shape[1] % 2, x.shape[2] % 2
    if odd_rows or odd_columns:
        x = layers.ZeroPadding2D((odd_rows, odd_columns), name=f"{name}_pad")(x)
    return layers.MaxPooling2D(name=f"{name}_pool")(x)


def _corner_aligned_resize(x: Tensor, rows: int, columns: int) -> Tensor:
    """Bilinear, as two fixed matrices: Keras's own resizing aligns pixel centres, not corners."""
    x = keras.ops.einsum("brcf,yr->bycf", x, _interpolation(x.shape[1], rows))
    return keras.ops.einsum("brcf,xc->brxf", x, _interpolation(x.shape[2], columns))


def _interpolation(before: int, after: int) -> np.ndarray:
    distance = np.abs(np.linspace(0, before - 1, after)[:, None] - np.arange(before))
    return np.maximum(0, 1 - distance).astype(np.float32)

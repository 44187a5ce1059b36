"""YOLOv1-tiny as in nilboy/tensorflow-yolo, with its initial weights."""

import math

import keras
from keras import layers
from keras.initializers import TruncatedNormal

from yolo_viz.families.settings import LossSettings
from yolo_viz.networks.blocks import centred, picture_input

_FILTERS = (16, 32, 64, 128, 256, 512, 1024, 1024, 1024)
_POOLED = 6


def nilboy_network(loss: LossSettings, size: tuple[int, int]) -> keras.Model:
    picture = picture_input(size)
    x = centred(picture)
    for index, filters in enumerate(_FILTERS):
        start = TruncatedNormal(stddev=0.05)
        x = layers.Conv2D(filters, 3, padding="same", kernel_initializer=start, name=f"conv{index}")(x)
        x = layers.LeakyReLU(0.1, name=f"conv{index}_leaky")(x)
        if index < _POOLED:
            x = layers.MaxPooling2D(name=f"pool{index}")(x)
    x = layers.Flatten(name="flatten")(layers.Permute((3, 1, 2), name="channels_first")(x))
    for index, units in enumerate((256, 4096)):
        x = layers.Dense(units, kernel_initializer=TruncatedNormal(stddev=0.04), name=f"dense{index}")(x)
        x = layers.LeakyReLU(0.1, name=f"dense{index}_leaky")(x)
    values = math.prod(loss.prediction_shapes[0])
    x = layers.Dense(values, kernel_initializer=TruncatedNormal(stddev=0.04), dtype="float32", name="head")(x)

    # The vector holds every cell's class scores, then every cell's confidences, then every cell's boxes.
    blocks, start = [], 0
    widths = {
        "classes": len(loss.classes),
        "confidences": loss.boxes_per_cell,
        "boxes": 4 * loss.boxes_per_cell,
    }
    for name, width in widths.items():
        end = start + loss.grid**2 * width
        blocks.append(
            layers.Reshape((loss.grid, loss.grid, width), dtype="float32", name=name)(x[:, start:end])
        )
        start = end
    prediction = layers.Concatenate(dtype="float32", name="prediction")(blocks)
    return keras.Model(picture, [prediction], name="yolov1_tiny")

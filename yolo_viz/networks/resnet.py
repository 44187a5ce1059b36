"""A frozen ImageNet ResNet-18 (timm/resnet18.a1_in1k, Apache-2.0) under a small trainable head."""

from pathlib import Path

import keras
import numpy as np
from keras import layers
from safetensors import SafetensorError
from safetensors.numpy import load_file

from yolo_viz.errors import InputError
from yolo_viz.families.settings import LossSettings
from yolo_viz.networks.backbone_download import REPOSITORY, WEIGHTS_FILE, downloaded_backbone
from yolo_viz.networks.blocks import Tensor, convolution, picture_input
from yolo_viz.networks.small import heads

_MEAN, _DEVIATION = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])


def resnet_network(loss: LossSettings, size: tuple[int, int]) -> keras.Model:
    """Two models in a row, "backbone" and "head". The backbone is blank until `load_backbone` fills it."""
    has_finest = len(loss.grids) > 2 and loss.family.scales_interact
    names = ("finest", "fine", "coarse")[0 if has_finest else 1 :]
    backbone = _backbone(size, len(names))
    features = [keras.Input(output.shape[1:]) for output in backbone.outputs]
    *finer, coarse = (
        convolution(layers.SpatialDropout2D(0.2, name=f"{name}_dropout")(x), name, 64, 1)
        for name, x in zip(names, features, strict=True)
    )
    coarse = convolution(convolution(coarse, "context0", 64), "context1", 64)
    head = keras.Model(features, heads([*finer, coarse], loss), name="head")
    picture = picture_input(size)
    return keras.Model(picture, head(backbone(picture)), name="resnet18")


def _backbone(size: tuple[int, int], maps: int) -> keras.Model:
    """Its last few maps, to stride 32. Each convolution has timm's name, and its batch norm folded in."""
    picture = picture_input(size)
    x = layers.Rescaling((1 / 255 / _DEVIATION).tolist(), (-_MEAN / _DEVIATION).tolist(), name="scaled")(
        picture
    )
    x = _padded_convolution(x, "conv1", 64, 7, 2, "relu")
    x = layers.MaxPooling2D(3, 2, name="pool")(layers.ZeroPadding2D(name="pool_pad")(x))
    stages = []
    for stage, filters in enumerate((64, 128, 256, 512), start=1):
        for block in range(2):
            name, stride = f"layer{stage}.{block}", 2 if stage > 1 and block == 0 else 1
            y = _padded_convolution(x, f"{name}.conv1", filters, 3, stride, "relu")
            y = _padded_convolution(y, f"{name}.conv2", filters, 3, 1)
            if stride == 2:
                x = layers.Conv2D(filters, 1, stride, name=f"{name}.downsample.0")(x)
            x = layers.ReLU(name=f"{name}.relu")(layers.Add(name=f"{name}.add")([x, y]))
        stages.append(x)
    return keras.Model(picture, stages[-maps:], name="backbone", trainable=False)


def _padded_convolution(
    x: Tensor, name: str, filters: int, size: int, stride: int, activation: str | None = None
) -> Tensor:
    """PyTorch pads both sides alike. At stride 2, "same" would not."""
    if stride > 1:
        x = layers.ZeroPadding2D(size // 2, name=f"{name}_pad")(x)
    padding = "valid" if stride > 1 else "same"
    return layers.Conv2D(filters, size, stride, padding, activation=activation, name=name)(x)


def load_backbone(model: keras.Model, folder: str | None) -> None:
    path = Path(folder, WEIGHTS_FILE) if folder else downloaded_backbone()
    convolutions = [layer for layer in model.get_layer("backbone").layers if isinstance(layer, layers.Conv2D)]
    try:
        weights = load_file(path)
        for layer in convolutions:
            norm = layer.name.replace("conv", "bn").replace("downsample.0", "downsample.1")
            scale = weights[f"{norm}.weight"] / np.sqrt(weights[f"{norm}.running_var"] + 1e-5)
            bias = weights[f"{norm}.bias"] - weights[f"{norm}.running_mean"] * scale
            layer.set_weights([weights[f"{layer.name}.weight"].transpose(2, 3, 1, 0) * scale, bias])
    except OSError:
        raise InputError(
            f"{path}: cannot be read; the backbone's folder needs {REPOSITORY}'s {WEIGHTS_FILE}"
        ) from None
    except SafetensorError, KeyError, ValueError, TypeError:
        raise InputError(f"{path}: is damaged, or does not hold the weights of {REPOSITORY}") from None

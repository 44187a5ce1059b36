"""From a network's name to a Keras model, and from a model to its table of layers."""

from collections.abc import Callable, Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from yolo_viz.families.settings import LossSettings
from yolo_viz.networks.catalogue import Layer
from yolo_viz.networks.csp import csp_network
from yolo_viz.networks.nilboy import nilboy_network
from yolo_viz.networks.resnet import resnet_network
from yolo_viz.networks.small import small_network


def build_network(name: str, loss: LossSettings, size: tuple[int, int], stride: int) -> keras.Model:
    """A model from pictures of `size` to one prediction a scale. Only the small ones use `stride`."""
    if name in ("small", "small-fc"):
        return small_network(loss, size, stride, dense=name == "small-fc")
    return {"nilboy": nilboy_network, "csp": csp_network, "resnet18": resnet_network}[name](loss, size)


def forward(model: keras.Model, inputs: Sequence[tf.Tensor | np.ndarray], training: bool) -> list[tf.Tensor]:
    """Keras unwraps a list of one, going in and coming out. Here both are always lists."""
    return never_alone(lambda *xs: model(xs[0] if len(xs) == 1 else list(xs), training=training), inputs)


def never_alone(network: Callable[..., Any], inputs: Sequence[tf.Tensor | np.ndarray]) -> list[tf.Tensor]:
    """Send a lone picture through twice: on a batch of one, oneDNN can convolve a hundred times slower.

    The copy changes no mean, variance or gradient, unless batch norm also counts other replicas' pictures.
    """
    if inputs[0].shape[0] != 1 or tf.distribute.get_strategy().num_replicas_in_sync > 1:
        return tf.nest.flatten(network(*inputs))
    return [output[:1] for output in tf.nest.flatten(network(*(tf.concat([x, x], 0) for x in inputs)))]


def layer_table(model: keras.Model) -> tuple[Layer, ...]:
    rows: list[Layer] = []
    for layer in model.layers:
        if isinstance(layer, keras.Model):
            rows += [row for row in layer_table(layer) if row.kind != "InputLayer"]
        else:
            shape, parameters = layer.output.shape[1:], layer.count_params()
            rows.append(Layer(name=layer.name, kind=_kind(layer), shape=shape, parameters=parameters))
    return tuple(rows)


def _kind(layer: keras.Layer) -> str:
    kind = type(layer).__name__
    if isinstance(layer, keras.layers.Conv2D):
        kind += " {}x{}".format(*layer.kernel_size) + (", stride 2" if layer.strides[0] == 2 else "")
    return kind if layer.trainable or not layer.weights else f"{kind}, frozen"

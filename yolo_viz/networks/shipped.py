"""The small trained models that come with the app, as a source of predictions on the board."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from yolo_viz.errors import InputError
from yolo_viz.families.family import Family
from yolo_viz.families.settings import LossSettings
from yolo_viz.networks.catalogue import NETWORKS
from yolo_viz.runtime.paths import ASSETS
from yolo_viz.scene.model import Scene
from yolo_viz.scene.shapes import picture_of

STRIDE = 16


def model_file(family: Family) -> Path:
    return ASSETS / "models" / f"shapes_{family.name}.keras"


def trained_with(family: Family) -> LossSettings:
    return LossSettings(loss=family.default_loss)


def predict_scene(scene: Scene) -> list[np.ndarray]:
    """What the network makes of the scene's photo, or of its boxes painted as shapes: an array a scale."""
    check_fits(scene)
    picture = np.asarray(picture_of(scene, NETWORKS["small"].input_size(scene, STRIDE)), np.float32)
    return [np.asarray(scale)[0] for scale in _network(model_file(scene.family))(picture[None])]


def check_fits(settings: LossSettings) -> None:
    """Raises InputError, naming the settings that the model needs, unless it can serve these."""
    if not model_file(settings.family).exists():
        raise InputError(f"no trained model comes with {settings.family.title}")
    needed, given = map(_what_a_model_depends_on, (trained_with(settings.family), settings))
    if unmet := [need for need, value in needed.items() if given.get(need) != value]:
        raise InputError(f"the trained model needs {' and '.join(unmet)}")


def _what_a_model_depends_on(loss: LossSettings) -> dict[str, Any]:
    """Each as the words that ask for the default model's value. Only the values are compared."""
    usual = trained_with(loss.family)
    needs: dict[str, Any] = {f"{len(usual.classes)} classes ({', '.join(usual.classes)})": len(loss.classes)}
    if loss.family.grid_kind == "strides":  # otherwise its predictions are fractions, and any size will do
        needs[f"a {usual.width}x{usual.height} px picture"] = loss.width, loss.height
    shapes = loss.replace(**usual.options).prediction_shapes
    for name, value in loss.options.items():
        title = (loss.family.options.model_fields[name].title or name).lower()
        if isinstance(value, tuple):  # strides and anchors say what the numbers mean
            needs[f"the default {title}"] = value
        else:
            changes_shapes = loss.replace(**usual.options | {name: value}).prediction_shapes != shapes
            needs[f"'{title}' at {usual.options[name]}"] = changes_shapes
    return needs


@cache
def _network(path: Path) -> Callable[[np.ndarray], list[np.ndarray]]:
    import keras
    import tensorflow as tf

    from yolo_viz.networks.build import forward

    model = keras.saving.load_model(path, compile=False)
    return tf.function(lambda pictures: forward(model, [pictures], training=False), autograph=False)

"""The small trained models that come with the app, as a source of predictions on the board."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np

from yolo_viz.errors import InputError
from yolo_viz.families.catalogue import V1
from yolo_viz.families.settings import SHAPE_CLASSES, LossSettings
from yolo_viz.runtime.paths import ASSETS
from yolo_viz.scene.model import Scene
from yolo_viz.training.data import picture_of

SIDE = 112
TRAINED_WITH = {"v1": LossSettings(loss="v1-paper"), "v4": LossSettings(loss="v4-tiny")}


def model_file(family: str) -> Path:
    return ASSETS / "models" / f"shapes_{family}.keras"


def predict_scene(scene: Scene) -> list[np.ndarray]:
    """What the network makes of the scene's photo, or of its boxes painted as shapes: an array a scale."""
    check_fits(scene)
    picture = np.asarray(picture_of(scene, (SIDE, SIDE)), np.float32)
    return [np.asarray(scale)[0] for scale in _network(scene.family.name)(picture[None])]


def check_fits(settings: LossSettings) -> None:
    """Raises InputError, naming the settings that the model needs, unless it can serve these."""
    trained = TRAINED_WITH[settings.family.name]
    classes = f"{len(SHAPE_CLASSES)} classes ({', '.join(SHAPE_CLASSES)})"
    fits = len(settings.classes) == len(SHAPE_CLASSES)
    if settings.family is V1:  # its predictions are fractions, so any size of picture will do
        fields = ["grid", "boxes_per_cell"]
        needs = f"a {trained.grid}x{trained.grid} grid, {trained.boxes_per_cell} boxes a cell"
    else:
        fields = ["width", "height", "strides", "anchors"]
        needs = f"a {trained.width}x{trained.height} px picture, the strides 32 and 16, the default anchors"
    if not fits or any(getattr(settings, field) != getattr(trained, field) for field in fields):
        raise InputError(f"the trained model needs {needs} and {classes}")


@cache
def _network(family: str) -> Callable[[np.ndarray], list[np.ndarray]]:
    import keras
    import tensorflow as tf

    from yolo_viz.networks.build import forward

    model = keras.saving.load_model(model_file(family), compile=False)
    return tf.function(lambda pictures: forward(model, [pictures], training=False), autograph=False)

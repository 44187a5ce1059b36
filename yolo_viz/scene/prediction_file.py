"""A prediction from a NumPy file."""

import math

import numpy as np

from yolo_viz.errors import InputError
from yolo_viz.io.arrays import parse_arrays
from yolo_viz.io.json_files import validate
from yolo_viz.scene.model import Scene


def with_prediction_file(scene: Scene, data: bytes, name: str) -> Scene:
    """`scene` predicting the numbers of a .npy file, or of a .npz file with an array for each scale."""
    arrays = parse_arrays(data, name)
    saved_here = [array for key, array in arrays.items() if key.startswith("prediction")]
    found, shapes = saved_here or list(arrays.values()), scene.prediction_shapes
    fitting = [next((a for a in found if _is_form_of(a.shape, shape)), None) for shape in shapes]
    if len(found) == len(shapes) and all(map(_is_form_of, [array.shape for array in found], shapes)):
        fitting = list(found)  # in order, so that two scales of one shape stay apart
    if len(found) != len(shapes) or any(array is None for array in fitting):
        got, need = (
            " and ".join(str(list(shape)) for shape in side)
            for side in ([a.shape for a in found[:4]], shapes)
        )
        raise InputError(f"{name}: holds shape {got}; this scene needs {need}")
    lists = [
        np.reshape(np.asarray(array), shape).tolist() for array, shape in zip(fitting, shapes, strict=True)
    ]
    return validate(Scene, dict(scene) | {"prediction": scene.as_stored(lists), "edits": ()}, name)


def _is_form_of(found: tuple[int, ...], shape: tuple[int, ...]) -> bool:
    """A batch of one, or a head's anchors and channels on one axis, can be read in only one way."""
    merged = (*shape[:2], math.prod(shape[2:]))
    return found in (shape, (1, *shape), merged, (1, *merged))

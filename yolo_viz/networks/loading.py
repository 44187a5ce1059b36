"""Load a saved model that anyone may have sent."""

import json
import zipfile
from pathlib import Path
from typing import Any

import keras

from yolo_viz.errors import InputError

# Keras imports and builds whatever a file names, so only the plain parts of our own networks may be named.
_PARTS = {
    *("Functional", "InputLayer", "__keras_tensor__", "__tuple__", "__slice__", "__numpy__", "__ellipsis__"),
    *("Conv2D", "Dense", "BatchNormalization", "LeakyReLU", "ReLU", "SpatialDropout2D", "MaxPooling2D"),
    *("Rescaling", "Resizing", "ZeroPadding2D", "Reshape", "Flatten", "Permute"),
    *("Add", "Multiply", "Concatenate", "Abs", "Absolute", "Einsum", "GetItem"),
    *("DTypePolicy", "Zeros", "Ones", "GlorotUniform", "RandomNormal", "TruncatedNormal"),
}
_MEMBERS = {"metadata.json", "config.json", "model.weights.h5"}
_MOST_CONFIG_BYTES = 2**22


def load_model(path: Path, name: object) -> keras.Model:
    """`name` is what an error calls the file."""
    try:
        with zipfile.ZipFile(path) as archive, archive.open("config.json") as config:
            if sorted(archive.namelist()) != sorted(_MEMBERS):
                raise ValueError
            json.loads(config.read(_MOST_CONFIG_BYTES), object_hook=_only_known_parts)
        return keras.saving.load_model(path, compile=False, safe_mode=True)
    except _UnknownPartError as error:
        raise InputError(
            f"{name}: holds '{error}', which no network of yolo-viz has; it was not loaded"
        ) from None
    except Exception:  # zipfile, h5py and each of Keras's layers complain in their own way
        raise InputError(f"{name}: is damaged, or is not a Keras model") from None


class _UnknownPartError(Exception):
    pass


def _only_known_parts(fields: dict[str, Any]) -> dict[str, Any]:
    kind, module = fields.get("class_name"), fields.get("module") or "keras"
    if kind is not None and kind not in _PARTS:
        raise _UnknownPartError(str(kind)[:60])
    if module.partition(".")[0] != "keras" or fields.get("registered_name") not in (None, kind):
        raise _UnknownPartError(f"{module}.{fields.get('registered_name') or kind}"[:60])
    return fields

"""Call someone's encoder function with a scene, giving each parameter what its name asks for."""

import inspect
import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from yolo_viz.checks.encoder.setup import grid_of
from yolo_viz.errors import InputError
from yolo_viz.layouts.layout import Layout
from yolo_viz.scene.model import Scene

_OF_IMAGE = r"((image|img|im|orig|original)_?)?"
_NAMES = {
    "scene": "scene",
    "boxes": r"(\w+_)?(b?box(es|s)?|xyxy)(_xyxy)?",
    "labels": r"(gt_|true_)?(labels?|classes|cls|(class|label|category)_?(ids?|indices|idxs?|labels))",
    "width": _OF_IMAGE + "(w|width)",
    "height": _OF_IMAGE + "(h|height)",
    "shape": _OF_IMAGE + "(shape|hw)|input_shape",
    "size": _OF_IMAGE + "wh",
    "image": "image|img",
    "grid": "s|grid(_size|_num)?",
    "classes": "(?-i:C)|nc|(n|num)_?class(es)?|class_(num|count)",
    "anchors": "anchors",
}
_OF_THE_IMAGE = {"width", "height", "shape", "size", "image", "scene"}
_ADVICE = "wrap it, as in `lambda boxes, labels, width, height: encode(...)`"


class Caller:
    """`encode`, made callable with a scene. `settled` names what to pass even where there is a default."""

    def __init__(self, encode: Callable[..., Any], settled: set[str]) -> None:
        if not callable(encode):
            raise InputError(f"the encoder must be a function, not a {type(encode).__name__}")
        self.encode = encode
        self.roles: dict[inspect.Parameter, str] = {}
        parameters = list(inspect.signature(encode).parameters.values())
        if all(p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD) for p in parameters):  # hidden by a decorator
            names = ("boxes", "labels", "width", "height")
            parameters = [inspect.Parameter(name, inspect.Parameter.POSITIONAL_ONLY) for name in names]
        passed = [parameter for parameter in parameters if _is_passed(parameter, settled)]
        roles = [_role(parameter.name) for parameter in passed]
        if roles[:1] == [None] and "boxes" not in roles:
            roles[0] = "boxes"
        if roles[1:] in ([None, "width", "height"], [None, "height", "width"]):
            roles[1] = "labels"
        for parameter, role in zip(passed, roles, strict=True):
            if role is None or role in self.roles.values():
                raise InputError(f"cannot tell what the encoder's `{parameter.name}` should be; {_ADVICE}")
            self.roles[parameter] = role
        if not {"boxes", "scene"} & set(self.roles.values()):
            raise InputError(f"the encoder has no parameter for the boxes; {_ADVICE}")

    @property
    def takes_image_size(self) -> bool:
        return bool(_OF_THE_IMAGE & set(self.roles.values()))

    def __call__(self, scene: Scene, layout: Layout | None = None) -> Any:
        """The arguments are made anew for each call, as encoders often change them in place."""
        rows = np.array([(*box.xyxy, box.class_index) for box in scene.boxes], np.float64).reshape(-1, 5)
        anchors = [anchor for scale in layout.anchors for anchor in scale] if layout else []
        values = {
            "scene": scene,
            "boxes": rows[:, :4].copy() if "labels" in self.roles.values() else rows,
            "labels": rows[:, 4].astype(np.int64),
            "width": scene.width,
            "height": scene.height,
            "shape": (scene.height, scene.width),
            "size": (scene.width, scene.height),
            "image": np.zeros((scene.height, scene.width, 3), np.uint8),
            "grid": grid_of(scene),
            "classes": len(scene.classes),
            "anchors": np.array(sorted(anchors, key=math.prod)),  # as in Darknet's configuration files
        }
        by_position = [values[role] for p, role in self.roles.items() if p.kind is p.POSITIONAL_ONLY]
        by_name = {p.name: values[role] for p, role in self.roles.items() if p.kind is not p.POSITIONAL_ONLY}
        return self.encode(*by_position, **by_name)


def _role(name: str) -> str | None:
    return next((role for role, pattern in _NAMES.items() if re.fullmatch(pattern, name, re.I)), None)


def _is_passed(parameter: inspect.Parameter, settled: set[str]) -> bool:
    if parameter.default is parameter.empty:
        return parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    arrays = ("boxes", "labels") if parameter.default is None else ()  # `classes=20` is no array
    return _role(parameter.name) in {"width", "height", *arrays, *settled}

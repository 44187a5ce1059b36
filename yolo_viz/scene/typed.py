"""A form's lists, as people type them."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

from yolo_viz.errors import InputError
from yolo_viz.families.settings import LossSettings

_NUMBER = re.compile(r"-?\d*\.?\d+")


def as_values(changes: Mapping[str, Any], settings: LossSettings) -> dict[str, Any]:
    """`classes` and `strides` may be text, and `anchors` may be {scale: text}."""
    values = dict(changes)
    if isinstance(values.get("classes"), str):
        values["classes"] = _classes(values["classes"])
    if isinstance(values.get("strides"), str):
        values["strides"] = _NUMBER.findall(values["strides"])
        if not values["strides"] or not all(one.lstrip("0").isdecimal() for one in values["strides"]):
            raise InputError("Give one whole number of pixels for each scale, as in: 32, 16.")
    if isinstance(typed := values.get("anchors"), dict):
        values["anchors"] = [
            _anchors(str(typed[str(scale)])) if str(scale) in typed else anchors
            for scale, anchors in enumerate(settings.options.get("anchors", ()))
        ]
    return values


def _classes(text: str) -> list[str]:
    names = [name.strip() for name in re.split(r"[,;\t\n]", text) if name.strip()]
    if not names:
        raise InputError("Give at least one class, as in: cat, dog.")
    name, times = Counter(names).most_common(1)[0]
    if times > 1:
        raise InputError(f"The class '{name[:40]}' is listed {times} times.")
    return names


def _anchors(text: str) -> list[tuple[str, str]]:
    lengths = _NUMBER.findall(text)
    if not lengths or len(lengths) % 2:
        raise InputError("Each anchor needs a width and a height, as in: 56x112, 80x80.")
    return list(zip(lengths[::2], lengths[1::2], strict=True))

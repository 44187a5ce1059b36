"""LabelMe: one JSON file an image."""

import math
from typing import Any

from yolo_viz.datasets.document import Document, number
from yolo_viz.datasets.findings import Corners, quoted
from yolo_viz.datasets.written import (
    PLAIN,
    REGION,
    Entry,
    LabelFile,
    Problem,
    WrittenBox,
    class_name,
    declared_size,
    enclosing,
)

NAME = "LabelMe"
SUFFIXES: tuple[str, ...] = (".json",)
_WITHOUT_AREA = ("point", "points", "line", "linestrip")


def read(document: Document) -> LabelFile | None:
    root = document.json
    if not isinstance(root, dict) or not isinstance(root.get("shapes"), list):
        return None
    size = declared_size(root.get("imageWidth"), root.get("imageHeight"))
    entry = Entry(str(root.get("imagePath") or ""), size=size)
    groups: dict[tuple[str, str], int] = {}  # where each one's box is
    for index, shape in enumerate(root["shapes"]):
        place = f"shapes[{index}]"
        if not isinstance(shape, dict):
            entry.problems.append(Problem(place, "the shape is not an object"))
        elif shape.get("shape_type") in _WITHOUT_AREA:
            cause = f"{quoted(shape.get('label'))} is drawn as a {shape['shape_type']}"
            entry.problems.append(Problem(place, cause, "not-a-box"))
        else:
            count = len(entry.boxes)
            entry.add(place, _box, shape)
            if len(entry.boxes) > count and shape.get("group_id") is not None:
                _join(entry.boxes, groups.setdefault((entry.boxes[-1].label, str(shape["group_id"])), count))
    return LabelFile([entry], per_image=True)


def _join(boxes: list[WrittenBox], first: int) -> None:
    """Shapes of one class and group are the visible parts of one object."""
    if first < len(boxes) - 1:
        part = boxes.pop()
        boxes[first] = boxes[first]._replace(xyxy=enclosing([*boxes[first].xyxy, *part.xyxy]))


def _box(place: str, shape: dict[str, Any]) -> WrittenBox:
    name = class_name(shape.get("label"))
    return WrittenBox(name, _corners(shape), place, REGION if name == "__ignore__" else PLAIN)


def _corners(shape: dict[str, Any]) -> Corners:
    points = shape.get("points")
    if not isinstance(points, list) or not all(
        isinstance(point, list) and len(point) == 2 for point in points
    ):
        raise ValueError("the points are not x, y pairs")
    values = [number(value) for point in points for value in point]
    if shape.get("shape_type") == "circle" and len(points) == 2:  # the centre, and a point on the rim
        x, y, radius = values[0], values[1], math.dist(values[:2], values[2:])
        return x - radius, y - radius, x + radius, y + radius
    return enclosing(values)

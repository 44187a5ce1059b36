"""LabelMe: one JSON file an image."""

import math
from typing import Any

from yolo_viz.datasets.document import Document, number
from yolo_viz.datasets.findings import Corners, quoted
from yolo_viz.datasets.written import (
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
    for index, shape in enumerate(root["shapes"]):
        place = f"shapes[{index}]"
        if not isinstance(shape, dict):
            entry.problems.append(Problem(place, "the shape is not an object"))
        elif shape.get("shape_type") in _WITHOUT_AREA:
            cause = f"{quoted(shape.get('label'))} is drawn as a {shape['shape_type']}"
            entry.problems.append(Problem(place, cause, "not-a-box"))
        else:
            try:
                entry.boxes.append(WrittenBox(class_name(shape.get("label")), _corners(shape), place))
            except ValueError as error:
                entry.problems.append(Problem(place, str(error)))
    return LabelFile([entry], per_image=True)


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

"""Label Studio's JSON and JSON-MIN exports: tasks whose shapes are in per cent of the image."""

import math
from typing import Any

from yolo_viz.datasets import names
from yolo_viz.datasets.document import Document, as_dict, as_list, first_of, number
from yolo_viz.datasets.findings import quoted
from yolo_viz.datasets.written import (
    Entry,
    LabelFile,
    Problem,
    WrittenBox,
    class_name,
    corners,
    declared_size,
    enclosing,
    turned,
)

NAME = "Label Studio"
SUFFIXES: tuple[str, ...] = (".json",)
_CLASS = ("rectanglelabels", "polygonlabels", "ellipselabels", "labels", "keypointlabels", "brushlabels")
Shape = dict[str, Any]


def read(document: Document) -> LabelFile | None:
    tasks = [_as_task(as_dict(item)) for item in as_list(document.json) or [document.json]]
    if not any(("data" in task and _annotations(task) is not None) or _short_shapes(task) for task in tasks):
        return None
    entries, problems = [], []
    for index, task in enumerate(tasks):
        place, fields = f"task {task.get('id', index)!s:.20}", as_dict(task.get("data")) or task
        addresses = (value for value in fields.values() if isinstance(value, str))
        image = next((one for one in addresses if any(map(names.is_image, names.spellings(one)))), None)
        if image is None:
            problems.append(Problem(place, "the task names no image file"))
            continue
        entries.append(entry := Entry(image, place))
        shapes = _shapes(task) if "data" in task else _short_shapes(task)
        if shapes is None:
            entry.problems.append(
                Problem(place, "the task has no annotation, or was skipped", "not-annotated")
            )
        for count, shape in enumerate(shapes or (), 1):
            _add(entry, shape, f"{place}, region {count}")
    return LabelFile(entries, normalised=True, problems=problems) if entries else None


def _as_task(item: dict[str, Any]) -> dict[str, Any]:
    """A target storage gets one annotation a file, with its task inside."""
    return as_dict(item["task"]) | {"annotations": [item]} if {"task", "result"} <= set(item) else item


def _annotations(task: dict[str, Any]) -> Any:
    return first_of(task, ("annotations", "completions"))


def _shapes(task: dict[str, Any]) -> list[Shape] | None:
    """Of the annotation marked as ground truth, or else the last. Predictions are not labels."""
    done = [one for one in map(as_dict, as_list(_annotations(task))) if not one.get("was_cancelled")]
    if not done:
        return None
    shapes: dict[str, Shape] = {}
    chosen = max(reversed(done), key=lambda one: bool(one.get("ground_truth")))
    for index, result in enumerate(map(as_dict, as_list(chosen.get("result")))):
        # A shape and its class may be two results with one id.
        shapes.setdefault(str(result.get("id") or index), {}).update(result | as_dict(result.get("value")))
    return [shape for shape in shapes.values() if {"x", "points", "rle"} & set(shape)]


def _short_shapes(task: dict[str, Any]) -> list[Shape]:
    shapes = (as_dict(item) for value in task.values() for item in as_list(value))
    return [shape for shape in shapes if "original_width" in shape]


def _add(entry: Entry, shape: Shape, place: str) -> None:
    label = next(iter(as_list(first_of(shape, _CLASS))), "object")
    if not {"height", "radiusX", "points"} & set(shape):
        entry.problems.append(Problem(place, f"{quoted(label)} is a keypoint or a brush stroke", "not-a-box"))
        return
    size = declared_size(shape.get("original_width"), shape.get("original_height"))
    entry.size = entry.size or size
    entry.add(place, _box, shape, label, size if size and min(size) > 0 else (1, 1))


def _box(place: str, shape: Shape, label: Any, size: tuple[float, float]) -> WrittenBox:
    """Shapes turn clockwise in pixels, not in per cent: a rectangle about its first corner."""
    wide, high = size
    angle = math.radians(number(shape.get("rotation") or 0))
    if "points" in shape:
        points = [number(value) for point in as_list(shape["points"]) for value in as_list(point)]
        x0, y0, x1, y1 = enclosing(points)
        return WrittenBox(class_name(label), (x0 / 100, y0 / 100, x1 / 100, y1 / 100), place)
    is_round = "radiusX" in shape
    fields = ("x", "y", "radiusX", "radiusY") if is_round else ("x", "y", "width", "height")
    x, y, w, h = (
        value * side / 100
        for value, side in zip(corners([shape.get(f) for f in fields]), size * 2, strict=True)
    )
    if is_round:
        x0, y0, x1, y1 = turned(x, y, 2 * w, 2 * h, angle, is_round=True)
    else:
        cos, sin = math.cos(angle), math.sin(angle)
        x0, y0, x1, y1 = turned(x + (w * cos - h * sin) / 2, y + (w * sin + h * cos) / 2, w, h, angle)
    return WrittenBox(class_name(label), (x0 / wide, y0 / high, x1 / wide, y1 / high), place)

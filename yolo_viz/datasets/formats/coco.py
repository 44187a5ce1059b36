"""COCO: one JSON file for many images."""

import functools
from typing import Any

from yolo_viz.datasets.document import Document, number
from yolo_viz.datasets.findings import Corners, quoted
from yolo_viz.datasets.written import (
    CROWD,
    Entry,
    LabelFile,
    Problem,
    WrittenBox,
    class_name,
    corners,
    declared_size,
    enclosing,
    is_set,
)

NAME = "COCO"
SUFFIXES: tuple[str, ...] = (".json",)


def read(document: Document) -> LabelFile | None:
    root = document.json
    if not isinstance(root, dict) or not isinstance(root.get("images"), list):
        return None
    annotations, categories = _list(root.get("annotations")), _list(root.get("categories"))
    if any(
        isinstance(first, dict) and {"caption", "segments_info"} & set(first) for first in annotations[:1]
    ):
        return None  # COCO's files for other tasks
    entries: dict[str, Entry] = {}
    problems, repeated = [], set()
    label_of = functools.cache(class_name)  # a million boxes share a few ids
    for index, image in enumerate(root["images"]):
        place = f"images[{index}]"
        name = isinstance(image, dict) and (image.get("file_name") or image.get("coco_url"))
        if not isinstance(name, str):
            problems.append(Problem(place, "the image has no file_name"))
            continue
        entry = Entry(name, place, declared_size(image.get("width"), image.get("height")))
        image_id = _id(image.get("id"))
        if image_id in entries and entries[image_id].image != name:
            cause = f"its id is also that of {quoted(entries[image_id].image)}, so neither gets the boxes"
            entry.problems.append(Problem(place, cause))
            repeated.add(image_id)
            image_id = place
        entries[image_id] = entry
    if not entries and not annotations:
        return None
    for index, annotation in enumerate(annotations):
        place = f"annotations[{index}]"
        if not isinstance(annotation, dict):
            problems.append(Problem(place, "the annotation is not an object"))
            continue
        image_id = _id(annotation.get("image_id"))
        if image_id not in entries:
            cause = f"image_id {quoted(image_id)} is not listed under images"
            problems.append(Problem(place, cause, "missing-image"))
            continue
        try:
            if image_id in repeated:
                raise ValueError(f"two images have the id {quoted(image_id)}")
            label = label_of(_id(annotation.get("category_id")))
            kind = CROWD * is_set(annotation.get("iscrowd"))
            entries[image_id].boxes.append(WrittenBox(label, _corners(annotation), place, kind))
        except ValueError as error:
            entries[image_id].problems.append(Problem(place, str(error)))
    return LabelFile(list(entries.values()), indexed=True, classes=_classes(categories), problems=problems)


def _classes(categories: list[Any]) -> dict[str, str] | None:
    named = {
        _id(item.get("id")): str(item.get("name") or "").strip()
        for item in categories
        if isinstance(item, dict)
    }
    return {key: named[key] or key for key in sorted(named, key=lambda key: (len(key), key)) if key} or None


def _corners(annotation: dict[str, Any]) -> Corners:
    if annotation.get("bbox"):
        x, y, width, height = corners(_list(annotation["bbox"]))
        return x, y, x + width, y + height
    if outlines := _list(annotation.get("segmentation")):
        return enclosing([number(value) for outline in outlines for value in _list(outline)])
    raise ValueError("the annotation has no bbox")


def _id(value: Any) -> str:
    """1, 1.0 and "1" are one id."""
    return "" if value is None else str(value).strip().removesuffix(".0")


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []

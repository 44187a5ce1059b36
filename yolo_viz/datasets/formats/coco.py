"""COCO: one JSON file for many images."""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from yolo_viz.datasets.document import Document, as_dict, as_list, number
from yolo_viz.datasets.findings import Corners, quoted
from yolo_viz.datasets.written import (
    CROWD,
    Entry,
    LabelFile,
    Problem,
    WrittenBox,
    all_fractions,
    class_name,
    declared_size,
    enclosing,
    from_corner,
    is_set,
)

NAME = "COCO"
SUFFIXES: tuple[str, ...] = (".json",)


def read(document: Document) -> LabelFile | None:
    root = document.json
    if not isinstance(root, dict) or not isinstance(root.get("images"), list):
        return None
    annotations, categories = as_list(root.get("annotations")), as_list(root.get("categories"))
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
        elif image_id in entries:
            entries[image_id].problems.append(Problem(place, "the image is listed twice", "duplicate-id"))
            continue
        entries[image_id] = entry
    if not entries and not annotations:
        return None
    for place, cause, item in _repeated_ids(annotations, "annotations"):
        owner = entries.get(_id(item.get("image_id")))
        (owner.problems if owner else problems).append(Problem(place, cause, "duplicate-id"))
    problems += [
        Problem(place, cause, "duplicate-id") for place, cause, _ in _repeated_ids(categories, "categories")
    ]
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
    listed, classes = list(entries.values()), _classes(categories)
    return LabelFile(
        listed, normalised=all_fractions(listed), indexed=True, classes=classes, problems=problems
    )


def _repeated_ids(items: list[Any], field: str) -> Iterator[tuple[str, str, dict[str, Any]]]:
    firsts: dict[str, int] = {}
    for index, item in enumerate(map(as_dict, items)):
        if (own := _id(item.get("id"))) and (first := firsts.setdefault(own, index)) != index:
            yield f"{field}[{index}]", f"its id, {quoted(own)}, is also that of {field}[{first}]", item


def _classes(categories: list[Any]) -> dict[str, str] | None:
    named = {
        _id(item.get("id")): str(item.get("name") or "").strip()
        for item in categories
        if isinstance(item, dict)
    }
    return {key: named[key] or key for key in sorted(named, key=lambda key: (len(key), key)) if key} or None


def _corners(annotation: dict[str, Any]) -> Corners:
    if annotation.get("bbox"):
        return from_corner(as_list(annotation["bbox"]))
    written = annotation.get("segmentation")
    if parts := as_list(written) or [written] * bool(as_dict(written)):
        points = (
            _around_mask(part) if as_dict(part) else as_list(part) or [part] for part in parts if part != []
        )
        return enclosing([number(value) for own in points for value in own])
    raise ValueError("the annotation has no bbox")


def _around_mask(mask: dict[str, Any]) -> Corners:
    """A mask is the lengths of its runs of 0 and of 1 in turn, down each column from the left."""
    counts, size = mask.get("counts"), [int(number(side)) for side in as_list(mask.get("size"))]
    runs = np.array(
        [number(run) for run in (_unpacked(counts) if isinstance(counts, str) else as_list(counts))]
    )
    if len(size) != 2 or min(size) < 1 or (runs < 0).any() or not runs[1::2].any():
        raise ValueError("the annotation has no bbox, and its mask is empty or damaged")
    height, ends, filled = size[0], np.cumsum(runs)[1::2], runs[1::2] > 0
    (left, top), (right, bottom) = (
        divmod((ends - runs[1::2])[filled], height),
        divmod(ends[filled] - 1, height),
    )
    y0, y1 = (0, height) if (right > left).any() else (top.min(), bottom.max() + 1)
    return float(left.min()), float(y0), float(right.max() + 1), float(y1)


def _unpacked(text: str) -> list[int]:
    """Five bits a character, low bits first. From the fourth on, a run is its change from two before."""
    runs: list[int] = []
    value = shift = 0
    for code in (ord(character) - 48 for character in text):
        value, shift = value | (code & 31) << shift, min(shift + 5, 60)
        if not code & 32:
            runs.append(value - ((code & 16) << (shift - 4)) + (runs[-2] if len(runs) > 2 else 0))
            value = shift = 0
    return runs


def _id(value: Any) -> str:
    """1, 1.0 and "1" are one id."""
    return "" if value is None else str(value).strip().removesuffix(".0")

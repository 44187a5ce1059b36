"""CVAT XML 1.1, for images and for video: one file for many images."""

import math
import re
from xml.etree.ElementTree import Element

from yolo_viz.datasets import names
from yolo_viz.datasets.document import Document, number
from yolo_viz.datasets.findings import Corners, quoted
from yolo_viz.datasets.written import (
    Entry,
    LabelFile,
    Problem,
    WrittenBox,
    class_name,
    corners,
    declared_size,
    enclosing,
)

NAME = "CVAT XML"
SUFFIXES: tuple[str, ...] = (".xml",)
_WITH_AREA = ("box", "polygon", "ellipse", "mask")


def read(document: Document) -> LabelFile | None:
    root = document.xml
    if root.tag != "annotations":
        return None
    entries = []
    for count, image in enumerate(root.iterfind("image"), 1):
        size = declared_size(image.get("width"), image.get("height"))
        entry = Entry(
            image.get("name", ""), f"image {count}", size, names.split_named_by(image.get("subset", ""))
        )
        for index, shape in enumerate(image, 1):
            _add(entry, shape, shape.get("label"), f"image {count}, {shape.tag} {index}")
        entries.append(entry)
    frames: dict[str, Entry] = {}
    for count, track in enumerate(root.iterfind("track"), 1):
        for shape in track:
            if shape.get("outside") != "1":
                frame = shape.get("frame", "")
                place = f"track {count}, frame {frame}"
                entry = frames.setdefault(frame, Entry(f"frame_{frame:0>6}", place))
                _add(entry, shape, track.get("label"), place)
    declared = [(name.text or "").strip() for name in root.iterfind("meta//labels/label/name")]
    return LabelFile([*entries, *frames.values()], classes={name: name for name in declared if name} or None)


def _add(entry: Entry, shape: Element, label: str | None, place: str) -> None:
    if shape.tag in _WITH_AREA:
        try:
            entry.boxes.append(WrittenBox(class_name(label), _corners(shape), place))
        except ValueError as error:
            entry.problems.append(Problem(place, str(error)))
    elif shape.tag != "tag":  # a tag describes the whole image
        entry.problems.append(Problem(place, f"{quoted(label)} is drawn as {shape.tag}", "not-a-box"))


def _corners(shape: Element) -> Corners:
    def read(*attributes: str) -> Corners:
        return corners([shape.get(attribute) for attribute in attributes])

    if shape.tag == "polygon":
        return enclosing([number(value) for value in re.split("[,;]", shape.get("points", "").strip("; "))])
    if shape.tag == "mask":
        left, top, width, height = read("left", "top", "width", "height")
        return left, top, left + width, top + height
    angle = math.radians(number(shape.get("rotation", 0)))
    cos, sin = abs(math.cos(angle)), abs(math.sin(angle))
    if shape.tag == "ellipse":
        x, y, a, b = read("cx", "cy", "rx", "ry")
        reach_x, reach_y = math.hypot(a * cos, b * sin), math.hypot(a * sin, b * cos)
    else:
        x0, y0, x1, y1 = read("xtl", "ytl", "xbr", "ybr")
        if not angle:
            return x0, y0, x1, y1
        x, y, a, b = (x0 + x1) / 2, (y0 + y1) / 2, (x1 - x0) / 2, (y1 - y0) / 2
        reach_x, reach_y = a * cos + b * sin, a * sin + b * cos
    return x - reach_x, y - reach_y, x + reach_x, y + reach_y

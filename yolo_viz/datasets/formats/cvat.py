"""CVAT XML 1.1, for images and for video: one file for many images."""

import math
import re
from collections.abc import Iterator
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
    from_corner,
    turned,
)

NAME = "CVAT XML"
SUFFIXES: tuple[str, ...] = (".xml",)
_WITH_AREA = ("box", "polygon", "ellipse", "mask")
_RANGE, _FRAME = ("start_frame", "stop_frame"), re.compile(r"frame_(\d{1,9})", re.IGNORECASE)


def read(document: Document) -> LabelFile | None:
    root = document.xml
    if root.tag != "annotations":
        return None
    entries = []
    for count, image in enumerate(root.iterfind("image"), 1):
        entry = _entry(image.get("name", ""), image.get("subset", ""), f"image {count}")
        entry.size = declared_size(image.get("width"), image.get("height"))
        for index, shape in enumerate(image, 1):
            _add(entry, shape, shape.get("label"), f"image {count}, {shape.tag} {index}")
        entries.append(entry)
    frames: dict[tuple[str, str], Entry] = {}
    for count, track in enumerate(root.iterfind("track"), 1):
        for shape in track:
            if shape.get("outside") != "1":
                frame, subset = shape.get("frame", ""), track.get("subset", "")
                place = f"track {count}, frame {frame}"
                entry = frames.setdefault((subset, frame), _entry(f"frame_{frame:0>6}", subset, place))
                _add(entry, shape, track.get("label"), place)
    entries = [*entries, *frames.values(), *(() if entries else _frames_seen(document))]
    declared = [(name.text or "").strip() for name in root.iterfind("meta//labels/label/name")]
    return LabelFile(entries, classes={name: name for name in declared if name} or None)


def _entry(name: str, subset: str, place: str) -> Entry:
    """A project keeps each subset's images in a folder of that name."""
    return Entry(f"{subset}/{name}" if subset else name, place, split=names.split_named_by(subset))


def _frames_seen(document: Document) -> Iterator[Entry]:
    """The set's frames within the video's range: those with no track on them are background."""
    tasks = [task for tag in ("task", "job") for task in document.xml.iterfind(f"meta//{tag}")]
    ranges = [span for task in tasks if (span := declared_size(*map(task.findtext, _RANGE)))]
    if not ranges or not document.index:
        return
    # A project numbers the frames of each task on from those of the last.
    start, stop = ranges[0][0], sum(stop + 1 for _, stop in ranges)
    folder = names.folder(document.name)
    for key in document.index.under(folder) or document.index.under(names.folder(folder)):
        if (frame := _FRAME.fullmatch(names.stem(key))) and start <= int(frame[1]) < stop:
            yield Entry(key, f"frame {int(frame[1])}")


def _add(entry: Entry, shape: Element, label: str | None, place: str) -> None:
    if shape.tag in _WITH_AREA:
        entry.add(place, lambda place: WrittenBox(class_name(label), _corners(shape), place))
    elif shape.tag != "tag":  # a tag describes the whole image
        entry.problems.append(Problem(place, f"{quoted(label)} is drawn as {shape.tag}", "not-a-box"))


def _corners(shape: Element) -> Corners:
    def read(*attributes: str) -> Corners:
        return corners([shape.get(attribute) for attribute in attributes])

    if shape.tag == "polygon":
        return enclosing([number(value) for value in re.split("[,;]", shape.get("points", "").strip("; "))])
    if shape.tag == "mask":
        return from_corner(read("left", "top", "width", "height"))
    angle = math.radians(number(shape.get("rotation", 0)))
    if shape.tag == "ellipse":
        x, y, a, b = read("cx", "cy", "rx", "ry")
        return turned(x, y, 2 * a, 2 * b, angle, is_round=True)
    x0, y0, x1, y1 = read("xtl", "ytl", "xbr", "ybr")
    return turned((x0 + x1) / 2, (y0 + y1) / 2, x1 - x0, y1 - y0, angle) if angle else (x0, y0, x1, y1)

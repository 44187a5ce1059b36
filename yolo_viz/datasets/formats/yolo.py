"""YOLO text, as darknet and Ultralytics read it: one file an image, one box or polygon a row."""

import math
import re

from yolo_viz.datasets import names
from yolo_viz.datasets.document import Document
from yolo_viz.datasets.findings import quoted
from yolo_viz.datasets.written import Entry, LabelFile, Problem, WrittenBox, class_index, enclosing

NAME = "YOLO text"
SUFFIXES: tuple[str, ...] = (".txt",)
_LARGEST_FRACTION = 2
_ROW_OF_NUMBERS = re.compile(r"\s*\d[-+\d.,;e\s]{8,}")


def read(document: Document) -> LabelFile | None:
    rows = [(count, line) for count, line in enumerate(document.lines, 1) if line.strip()]
    if not document.has_image and rows and not any(_looks_like_a_row(line) for _, line in rows[:20]):
        return None
    entry = Entry()
    for count, line in rows:
        place = f"line {count}"
        try:
            label, values = _parse(line)
        except ValueError as error:
            entry.problems.append(Problem(place, f"{error}: {quoted(line)}"))
            continue
        if max(values) > _LARGEST_FRACTION:
            entry.problems.append(Problem(place, f"the row is in pixels: {quoted(line)}", "not-normalised"))
        elif len(values) == 4:
            x, y, w, h = values
            entry.boxes.append(WrittenBox(label, (x - w / 2, y - h / 2, x + w / 2, y + h / 2), place))
        else:
            entry.boxes.append(WrittenBox(label, enclosing(values), place))
    if not entry.boxes and _lists_images(rows):
        return None
    if not document.has_image and not rows and names.split_named_by(names.stem(document.name)):
        return None  # an empty split list
    doubtful = not document.has_image and not entry.boxes
    return LabelFile([entry], per_image=True, normalised=True, indexed=True, doubtful=doubtful)


def _parse(line: str) -> tuple[str, list[float]]:
    if "," in line or ";" in line:
        raise ValueError("YOLO needs spaces between the numbers and a point for decimals")
    label, *fields = line.split()
    if len(fields) != 4 and (len(fields) < 6 or len(fields) % 2):
        raise ValueError(f"a class and 4 numbers, or 3 or more x y pairs, are expected, not {len(fields)}")
    try:
        values = list(map(float, fields))
    except ValueError:
        values = [math.nan]
    if not abs(sum(values)) < 1e15:
        raise ValueError("a coordinate is not a number")
    return class_index(label), values


def _looks_like_a_row(line: str) -> bool:
    return bool(_ROW_OF_NUMBERS.fullmatch(line)) and len(re.split(r"[\s,;]+", line.strip())) >= 5


def _lists_images(rows: list[tuple[int, str]]) -> bool:
    """train.txt stays a list even when the set has a photo called train.jpg."""
    return any(names.is_image(word) for _, line in rows[:20] for word in line.split())

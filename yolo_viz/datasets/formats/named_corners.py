"""`name left top right bottom` in pixels, as the Open Images toolkit and mAP scripts write it."""

import re

from yolo_viz.datasets.formats.rows import RowFormat
from yolo_viz.datasets.written import DIFFICULT, WrittenBox, class_name, corners

_NUMBER = re.compile(r"[-+]?[\d.,]+(e[-+]?\d+)?")


def _parse(line: str, place: str) -> WrittenBox:
    fields = line.split()
    kind = DIFFICULT * (fields[-1] == "difficult")
    words, values = fields[: -5 if kind else -4], fields[-5:-1] if kind else fields[-4:]
    numbers = list(filter(_NUMBER.fullmatch, words))
    # A name may hold a whole number, as `coin 50` does. A fraction there is a detector's score.
    if len(numbers) >= min(len(words), 2) or not all(map(str.isdigit, numbers)) or words[-1].endswith(":"):
        raise ValueError("a class name and 4 numbers are expected")
    xyxy = corners(values)
    if max(xyxy) < 1.5 and any(value % 1 for value in xyxy):
        raise ValueError("the corners must be in pixels")
    return WrittenBox(class_name(" ".join(words)), xyxy, place, kind)


ROWS = RowFormat("name and corners", _parse)

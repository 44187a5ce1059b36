"""DOTA: four corners in pixels, a class name and a difficulty, under optional headings."""

from yolo_viz.datasets.document import number
from yolo_viz.datasets.formats.rows import RowFormat
from yolo_viz.datasets.written import DIFFICULT, WrittenBox, class_name, enclosing


def _parse(line: str, place: str) -> WrittenBox | None:
    if line.lstrip().lower().startswith(("imagesource:", "gsd:", "acquisition dates:")):
        return None
    fields = line.split()
    words = fields[8:]
    difficulty = words.pop() if len(words) > 1 and words[-1] in ("0", "1", "2") else None
    if not words or (difficulty is None and not any(map(str.isalpha, words[0]))):
        raise ValueError("8 numbers, a class name and a difficulty are expected")
    xyxy = enclosing([number(field) for field in fields[:8]])
    if max(xyxy) <= 2 or (len(words) > 1 and not any(map(str.isalpha, words[0]))):
        raise ValueError("4 corners in pixels are expected")
    return WrittenBox(class_name(" ".join(words)), xyxy, place, DIFFICULT * (difficulty in ("1", "2")))


ROWS = RowFormat("DOTA", _parse)

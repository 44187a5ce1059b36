"""VisDrone: `left,top,width,height,score,category,truncation,occlusion`. A score of 0 means "ignore"."""

import re

from yolo_viz.datasets.document import number
from yolo_viz.datasets.formats.rows import RowFormat
from yolo_viz.datasets.written import DIFFICULT, PLAIN, REGION, WrittenBox, class_index, from_corner


def _parse(line: str, place: str) -> WrittenBox | None:
    if not line.strip(",; \t") or ("left" in line.lower() and not any(map(str.isdigit, line))):
        return None  # a spreadsheet's empty row, or the columns' names
    fields = re.split(r"[,;\t]", line.replace('"', "").strip().rstrip(",;"))
    if len(fields) != 8 or number(fields[4]) not in (0, 1):
        raise ValueError("8 numbers with commas between them are expected, the fifth 0 or 1")
    label = class_index(fields[5])
    kind = PLAIN if number(fields[4]) else REGION if label == "0" else DIFFICULT
    return WrittenBox(label, from_corner(fields[:4]), place, kind)


ROWS = RowFormat("VisDrone", _parse, indexed=True)

"""KITTI: a class, truncation, occlusion, an angle, the box's corners in pixels, and seven 3D values."""

from yolo_viz.datasets.document import number
from yolo_viz.datasets.formats.rows import RowFormat
from yolo_viz.datasets.written import PLAIN, REGION, WrittenBox, class_name, corners


def _parse(line: str, place: str) -> WrittenBox:
    label, *fields = line.split()
    if len(fields) not in (14, 15) or not any(map(str.isalpha, label)):  # the 15th is a score
        raise ValueError("a class name and 14 numbers are expected")
    values = [number(field) for field in fields]
    kind = REGION if label.lower() == "dontcare" else PLAIN
    return WrittenBox(class_name(label), corners(values[3:7]), place, kind)


ROWS = RowFormat("KITTI", _parse)

"""KITTI: a class, truncation, occlusion, an angle, the box's corners in pixels, and seven 3D values."""

from yolo_viz.datasets.document import number
from yolo_viz.datasets.formats.rows import RowFormat
from yolo_viz.datasets.written import PLAIN, REGION, WrittenBox, class_name, corners


def _parse(line: str, place: str) -> WrittenBox:
    label, *fields = line.split()
    while fields and fields[0].isalpha() and len(fields) > 14:  # as in `traffic light`
        label += f" {fields.pop(0)}"
    if len(fields) not in (14, 15) or label.endswith(":"):  # the 15th is a score
        raise ValueError("a class name and 14 numbers are expected")
    values = [number(field) for field in fields]
    # With a number for its class, only its values tell a row from a YOLO polygon.
    is_plainly_kitti = values[0] <= 1 and values[1] in range(-1, 4) and min(values[5:7]) > 2
    if not is_plainly_kitti and not any(map(str.isalpha, label)):
        raise ValueError("a class name, a truncation, an occlusion and corners in pixels are expected")
    kind = REGION if label.lower() == "dontcare" else PLAIN
    return WrittenBox(class_name(label), corners(values[3:7]), place, kind)


ROWS = RowFormat("KITTI", _parse)

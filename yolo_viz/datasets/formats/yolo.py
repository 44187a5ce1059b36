"""YOLO text, as darknet and Ultralytics read it: a box, a polygon, or a box and its keypoints in each row."""

import math
import re
from functools import partial

from yolo_viz.datasets.formats.rows import RowError, RowFormat
from yolo_viz.datasets.written import Problem, WrittenBox, class_index, enclosing, from_centre

_LARGEST_FRACTION = 2
# Commas between the numbers, or decimal commas.
_MISPUNCTUATED = re.compile(r"\d+(?:(?:\s*[,;]\s*|\s+)\d*\.\d+){4}|\d+(?:[\s;]+\d+,\d+){4}")


def _parse(line: str, place: str, keypoint_values: int = 0) -> WrittenBox:
    label, *fields = line.split()
    if (
        len(fields) == 4 and label.isdecimal() and not keypoint_values
    ):  # nearly every row, so it has a short way
        try:
            x, y, w, h = map(float, fields)
            if -1 <= x <= 2 and -1 <= y <= 2 and -1 <= w <= 2 and -1 <= h <= 2:
                return WrittenBox(class_index(label), (x - w / 2, y - h / 2, x + w / 2, y + h / 2), place)
        except ValueError:
            pass
    if "," in line or ";" in line:
        raise ValueError("YOLO needs spaces between the numbers and a point for decimals")
    if keypoint_values:
        if len(fields) != 4 + keypoint_values:
            cause = f"kpt_shape asks for a class and {4 + keypoint_values} numbers, not {len(fields)}"
            raise RowError(cause, "unreadable-labels") if len(fields) >= 4 else ValueError(cause)
        del fields[4:]
    elif len(fields) != 4 and (len(fields) < 6 or len(fields) % 2):
        raise ValueError(f"a class and 4 numbers, or 3 or more x y pairs, are expected, not {len(fields)}")
    try:
        values = list(map(float, fields))
    except ValueError:
        values = [math.nan]
    if not abs(sum(values)) < 1e15:
        raise ValueError("a coordinate is not a number")
    label = class_index(label)
    if not keypoint_values and len(values) % 3 == 1 and {2.0} <= set(values[6::3]) <= {0, 1, 2}:
        raise ValueError("the row has keypoints, which need kpt_shape in a data.yaml")
    if max(values) > _LARGEST_FRACTION:
        raise RowError("the row is in pixels", "not-normalised")
    return WrittenBox(label, enclosing(values) if len(values) > 4 else from_centre(values), place)


def _mixed_rows(lines: list[str]) -> list[Problem]:
    lengths = list(map(len, map(str.split, lines)))
    if 5 not in lengths or max(lengths) < 7:
        return []
    polygons = (count for count, length in enumerate(lengths, 1) if length >= 7 and length % 2)
    cause = f"a polygon, but line {lengths.index(5) + 1} is a box"
    return [Problem(f"line {count}", cause, "mixed-rows") for count in polygons][:1]


BOXES = RowFormat("YOLO text", _parse, True, True, _MISPUNCTUATED, _mixed_rows)


def with_keypoints(values: int) -> RowFormat:
    """For a set whose data.yaml has `kpt_shape`; `values` is its product."""
    return BOXES._replace(parse=partial(_parse, keypoint_values=values), check_file=None) if values else BOXES

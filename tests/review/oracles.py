"""A set with no pixels worth seeing, and predictions made up from its true boxes."""

import json
from random import Random

from tests.datasets.sets import photos, read

CLASSES = ("cat", "dog", "fox")


def true_rows(count=30):
    """For each picture of 200 x 100: x0, y0, x1, y1 and the class, of three objects side by side."""
    random = Random(0)
    return [[(x, y, x + 40, y + 40, random.randrange(3)) for x, y in _corners(random)] for _ in range(count)]


def _corners(random):
    return [(left + random.randrange(20), random.randrange(50)) for left in (5, 70, 135)]


def yolo_row(x0, y0, x1, y1, index):
    return f"{index} {(x0 + x1) / 400:g} {(y0 + y1) / 200:g} {(x1 - x0) / 200:g} {(y1 - y0) / 100:g}"


def spoilt_rows():
    """Picture 3 lacks a box, 5 has a wrong class, 7 a loose box and 9 a stray one."""
    rows = true_rows()
    del rows[3][1]
    rows[5][0] = (*rows[5][0][:4], (rows[5][0][4] + 1) % 3)
    x0, y0, x1, y1, index = rows[7][2]
    rows[7][2] = x0, y0, x1 - 18, y1, index
    rows[9].append((60, 92, 75, 100, 0))
    return rows


SPOILT = {"missing-box": 3, "wrong-class": 5, "loose-box": 7, "stray-box": 9}


def yolo_set(folder, rows):
    files = photos(*(f"images/{number:04}.jpg" for number in range(len(rows))))
    for number, own in enumerate(rows):
        files[f"labels/{number:04}.txt"] = "\n".join(yolo_row(*row) for row in own)
    return read(folder, files | {"classes.txt": "\n".join(CLASSES)})


def results(image_id=lambda number: number, category_id=lambda index: index, score=0.9):
    """COCO results that are right to a pixel."""
    return [
        {
            "image_id": image_id(number),
            "category_id": category_id(index),
            "bbox": [x0 + 1, y0, x1 - x0 - 1, y1 - y0],
            "score": score,
        }
        for number, own in enumerate(true_rows())
        for x0, y0, x1, y1, index in own
    ]


def saved(path, fields):
    path.write_text(json.dumps(fields))
    return path

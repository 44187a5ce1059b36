"""An encoder with a switch for each mistake, in plain Python, that shares no code with the product."""

import json
import math
from pathlib import Path

import numpy as np

from yolo_viz import Scene, load_scene

CASES = Path(__file__).parent / "cases"
VARIANTS = {
    "flip-not-applied": [True],
    "vertical-flip-not-applied": [True],
    "width-height-divisor-swapped": [True],
    "divided-by-width": [True],
    "boxes-not-resized": [224, 256, 320, 416, 448, 512, 608, 640],
    "corner-as-centre": [True],
    "corners-as-size": [True],
    "cell-rounded": [round, math.ceil],
    "offset-not-cell-relative": ["image", "cell", "pixels"],
    "size-wrong-unit": ["image", "cell", "pixels"],
    "sqrt-missing": [True],
    "sqrt-twice": [True],
    "xy-swapped": [True],
    "wh-swapped": [True],
    "rows-cols-swapped": [True],
    "class-off-by-one": [1, -1],
    "collision-mixed": [True],
}


def load_case(name):
    expected = json.loads((CASES / name / "expected.json").read_text())
    scene, target = load_scene(CASES / name / "scene.json"), np.load(CASES / name / "target.npy")
    return scene, target, expected["layout"], expected["mistakes"]


def make_scene(*boxes, size=(700, 490), classes=3, grid=7):
    """Boxes are (x0, y0, x1, y1, class)."""
    return Scene(
        width=size[0],
        height=size[1],
        grid=grid,
        classes=[f"c{index}" for index in range(classes)],
        boxes=[{"xyxy": box[:4], "class": box[4]} for box in boxes],
    )


def encode(scene, layout, wrong=None, rng=None):
    """Raises IndexError when a mistake leaves the grid or the class list. `rng` decides ties."""
    wrong = wrong or {}
    W, H, S, C = scene.width, scene.height, scene.grid, len(scene.classes)
    units = {"image": (1, 1), "cell": (S, S), "pixels": layout.get("input_size", (W, H))}
    cells = {}
    for index in rng.permutation(len(scene.boxes)) if rng else range(len(scene.boxes)):
        x0, y0, x1, y1 = scene.boxes[index].xyxy
        if "flip-not-applied" in wrong:
            x0, x1 = W - x1, W - x0
        if "vertical-flip-not-applied" in wrong:
            y0, y1 = H - y1, H - y0
        across, down = (H, W) if "width-height-divisor-swapped" in wrong else (W, H)
        down = W if "divided-by-width" in wrong else down
        if "boxes-not-resized" in wrong:
            across = down = wrong["boxes-not-resized"]
        u, v = (x0 + x1) / 2 / across, (y0 + y1) / 2 / down
        a, b = (x1 - x0) / across, (y1 - y0) / down
        if "corner-as-centre" in wrong:
            u, v = x0 / across, y0 / down
        if "corners-as-size" in wrong:
            a, b = x1 / across, y1 / down
        earlier_on_border = rng and rng.random() < 0.5
        pick = wrong.get(
            "cell-rounded", (lambda p: max(math.ceil(p) - 1, 0)) if earlier_on_border else math.floor
        )
        column, row = pick(u * S), pick(v * S)
        k = scene.boxes[index].class_index + wrong.get("class-off-by-one", 0)
        if not (0 <= column < S and 0 <= row < S and 0 <= k < C):
            raise IndexError("off the grid or the class list")

        if layout["xy"] in ("image", "pixels") or "offset-not-cell-relative" in wrong:
            unit = units[
                layout["xy"] if layout["xy"] in ("image", "pixels") else wrong["offset-not-cell-relative"]
            ]
            x, y = u * unit[0], v * unit[1]
        elif layout["xy"] == "cell":
            x, y = u * S - column, v * S - row
        else:
            x, y = u - column / S, v - row / S
        unit = units[wrong.get("size-wrong-unit", layout["wh"].removeprefix("sqrt-"))]
        roots = (layout["wh"] == "sqrt-image" and "sqrt-missing" not in wrong) + ("sqrt-twice" in wrong)
        w, h = (a * unit[0]) ** 0.5**roots, (b * unit[1]) ** 0.5**roots
        if "xy-swapped" in wrong:
            x, y = y, x
        if "wh-swapped" in wrong:
            w, h = h, w
        if ("rows-cols-swapped" in wrong) != layout.get("columns_first", False):
            row, column = column, row
        earlier = (
            cells[row, column]["classes"] if (row, column) in cells and "collision-mixed" in wrong else 0
        )
        bits = np.maximum(np.eye(C)[k], earlier)
        cells[row, column] = {
            "x": x,
            "y": y,
            "w": w,
            "h": h,
            "conf": 1,
            "unused": 0,
            "classes": bits,
            "class-index": k,
        }

    target = np.zeros((S, S, sum(C if block == "classes" else 1 for block in layout["channels"])), np.float32)
    for cell, blocks in cells.items():
        target[cell] = np.hstack([blocks[block] for block in layout["channels"]])
    return target.transpose(2, 0, 1) if layout.get("channels_first") else target

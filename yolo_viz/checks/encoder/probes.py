"""Scenes built so that no mistake can hide: not square, off the diagonal, with shared cells and borders.

Corners and centres lie on whole pixels, so that rounding them changes nothing.
"""

import random
from collections.abc import Sequence

from yolo_viz import limits
from yolo_viz.io.json_files import validate
from yolo_viz.layouts.layout import Layout
from yolo_viz.scene.model import Scene

# Centre x, centre y, width and height, as fractions of the image.
Shape = tuple[float, float, float, float]

_CENTRAL: list[Shape] = [(0.26, 0.61, 0.21, 0.37), (0.63, 0.37, 0.43, 0.17), (0.39, 0.25, 0.13, 0.29)]
_OUTER: list[Shape] = [
    (0.04, 0.06, 0.08, 0.12),
    (0.97, 0.05, 0.06, 0.10),
    (0.06, 0.96, 0.12, 0.08),
    (0.95, 0.98, 0.10, 0.04),
    (0.5, 0.5, 1.0, 1.0),
]
_TINY: list[Shape] = [
    (0.21, 0.64, 0.012, 0.016),
    (0.78, 0.22, 0.31, 0.24),
    (0.48, 0.08, 0.012, 0.11),
    (0.66, 0.79, 0.17, 0.016),
    (0.09, 0.36, 0.028, 0.021),
]
_CROWD = 49  # a full 7x7 grid: past any cap on boxes that loses objects of ordinary pictures
# Small enough that the central boxes stay on the grid even when divided by 224.
_WIDE, _TALL = (210, 170), (165, 205)


def _in_one_cell(grid: int) -> list[Shape]:
    """Three boxes that still share a cell when the centre is rounded, mirrored or wrongly divided."""
    u, v = (int(0.6 * grid) + 0.31) / grid, (int(0.45 * grid) + 0.68) / grid
    return [(u + step / grid, v + step / grid, 0.3 - step, 0.2 + step) for step in (0, 0.02, 0.04)]


def _on_borders(grid: int) -> list[Shape]:
    low, high = max(grid // 3, 1) / max(grid, 2), max(2 * grid // 3, 1) / max(grid, 2)
    return [(low, 0.79, 0.25, 0.125), (0.83, low, 0.125, 0.25), (high, high, 0.25, 0.375)]


def _crowd(grid: int, class_count: int) -> list[Shape]:
    """Boxes of many shapes, each in a cell of its own, in no order."""
    room = limits.BOX_CELL_VALUES // (grid**2 * (class_count + 5))
    rng, side = random.Random(0), min(grid, 7)
    shapes = []
    for cell in rng.sample(range(side**2), min(_CROWD, side**2, room)):
        u, v = (
            (int((index + 0.5) / side * grid) + rng.uniform(0.3, 0.7)) / grid for index in divmod(cell, side)
        )
        a, b = (rng.uniform(0.05, max(0.05, min(0.6, 2 * centre, 2 - 2 * centre))) for centre in (u, v))
        shapes.append((u, v, a, b))
    return shapes


def _like_anchors(layout: Layout, size: tuple[int, int]) -> list[Shape]:
    """A box a little unlike each anchor."""
    width, height = layout.input_size or size
    rng, shapes = random.Random(0), []
    for w, h in (anchor for scale in layout.anchors for anchor in scale):
        a, b = min(1.07 * w / width, 0.95), min(0.94 * h / height, 0.95)
        shapes.append((rng.uniform(a / 2, 1 - a / 2), rng.uniform(b / 2, 1 - b / 2), a, b))
    return shapes


def _ends(side: int, centre: float, extent: float) -> tuple[int, int]:
    """Off the far edge, which some encoders clip to the last pixel."""
    middle = max(min(round(side * centre), side - 2), 1)
    half = max(min(round(side * extent / 2), middle, side - 1 - middle), 1)
    return middle - half, middle + half


def _scene(
    size: tuple[int, int], shapes: Sequence[Shape], indices: Sequence[int], classes: Sequence[str], grid: int
) -> Scene:
    width, height = size
    boxes = []
    for number, (u, v, a, b) in enumerate(shapes):
        (x0, x1), (y0, y1) = _ends(width, u, a), _ends(height, v, b)
        boxes.append({"xyxy": [x0, y0, x1, y1], "class": indices[number % len(indices)]})
    fields = {"width": width, "height": height, "classes": classes, "grid": grid, "boxes_per_cell": 1}
    return validate(Scene, fields | {"boxes": boxes}, "the probe scene")


def _suited(size: tuple[int, int], layout: Layout | None) -> tuple[int, int]:
    """An encoder with strides may take only sizes that they divide."""
    step = max(layout.strides, default=1) if layout else 1
    return max(round(size[0] / step), 1) * step, max(round(size[1] / step), 1) * step


def _inner_classes(count: int, at_least: int) -> Sequence[int]:
    """Classes that stay on the list when off by one, if there are enough of them."""
    return range(1, count - 1) if count - 2 >= at_least else range(count)


def probe_scenes(
    classes: Sequence[str], grid: int, size: tuple[int, int] | None = None, layout: Layout | None = None
) -> dict[str, Scene]:
    """Scenes by name. The first ones keep every known mistake on the grid."""
    last = len(classes) - 1
    inner = _inner_classes(len(classes), 1)
    plans = {
        "wide image": (_WIDE, _CENTRAL, inner if last > 1 else [0]),
        "tall image": (_TALL, _CENTRAL[::-1], inner if last > 1 else [last]),
        "shared cell, low classes": (_WIDE, _in_one_cell(grid), [0, min(1, last)]),
        "shared cell, high classes": (_TALL, _in_one_cell(grid), [last, max(last - 1, 0)]),
        "centres on borders": ((64 * grid, 48 * grid), _on_borders(grid), inner),
        "image edges": ((500, 375), _OUTER, inner),
        "first and last class": ((448, 448), _CENTRAL[:2], [0, last]),
        "crowded image": ((640, 480), _crowd(grid, len(classes)), inner),
        "tiny boxes": ((500, 375), _TINY, inner),
        "no objects": ((500, 375), [], inner),
    }
    if layout and layout.anchors:
        plans["every anchor"] = ((512, 416), _like_anchors(layout, size or (512, 416)), inner)
    return {
        name: _scene(size or _suited(own_size, layout), shapes, indices, classes, grid)
        for name, (own_size, shapes, indices) in plans.items()
    }


def revealing_scenes(classes: Sequence[str], grid: int, layout: Layout | None = None) -> list[Scene]:
    """Single scenes on which each mistake shows, and shows differently."""
    (u, v, _, _), _, (near_u, near_v, _, _) = _in_one_cell(grid)
    shapes = [
        (u, v, 0.38, 0.16),
        (near_u, near_v, 0.14, 0.52),
        (0.23, 0.68, 0.22, 0.36),
        (0.405, 0.17, 0.3, 0.2),
    ]
    indices = _inner_classes(len(classes), 2)
    if layout and layout.anchors:
        shapes.append((0.84, 0.77, 0.04, 0.08))  # for the finest scale
    return [
        _scene(_suited(size, layout), shapes, indices, classes, grid) for size in ((500, 375), _WIDE, _TALL)
    ]

"""Scenes built so that no mistake can hide: not square, off the diagonal, with shared cells and borders."""

from collections.abc import Sequence

from yolo_viz.io.json_files import validate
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
# Small enough that the central boxes stay on the grid even when divided by 224.
_WIDE, _TALL = (210, 170), (165, 205)


def _in_one_cell(grid: int) -> list[Shape]:
    """Three boxes that still share a cell when the centre is rounded, mirrored or wrongly divided."""
    u, v = (int(0.6 * grid) + 0.31) / grid, (int(0.45 * grid) + 0.68) / grid
    return [(u + step / grid, v + step / grid, 0.3 - step, 0.2 + step) for step in (0, 0.02, 0.04)]


def _on_borders(grid: int) -> list[Shape]:
    low, high = max(grid // 3, 1) / max(grid, 2), max(2 * grid // 3, 1) / max(grid, 2)
    return [(low, 0.79, 0.25, 0.125), (0.83, low, 0.125, 0.25), (high, high, 0.25, 0.375)]


def _scene(
    size: tuple[int, int], shapes: Sequence[Shape], indices: Sequence[int], classes: Sequence[str], grid: int
) -> Scene:
    width, height = size
    boxes = [
        {
            "xyxy": [
                round(side * (centre + sign * extent / 2), 3)
                for sign in (-1, 1)
                for side, centre, extent in ((width, u, a), (height, v, b))
            ],
            "class": indices[number % len(indices)],
        }
        for number, (u, v, a, b) in enumerate(shapes)
    ]
    fields = {"width": width, "height": height, "classes": classes, "grid": grid, "boxes_per_cell": 1}
    return validate(Scene, fields | {"boxes": boxes}, "the probe scene")


def _inner_classes(count: int, at_least: int) -> Sequence[int]:
    """Classes that stay on the list when off by one, if there are enough of them."""
    return range(1, count - 1) if count - 2 >= at_least else range(count)


def probe_scenes(classes: Sequence[str], grid: int, size: tuple[int, int] | None = None) -> dict[str, Scene]:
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
        "no objects": ((500, 375), [], inner),
    }
    return {
        name: _scene(size or own_size, shapes, indices, classes, grid)
        for name, (own_size, shapes, indices) in plans.items()
    }


def revealing_scenes(classes: Sequence[str], grid: int) -> list[Scene]:
    """Single scenes on which each mistake shows, and shows differently."""
    (u, v, _, _), _, (near_u, near_v, _, _) = _in_one_cell(grid)
    shapes = [
        (u, v, 0.38, 0.16),
        (near_u, near_v, 0.14, 0.52),
        (0.23, 0.68, 0.22, 0.36),
        (0.405, 0.17, 0.3, 0.2),
    ]
    indices = _inner_classes(len(classes), 2)
    return [_scene(size, shapes, indices, classes, grid) for size in ((500, 375), _WIDE, _TALL)]

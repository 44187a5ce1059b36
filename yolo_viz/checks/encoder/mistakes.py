"""The catalogue of encoder mistakes. To add one, add an entry: `Draft` lists the steps that it can replace.

In the formulas the image is W x H, the grid S x S, and a box x0, y0, x1, y1 has class k.
"""

import copyreg
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from yolo_viz.checks.encoder.draft import Draft, Slip, root
from yolo_viz.layouts.layout import Layout

UNEXPLAINED = "unexplained"
INPUT_SIDES = (224, 256, 320, 416, 448, 512, 608, 640)

Wrong = Callable[[Draft], Any]


@dataclass(frozen=True)
class Mistake:
    code: str
    explanation: str  # follows "The tensor is wrong: "
    formula: str  # the right one
    step: str
    wrong: Wrong | Mapping[str, Wrong]  # or several variants, by name
    applies: Callable[[Layout], bool] = lambda layout: True
    rare: bool = False  # when it ties with a commoner mistake, it is the alternative

    @property
    def slips(self) -> list[Slip]:
        variants = self.wrong if isinstance(self.wrong, Mapping) else {"": self.wrong}
        return [Slip(self.step, wrong, self.code, name) for name, wrong in variants.items()]


def _mirrored(axis: int, draft: Draft) -> np.ndarray:
    corners = draft.corners.copy()
    corners[:, [axis + 2, axis]] = draft.setup.image_size[axis] - corners[:, [axis, axis + 2]]
    return corners


def _constant(side: int) -> Wrong:
    return lambda d: np.full(2, side)


def _in_each_unit(step: str) -> dict[str, Wrong]:
    def scaled(unit: str, draft: Draft) -> np.ndarray:
        return getattr(draft, step) * draft.setup.units[unit]

    names = {"image": "as fractions of the image", "cell": "in cells", "pixels": "in pixels"}
    return {name: partial(scaled, unit) for unit, name in names.items()}


_CATALOGUE = (
    Mistake(
        "flip-not-applied",
        "the image was mirrored left to right, but its boxes were not",
        "on a flip: x0, x1 = W - x1, W - x0",
        "corners",
        partial(_mirrored, 0),
    ),
    Mistake(
        "vertical-flip-not-applied",
        "the image was turned upside down, but its boxes were not",
        "on a vertical flip: y0, y1 = H - y1, H - y0",
        "corners",
        partial(_mirrored, 1),
        rare=True,
    ),
    Mistake(
        "width-height-divisor-swapped",
        "x was divided by the image's height and y by its width",
        "H, W = image.shape[:2]; u = cx / W; v = cy / H",
        "divisors",
        lambda d: d.divisors[::-1],
    ),
    Mistake(
        "divided-by-width",
        "y and the box's height were divided by the image's width as well",
        "v = cy / H; b = (y1 - y0) / H",
        "divisors",
        lambda d: np.array([d.divisors[0], d.setup.image_size[0]]),
        rare=True,
    ),
    Mistake(
        "boxes-not-resized",
        "boxes in the original image's pixels were divided by the network's input size",
        "u = cx / W; v = cy / H, with W and H from before the resize",
        "divisors",
        {f"by {side}": _constant(side) for side in INPUT_SIDES},
    ),
    Mistake(
        "corner-as-centre",
        "each box's top-left corner was taken for its centre",
        "u = (x0 + x1) / 2 / W; v = (y0 + y1) / 2 / H",
        "centre",
        lambda d: d.corners[:, :2] / d.divisors,
    ),
    Mistake(
        "corners-as-size",
        "each box's bottom-right corner was stored as its width and height",
        "a = (x1 - x0) / W; b = (y1 - y0) / H",
        "extent",
        lambda d: d.corners[:, 2:] / d.divisors,
    ),
    Mistake(
        "cell-rounded",
        "the cell was found by rounding, not by floor",
        "column = floor(u * S); row = floor(v * S)",
        "position",
        {"to the nearest": lambda d: np.round(d.position), "upwards": lambda d: np.ceil(d.position)},
    ),
    Mistake(
        "offset-not-cell-relative",
        "x and y were measured from the image's corner, not from the cell's",
        "x = u * S - column; y = v * S - row",
        "xy",
        _in_each_unit("centre"),
        applies=lambda layout: layout.xy in ("cell", "offset-image"),
    ),
    Mistake(
        "size-wrong-unit",
        "width and height are in another unit than the layout's",
        "image: w = a; cell: w = a * S; pixels: w = a * W, where a = (x1 - x0) / W",
        "size",
        _in_each_unit("extent"),
    ),
    Mistake(
        "sqrt-missing",
        "the square root of width and height was not taken",
        "w = sqrt(a); h = sqrt(b)",
        "wh",
        lambda d: d.size,
        applies=lambda layout: layout.wh == "sqrt-image",
    ),
    Mistake(
        "sqrt-twice",
        "width and height went through one square root more than the layout has",
        "take the root once: in the target (sqrt-image) or in the loss, never in both",
        "wh",
        lambda d: root(d.wh),
    ),
    Mistake(
        "xy-swapped",
        "x and y changed places",
        "x comes from x0, x1 and the column; y from y0, y1 and the row",
        "xy",
        lambda d: d.xy[..., ::-1],
    ),
    Mistake(
        "wh-swapped",
        "width and height changed places",
        "w comes from x1 - x0; h from y1 - y0",
        "wh",
        lambda d: d.wh[..., ::-1],
    ),
    Mistake(
        "rows-cols-swapped",
        "the grid's row and column indices changed places",
        "target[row, column], where row = floor(v * S), unless the layout has columns first",
        "place",
        lambda d: d.place[..., ::-1],
    ),
    Mistake(
        "class-off-by-one",
        "every class is off by one",
        "classes[k] = 1, with k counted from 0",
        "class_index",
        {"too high": lambda d: d.class_index + 1, "too low": lambda d: d.class_index - 1},
    ),
    Mistake(
        "collision-mixed",
        "a shared cell holds the box of one object and the class bits of all",
        "target[row, column] = 0 before writing an object, or skip a cell that is taken",
        "keeps_class_bits",
        lambda d: True,
    ),
)
MISTAKES = {mistake.code: mistake for mistake in _CATALOGUE}


def _slip(code: str, variant: str) -> Slip:
    return next(slip for slip in MISTAKES[code].slips if slip.variant == variant)


# By name, since a lambda cannot be pickled.
copyreg.pickle(Slip, lambda slip: (_slip, (slip.code, slip.variant)))


def slips_in(layout: Layout) -> list[Slip]:
    """Every variant of every mistake that this layout allows, in the order in which they apply."""
    return [slip for mistake in MISTAKES.values() if mistake.applies(layout) for slip in mistake.slips]

"""The catalogue of encoder mistakes. To add one, add an entry: `Draft` lists the steps that it can replace.

In the formulas the image is W x H, the grid S x S, and a box x0, y0, x1, y1 has class k.
"""

import copyreg
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from yolo_viz.checks.encoder.draft import AnchorSizes, Draft, ScaleOrder, Slip
from yolo_viz.checks.encoder.setup import INPUT_SIDES
from yolo_viz.geometry import Resize
from yolo_viz.layouts.layout import Layout
from yolo_viz.layouts.units import curved

UNEXPLAINED = "unexplained"

Wrong = Callable[[Draft], Any]


@dataclass(frozen=True)
class Mistake:
    code: str
    title: str  # as a choice in the exercise
    explanation: str  # follows "The tensor is wrong: "
    formula: str  # the right one
    step: str
    wrong: Wrong | Mapping[str, Wrong]  # or several variants, by name
    applies: Callable[[Layout], bool] = lambda layout: True
    rare: bool = False  # when it ties with a commoner mistake, it is the alternative
    vague: bool = False  # it stands for a whole kind of mistake, so any other that fits is named instead

    @cached_property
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
        return getattr(draft, step) * draft.units.span(unit)

    names = {"image": "as fractions of the image", "cell": "in cells", "pixels": "in pixels"}
    return {name: partial(scaled, unit) for unit, name in names.items()}


def _strides(draft: Draft) -> np.ndarray:
    """[anchor, 1] the stride of each anchor's scale."""
    return np.array(draft.setup.layout.strides)[draft.setup.anchor_scales, None]


# What the anchors are, in effect, multiplied by.
_ANCHOR_UNITS: dict[str, Wrong] = {
    "boxes as fractions of the image": lambda d: d.setup.pixels,
    "anchors as fractions of the image": lambda d: 1 / d.setup.pixels,
    "boxes in cells": _strides,
    "anchors in cells": lambda d: 1 / _strides(d),
    "boxes in the coarsest cells": lambda d: _strides(d).max(),
    "anchors in the coarsest cells": lambda d: 1 / _strides(d).max(),
    "boxes in pixels from before the resize": lambda d: d.setup.pixels * d.framing.scale / d.setup.image_size,
}
_ANCHOR_USES = {"": (True, True), ", in choosing one": (True, False), ", in dividing by one": (False, True)}


def _anchors_in(factor: Wrong, uses: tuple[bool, bool], draft: Draft) -> AnchorSizes:
    right = draft.setup.anchor_sizes
    return AnchorSizes(*(right * factor(draft) if is_wrong else right for is_wrong in uses))


def _any_anchor(draft: Draft) -> np.ndarray:
    """Every anchor as a choice, starting with the one after the right one."""
    count = len(draft.setup.anchor_sizes)
    return (draft.anchor[:1] + np.arange(1, count + 1)[:, None, None]) % count


_CATALOGUE = (
    Mistake(
        "flip-not-applied",
        "Image mirrored, boxes not",
        "the image was mirrored left to right, but its boxes were not",
        "on a flip: x0, x1 = W - x1, W - x0",
        "corners",
        partial(_mirrored, 0),
    ),
    Mistake(
        "vertical-flip-not-applied",
        "Image upside down, boxes not",
        "the image was turned upside down, but its boxes were not",
        "on a vertical flip: y0, y1 = H - y1, H - y0",
        "corners",
        partial(_mirrored, 1),
        rare=True,
    ),
    Mistake(
        "width-height-divisor-swapped",
        "x divided by the height, y by the width",
        "x was divided by the image's height and y by its width",
        "H, W = image.shape[:2]; u = cx / W; v = cy / H",
        "divisors",
        lambda d: d.divisors[::-1],
    ),
    Mistake(
        "divided-by-width",
        "Both axes divided by the width",
        "y and the box's height were divided by the image's width as well",
        "v = cy / H; b = (y1 - y0) / H",
        "divisors",
        lambda d: np.array([d.divisors[0], d.setup.image_size[0]]),
        rare=True,
    ),
    Mistake(
        "boxes-not-resized",
        "Divided by the network's input size",
        "boxes in the original image's pixels were divided by the network's input size",
        "u = cx / W; v = cy / H, with W and H from before the resize",
        "divisors",
        {f"by {side}": _constant(side) for side in INPUT_SIDES},
    ),
    Mistake(
        "letterbox-not-applied",
        "Letterbox not applied to the boxes",
        "the image was padded to the input's shape, but its boxes did not follow",
        "x = x * scale + pad_x; y = y * scale + pad_y, where scale = min(input_w / W, input_h / H)",
        "framing",
        {
            "stretched instead": lambda d: Resize(np.ones(2), np.zeros(2)),
            "scaled but not shifted": lambda d: Resize(d.framing.scale, np.zeros(2)),
        },
        applies=lambda layout: bool(layout.letterbox),
    ),
    Mistake(
        "corner-as-centre",
        "Top-left corner taken for the centre",
        "each box's top-left corner was taken for its centre",
        "u = (x0 + x1) / 2 / W; v = (y0 + y1) / 2 / H",
        "centre",
        lambda d: d.outline[:, :2],
    ),
    Mistake(
        "corners-as-size",
        "Bottom-right corner taken for the size",
        "each box's bottom-right corner was stored as its width and height",
        "a = (x1 - x0) / W; b = (y1 - y0) / H",
        "extent",
        lambda d: d.outline[:, 2:],
    ),
    Mistake(
        "anchors-wrong-unit",
        "Anchors in the wrong unit",
        "boxes and anchors were not in the same unit",
        "compare a * input_w, b * input_h with anchors in the input's pixels",
        "anchor_sizes",
        {
            unit + use: partial(_anchors_in, factor, uses)
            for use, uses in _ANCHOR_USES.items()
            for unit, factor in _ANCHOR_UNITS.items()
        },
        applies=lambda layout: bool(layout.anchors),
    ),
    Mistake(
        "wrong-anchor",
        "The wrong anchor",
        "objects went to another anchor than the one that fits them best",
        "anchor = argmax of the IoU of (w, h) with the anchors of all scales, on a shared centre",
        "anchor",
        _any_anchor,
        applies=lambda layout: bool(layout.anchors),
        vague=True,
    ),
    Mistake(
        "scales-wrong-order",
        "Scales in the wrong order",
        "the scales are in the wrong order",
        "array i has strides[i] and anchors[i]: the largest anchors go with the coarsest grid",
        "scale_order",
        {
            "each has the anchors of the opposite one": lambda d: ScaleOrder(anchors_reversed=True),
            "the arrays are listed the other way round": lambda d: ScaleOrder(arrays_reversed=True),
            "the strides are listed the other way round": lambda d: ScaleOrder(True, True),
        },
        applies=lambda layout: len(layout.strides) > 1,
    ),
    Mistake(
        "cell-rounded",
        "Cell found by rounding",
        "the cell was found by rounding, not by floor",
        "column = floor(u * S); row = floor(v * S)",
        "position",
        {"to the nearest": lambda d: np.round(d.position), "upwards": lambda d: np.ceil(d.position)},
    ),
    Mistake(
        "offset-not-cell-relative",
        "x and y not measured within the cell",
        "x and y were measured from the image's corner, not from the cell's",
        "x = u * S - column; y = v * S - row",
        "xy",
        _in_each_unit("centre"),
        applies=lambda layout: layout.xy in ("cell", "offset-image"),
    ),
    Mistake(
        "size-wrong-unit",
        "Sizes in the wrong unit",
        "width and height are in another unit than the layout's",
        "image: w = a; cell: w = a * S; pixels: w = a * W, where a = (x1 - x0) / W",
        "size",
        _in_each_unit("extent"),
    ),
    Mistake(
        "sqrt-missing",
        "Square root missing",
        "the square root of width and height was not taken",
        "w = sqrt(a); h = sqrt(b)",
        "wh",
        lambda d: d.size,
        applies=lambda layout: layout.size_curve == "sqrt",
    ),
    Mistake(
        "log-missing",
        "Logarithm missing",
        "the natural logarithm of width and height was not taken",
        "w = ln(width / unit); h = ln(height / unit)",
        "wh",
        {
            "none at all": lambda d: d.size,
            "base 10": lambda d: d.wh / np.log(10),
            "base 2": lambda d: d.wh / np.log(2),
        },
        applies=lambda layout: layout.size_curve == "log",
    ),
    Mistake(
        "sqrt-twice",
        "One square root too many",
        "width and height went through one square root more than the layout has",
        "take the root once: in the target (sqrt-image) or in the loss, never in both",
        "wh",
        lambda d: curved(d.wh, "sqrt"),
        applies=lambda layout: layout.size_curve != "log",
    ),
    Mistake(
        "xy-swapped",
        "x and y swapped",
        "x and y changed places",
        "x comes from x0, x1 and the column; y from y0, y1 and the row",
        "xy",
        lambda d: d.xy[..., ::-1],
    ),
    Mistake(
        "wh-swapped",
        "Width and height swapped",
        "width and height changed places",
        "w comes from x1 - x0; h from y1 - y0",
        "wh",
        lambda d: d.wh[..., ::-1],
    ),
    Mistake(
        "rows-cols-swapped",
        "Rows and columns swapped",
        "the grid's row and column indices changed places",
        "target[row, column], where row = floor(v * S), unless the layout has columns first",
        "place",
        lambda d: d.place[..., ::-1],
    ),
    Mistake(
        "class-off-by-one",
        "Classes off by one",
        "every class is off by one",
        "classes[k] = 1, with k counted from 0",
        "class_index",
        {"too high": lambda d: d.class_index + 1, "too low": lambda d: d.class_index - 1},
        applies=lambda layout: not layout.any_class_order,
    ),
    Mistake(
        "collision-mixed",
        "Two classes in a shared cell",
        "a shared cell holds the box of one object and the class bits of all",
        "target[row, column] = 0 before writing an object, or skip a cell that is taken",
        "keeps_class_bits",
        lambda d: True,
        applies=lambda layout: not layout.anchors,
    ),
)
MISTAKES = {mistake.code: mistake for mistake in _CATALOGUE}


def _slip(code: str, variant: str) -> Slip:
    return next(slip for slip in MISTAKES[code].slips if slip.variant == variant)


# By name, since a lambda cannot be pickled.
copyreg.pickle(Slip, lambda slip: (_slip, (slip.code, slip.variant)))


def slips_in(layout: Layout) -> list[Slip]:
    """Every variant of every mistake that this layout allows, in the order in which they apply."""
    slips = [slip for mistake in MISTAKES.values() if mistake.applies(layout) for slip in mistake.slips]
    if layout.size_base == "anchor":
        return slips
    # Nothing is divided by an anchor, so there is only one use to go wrong.
    return [slip for slip in slips if slip.step != "anchor_sizes" or slip.variant in _ANCHOR_UNITS]

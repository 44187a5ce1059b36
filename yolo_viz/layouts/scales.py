"""Read tensors that have an array for each scale, in the forms that frameworks give them."""

import math
import re
from collections.abc import Mapping, Sequence
from itertools import islice, pairwise

import numpy as np

from yolo_viz import limits
from yolo_viz.errors import InputError
from yolo_viz.layouts.layout import Layout
from yolo_viz.layouts.reading import GivenTensor, one_of_batch, shapes_of
from yolo_viz.layouts.slots import Slots

Shape = tuple[int, ...]  # rows, columns, anchors, channels

# Axes are rows, columns, anchors and depth. Letters that stand together share one axis. The likeliest first.
_CHANNELS_LAST = ("r c a d", "r c ad", "a r c d", "rc a d", "rca d", "rcad")
_CHANNELS_FIRST = ("ad r c", "a d r c", "ad rc", "adrc")
_NUMBERED = re.compile(r"(arr_)?\d+")  # from a list or a tuple, so that the order means something
_ARRAYS_TRIED = 16
_MOST_OBLONG = 2  # past this, two axes are likelier to be something other than rows and columns


def _forms(layout: Layout) -> tuple[str, ...]:
    return _CHANNELS_FIRST if layout.channels_first else _CHANNELS_LAST


def _as_batch(array: np.ndarray, shape: Shape, layout: Layout, forms: Sequence[str]) -> np.ndarray | None:
    """[batch, row, column, anchor, channel], if the array is one of `forms` of `shape`."""
    sizes = dict(zip("rcad", shape, strict=True))
    for form in forms:
        form = form.translate(str.maketrans("rc", "cr")) if layout.columns_first else form
        wanted = tuple(math.prod(sizes[axis] for axis in group) for group in form.split())
        if array.size and wanted in (array.shape, array.shape[1:]):
            axes = form.replace(" ", "")
            split = array.reshape(-1, *(sizes[axis] for axis in axes))
            return split.transpose(0, *(axes.index(axis) + 1 for axis in "rcad"))
    return None


def _cut_into_scales(array: np.ndarray, shapes: Sequence[Shape], layout: Layout) -> list[np.ndarray] | None:
    """Of one array that lists the slots of all scales."""
    counts = [math.prod(shape[:3]) for shape in shapes]
    listed = _as_batch(array, (sum(counts), 1, 1, shapes[0][3]), layout, _forms(layout))
    if listed is None:
        return None
    parts = np.split(listed, np.cumsum(counts)[:-1], axis=1)
    return [part.reshape(-1, *shape) for part, shape in zip(parts, shapes, strict=True)]


def read_scales(
    arrays: Mapping[str, np.ndarray], shapes: Sequence[Shape], layout: Layout, may_be_joined: bool = True
) -> tuple[list[np.ndarray], bool] | None:
    """A batch of each shape, and whether they came in that order. None if some scale has no array."""
    # One form for all goes first: 3 x 3 cells of 3 anchors have two, and the other scales tell which.
    for forms in (*([form] for form in _forms(layout)), _forms(layout)):
        chosen: dict[str, np.ndarray] = {}
        for shape in shapes:
            readings = (
                (key, _as_batch(arrays[key], shape, layout, forms)) for key in arrays if key not in chosen
            )
            chosen |= list(islice(((key, batch) for key, batch in readings if batch is not None), 1))
        if len(chosen) == len(shapes):
            is_listed = all(map(_NUMBERED.fullmatch, chosen))
            return list(chosen.values()), not is_listed or list(chosen) == [
                key for key in arrays if key in chosen
            ]
    joined = (_cut_into_scales(array, shapes, layout) for array in arrays.values() if may_be_joined)
    return next(((scales, True) for scales in joined if scales), None)


def input_pixels(layout: Layout, image_size: Sequence[int]) -> np.ndarray:
    """The width and height in which the layout counts pixels."""
    return np.array(layout.input_size or ([max(image_size)] * 2 if layout.letterbox else image_size), float)


def _input_sizes(arrays: Mapping[str, np.ndarray], layout: Layout) -> list[tuple[int, int]]:
    """The sizes of input that the arrays' shapes suggest."""
    grids = []
    for array in islice(arrays.values(), _ARRAYS_TRIED):
        grids += [pair if layout.columns_first else pair[::-1] for pair in pairwise(array.shape)]
        grids += [(math.isqrt(length), math.isqrt(length)) for length in array.shape]
    sizes = [(columns * stride, rows * stride) for columns, rows in grids for stride in layout.strides]
    return [size for size in sizes if 0 < max(size) <= min(_MOST_OBLONG * min(size), limits.IMAGE_SIDE)]


def _shapes(layout: Layout, image_size: Sequence[int], class_count: int) -> list[Shape]:
    slots = Slots.of(layout, 0, input_pixels(layout, image_size))
    return [(*shape, len(layout.roles(class_count))) for shape in slots.shapes]


def strided_batches(
    arrays: Mapping[str, np.ndarray], layout: Layout, image_size: Sequence[int], class_count: int
) -> tuple[Layout, list[np.ndarray], bool] | None:
    """`read_scales` for a layout with strides. If the shapes show a resize, the layout gets that size."""
    sizes = (layout.input_size,) if layout.input_size else (None, *_input_sizes(arrays, layout))
    for size in dict.fromkeys(sizes):
        sized = layout.model_copy(update={"input_size": size})
        if found := read_scales(arrays, _shapes(sized, image_size, class_count), sized):
            return sized, *found
    return None


def read_strided_target(
    arrays: Mapping[str, np.ndarray], layout: Layout, image_size: Sequence[int], class_count: int, name: str
) -> tuple[Layout, GivenTensor]:
    found = strided_batches(arrays, layout, image_size, class_count)
    if found is None:
        expected = ", ".join(map(str, _shapes(layout, image_size, class_count)))
        raise InputError(
            f"{name}: cannot judge shape {shapes_of(arrays)}; expected {expected} "
            f"for strides {', '.join(map(str, layout.strides))} and {class_count} classes in this layout"
        )
    layout, batches, in_order = found
    scales = [one_of_batch(batch, layout, name) for batch in batches]
    values = np.concatenate([scale.reshape(-1, scale.shape[-1]) for scale in scales], dtype=np.float64)
    return layout, GivenTensor(values, batches[0].dtype, in_order)


def as_stored_scale(values: np.ndarray, layout: Layout) -> np.ndarray:
    """A [row, column, anchor, channel] tensor with its axes in the layout's order."""
    values = values.swapaxes(0, 1) if layout.columns_first else values
    if layout.channels_first or not layout.anchors:
        values = values.reshape(*values.shape[:2], -1)
    return np.ascontiguousarray(np.moveaxis(values, -1, 0) if layout.channels_first else values, np.float32)

"""From arrays as people have them (batched, flat, channels first, in parts) to one [row, column, channel]."""

import contextlib
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, islice
from typing import Any

import numpy as np

from yolo_viz.errors import InputError
from yolo_viz.layouts.layout import BOX, Layout

TOLERANCE = 1e-4  # relative, above 1
_HALF_PRECISION = {"float16": 2.0**-10, "bfloat16": 2.0**-7}
_SIGNIFICANT_BITS = (8, 11)  # of bfloat16 and float16
_ARRAYS_NAMED = 8


@dataclass(frozen=True, eq=False)
class GivenTensor:
    """Someone's tensor, as float64 [row, column, channel]; or [slot, channel] if its layout has strides."""

    values: np.ndarray
    dtype: np.dtype  # what it came as
    in_order: bool = True  # whether its scales came in the layout's order

    @property
    def tolerance(self) -> float:
        return _HALF_PRECISION.get(self.dtype.name, TOLERANCE)

    @property
    def is_half_precision(self) -> bool:
        return self.dtype.name in _HALF_PRECISION or self._rounded_to_bits is not None

    def agree(self, found: np.ndarray, expected: np.ndarray | float) -> np.ndarray:
        """Elementwise. Not-a-number agrees with nothing."""
        slack: np.ndarray | float = self.tolerance * np.maximum(1, np.abs(expected))
        if self._rounded_to_bits:
            half_of_last_bit = np.ldexp(0.5, np.frexp(expected)[1] - self._rounded_to_bits)
            slack = slack + np.where(expected == 0, 0, half_of_last_bit)
        return np.abs(found - expected) <= slack

    @cached_property
    def _rounded_to_bits(self) -> int | None:
        """A half-precision tensor is often widened to be saved. Its values still show what it was."""
        if self.dtype.kind != "f" or self.dtype.name in _HALF_PRECISION:
            return None
        digits = np.frexp(self.values[np.isfinite(self.values) & (self.values != 0)])[0]
        return next((bits for bits in _SIGNIFICANT_BITS if not (np.ldexp(digits, bits) % 1).any()), None)


def as_arrays(tensor: Any, name: str) -> dict[str, np.ndarray]:
    """NumPy arrays by name, from a tensor of any framework, nested lists, or a tuple or dict of those."""
    if isinstance(tensor, tuple) or (isinstance(tensor, list) and _differ_in_shape(tensor)):
        tensor = dict(enumerate(tensor))
    parts = tensor if isinstance(tensor, Mapping) else {"": tensor}
    arrays = {str(key): array for key, part in parts.items() if (array := _as_array(part)) is not None}
    if not arrays:
        raise InputError(f"{name}: a {type(tensor).__name__} that holds no regular array of real numbers")
    return arrays


def _differ_in_shape(parts: list[Any]) -> bool:
    return len({tuple(getattr(part, "shape", ())) for part in parts}) > 1


def _as_array(part: Any) -> np.ndarray | None:
    with contextlib.suppress(ValueError, TypeError):
        if hasattr(part, "detach"):  # PyTorch converts only what is on the CPU and needs no gradient
            part = part.detach().cpu()
        if str(getattr(part, "dtype", "")) == "torch.bfloat16":  # which NumPy has no type for
            part = part.float()
        array = np.asarray(part.numpy() if hasattr(part, "numpy") else part)
        if array.dtype.kind in "fiub" or array.dtype.name in _HALF_PRECISION:
            return array
    return None


def _readings(array: np.ndarray, grid: int, channels_first: bool) -> Iterator[np.ndarray]:
    """Each way to read an array as [batch, cell, channel], the likeliest first."""
    if array.size == 0:
        return
    for cell_axes in ((grid, grid), (grid**2,), ()):  # the last is flat, as darknet's
        for batch_axes in range(min(2, array.ndim)):
            batch, rest = math.prod(array.shape[:batch_axes]), array.shape[batch_axes:]
            start = len(rest) - len(cell_axes) if channels_first else 0
            on_grid = rest[start:][: len(cell_axes)] == cell_axes and len(rest) <= len(cell_axes) + 2
            if not (on_grid if cell_axes else len(rest) == 1 and rest[0] % grid**2 == 0):
                continue
            if channels_first:
                yield array.reshape(batch, -1, grid**2).swapaxes(1, 2)
            else:
                yield array.reshape(batch, grid**2, -1)


def batches(
    arrays: Mapping[str, np.ndarray], grid: int, channels_first: bool
) -> list[tuple[str, np.ndarray]]:
    """Every [batch, cell, channel] tensor that the arrays could be: each alone, then all joined in order."""
    found = {key: list(_readings(array, grid, channels_first)) for key, array in arrays.items()}
    alone = [(key, reading) for key, readings in found.items() for reading in readings]
    parts = [readings[0] for readings in found.values() if readings]
    if len(parts) > 1 and len({len(part) for part in parts}) == 1:
        return [*alone, ("", np.concatenate(parts, axis=-1))]
    return alone


def batch_size(arrays: Mapping[str, np.ndarray], layout: Layout, grid: int, class_count: int) -> int:
    """How many targets of the layout's shape the arrays hold; failing that, of any depth."""
    depth = len(layout.roles(class_count))
    found = [
        batch for _, batch in batches(arrays, grid, layout.channels_first) if batch.shape[-1] >= len(BOX)
    ]
    return len(min(found, key=lambda batch: batch.shape[-1] != depth, default=()))


def read_target(
    arrays: Mapping[str, np.ndarray], layout: Layout, grid: int, class_count: int, name: str
) -> GivenTensor:
    """The one tensor among `arrays` that has the layout's shape."""
    depth = len(layout.roles(class_count))
    fitting: dict[str, np.ndarray] = {}
    for key, batch in batches(arrays, grid, layout.channels_first):
        if batch.shape[-1] == depth:
            fitting.setdefault(key, batch)
    if not fitting:
        raise InputError(f"{name}: {_wrong_shape(arrays, layout, grid, class_count)}")
    if len(fitting) > 1:
        raise InputError(f"{name}: several arrays have the shape of a target; pick one of {_listed(fitting)}")
    [batch] = fitting.values()
    values = one_of_batch(batch, layout, name).astype(np.float64)
    values = (_from_blocks(values, layout, class_count) if layout.in_blocks else values).reshape(
        grid, grid, -1
    )
    return GivenTensor(values.swapaxes(0, 1) if layout.columns_first else values, batch.dtype)


def one_of_batch(batch: np.ndarray, layout: Layout, name: str) -> np.ndarray:
    if layout.batch_index is None and len(batch) > 1:
        raise InputError(
            f"{name}: a batch of {len(batch)} where one image is expected; give the batch index of this scene"
        )
    if (layout.batch_index or 0) >= len(batch):
        raise InputError(f"{name}: no batch index {layout.batch_index} in a batch of {len(batch)}")
    return batch[layout.batch_index or 0]


def block_ends(layout: Layout, class_count: int) -> np.ndarray:
    """The channels before which a run of classes, of confidences or of boxes ends."""
    kinds = ("box" if role in BOX else role for role in layout.roles(class_count))
    return np.cumsum([len(list(run)) for _, run in groupby(kinds)])[:-1]


def _from_blocks(misread: np.ndarray, layout: Layout, class_count: int) -> np.ndarray:
    """[cell, channel], from a flat tensor in blocks that was merely reshaped to that."""
    blocks = np.split(misread.ravel(), block_ends(layout, class_count) * len(misread))
    return np.hstack([block.reshape(len(misread), -1) for block in blocks])


def expected_shape(layout: Layout, grid: int, class_count: int) -> tuple[int, int, int]:
    depth = len(layout.roles(class_count))
    return (depth, grid, grid) if layout.channels_first else (grid, grid, depth)


def shapes_of(arrays: Mapping[str, np.ndarray]) -> str:
    return ", ".join(
        f"{key[:40]} {array.shape}".strip() for key, array in islice(arrays.items(), _ARRAYS_NAMED)
    )


def _listed(arrays: Mapping[str, np.ndarray]) -> str:
    return ", ".join(f"'{key[:40]}'" for key in list(arrays)[:_ARRAYS_NAMED])


def _wrong_shape(arrays: Mapping[str, np.ndarray], layout: Layout, grid: int, class_count: int) -> str:
    depth = len(layout.roles(class_count))
    message = (
        f"cannot judge shape {shapes_of(arrays)}; expected {expected_shape(layout, grid, class_count)} "
        f"for a {grid}x{grid} grid and {class_count} classes in this layout"
    )
    if any(batch.shape[-1] == depth for _, batch in batches(arrays, grid, not layout.channels_first)):
        where = "last" if layout.channels_first else "first"
        return f"{message}. Its channels come {where}: set channels_first to {str(where == 'first').lower()}"
    if sum(array.ndim > 3 for array in arrays.values()) > 1:
        return f"{message}. Anchor targets need a layout with `strides` and `anchors`, as keras-yolo3"
    for array in arrays.values():
        sides = array.shape[-2:] if layout.channels_first else array.shape[-3:-1]
        if len(sides) == 2 and sides[0] == sides[1] != grid:
            return f"{message}. If its grid is {sides[0]}x{sides[0]}, set the grid to {sides[0]}"
    return message

"""A scene's prediction from a NumPy file in someone else's layout."""

import contextlib
from collections.abc import Iterator, Mapping
from itertools import product

import numpy as np

from yolo_viz.errors import InputError
from yolo_viz.families.targets import Guess, targets_of
from yolo_viz.io.arrays import parse_arrays
from yolo_viz.io.json_files import faults_named
from yolo_viz.layouts.layout import BOX, PREDICTION_PRESETS, Layout
from yolo_viz.layouts.reading import batches, one_of_batch, read_target, shapes_of
from yolo_viz.layouts.scales import input_pixels, read_scales
from yolo_viz.layouts.units import Units
from yolo_viz.scene.model import Scene

Arrays = Mapping[str, np.ndarray]

_OWN = "yolo-viz"
_RAW_ORDERS = {
    "Darknet, keras-yolo3, Ultralytics": "x y w h conf classes",
    "Confidence first": "conf x y w h classes",
    "Box last": "conf classes x y w h",
}
_SAVED_HERE = {"total", "labels"}  # the other arrays of Save > Tensors


def has_units(scene: Scene) -> bool:
    """On one S x S grid a prediction has units. With strides it is raw logits, and only order differs."""
    return scene.family.grid_kind == "cells"


def saved_here(arrays: Arrays) -> Arrays:
    """The prediction among the arrays that the board saved, if it did."""
    return {key: arrays[key] for key in arrays if key.startswith("prediction") and set(arrays) >= _SAVED_HERE}


def _own_blocks(scene: Scene) -> list[tuple[str, np.ndarray]]:
    """The blocks of the board's own tensor, each with its channels, in order."""
    *slots, depth = scene.prediction_shapes[0][2:]
    parts = targets_of(scene).parts(np.broadcast_to(np.arange(depth), (1, 1, *[1] * len(slots), depth)))
    named = {"classes": parts.classes, "conf": parts.confidence} | dict(
        zip(BOX, parts.box.values(), strict=True)
    )
    blocks = [(role, np.ravel(channels)) for role, part in named.items() for channels in part[0, 0]]
    return sorted(blocks, key=lambda block: block[1][0])


def own_layout(scene: Scene) -> Layout:
    return Layout(channels=[role for role, _ in _own_blocks(scene)], xy="cell", wh="image")


def _known_layouts(scene: Scene) -> Iterator[tuple[str, Layout]]:
    yield _OWN, (own := own_layout(scene))
    if has_units(scene):
        yield from PREDICTION_PRESETS.items()
        return
    for name, order in _RAW_ORDERS.items():
        yield name, own.replace(channels=[role for role in order.split() if role in own.channels])


def layouts_of_that_shape(scene: Scene, arrays: Arrays, name: str) -> dict[Layout, list[str]]:
    """The known layouts that the arrays could be in, each with those who use it."""
    is_flat = all(sum(length > 1 for length in array.shape[1:]) <= 1 for array in arrays.values())
    found: dict[Layout, list[str]] = {}
    for (user, known), channels_first in product(_known_layouts(scene), (False, True)):
        if known.in_blocks and (channels_first or not is_flat):
            continue
        layout = known.replace(channels_first=channels_first)
        with contextlib.suppress(InputError):  # another shape
            read_prediction(scene, arrays, layout.replace(batch_index=0), name)
            found.setdefault(layout, []).append(user)
    if not found:
        raise _wrong_shape(scene, arrays, name)
    return found


def batch_length(scene: Scene, arrays: Arrays) -> int:
    return max(sum(array.size for array in arrays.values()) // scene.prediction_values, 1)


def read_prediction(scene: Scene, arrays: Arrays, layout: Layout, name: str) -> list[np.ndarray]:
    """One array a scale, as the board's own."""
    needed = own_layout(scene).channels
    if sorted(role for role in layout.channels if role != "unused" or not has_units(scene)) != sorted(needed):
        raise InputError(f"the layout's channels must be these, in any order: {' '.join(needed)}")
    if layout.letterbox:
        raise InputError("the board does not letterbox; give the scene the padded image's size and boxes")
    return (
        [_converted(scene, arrays, layout, name)]
        if has_units(scene)
        else _reordered(scene, arrays, layout, name)
    )


def _converted(scene: Scene, arrays: Arrays, layout: Layout, name: str) -> np.ndarray:
    [(side, _)], image = scene.grids, (scene.width, scene.height)
    values = read_target(arrays, layout, side, len(scene.classes), name).values
    roles = np.array(layout.roles(len(scene.classes)))
    xy, wh = (np.stack([values[..., roles == role] for role in pair], axis=-1) for pair in ("xy", "wh"))
    cell = np.indices((side, side))[::-1].transpose(1, 2, 0)[:, :, None]  # [row, column, 1, xy]
    units = Units(layout, side, input_pixels(layout, image))
    offset = xy if layout.xy == "cell" else units.read_centre(xy, cell) * side - cell
    classes = values[:, :, None, roles == "classes"]
    guess = Guess(offset, units.read_size(wh) * image, values[..., roles == "conf"], classes)
    targets, raw = targets_of(scene), np.empty(scene.prediction_shapes[0])
    targets.write(guess, 0, targets.parts(raw))
    return raw


def _reordered(scene: Scene, arrays: Arrays, layout: Layout, name: str) -> list[np.ndarray]:
    # Frameworks that join several anchors' scales into one array disagree on the order of its rows.
    found = read_scales(arrays, scene.prediction_shapes, layout, may_be_joined=not scene.family.has_anchors)
    if found is None:
        raise _wrong_shape(scene, arrays, name)
    channels = dict(_own_blocks(scene))
    order = np.argsort(np.concatenate([channels[role] for role in layout.channels]))
    return [one_of_batch(batch, layout, name)[..., order] for batch in found[0]]


def _wrong_shape(scene: Scene, arrays: Arrays, name: str) -> InputError:
    needed = " and ".join(map(str, scene.prediction_shapes))
    message = (
        f"{name}: holds shape {shapes_of(arrays)}; this scene needs {needed}, or those values on other axes"
    )
    if has_units(scene):
        [(side, _, depth)] = scene.prediction_shapes
        for _, batch in [*batches(arrays, side, False), *batches(arrays, side, True)][:1]:
            if (count := len(scene.classes) + batch.shape[-1] - depth) > 0 and batch.shape[-1] != depth:
                message += f". It would fit {count} classes: name them in Settings"
    return InputError(message)


def with_prediction_file(scene: Scene, data: bytes, name: str, layout: Layout | None = None) -> Scene:
    """`scene` predicting the numbers of a .npy or .npz file. The board's own needs no layout."""
    arrays: Arrays = parse_arrays(data, name)
    if ours := saved_here(arrays):
        arrays, layout = ours, own_layout(scene)
    if layout is None:
        raise InputError(f"{name}: say which layout it is in, as its shape does not tell the channels' order")
    with faults_named(name), np.errstate(over="ignore", invalid="ignore"):
        return scene.with_prediction(read_prediction(scene, arrays, layout, name))

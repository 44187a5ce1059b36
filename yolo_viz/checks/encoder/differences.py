"""A diagnosis as panels: their tensor, the right one and the difference, channel by channel."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from yolo_viz import limits
from yolo_viz.checks.encoder.diagnosis import Diagnosis
from yolo_viz.families import LOSSES
from yolo_viz.layouts.layout import BOX
from yolo_viz.plots import palette
from yolo_viz.plots.panels import Mark, Panel, Row
from yolo_viz.scene.model import Scene

MAPS_ACROSS = 6
_MOST_CLASS_STRIPS = 3
_MOST_OUTLINES = 300
_MOST_NAMED = 8  # more names would hide the picture
_BOX, _OBJECT, _CLASS = (LOSSES["v1-paper"].terms[name].colour for name in ("coord", "object", "class"))
_COLOURS = {
    **dict.fromkeys((*BOX, "box-weight"), _BOX),
    **dict.fromkeys(("classes", "class-index"), _CLASS),
    **dict.fromkeys(("unused", "any"), palette.MASK),
    "conf": _OBJECT,
}


class _Column(NamedTuple):
    """What one map in each row shows."""

    title: str
    colour: str
    channels: np.ndarray  # one, or a whole block of classes


def _differences_by_channel(diagnosis: Diagnosis) -> np.ndarray:
    return diagnosis.differs.reshape(-1, diagnosis.setup.depth).sum(axis=0)


def channel_pages(diagnosis: Diagnosis) -> list[str]:
    """A name for each run of `MAPS_ACROSS` channels, marked where it holds a difference."""
    names, differs = diagnosis.setup.channel_names, _differences_by_channel(diagnosis)
    runs = (slice(start, start + MAPS_ACROSS) for start in range(0, len(names), MAPS_ACROSS))
    return [f"{names[run][0]} … {names[run][-1]}" + " ≠" * bool(differs[run].any()) for run in runs]


def differences_by_scale(diagnosis: Diagnosis) -> list[int]:
    return [int(scale.sum()) for scale in diagnosis.setup.slots.by_scale(diagnosis.differs)]


def comparison_rows(
    diagnosis: Diagnosis, whose: str = "Yours", page: int | None = None, scale: int = 0
) -> list[Row]:
    """One of `channel_pages`; or, with no page, an overview with one map for each kind of channel."""
    tensors = (diagnosis.theirs, diagnosis.right, diagnosis.differs)
    theirs, right, differs = (diagnosis.setup.slots.by_scale(tensor)[scale] for tensor in tensors)
    theirs = np.clip(theirs, -limits.MAGNITUDE, limits.MAGNITUDE)
    difference = np.where(differs, theirs - right, 0)
    rows: tuple[list[Panel], ...] = ([], [], [])
    for column in _overview(diagnosis) if page is None else _page(diagnosis, page):
        high = max(np.abs(np.nan_to_num(tensor[..., column.channels])).max() for tensor in (theirs, right))
        if (theirs[..., column.channels] < 0).any():  # below zero is blue, as the box's channels are
            column = column._replace(colour=palette.POSITIVE)
        rows[0].append(_panel("theirs", column, theirs, high))
        rows[1].append(_panel("right", column, right, high))
        changes = _panel("difference", column._replace(colour=palette.POSITIVE), difference, 0)
        changes.classes, changes.note = None, f"{whose} minus the right value; blank where they agree."
        rows[2].append(changes)
    return [Row(title, row) for title, row in zip((whose, "Right", "Difference"), rows, strict=True)]


def _page(diagnosis: Diagnosis, page: int) -> list[_Column]:
    setup = diagnosis.setup
    channels = range(setup.depth)[page * MAPS_ACROSS :][:MAPS_ACROSS]
    return [_Column(setup.channel_names[k], _COLOURS[setup.roles[k]], np.array([k])) for k in channels]


def _overview(diagnosis: Diagnosis) -> list[_Column]:
    """Of a repeated block, the copy with the most differences."""
    setup = diagnosis.setup
    faults = _differences_by_channel(diagnosis)
    columns = []
    for role in dict.fromkeys(setup.layout.channels):
        copies = setup.class_blocks if role == "classes" else np.flatnonzero(setup.roles == role)[:, None]
        worst = copies[faults[copies].sum(axis=1).argmax()]
        if role not in ("unused", "any") or faults[worst].any():
            title = "classes" if len(worst) > 1 else setup.channel_names[worst[0]]
            columns.append(_Column(title, _COLOURS[role], worst))
    return columns


def _panel(row: str, column: _Column, tensor: np.ndarray, high: float) -> Panel:
    """`tensor` is [row, column, anchor, channel]."""
    name, count = f"{row} {column.channels[0]}", len(column.channels)
    values = tensor[..., column.channels].reshape(*tensor.shape[:2], -1)
    if count == 1:
        note = f"Channel {column.channels[0]}."
        return Panel(name, column.title, values, column.colour, note, high, strip="anchor")
    strips = np.clip(np.count_nonzero(values, axis=-1).max(), 1, _MOST_CLASS_STRIPS)
    largest = np.argsort(-np.abs(values), axis=-1, kind="stable")[..., :strips]
    note = "A strip for each class that is set, in that class's colour."
    bits = np.take_along_axis(values, largest, axis=-1)
    return Panel(name, column.title, bits, column.colour, note, high, strip="bit", classes=largest % count)


def picture_of(diagnosis: Diagnosis, scale: int) -> tuple[Scene, list[Mark]]:
    """The scene with that scale's grid: as its own where S x S cells cover it exactly, or else as lines."""
    setup, scene = diagnosis.setup, diagnosis.setup.scene
    (columns, rows), spans = setup.slots.sides[scale].tolist(), setup.slots.spans[scale]
    is_own = (spans == columns).all() and (setup.framing.scale == 1).all() and columns <= limits.GRID
    if is_own:
        return scene.model_copy(update={"grid": columns}), []
    borders = np.arange(max(columns, rows) + 1)[:, None] / spans  # [border, xy] fractions of the input
    xs, ys = (setup.framing.undo(np.tile(borders, 2))[:, :2] * setup.image_size).T.tolist()
    lines = [[x, 0, x, scene.height] for x in xs if 0 < x < scene.width]
    lines += [[0, y, scene.width, y] for y in ys if 0 < y < scene.height]
    return scene.model_copy(update={"grid": 1}), [
        Mark("line", line, palette.MASK, dashed=False, width=1, alpha=0.25) for line in lines
    ]


def decoded_marks(diagnosis: Diagnosis) -> list[Mark]:
    """Their tensor as boxes. Those that are no box of the scene are red."""
    scene = diagnosis.setup.scene
    labels, slack = scene.labels, 0.005 * max(scene.width, scene.height)
    marks = []
    for *xyxy, index in diagnosis.boxes[:_MOST_OUTLINES].tolist():
        is_true = ((np.abs(labels[:, :4] - xyxy).max(axis=1) <= slack) & (labels[:, 4] == index)).any()
        # Drawn just inside the picture, so that a box far too large still shows.
        xyxy = np.clip(xyxy, slack, np.tile([scene.width, scene.height], 2) - slack).tolist()
        name = scene.classes[int(index)] if 0 <= index < len(scene.classes) else "no class"
        marks.append(
            Mark("box", xyxy, palette.MASK, "") if is_true else Mark("box", xyxy, palette.FAULT, name)
        )
    if sum(mark.colour == palette.FAULT for mark in marks) > _MOST_NAMED:
        return [replace(mark, label="") for mark in marks]
    return marks

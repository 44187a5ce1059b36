"""What can still be said about a tensor that no known mistake explains."""

from collections.abc import Iterator

import numpy as np

from yolo_viz.checks.encoder.draft import Draft, Setup, Slip
from yolo_viz.checks.encoder.fitting import LayoutFit, inferred_layouts
from yolo_viz.checks.encoder.matching import Matcher
from yolo_viz.checks.encoder.search import fit
from yolo_viz.geometry import Resize
from yolo_viz.layouts.reading import as_stored

_SMALL = 0.02
_NAMED = 6


def clues(setup: Setup, matcher: Matcher, right: np.ndarray) -> Iterator[str]:
    target = matcher.target
    theirs = target.values
    if not np.isfinite(theirs).all():
        yield f"It holds NaN or infinity, in {np.count_nonzero(~np.isfinite(theirs))} of its values."
    if target.dtype.kind in "iub" and (right % 1).any():
        yield f"Its type is {target.dtype}, which cuts off fractions: create it as float32."
    if fit((Slip("corners", _letterboxed),), [(setup, matcher)]) and matcher.filled.any():
        yield "It is right for an image padded to a square (letterbox): is yours padded, or stretched?"
    stored = as_stored(theirs, setup.layout.replace(channels_first=False)).astype(target.dtype)
    for layout in inferred_layouts(setup.scene, stored.reshape(-1, setup.depth)):
        yield f"It is right in another layout: {LayoutFit(layout)}."
        break

    filled, wanted = matcher.filled.reshape(right.shape[:2]), right.any(axis=-1)
    if missing := np.count_nonzero(wanted & ~filled):
        yield f"Cells left empty that should hold an object: {missing}."
    if extra := np.count_nonzero(filled & ~wanted):
        yield f"Cells filled that should be empty: {extra}."
    both = filled & wanted
    wrong = np.flatnonzero(~target.agree(theirs[both], right[both]).all(axis=0))
    if len(wrong):
        names = setup.channel_names
        listed = ", ".join(names[index] for index in wrong[:_NAMED]) + (", …" if len(wrong) > _NAMED else "")
        yield f"Channels that differ in the right cells: {listed}."
    if (np.abs(theirs - right) < _SMALL * np.maximum(1, np.abs(right))).all():
        yield "Every difference is small: look for coordinates rounded to whole pixels, or a pixel added."


def _letterboxed(draft: Draft) -> np.ndarray:
    size = draft.setup.image_size
    square = np.full(2, size.max())
    return Resize.stretch(size, square).undo(Resize.letterbox(size, square).apply(draft.corners))

"""What can still be said about a tensor that no known mistake explains."""

from collections.abc import Iterator

import numpy as np

from yolo_viz.checks.encoder.draft import Draft
from yolo_viz.checks.encoder.inference import inferred_layouts
from yolo_viz.checks.encoder.matching import Matcher
from yolo_viz.checks.encoder.placements import Placements
from yolo_viz.checks.encoder.setup import Setup

_SMALL = 0.02
_NAMED = 6


def is_plainly_wrong(matcher: Matcher, right: np.ndarray) -> bool:
    """Whether no other layout could excuse it. If most objects are right, this layout was meant."""
    theirs, right = matcher.by_slot, right.reshape(matcher.by_slot.shape)
    wanted = right.any(axis=1)
    held = np.count_nonzero(matcher.target.agree(theirs[wanted], right[wanted]).all(axis=1))
    # A few prove nothing: in the first cell, or on the diagonal, different layouts agree.
    is_partial = held < wanted.sum() and (held == matcher.filled.sum() or held > wanted.sum() / 2)
    return bool(is_partial) or not np.isfinite(theirs).all() or _is_cut(matcher, right)


def _is_cut(matcher: Matcher, right: np.ndarray) -> bool:
    return matcher.target.dtype.kind in "iub" and bool((right % 1).any())


def clues(setup: Setup, matcher: Matcher, right: np.ndarray) -> Iterator[str]:
    target, theirs, right = matcher.target, matcher.by_slot, right.reshape(matcher.by_slot.shape)
    if not np.isfinite(theirs).all():
        yield f"It holds NaN or infinity, in {np.count_nonzero(~np.isfinite(theirs))} of its values."
    if _is_cut(matcher, right):
        yield f"Its type is {target.dtype}, which cuts off fractions: create it as float32."
    if other := next(inferred_layouts(setup.scene, setup.layout, target), None):
        yield f"It is right in another layout: {other}. That is not the layout that it was held to."
        return

    filled, wanted = matcher.filled, right.any(axis=-1)
    places = "Slots" if setup.layout.anchors else "Cells"
    missing, extra = np.count_nonzero(wanted & ~filled), np.count_nonzero(filled & ~wanted)
    if missing:
        yield f"{places} left empty that should hold an object: {missing}."
    if extra:
        yield f"{places} filled that should be empty: {extra}."
    if missing and not extra:
        yield from _which_are_lost(setup, matcher)
    if extra and not missing and setup.layout.anchors and wanted.any():
        yield "YOLOv3's rule gives an object one anchor out of all scales; other rules give it several."
    both = filled & wanted
    wrong = np.flatnonzero(~target.agree(theirs[both], right[both]).all(axis=0))
    if len(wrong):
        names = setup.channel_names
        listed = ", ".join(names[index] for index in wrong[:_NAMED]) + (", …" if len(wrong) > _NAMED else "")
        yield f"Channels that differ in the right {places.lower()}: {listed}."
    if (np.abs(theirs - right) < _SMALL * np.maximum(1, np.abs(right))).all():
        yield (
            "Every difference is small, but whole pixels do not explain it: look for a pixel added, "
            "or give the layout the `input_size` at which you round."
        )


def _which_are_lost(setup: Setup, matcher: Matcher) -> Iterator[str]:
    placements = Placements(Draft(setup))
    is_kept = np.bincount(placements.objects, matcher.filled[placements.slots]) > 0
    kept, lost = np.flatnonzero(is_kept), np.flatnonzero(~is_kept)
    if not len(kept) or not len(lost):
        return
    sides = placements.draft.extent.min(axis=1)
    if sides[lost].max() < sides[kept].min():
        yield f"Only small boxes are lost, with a side of {sides[lost].max():.1%} of the image or less."
    elif len(lost) > 1 and lost[0] > kept[-1]:
        yield f"Only the first {lost[0]} of {len(is_kept)} boxes were kept."

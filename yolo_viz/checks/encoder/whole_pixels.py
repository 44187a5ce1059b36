"""Tell boxes that were rounded to whole pixels from boxes that are merely a little off."""

import numpy as np

from yolo_viz.checks.encoder.decoding import read_boxes
from yolo_viz.checks.encoder.draft import Draft
from yolo_viz.checks.encoder.matching import Matcher
from yolo_viz.checks.encoder.placements import Placements
from yolo_viz.checks.encoder.setup import ROUNDING

_NOISE = 0.02  # pixels that float32 may be off
_USUAL_SIDES = (300, *range(224, 1025, 32))


def is_rounding(draft: Draft, matcher: Matcher) -> bool:
    """Of a tensor that lies within a pixel or so of `draft`: whether its centres and sizes are on pixels.

    They may be those of the image, of the declared input, or else of any usual input.
    """
    setup = draft.setup
    if setup.layout.letterbox:  # bars of whole pixels shift and scale the boxes off every lattice
        return True
    placements = Placements(draft)
    winners = matcher.nearest(placements, mistaken=False)[1]
    slots, objects = placements.slots[winners], placements.objects[winners]
    centres, extents = read_boxes(setup, slots, matcher.by_slot[slots[:, None], setup.box_channels[0]])

    # On the image's own pixels, a corner that is whole already has no reason to move.
    reading = setup.changed_by_reading[objects, None] / setup.image_size
    lattices = [(setup.image_size, (1 - _NOISE) / setup.image_size + reading)]
    is_half = matcher.target.is_half_precision  # which is too coarse to show a lattice
    inputs = (
        [setup.pixels]
        if setup.layout.input_size
        else []
        if is_half
        else [np.full(2, n) for n in _USUAL_SIDES]
    )
    lattices += [(size, ROUNDING / size + reading) for size in inputs if (size != setup.image_size).any()]

    def is_rounded(theirs: np.ndarray, right: np.ndarray, steps_a_pixel: int) -> bool:
        def is_on(pixels: np.ndarray) -> bool:
            steps = theirs * pixels * steps_a_pixel
            return is_half or bool((np.abs(steps - steps.round()) <= _NOISE * steps_a_pixel).all())

        moved = np.abs(theirs - right)
        is_exact = (moved <= matcher.target.tolerance).all()
        return bool(is_exact) or any(is_on(pixels) and (moved < reach).all() for pixels, reach in lattices)

    return is_rounded(centres, draft.centre[objects], 2) and is_rounded(extents, draft.extent[objects], 1)

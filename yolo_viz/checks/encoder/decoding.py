"""The boxes that a tensor holds, read the way its layout says."""

import numpy as np

from yolo_viz import limits
from yolo_viz.checks.encoder.matching import Matcher, classes_in
from yolo_viz.checks.encoder.setup import Setup


def read_boxes(setup: Setup, slots: np.ndarray, xywh: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The centres and extents, as fractions of the input, of the boxes stored in some slots."""
    scale, cell, anchor = setup.slots.place(slots)
    units = setup.units(scale, setup.anchor_sizes[setup.first_anchors[scale] + anchor])
    return units.read_centre(xywh[:, :2], cell), units.read_size(xywh[:, 2:])


def decode_target(setup: Setup, matcher: Matcher) -> np.ndarray:
    """[object, 5] rows of x0, y0, x1, y1, class, in the scene's pixels."""
    confidences = setup.channels["conf"]
    slots = np.flatnonzero(matcher.by_slot[:, confidences[0]] > 0.5 if len(confidences) else matcher.filled)
    vectors = np.clip(np.nan_to_num(matcher.by_slot[slots]), -limits.MAGNITUDE, limits.MAGNITUDE)
    decoded = []
    for box in setup.box_channels if setup.layout.shared_slots else setup.box_channels[:1]:
        centres, extents = read_boxes(setup, slots, vectors[:, box])
        fractions = setup.framing.undo(np.hstack([centres - extents / 2, centres + extents / 2]))
        decoded.append(
            np.column_stack([fractions * np.tile(setup.image_size, 2), classes_in(vectors, setup)])
        )
    return np.unique(np.concatenate(decoded), axis=0)

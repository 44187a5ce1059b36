"""From a scene and someone's arrays to the pair that the search works on, and from a draft to arrays."""

from collections.abc import Mapping

import numpy as np

from yolo_viz.checks.encoder.draft import Draft
from yolo_viz.checks.encoder.matching import Matcher
from yolo_viz.checks.encoder.placements import write
from yolo_viz.checks.encoder.setup import Setup, grid_of
from yolo_viz.layouts.layout import Layout
from yolo_viz.layouts.reading import GivenTensor, block_ends, read_target
from yolo_viz.layouts.scales import as_stored_scale, read_strided_target
from yolo_viz.scene.model import Scene


def read_evidence(
    scene: Scene, arrays: Mapping[str, np.ndarray], layout: Layout, name: str
) -> tuple[Setup, Matcher]:
    if layout.strides:
        size = (scene.width, scene.height)
        layout, target = read_strided_target(arrays, layout, size, len(scene.classes), name)
    else:
        target = read_target(arrays, layout, grid_of(scene), len(scene.classes), name)
    setup = Setup(scene, layout)
    return setup, Matcher(target, setup.channels["any"])


def matcher_of(draft: Draft) -> Matcher:
    """As if someone's encoder had followed the draft."""
    values = write(draft)
    return Matcher(GivenTensor(values, values.dtype, not draft.scale_order.arrays_reversed))


def stored(draft: Draft) -> np.ndarray | list[np.ndarray]:
    """The draft's tensor as its layout stores it: with anchors, a list of one array a scale."""
    setup, layout = draft.setup, draft.setup.layout
    scales = [as_stored_scale(scale, layout) for scale in setup.slots.by_scale(write(draft))]
    if layout.in_blocks:
        blocks = np.split(scales[0], block_ends(layout, len(setup.scene.classes)), axis=-1)
        return np.concatenate([block.ravel() for block in blocks])
    if not layout.anchors:
        return scales[0]
    return scales[::-1] if draft.scale_order.arrays_reversed else scales

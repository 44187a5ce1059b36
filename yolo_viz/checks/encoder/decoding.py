"""The boxes that a tensor holds, read the way its layout says."""

import numpy as np

from yolo_viz.checks.encoder.draft import Setup
from yolo_viz.geometry import Grid


def decode_target(values: np.ndarray, setup: Setup) -> np.ndarray:
    """[object, 5] rows of x0, y0, x1, y1, class from a [row, column, channel] tensor."""
    layout, cells = setup.layout, setup.grid
    values = np.clip(np.nan_to_num(values), -1e6, 1e6)
    cell = np.indices((cells, cells))[::-1].transpose(1, 2, 0)  # [row, column, xy]
    confidences = setup.channels["conf"]
    present = values[..., confidences[0]] > 0.5 if len(confidences) else values.any(axis=-1)
    if len(setup.class_blocks):
        bits = values[..., setup.class_blocks[0]]
        classes = np.where(bits.any(axis=-1), bits.argmax(axis=-1), -1)
    else:
        classes = values[..., setup.channels["class-index"][:1]].sum(axis=-1).round()

    decoded = []
    for slot in setup.slots if layout.shared_slots else setup.slots[:1]:
        xy, wh = values[..., slot[:2]], values[..., slot[2:]]
        if layout.xy == "cell":
            offsets = xy
        elif layout.xy == "offset-image":
            offsets = xy * cells
        else:
            offsets = xy / setup.units[layout.xy] * cells - cell
        sizes = (wh**2 if layout.wh == "sqrt-image" else wh) / setup.size_unit * cells
        decoded.append(Grid.v1(cells, setup.image_size).decode(np.dstack([present, offsets, sizes, classes])))
    return np.unique(np.concatenate(decoded), axis=0)

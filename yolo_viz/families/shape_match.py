"""How well an anchor's shape fits a box's."""

import numpy as np


def shape_iou(sizes: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """[anchor, box] IoU when the centres coincide."""
    (width, height), (anchor_width, anchor_height) = sizes.T, anchors.T[:, :, None]
    overlap = np.minimum(width, anchor_width) * np.minimum(height, anchor_height)
    return overlap / (width * height + anchor_width * anchor_height - overlap)

"""One list of detections from several looks at a picture. Rows are x0, y0, x1, y1, score, class."""

from collections.abc import Sequence

import numpy as np

from yolo_viz.detection.nms import NMS_IOU, nms_steps


def fused(looks: Sequence[np.ndarray]) -> np.ndarray:
    """Each winner of NMS moves to the weighted mean of itself and its victims, and gets their mean score."""
    boxes = np.concatenate(looks)
    boxes = boxes[np.argsort(-boxes[:, 4], kind="stable")]
    rows = []
    for winner, victims, _ in nms_steps(boxes, NMS_IOU):
        group = boxes[[winner, *victims]]
        score = group[: len(looks), 4].sum() / len(looks)  # a look that missed it counts as 0
        rows.append([*np.average(group[:, :4], axis=0, weights=group[:, 4] ** 2), score, group[0, 5]])
    return np.array(sorted(rows, key=lambda row: -row[4])).reshape(-1, 6)

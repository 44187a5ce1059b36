"""CIoU taken apart, on the picture."""

import numpy as np

from yolo_viz.families.tensors.boxes import Boxes
from yolo_viz.plots import palette
from yolo_viz.plots.panels import Mark


def corners(boxes: Boxes) -> np.ndarray:
    return np.stack([boxes.left, boxes.top, boxes.right, boxes.bottom], axis=-1)


def ciou_marks(
    predicted: np.ndarray,
    true: np.ndarray,
    enclosing: np.ndarray,
    iou: float,
    distance: float,
    v: float,
    remark: str = "",
) -> list[Mark]:
    """The overlap, the line between the centres, and the enclosing box with its diagonal."""
    centres = [(box[:2] + box[2:]) / 2 for box in (predicted, true)]
    shared = np.append(np.maximum(predicted[:2], true[:2]), np.minimum(predicted[2:], true[2:]))
    label = " · ".join(filter(None, [f"IoU {iou:.2f}", f"d²/e² {distance:.3f}", f"v {v:.3f}", remark]))
    return [
        *([Mark("area", shared.tolist(), palette.OVERLAP)] if iou > 0 else []),
        Mark("line", enclosing.tolist(), palette.MASK),
        Mark("box", enclosing.tolist(), palette.MASK, label),
        Mark("line", np.concatenate(centres).tolist(), palette.FAULT, dashed=False),
    ]

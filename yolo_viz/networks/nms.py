"""From all of an image's predicted boxes to its detections."""

import numpy as np
import tensorflow as tf

from yolo_viz.families.tensors.objective import Decoded


def detections(
    decoded: Decoded, image: int, threshold: float, nms_iou: float, per_class: bool = True, most: int = 100
) -> np.ndarray:
    """[detection, 6] rows of x0, y0, x1, y1, score, class, best first. `decoded` may hold NumPy arrays.

    A box is a candidate if its score is above `threshold`, and is removed if its IoU with a better one is
    above `nms_iou`.
    """
    xyxy, score = np.asarray(decoded.xyxy)[image], np.asarray(decoded.score)[image]
    classes = np.asarray(decoded.class_scores)[image].argmax(axis=-1)
    has_area = (xyxy[:, 2:] > xyxy[:, :2]).all(axis=-1)
    rows = np.column_stack([xyxy, score, classes]).astype(np.float32)[has_area & (score > threshold)]
    groups = [rows[rows[:, 5] == index] for index in np.unique(rows[:, 5])] if per_class else [rows]
    rows = np.concatenate([rows[:0], *(_unsuppressed(group, nms_iou, most) for group in groups)])
    return rows[np.argsort(-rows[:, 4], kind="stable")[:most]]


def _unsuppressed(rows: np.ndarray, nms_iou: float, most: int) -> np.ndarray:
    # The bare op: on a few boxes, tf.image's wrapper takes longer than the suppression does.
    kept = tf.raw_ops.NonMaxSuppressionV2(
        boxes=rows[:, :4], scores=rows[:, 4], max_output_size=most, iou_threshold=nms_iou
    )
    return rows[kept.numpy()]


def luoyi_detections(decoded: Decoded, image: int) -> np.ndarray:
    """The original's rule: confidence above 0.5, NMS at IoU >= 0.1 whatever the class, left to right."""
    just_below = float(np.nextafter(np.float32(0.1), np.float32(0)))
    rows = detections(decoded, image, 0.5, just_below, per_class=False, most=decoded.score.shape[1])
    return rows[np.argsort(rows[:, 0], kind="stable")]

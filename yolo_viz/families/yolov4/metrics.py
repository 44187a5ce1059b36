"""The metrics that luoyi9340/yolo logs for each scale, pooled over the batch."""

from typing import TYPE_CHECKING

import tensorflow as tf

if TYPE_CHECKING:
    from yolo_viz.families.yolov4.loss import ScaleRecord


def v4_metrics(scale: ScaleRecord) -> dict[str, tf.Tensor]:
    """`mae_classes` keeps its original name, but it is an accuracy: higher is better."""
    kept = tf.broadcast_to(scale.kept, tf.shape(scale.liable))  # every anchor of an object's cell
    empty_cells = 1 - tf.scatter_nd(scale.cell, kept, tf.shape(scale.background))
    corner_errors = tf.abs(scale.prediction.boxes.xyxy - scale.true_boxes.xyxy)  # in cells
    corners = {
        f"mae_boxes_{corner}": _mean_where(kept, corner_errors[..., index])
        for index, corner in enumerate(["x0", "y0", "x1", "y1"])
    }
    chosen = tf.argmax(scale.prediction.class_logits, axis=-1, output_type=tf.int32)
    return {
        "mae_boxes": _mean_where(kept, tf.reduce_mean(corner_errors, axis=-1)),
        **corners,
        "mae_confidence": _mean_where(kept, tf.abs(scale.prediction.confidence - scale.target)),
        "mae_unconfidence": _mean_where(empty_cells, scale.everywhere.confidence),
        "mae_classes": _mean_where(scale.liable, tf.cast(chosen == scale.class_index[..., None], tf.float32)),
    }


def _mean_where(mask: tf.Tensor, values: tf.Tensor) -> tf.Tensor:
    return tf.math.divide_no_nan(tf.reduce_sum(mask * values), tf.reduce_sum(mask))

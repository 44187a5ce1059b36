"""From `LossSettings` to the loss: the one door that training, the board and the CLI all go through."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from yolo_viz.errors import InputError
from yolo_viz.families.catalogue import V1
from yolo_viz.families.settings import LossSettings
from yolo_viz.families.tensors.labels import Labels, split_labels
from yolo_viz.families.yolov1 import loss as v1
from yolo_viz.families.yolov4 import loss as v4

Config = v1.Config | v4.Config
LossRecord = v1.V1Record | v4.V4Record


class Decoded(NamedTuple):
    """Every predicted box of every scale."""

    xyxy: tf.Tensor  # [batch, box, 4], in pixels
    confidence: tf.Tensor  # [batch, box]
    class_scores: tf.Tensor  # [batch, box, class]
    score: tf.Tensor  # [batch, box]: what ranks detections. v1: confidence x best class score. v4: confidence


def loss_config(settings: LossSettings) -> Config:
    weights = [np.float32(weight) for weight in settings.term_weights.values()]
    as_original = {name: side == settings.family.original for name, side in settings.switch_sides.items()}
    if settings.family is V1:
        size = np.float32(settings.width), np.float32(settings.height)
        return v1.Config(*size, settings.boxes_per_cell, v1.Terms(*weights), v1.Switches(**as_original))
    scales = tuple(
        v4.Scale(np.float32(stride), np.array(anchors, np.float32))
        for stride, anchors in zip(settings.strides, settings.anchors, strict=True)
    )
    threshold = np.float32(settings.liable_threshold)
    return v4.Config(scales, threshold, v4.Terms(*weights), v4.Switches(**as_original))


def configured_loss(config: Config, labels: Labels, outputs: Sequence[tf.Tensor]) -> LossRecord:
    if isinstance(config, v1.Config):
        return v1.v1_loss(labels, outputs[0], config)
    return v4.v4_loss(labels, outputs, config)


def compute_loss(settings: LossSettings, labels: tf.Tensor, predictions: Sequence[tf.Tensor]) -> LossRecord:
    """The loss of a batch, with every tensor on the way to it.

    `labels` is [batch, object, 5]: x0, y0, x1, y1 in pixels, and the class, which is -1 in padding.
    `predictions` has one tensor for each scale: [batch, *settings.prediction_shapes[scale]].
    """
    return configured_loss(
        loss_config(settings), checked_labels(settings, labels), _outputs(settings, predictions)
    )


def checked_labels(settings: LossSettings, rows: tf.Tensor) -> Labels:
    rows = tf.convert_to_tensor(rows)
    if not rows.shape.is_compatible_with([None, None, 5]):
        raise InputError(
            f"labels have shape {rows.shape}; expected [batch, object, 5]: x0, y0, x1, y1, class"
        )
    labels = split_labels(rows)
    valid = (labels.x1 > labels.x0) & (labels.y1 > labels.y0) & (labels.class_index < len(settings.classes))
    message = f"every label needs x0 < x1, y0 < y1 and a class below {len(settings.classes)}"
    tf.debugging.Assert(tf.reduce_all(valid), [message])
    return labels


def checked_output(output: tf.Tensor, shape: tuple[int, ...]) -> tf.Tensor:
    output = tf.cast(output, tf.float32)  # under mixed precision too, the loss is computed in float32
    if not output.shape.is_compatible_with([None, *shape]):
        raise InputError(f"a prediction has shape {output.shape}; these settings need {('batch', *shape)}")
    return tf.ensure_shape(output, [None, *shape])


def _outputs(settings: LossSettings, predictions: Sequence[tf.Tensor]) -> list[tf.Tensor]:
    scales, shapes = tf.nest.flatten(predictions), settings.prediction_shapes
    if len(scales) != len(shapes):
        raise InputError(f"got {len(scales)} prediction tensors; these settings have {len(shapes)} scales")
    return list(map(checked_output, scales, shapes))


def decode(settings: LossSettings, predictions: Sequence[tf.Tensor]) -> Decoded:
    config, outputs = loss_config(settings), _outputs(settings, predictions)
    if isinstance(config, v1.Config):
        scales = [_decode_v1(outputs[0], config)]
    else:
        scales = list(map(_decode_v4, outputs, config.scales))
    return Decoded(*(tf.concat(field, axis=1) for field in zip(*scales, strict=True)))


def _decode_v1(output: tf.Tensor, config: v1.Config) -> Decoded:
    prediction = v1.split_prediction(output, config.boxes_per_cell)
    xyxy = v1.decode_boxes(prediction, output.shape[1], config).xyxy
    class_scores = tf.repeat(prediction.class_scores[..., None, :], config.boxes_per_cell, axis=-2)
    # Without an activation both factors can be negative, and their product must not look like a detection.
    score = tf.nn.relu(prediction.confidence) * tf.nn.relu(tf.reduce_max(class_scores, axis=-1))
    return _listed(xyxy, prediction.confidence, class_scores, score)


def _decode_v4(output: tf.Tensor, scale: v4.Scale) -> Decoded:
    prediction = v4.decode_grid(output, scale)
    xyxy = prediction.boxes.scaled(scale.stride).xyxy
    return _listed(xyxy, prediction.confidence, tf.nn.softmax(prediction.class_logits), prediction.confidence)


def _listed(xyxy: tf.Tensor, confidence: tf.Tensor, class_scores: tf.Tensor, score: tf.Tensor) -> Decoded:
    shape = [-1, confidence.shape[1:].num_elements()]
    return Decoded(
        tf.reshape(xyxy, [*shape, 4]),
        tf.reshape(confidence, shape),
        tf.reshape(class_scores, [*shape, class_scores.shape[-1]]),
        tf.reshape(score, shape),
    )

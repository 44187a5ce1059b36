"""From `LossSettings` to the loss: the one door that training, the board and the CLI all go through."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from yolo_viz.errors import InputError
from yolo_viz.families.assignment import Assignment
from yolo_viz.families.settings import LossSettings
from yolo_viz.families.tensors.labels import Labels, split_labels

# A family's own NamedTuple of every tensor on the way to the total. All have `terms`, a dict of weighted
# [batch] tensors, and their sum `total`. The mean of that is the batch's loss, also if a loss pools images.
LossRecord = Any
ByScale = list[dict[str, tf.Tensor]]


class Decoded(NamedTuple):
    """Predicted boxes: [batch, row, column, slot, ...] from a family, [batch, box, ...] from `decode`."""

    xyxy: tf.Tensor  # in pixels
    confidence: tf.Tensor | None
    class_scores: tf.Tensor  # from a family, the slot axis has length 1 if a cell's slots share them
    score: tf.Tensor  # what ranks detections


@dataclass(frozen=True)
class Loss:
    """A family's `loss.LOSS`.

    Its config is any nesting of tuples and dicts. On the board, the NumPy values in it arrive as tensors, so
    that one graph serves them all; a plain Python value is fixed in the graph. In a training graph, the
    tensors of the record that the total does not need are never computed.
    """

    configure: Callable[[LossSettings], Any]
    compute: Callable[[Labels, Sequence[tf.Tensor], Any], LossRecord]  # labels, an output a scale, config
    decode: Callable[[Sequence[tf.Tensor], Any], list[Decoded]]
    assignment: Callable[[LossRecord], Assignment]  # of the first image, from the record as NumPy arrays
    scale_terms: Callable[[LossRecord], ByScale] = lambda _: []  # these two go into a training's history
    metrics: Callable[[LossRecord], ByScale] = lambda _: []


def loss_of(settings: LossSettings) -> Loss:
    return settings.family.part("loss", "LOSS")


def by_name[Fields](fields: type[Fields], values: Mapping[str, Any]) -> Fields:
    """A NamedTuple from a dict with exactly its names. A Python keyword's field ends in an underscore."""
    names = {name.rstrip("_"): name for name in fields._fields}  # type: ignore[attr-defined]
    return fields(**{names[name]: value for name, value in values.items()})


def weights_of(settings: LossSettings) -> dict[str, np.float32]:
    return {name: np.float32(weight) for name, weight in settings.term_weights.items()}


def switches_at(side: str, settings: LossSettings) -> dict[str, np.bool_]:
    return {name: np.bool_(now == side) for name, now in settings.switch_sides.items()}


@tf.autograph.experimental.do_not_convert  # no loss branches on a tensor, and converting takes seconds
def compute_loss(settings: LossSettings, labels: tf.Tensor, predictions: Sequence[tf.Tensor]) -> LossRecord:
    """The loss of a batch, with every tensor on the way to it.

    `labels` is [batch, object, 5]: x0, y0, x1, y1 in pixels, and the class, which is -1 in padding.
    `predictions` has one tensor for each scale: [batch, *settings.prediction_shapes[scale]].
    """
    rows, loss = tf.convert_to_tensor(labels), loss_of(settings)
    if not rows.shape.is_compatible_with([None, None, 5]):
        raise InputError(
            f"labels have shape {rows.shape}; expected [batch, object, 5]: x0, y0, x1, y1, class"
        )
    true, classes = split_labels(rows), len(settings.classes)
    valid = tf.reduce_all((true.x1 > true.x0) & (true.y1 > true.y0) & (true.class_index < classes))
    tf.debugging.Assert(valid, [f"every label needs x0 < x1, y0 < y1 and a class below {classes}"])
    record = loss.compute(true, _outputs(settings, predictions), loss.configure(settings))
    # XLA drops assertions, and Keras turns it on for a GPU. There, a NaN stops a bad label training silently.
    return record._replace(total=record.total * tf.where(valid, 1.0, np.nan))


def logged_by_scale(settings: LossSettings, record: LossRecord) -> dict[str, tf.Tensor]:
    """Each scale's terms and metrics, if the family has them, under names like "stride32/boxes"."""
    loss = loss_of(settings)
    return {
        f"stride{settings.strides[scale]}/{name}": value
        for scales in (loss.scale_terms(record), loss.metrics(record))
        for scale, values in enumerate(scales)
        for name, value in values.items()
    }


def decode(settings: LossSettings, predictions: Sequence[tf.Tensor]) -> Decoded:
    """Every predicted box of every scale. In a family with no confidence, the score stands in for it."""
    loss = loss_of(settings)
    scales = map(_listed, loss.decode(_outputs(settings, predictions), loss.configure(settings)))
    return Decoded(*(tf.concat(field, axis=1) for field in zip(*scales, strict=True)))


def _listed(scale: Decoded) -> Decoded:
    boxes, classes = scale.score.shape[1:].num_elements(), scale.class_scores.shape[-1]
    shared_by = scale.score.shape[-1] // scale.class_scores.shape[-2]
    return Decoded(
        xyxy=tf.reshape(scale.xyxy, [-1, boxes, 4]),
        confidence=tf.reshape(scale.score if scale.confidence is None else scale.confidence, [-1, boxes]),
        class_scores=tf.reshape(tf.tile(scale.class_scores, [1, 1, 1, shared_by, 1]), [-1, boxes, classes]),
        score=tf.reshape(scale.score, [-1, boxes]),
    )


def _outputs(settings: LossSettings, predictions: Sequence[tf.Tensor]) -> list[tf.Tensor]:
    scales, shapes = tf.nest.flatten(predictions), settings.prediction_shapes
    if len(scales) != len(shapes):
        raise InputError(f"got {len(scales)} prediction tensors; these settings have {len(shapes)} scales")
    return list(map(_checked_output, scales, shapes, strict=True))


def _checked_output(output: tf.Tensor, shape: tuple[int, ...]) -> tf.Tensor:
    output = tf.cast(output, tf.float32)  # under mixed precision too, the loss is computed in float32
    if not output.shape.is_compatible_with([None, *shape]):
        raise InputError(f"a prediction has shape {output.shape}; these settings need {('batch', *shape)}")
    return tf.ensure_shape(output, [None, *shape])

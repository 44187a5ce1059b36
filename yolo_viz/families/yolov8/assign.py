"""Task-aligned assignment: an object trains the points that already predict its class and its box best.

Nothing here carries a gradient. Boxes are in pixels.
"""

from typing import NamedTuple

import tensorflow as tf

from yolo_viz.families.tensors.boxes import Boxes
from yolo_viz.families.tensors.complete_iou import EPSILON, complete_iou
from yolo_viz.families.tensors.labels import Labels
from yolo_viz.families.tensors.slots import address
from yolo_viz.families.yolov8.points import Points


class Rules(NamedTuple):
    least_side: tf.Tensor  # G: a smaller side grows to this when candidates are sought. 0: none grows
    topk: tf.Tensor
    topk_final: tf.Tensor  # 0: an object keeps all the points that it wins


class Assigned(NamedTuple):
    # [batch, object, point]
    candidates: tf.Tensor
    score: tf.Tensor
    overlap: tf.Tensor  # u
    alignment: tf.Tensor  # a
    picks: tf.Tensor  # [batch, pick]: every point that an object picked, and others to fill the list
    # [batch, object, pick]
    picked: tf.Tensor
    won: tf.Tensor
    kept: tf.Tensor
    # [batch, pick]
    owner: tf.Tensor  # which object
    target: tf.Tensor  # t. 0 for a point that has no object


def assign(labels: Labels, points: Points, boxes: Boxes, score: tf.Tensor, rules: Rules) -> Assigned:
    """candidates → alignment → top k → contests → soft targets"""
    candidates = inside(labels, points, rules.least_side)
    overlap, alignment = align(labels, candidates, boxes, score)

    # Few points are picked by anyone, so go on with those alone.
    picks = shortlist(alignment, rules.topk)
    u, a = (tf.gather(values, picks, axis=2, batch_dims=1) for values in (overlap, alignment))
    picked = top_k(a, rules.topk)
    won = settle_contests(picked, u)
    kept = tf.where(rules.topk_final > 0, top_k(won * a, tf.maximum(rules.topk_final, 1)), won)
    return Assigned(
        candidates=candidates, score=score, overlap=overlap, alignment=alignment, picks=picks,
        picked=picked, won=won, kept=kept, owner=tf.argmax(kept, axis=1, output_type=tf.int32),
        target=tf.reduce_sum(soft_targets(kept * a, kept * u), axis=1),
    )  # fmt: skip


def inside(labels: Labels, points: Points, least_side: tf.Tensor) -> tf.Tensor:
    """candidates = the points inside the true box

    A small box could lie between the points, so for this test alone it grows about its centre.
    """
    true, reach = labels.boxes, least_side / 2
    left, right = tf.minimum(labels.x0, true.x - reach), tf.maximum(labels.x1, true.x + reach)
    top, bottom = tf.minimum(labels.y0, true.y - reach), tf.maximum(labels.y1, true.y + reach)
    across = (left[..., None] < points.x) & (points.x < right[..., None])
    down = (top[..., None] < points.y) & (points.y < bottom[..., None])
    return across & down & (labels.present[..., None] > 0)  # [batch, object, point]


def align(
    labels: Labels, candidates: tf.Tensor, boxes: Boxes, score: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor]:
    """u = max(CIoU, 0),  a = √score · u⁶

    How well a candidate already does both tasks. The sixth power lets the box decide nearly alone.
    """
    predicted = Boxes(*(field[:, None] for field in boxes))  # [batch, 1, point]
    true = Boxes(*(field[..., None] for field in labels.boxes))  # [batch, object, 1]
    u = tf.where(candidates, tf.nn.relu(complete_iou(predicted, true, extra_height=EPSILON).score), 0.0)
    return u, tf.sqrt(score) * tf.square(u * u * u)


def top_k(a: tf.Tensor, k: tf.Tensor) -> tf.Tensor:
    """picked = an object's k points of largest a, if a > 0

    On a tie the point listed first is taken.
    """
    best = tf.math.top_k(a, tf.minimum(k, tf.shape(a)[-1]))  # [batch, object, k]
    each_object = tf.range(tf.shape(a)[1])[:, None]
    return tf.scatter_nd(address(each_object, best.indices), tf.sign(best.values), tf.shape(a))


def shortlist(alignment: tf.Tensor, k: tf.Tensor) -> tf.Tensor:
    """[batch, pick]: the points in any object's top k, in their order, and then others to fill the list."""
    batch, objects, points = tf.unstack(tf.shape(alignment), 3)
    best = tf.math.top_k(alignment, tf.minimum(k, points))
    wanted = tf.scatter_nd(address(best.indices), tf.sign(best.values), [batch, points])
    return tf.math.top_k(tf.sign(wanted), tf.minimum(objects * k, points)).indices


def settle_contests(picked: tf.Tensor, u: tf.Tensor) -> tf.Tensor:
    """a point that several picked goes to the object of largest u

    That may be an object that did not pick it. A loser gets no other point instead.
    """
    contested = tf.reduce_sum(picked, axis=1, keepdims=True) > 1
    winner = tf.one_hot(tf.argmax(u, axis=1), tf.shape(u)[1], axis=1)  # the first listed on a tie
    return tf.where(contested, winner, picked)


def soft_targets(a: tf.Tensor, u: tf.Tensor) -> tf.Tensor:
    """t = a · max u / (max a + 10⁻⁹)

    An object's best point should score as high as its best box is good, and the others in proportion.
    """
    return a * tf.reduce_max(u, axis=-1, keepdims=True) / (tf.reduce_max(a, axis=-1, keepdims=True) + 1e-9)

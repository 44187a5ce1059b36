"""From a network's raw predictions to its detections, and from those to a snapshot's scores."""

from collections.abc import Sequence

import numpy as np

from yolo_viz.detection.nms import LOWEST_SCORE, NMS_IOU, candidates, detections
from yolo_viz.detection.precision import Truth, match, mean_average_precision, precision_curves
from yolo_viz.families.settings import LossSettings
from yolo_viz.families.tensors.objective import decode
from yolo_viz.training.records import SCORE_BINS, ClassCurve, Scores


def detect(
    loss: LossSettings,
    predictions: Sequence[np.ndarray],
    threshold: float = LOWEST_SCORE,
    nms_iou: float = NMS_IOU,
) -> list[np.ndarray]:
    """For each picture of a batch, [detection, 6] rows of x0, y0, x1, y1, score, class, best first."""
    decoded = decode(loss, predictions)
    xyxy, scores, classes = map(np.asarray, (decoded.xyxy, decoded.score, decoded.class_scores))
    pictures = (
        candidates(xyxy[index], scores[index], classes[index], threshold) for index in range(len(xyxy))
    )
    return [detections(boxes, nms_iou, (loss.width, loss.height)) for boxes in pictures]


def score(classes: Sequence[str], truths: Sequence[Truth], found: Sequence[np.ndarray]) -> Scores:
    """`truths` and `found` have an item for each picture."""
    loose, strict = ([match(*pair, iou) for pair in zip(found, truths, strict=True)] for iou in (0.5, 0.75))
    curves = precision_curves(found, truths, loose)
    scores = np.concatenate(found)[:, 4]
    is_right = np.concatenate([each.is_right for each in loose])
    is_wrong = ~is_right & ~np.concatenate([each.is_ignored for each in loose])
    return Scores(
        pictures=len(truths),
        map50=mean_average_precision(curves),
        map75=mean_average_precision(precision_curves(found, truths, strict)),
        curves=tuple(
            ClassCurve(
                name=classes[index], ap50=curve.average_precision, precision=curve.envelope.round(4).tolist()
            )
            for index, curve in curves.items()
        ),
        right_scores=np.histogram(scores[is_right], SCORE_BINS, (0, 1))[0].tolist(),
        wrong_scores=np.histogram(scores[is_wrong], SCORE_BINS, (0, 1))[0].tolist(),
        true_boxes=sum(len(truth.objects) for truth in truths),
    )

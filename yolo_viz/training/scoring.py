"""Detections from raw predictions, and their scores by COCO's rules."""

from collections.abc import Sequence

import numpy as np
from faster_coco_eval import COCO, COCOeval_faster

from yolo_viz.families.settings import LossSettings
from yolo_viz.families.tensors.objective import Decoded, decode
from yolo_viz.networks.nms import detections
from yolo_viz.training.records import ClassCurve, Scores
from yolo_viz.training.settings import NMS_IOU

LOWEST_SCORE = 0.01
SCORE_BINS = 20


def detect(
    loss: LossSettings,
    predictions: Sequence[np.ndarray],
    threshold: float = LOWEST_SCORE,
    nms_iou: float = NMS_IOU,
) -> list[np.ndarray]:
    """For each picture of a batch, [detection, 6] rows of x0, y0, x1, y1, score, class, best first."""
    decoded = Decoded(*map(np.asarray, decode(loss, predictions)))
    found = [detections(decoded, image, threshold, nms_iou) for image in range(len(decoded.score))]
    # YOLOv1 has no activation, so nothing else holds its boxes in the picture or its scores below 1.
    highest = np.array([loss.width, loss.height, loss.width, loss.height, 1, np.inf], np.float32)
    clipped = [rows.clip(0, highest) for rows in found]
    return [rows[(rows[:, 2:4] > rows[:, :2]).all(axis=1)] for rows in clipped]


def evaluate(classes: Sequence[str], labels: Sequence[np.ndarray], found: Sequence[np.ndarray]) -> Scores:
    """`labels` and `found` hold one array for each picture: [object, 5] and [detection, 6]."""
    truth, guesses = _as_coco(labels, len(classes)), _as_coco(found, len(classes))
    precision, matched = _match(truth, guesses, 0.5)
    strict_precision, _ = _match(truth, guesses, 0.75)
    present = np.flatnonzero(precision[:, 0] >= 0)
    map50, map75 = (each[present].mean() if len(present) else 0 for each in (precision, strict_precision))
    scores = np.concatenate([rows[:, 4] for rows in found])
    is_right = np.isin(np.arange(1, len(scores) + 1), matched)
    return Scores(
        pictures=len(labels),
        map50=map50,
        map75=map75,
        curves=tuple(
            ClassCurve(name=classes[index], ap50=curve.mean(), precision=curve.round(4).tolist())
            for index, curve in zip(present.tolist(), precision[present], strict=True)
        ),
        right_scores=np.histogram(scores[is_right], SCORE_BINS, (0, 1))[0].tolist(),
        wrong_scores=np.histogram(scores[~is_right], SCORE_BINS, (0, 1))[0].tolist(),
        true_boxes=sum(map(len, labels)),
    )


def _match(truth: COCO, guesses: COCO, iou: float) -> tuple[np.ndarray, list[int]]:
    """[class, recall] precision, -1 for a class with no true box; and the ids of the right guesses."""
    scoring = COCOeval_faster(truth, guesses, "bbox", print_function=lambda *_: None)
    scoring.params.iouThrs = np.array([iou])
    scoring.params.areaRng, scoring.params.areaRngLbl, scoring.params.maxDets = [[0, 1e12]], ["all"], [100]
    scoring.evaluate()
    scoring.accumulate()
    matched = [int(pair.partition("_")[0]) for pair in scoring.eval["matched"]]  # keys are "guess_truth"
    return scoring.eval["precision"][0, :, :, 0, 0].T, matched


def _as_coco(pictures: Sequence[np.ndarray], classes: int) -> COCO:
    rows = ((image, row) for image, boxes in enumerate(pictures) for row in boxes.tolist())
    annotations = [
        {
            "id": number,
            "image_id": image,
            "category_id": int(rest[-1]),
            "bbox": [x0, y0, x1 - x0, y1 - y0],
            "area": (x1 - x0) * (y1 - y0),
            "iscrowd": 0,
            "score": rest[0],
        }
        for number, (image, (x0, y0, x1, y1, *rest)) in enumerate(rows, start=1)
    ]
    images = [{"id": image} for image in range(len(pictures))]
    categories = [{"id": index} for index in range(classes)]
    return COCO({"images": images, "categories": categories, "annotations": annotations})

"""From a scene's prediction to its mAP, by the very decoding, NMS and scoring that training uses."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from yolo_viz.board.evaluation import Evaluation, evaluate
from yolo_viz.detection import nms
from yolo_viz.detection.precision import (
    Matches,
    PrecisionCurve,
    Truth,
    match,
    mean_average_precision,
    precision_curves,
)
from yolo_viz.errors import InputError
from yolo_viz.scene.model import Scene


@dataclass
class Detection:
    """Each stage on the way. A box is a row of x0, y0, x1, y1, score, class, and lists are best first."""

    scene: Scene
    decoded: tuple[
        np.ndarray, np.ndarray, np.ndarray
    ]  # every predicted box's corners, score and class scores
    threshold: float
    nms_iou: float

    @property
    def predicted(self) -> int:
        return len(self.decoded[0])

    @cached_property
    def boxes(self) -> np.ndarray:
        """All that have an area."""
        return nms.candidates(*self.decoded, -np.inf)

    @cached_property
    def candidates(self) -> np.ndarray:
        return nms.candidates(*self.decoded, self.threshold)

    @cached_property
    def rounds(self) -> list[nms.NmsStep]:
        return nms.nms_steps(self.candidates, self.nms_iou)

    @cached_property
    def found(self) -> np.ndarray:
        return nms.detections(self.candidates, self.nms_iou, (self.scene.width, self.scene.height))

    @cached_property
    def origins(self) -> list[int]:
        """Each detection's index among the candidates. A winner that lies outside the picture is none."""
        winners = np.array([each.winner for each in self.rounds], int)
        cut = nms.cut_to(self.candidates[winners], (self.scene.width, self.scene.height))
        return winners[(cut[:, 2:4] > cut[:, :2]).all(axis=1)].tolist()

    @cached_property
    def truth(self) -> Truth:
        rows = [(*box.xyxy, box.class_index) for box in self.scene.boxes]
        return Truth(np.array(rows, float).reshape(-1, 5))

    @cached_property
    def matches(self) -> Matches:
        return match(self.found, self.truth)

    def curves(self, points: int | None = None) -> dict[int, PrecisionCurve]:
        """By class, from the best `points` detections."""
        matches = Matches(*(field[:points] for field in self.matches))
        return precision_curves([self.found[:points]], [self.truth], [matches])

    @property
    def true_positives(self) -> int:
        return int(self.matches.is_right.sum())

    @property
    def false_positives(self) -> int:
        return len(self.found) - self.true_positives

    @property
    def missed(self) -> int:
        return len(self.scene.boxes) - self.true_positives

    @property
    def precision(self) -> float:
        return self.true_positives / max(len(self.found), 1)

    @property
    def recall(self) -> float:
        return self.true_positives / max(len(self.scene.boxes), 1)

    @property
    def map50(self) -> float:
        return mean_average_precision(self.curves())

    def listed(self) -> dict[str, Any]:
        boxes = [
            {
                "xyxy": [round(edge, 2) for edge in xyxy],
                "class": self.scene.classes[int(index)],
                "score": round(score, 5),
                "true_positive": is_right,
            }
            for (*xyxy, score, index), is_right in zip(
                self.found.tolist(), self.matches.is_right.tolist(), strict=True
            )
        ]
        return {"boxes": boxes, "map50": self.map50}


def detection_of(evaluation: Evaluation, threshold: float, nms_iou: float) -> Detection:
    """From the boxes that the evaluation has decoded already, as one list over all scales."""
    xyxy, score, class_scores = [], [], []
    for scale in evaluation.decoded:
        classes = scale.class_scores.shape[-1]  # a cell's boxes may share one set of scores
        xyxy.append(scale.xyxy.reshape(-1, 4))
        score.append(scale.score.ravel())
        class_scores.append(
            np.broadcast_to(scale.class_scores, (*scale.score.shape, classes)).reshape(-1, classes)
        )
    decoded = np.concatenate(xyxy), np.concatenate(score), np.concatenate(class_scores)
    return Detection(evaluation.scene, decoded, threshold, nms_iou)


def detect(scene: Scene, threshold: float = nms.THRESHOLD, nms_iou: float = nms.NMS_IOU) -> dict[str, Any]:
    """{"boxes": [{"xyxy", "class", "score", "true_positive"}], "map50"} of the scene's own prediction."""
    for name, value in [("threshold", threshold), ("nms_iou", nms_iou)]:
        if not 0 <= value <= 1:
            raise InputError(f"{name} is {value}; it must lie between 0 and 1")
    return detection_of(evaluate(scene), threshold, nms_iou).listed()

import numpy as np
import pytest

from yolo_viz import LossSettings
from yolo_viz.detection.precision import Truth
from yolo_viz.training.scoring import detect, score

NOTHING = np.zeros((0, 6))


def evaluate(classes, labels, found):
    return score(classes, list(map(Truth, labels)), found)


def test_average_precision_of_a_case_worked_by_hand():
    labels = [np.array([[0, 0, 10, 20, 0], [50, 0, 60, 20, 2]]), np.array([[0, 0, 10, 20, 0]])]
    found = [  # right, a repeat, and the wrong class
        np.array([[0, 0, 10, 20, 0.92, 0], [0, 0, 10, 19, 0.82, 0], [50, 0, 60, 20, 0.32, 1]]),
        np.array([[0, 0, 10, 12, 0.72, 0]]),  # IoU 0.6
    ]  # fmt: skip
    scores = evaluate("abc", labels, found)
    assert [curve.name for curve in scores.curves] == ["a", "c"]  # b has no true box
    assert scores.curves[0].precision == (1,) * 51 + (0.6667,) * 50
    assert scores.map50 == pytest.approx((51 + 50 * 2 / 3) / 101 / 2)
    assert scores.map75 == pytest.approx(51 / 101 / 2)
    assert np.flatnonzero(scores.right_scores).tolist() == [14, 18]
    assert np.flatnonzero(scores.wrong_scores).tolist() == [6, 16]
    assert scores.true_boxes == 3


def test_no_detection_and_no_true_box_both_score_zero():
    assert evaluate("a", [np.array([[0, 0, 5, 5, 0]])], [NOTHING]).map50 == 0
    assert evaluate("a", [np.zeros((0, 5))], [np.array([[0, 0, 5, 5, 0.5, 0]])]).map50 == 0
    assert evaluate("a", [np.zeros((0, 5))], [NOTHING]).curves == ()


def test_detections_lie_in_the_picture_with_scores_up_to_one():
    prediction = np.zeros((1, 7, 7, 13), np.float32)
    prediction[0, 0, 6, :9] = [0, 1.2, 0, 1.1, 0, 0.5, 0.5, 2 / 7, 1 / 7]
    prediction[0, 3, 3, :9] = [1, 0, 0, 0.9, 0, 50, 0.5, 0.1, 0.1]  # far off to the right
    [rows] = detect(LossSettings(), [prediction])
    assert rows.tolist() == [pytest.approx([352, 0, 448, 64, 1, 1], abs=1e-3)]

"""Inputs on which the originals crash or give NaN, and the smallest example of each switch."""

import math

import numpy as np
import pytest

from yolo_viz import Scene, descend, evaluate, loss_tensors

pytestmark = pytest.mark.usefixtures("compiled")
ONE_CELL = [128, 64, 192, 128]  # row 1, column 2
PERFECT = {"source": "perfect"}


def v1(*corners, cell=None, **fields):
    """`cell` holds the channels of row 1, column 2; all else is zero."""
    scene = Scene(classes=["a", "b"], boxes=[{"xyxy": xyxy} for xyxy in corners], **fields)
    prediction = np.zeros(scene.prediction_shapes[0])
    if cell:
        prediction[1, 2] = cell
    return evaluate(scene if "recipe" in fields else scene.with_prediction([prediction]))


def is_finite(evaluation):
    values = [
        evaluation.total,
        *evaluation.gradient,
        *(value for scale in evaluation.metrics for value in scale.values()),
    ]
    return all(np.isfinite(value).all() for value in values)


@pytest.mark.parametrize(
    ("corners", "switch", "term", "nilboy", "paper"),
    [
        ([ONE_CELL], "half_factor", "class", 0.5, 1),
        ([[60, 60, 132, 132]], "class_cells", "class", 4.5, 0.5),
        ([ONE_CELL], "ties", "coord", 2 * 1.9643, 1.9643),
        ([ONE_CELL, ONE_CELL], "shared_cell", "class", 1, 0.5),
    ],
)
def test_a_switch_alone(corners, switch, term, nilboy, paper):
    assert v1(*corners).terms[term] == pytest.approx(nilboy, abs=1e-3)
    assert v1(*corners, switches={switch: "paper"}).terms[term] == pytest.approx(paper, abs=1e-3)


@pytest.mark.parametrize(("objects", "confidence"), [(1, 1), (2, 2 / 3), (3, 1 / 2), (5, 1 / 3)])
def test_descent_finds_nilboys_best_confidence(objects, confidence):
    corners = [[64 * index + 4, 130, 64 * index + 60, 220] for index in range(objects)]
    scene = v1(*corners, recipe=PERFECT, switches={"iou_gradient": "paper"}).scene
    record = evaluate(descend(scene, 150, rate=0.03)).record
    assert record.prediction.confidence[0, 0, 2, 0].max() == pytest.approx(confidence, abs=0.01)


@pytest.mark.parametrize(
    ("xyxy", "grid", "cell", "covered"),
    [
        ([400, 100, 449, 120], 7, (1, 6), 1),
        ([428, 100, 468, 120], 7, (1, 6), 1),
        ([-50, -90, 10, 10], 7, (0, 0), 1),
        ([0, 0, 448, 448], 11, (5, 5), 121),
        ([214, 0, 234, 10], 12, (0, 6), 2),  # exactly on a line that float32 cannot divide its way to
    ],
)
def test_cells_are_clipped_to_the_grid(xyxy, grid, cell, covered):
    tensors = loss_tensors(v1(xyxy, grid=grid))
    assert np.argwhere(tensors["response"][0]).tolist() == [list(cell)]
    assert tensors["objects"].sum() == covered


@pytest.mark.parametrize("loss", ["v1-nilboy", "v1-paper"])
@pytest.mark.parametrize(("w", "h"), [(-1 / 7, 1 / 7), (0, 0), (1e-8, 1e-38), (-1e6, 1e6), (1, 1.5)])
def test_v1_is_finite_at_awkward_sizes(loss, w, h):
    assert is_finite(v1(ONE_CELL, loss=loss, cell=[1, 0, 1, 1, *[0.5, 0.5, w, h] * 2]))


def test_objects_after_the_twentieth_count():
    corners = [
        [64 * column + 8, 64 * row + 8, 64 * column + 40, 64 * row + 30]
        for row in range(7)
        for column in range(7)
    ]
    assert v1(*corners).terms["class"] == pytest.approx(0.5 * 49)


@pytest.mark.parametrize("loss", ["v4-tiny", "v4-luoyi"])
class TestV4:
    def test_an_empty_image(self, loss):
        evaluation = evaluate(Scene(loss=loss, recipe={"source": "zeros"}))
        assert evaluation.total == pytest.approx(0.1 * 3 * math.log(2))
        assert is_finite(evaluation)
        assert loss_tensors(evaluation)["detections"].shape == (0, 6)

    def test_an_object_in_every_cell(self, loss):
        scene = Scene(
            loss=loss,
            width=32,
            height=32,
            strides=[32],
            anchors=[[[20, 20]]],
            boxes=[{"xyxy": [2, 4, 30, 20]}],
            recipe=PERFECT,
        )
        assert evaluate(scene).terms["unconfidence"] == 0
        assert is_finite(evaluate(scene))

    def test_a_box_exactly_on_its_anchor(self, loss):
        settings = {"strides": [32], "anchors": [[[24, 48]]], "recipe": {"source": "zeros"}}
        evaluation = evaluate(Scene(loss=loss, boxes=[{"xyxy": [68, 24, 92, 72]}], **settings))
        scale = loss_tensors(evaluation)["scales"][0]
        assert scale["anchor_iou"].tolist() == [[0.75]]
        assert scale["target"].tolist() == [[0.75 if loss == "v4-luoyi" else 1]]
        assert evaluation.terms["boxes"] == 0
        assert is_finite(evaluation)

    @pytest.mark.parametrize("logit", [17, 100, -30, -200, 1e6, -1e6])
    @pytest.mark.parametrize("channel", [*range(8), slice(None)])
    def test_extreme_logits(self, loss, channel, logit):
        scene = Scene(
            loss=loss, width=96, height=64, boxes=[{"xyxy": [47, 7, 91, 41]}, {"xyxy": [-60, -40, -8, -2]}]
        )
        prediction = [np.zeros(shape, np.float32) for shape in scene.prediction_shapes]
        for scale in prediction:
            scale[..., channel] = logit
        assert is_finite(evaluate(scene, prediction))

"""The rebuilt loss, with no deviation, is `v1-paper`; and the board agrees with a finding about its scene."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from yolo_viz import LossLayout, Scene, evaluate
from yolo_viz.checks.loss.batch import in_paper_units, tensors
from yolo_viz.checks.loss.findings import DEVIATIONS, Found, deviations_of
from yolo_viz.checks.loss.formula import PAPER_WEIGHTS, Formula, Iou, Rebuilt
from yolo_viz.checks.loss.measuring import relative_error
from yolo_viz.checks.loss.probes import random_batches
from yolo_viz.checks.loss.scenes import showcase
from yolo_viz.scene.links import link_text, parse_link

pytestmark = pytest.mark.slow


def board_layout(grid, boxes, classes):
    channels = ["classes", *["conf"] * boxes, *["x", "y", "w", "h"] * boxes]
    tensor = {"channels": channels, "xy": "cell", "wh": "image"}
    return LossLayout(prediction=tensor, target=tensor, grid=grid, classes=classes)


@settings(max_examples=10)
@given(st.integers(2, 9), st.integers(1, 4), st.integers(1, 5), st.integers(0, 7), st.integers(0, 99))
def test_the_rebuilt_loss_is_the_papers(grid, boxes, classes, which, seed):
    batches = random_batches(board_layout(grid, boxes, classes), Formula(), np.random.default_rng(seed))
    batch = list(batches)[which]
    batch = batch.take([seed % len(batch)])
    truth = batch.in_image(batch.truth[:, :, None])[batch.has_object][:, 0] * [640, 480, 640, 480]
    corners = np.hstack([truth[:, :2] - truth[:, 2:] / 2, truth[:, :2] + truth[:, 2:] / 2]).tolist()
    objects = zip(corners, batch.labels[batch.has_object].tolist(), strict=True)
    scene = Scene(
        loss="v1-paper",
        width=640,
        height=480,
        grid=grid,
        boxes_per_cell=boxes,
        classes=list(map(str, range(classes))),
        boxes=[{"xyxy": xyxy, "class": label} for xyxy, label in objects],
    )
    paper, rebuilt = evaluate(scene.with_prediction(tensors(batch)[0][0])), Rebuilt(Formula(), batch)
    assert rebuilt.value() == pytest.approx(paper.total, rel=1e-4)
    assert relative_error(rebuilt.gradient(), in_paper_units(np.asarray(paper.gradient[0]), batch)) < 1e-3


def test_every_finding_has_a_scene_where_it_shows():
    flags = {name: True for name, value in vars(Formula()).items() if value is False}
    weights = {name: 2 * weight for name, weight in PAPER_WEIGHTS.items()} | {"xy": 1, "other_box": 0}
    every = Formula(weights, "worst", Iou("corners"), "log", **flags)
    formulas = [every, replace(every, choice="first", iou=Iou(k=7)), replace(every, choice="confidence")]
    found = {one.code: one for formula in formulas for one in deviations_of(formula, 2)}
    found |= {code: Found(code) for code in ("nan-on-negative-size", "changes-input")}
    assert found.keys() == DEVIATIONS.keys()

    same_cost = {"batch-summed", "iou-not-detached", "nan-on-negative-size", "changes-input"}
    for code, one in found.items():
        scene, view, costs = showcase(one, board_layout(7, 2, 20))
        result = evaluate(parse_link(link_text(scene, view)).scene)
        if code in same_cost:
            assert (result.prediction[0] < 0).any() == (code == "nan-on-negative-size")
        else:
            assert costs[0] == pytest.approx(result.total, rel=1e-3), code
            assert abs(costs[1] - costs[0]) > 0.1 * costs[0], code

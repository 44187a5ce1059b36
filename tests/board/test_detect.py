"""Detect: the same detections as training, scored as pycocotools does."""

import contextlib
import io
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from typer.testing import CliRunner

import yolo_viz
from yolo_viz.board.frame import frame_of
from yolo_viz.cli.main import cli
from yolo_viz.errors import InputError
from yolo_viz.families import FAMILIES
from yolo_viz.scene.examples import example_scene
from yolo_viz.scene.model import Scene
from yolo_viz.scene.recipes import scene_prediction
from yolo_viz.scene.view import View
from yolo_viz.training import scoring

STAGES = ["boxes", "threshold", "nms", "matches", "curve"]
LOSSES = [family.default_loss for family in FAMILIES.values()]


def by_pycocotools(scene, boxes):
    """The mAP at IoU 0.5, and which of `boxes` it matches."""

    def annotation(number, xyxy, category, **rest):
        x0, y0, x1, y1 = xyxy
        place = {"bbox": [x0, y0, x1 - x0, y1 - y0], "area": (x1 - x0) * (y1 - y0)}
        return {"id": number + 1, "image_id": 1, "category_id": category, "iscrowd": 0, **place, **rest}

    def as_coco(annotations):
        coco, categories = COCO(), [{"id": index} for index in range(len(scene.classes))]
        coco.dataset = {"images": [{"id": 1}], "categories": categories, "annotations": annotations}
        coco.createIndex()
        return coco

    true = [annotation(n, box.xyxy, box.class_index) for n, box in enumerate(scene.boxes)]
    found = [
        annotation(n, box["xyxy"], scene.classes.index(box["class"]), score=box["score"])
        for n, box in enumerate(boxes)
    ]
    with contextlib.redirect_stdout(io.StringIO()):
        evaluation = COCOeval(as_coco(true), as_coco(found), "bbox")
        evaluation.params.iouThrs = np.array([0.5])
        evaluation.params.areaRng, evaluation.params.maxDets = [[0, 1e10]], [100]
        evaluation.evaluate()
        evaluation.accumulate()
    images = filter(None, evaluation.evalImgs)
    matched = {
        found for one in images for found, true in zip(one["dtIds"], one["dtMatches"][0], strict=True) if true
    }
    precision = evaluation.eval["precision"]
    return precision[precision >= 0].mean(), [number + 1 in matched for number in range(len(boxes))]


def crowd_under(loss, seed, noise):
    boxes = [box.replace(xyxy=[edge / 3 for edge in box.xyxy]) for box in example_scene("crowd").boxes]
    return Scene(loss=loss, width=160, height=144, boxes=boxes, recipe={"seed": seed, "noise": noise})


@pytest.mark.slow
@pytest.mark.parametrize("loss", LOSSES)
@settings(max_examples=6)
@given(st.integers(0, 99), st.floats(0.2, 0.5), st.sampled_from([0.01, 0.1, 0.3]), st.floats(0.2, 1))
def test_every_family_detects_as_training_does_and_scores_as_pycocotools_does(
    loss, seed, noise, threshold, nms
):
    scene = crowd_under(loss, seed, noise)
    result = yolo_viz.detect(scene, threshold, nms)
    [rows] = scoring.detect(scene, [scale[None] for scale in scene_prediction(scene)], threshold, nms)
    listed = [[*box["xyxy"], box["score"], scene.classes.index(box["class"])] for box in result["boxes"]]
    np.testing.assert_allclose(np.reshape(listed, (-1, 6)), rows, atol=0.006)
    map50, matched = by_pycocotools(scene, result["boxes"])
    assert result["map50"] == pytest.approx(map50)
    assert [box["true_positive"] for box in result["boxes"]] == matched


def test_the_command_prints_one_line_of_json(tmp_path):
    (path := tmp_path / "scene.json").write_text(example_scene("duplicates").to_json())
    output = (
        CliRunner()
        .invoke(cli, ["detect", str(path), "--threshold", "0.25", "--nms", "0.56", "--json"])
        .stdout
    )
    [line] = output.splitlines()
    result = json.loads(line)
    assert result["boxes"][0] == {
        "xyxy": [56, 54, 216, 224],
        "class": "rectangle",
        "score": 0.9025,
        "true_positive": True,
    }
    assert [box["true_positive"] for box in result["boxes"]] == [True, True, True, False, False]
    assert result["map50"] == 1
    assert "3 true, 1 false, 0 missed" in CliRunner().invoke(cli, ["detect", str(path)]).stdout


@pytest.mark.parametrize("threshold", [-0.1, 20, float("nan")])
def test_a_threshold_that_is_no_share_is_refused(threshold):
    with pytest.raises(InputError, match="between 0 and 1"):
        yolo_viz.detect(example_scene(), threshold)


def stage(name, scene=None, **view):
    return frame_of(scene or example_scene("duplicates"), View(mode="detect", stage=name, **view))


@pytest.mark.usefixtures("compiled")
def test_a_round_of_nms_lights_its_winner_and_strikes_out_its_victims_with_their_iou():
    assert [mark.kind for mark in stage("nms", upto=0).marks] == ["box"] * 7
    frame = stage("nms", upto=1)
    assert [mark.xyxy for mark in frame.marks if mark.kind == "cross"] == [pytest.approx([28, 76, 196, 246])]
    assert {"A 0.90 wins", "C IoU 0.59"} <= {mark.label for mark in frame.marks}
    assert frame.drawing["detect"]["moves"] == {"nms": 4, "curve": 4}
    assert [mark.label[0] for mark in stage("nms").marks] == ["A", "B", "D", "G"]


@pytest.mark.usefixtures("compiled")
def test_the_curve_grows_by_a_point_and_its_shade_is_the_average_precision():
    scene = crowd_under("v1-paper", 3, 0.4)
    curves = [stage("curve", scene, threshold=0.05, upto=upto).rows[0].items for upto in (0, 1, 2, None)]
    assert [sum(len(curve.x) for curve in each) for each in curves[:3]] == [0, 1, 2]
    areas = [np.trapezoid(*np.reshape(curve.shade, (-1, 2)).T[::-1]) for curve in curves[-1]]
    assert 0.1 < np.mean(areas) < 0.9
    assert np.mean(areas) == pytest.approx(yolo_viz.detect(scene, 0.05)["map50"], abs=0.01)


@pytest.mark.usefixtures("compiled")
@pytest.mark.parametrize("name", STAGES)
def test_each_stage_bears_no_objects_no_detections_and_wild_numbers(name):
    wild = example_scene().with_prediction(np.random.default_rng(0).normal(0, 30, (7, 7, 13)))
    for scene, threshold in [(example_scene("empty-image"), 0), (example_scene(), 1), (wild, 0)]:
        for upto in (0, 1, 5000, None):
            frame = stage(name, scene, threshold=threshold, upto=upto)
            table = frame.rows[-1].items[0]
            assert all(len(row) == len(table.header) for row in table.rows)
            assert np.isfinite([mark.xyxy for mark in frame.marks]).all()

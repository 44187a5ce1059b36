"""What is drawn must add up to what the loss computed."""

import io

import numpy as np
import pytest

from yolo_viz import Scene, evaluate, example_scene, html_report, loss_figure
from yolo_viz.board.exports import tensors_npz
from yolo_viz.board.frame import frame_of
from yolo_viz.families.tensors import compiled as graphs
from yolo_viz.layouts.predictions import with_prediction_file
from yolo_viz.plots.panels import panels_of
from yolo_viz.scene.view import View

pytestmark = pytest.mark.usefixtures("compiled")


def maps(scene, **view):
    return {panel.name: panel for panel in panels_of(frame_of(scene, View(**view)).rows)}


def test_all_objects_sum_terms_count_masks_and_take_the_largest_iou():
    scene = example_scene("two-in-one-cell")
    both, first, second = (maps(scene, object=chosen) for chosen in (None, 0, 1))
    assert list(both) == [
        "objects",
        "response",
        "iou",
        "C",
        "I",
        "no_I",
        "class",
        "object",
        "noobject",
        "coord",
    ]
    for name, panel in both.items():
        combine = np.maximum if name in ("iou", "C") else np.add
        np.testing.assert_allclose(panel.values, combine(first[name].values, second[name].values), rtol=1e-5)
    assert both["response"].values[3, 3] == 2


def test_the_formula_shows_what_an_encoder_stores():
    scene = Scene(loss="v1-paper", boxes=[{"xyxy": [208, 100, 288, 140]}], recipe={"source": "zeros"})
    coord = frame_of(scene, View(cell=(1, 3))).drawing["inspection"].terms[-1]
    assert "[(0 − 0.875)² + (0 − 0.875)² + " in coord.lines[0]


@pytest.mark.parametrize(("clicked", "loss"), [("coord", "v1-nilboy"), ("coord_paper", "v1-paper")])
@pytest.mark.parametrize("box", [None, 0, 1])
def test_in_compare_the_inspector_explains_the_loss_that_was_clicked(clicked, loss, box):
    scene = example_scene().replace(switches={"half_factor": "paper"})
    frame = frame_of(scene, View(mode="compare", map=clicked, cell=(2, 3), box=box))
    inspection, panel = frame.drawing["inspection"], maps(scene, mode="compare", box=box)[clicked]
    assert (inspection.title, inspection.sources[0].map) == (loss, "coord")
    assert inspection.terms[-1].value == pytest.approx(panel.values[2, 3].sum())
    assert ("½" in inspection.terms[-1].formula) == (loss == "v1-nilboy")


def test_until_a_map_is_clicked_compare_explains_the_scenes_own_loss():
    scene = example_scene().as_variant("v1-paper")
    assert frame_of(scene, View(mode="compare", cell=(2, 3))).drawing["inspection"].title == "v1-paper"


def test_compare_takes_any_two_variants():
    scene = example_scene("v8-best-points")
    first, second, _ = frame_of(scene, View(mode="compare", compared=("v8-yolo26", "v8-yolov10"))).rows
    assert "a prediction of its own" in first.title
    same_prediction = evaluate(scene.as_variant("v8-yolov10"), evaluate(scene).prediction)
    assert second.title.endswith(f" {same_prediction.total:.3f}")
    (table,) = frame_of(scene, View(mode="compare", compared=("v8", "v8-yolov10"))).rows[2].items
    assert ["topk", "set to 10", "set to 1"] in [row[:3] for row in table.rows]


def test_a_heading_names_what_was_turned_and_chosen():
    scene = example_scene().replace(switches={"half_factor": "paper", "ties": "nilboy"}, weights={"coord": 2})
    caption = "v1-nilboy (Factor ½: paper, λ coord = 2)"
    drawing = frame_of(scene, View(object=1, box=0)).drawing
    name = scene.classes[scene.boxes[1].class_index]
    assert (drawing["caption"], drawing["focus"]) == (caption, f"; maps of #1 {name}, box 0")
    assert f"<h1>{caption}: total" in html_report(evaluate(scene))
    title = loss_figure(evaluate(scene), object=1).layout.title.text
    assert title.startswith(caption)
    assert title.endswith(f"#1 {name}")


def test_no_change_of_setting_traces_again(monkeypatch):
    evaluate(example_scene()).gradient[0].sum()
    monkeypatch.delattr(graphs.NumpyFunction, "_trace")
    changed = Scene(
        loss="v1-paper", grid=9, boxes_per_cell=3, width=300, classes=["a"], switches={"ties": "nilboy"}
    )
    assert evaluate(changed).gradient[0].shape == (9, 9, 16)


def test_dropped_and_competing_objects_are_flagged():
    scene = example_scene("two-in-one-cell")
    for loss, second in {"v1-nilboy": (False, "shares a cell"), "v1-paper": (True, "dropped")}.items():
        flags = frame_of(scene.replace(loss=loss), View()).drawing["flags"]
        assert [(flag.lost, flag.label) for flag in flags] == [(False, "shares a cell"), second]


def test_compare_shows_both_losses_and_what_each_switch_does():
    scene = example_scene()
    nilboy, paper, (switches,) = (row.items for row in frame_of(scene, View(mode="compare")).rows)
    assert sum(panel.total for panel in nilboy) == pytest.approx(evaluate(scene).total)
    assert sum(panel.total for panel in paper) == pytest.approx(
        evaluate(scene.replace(loss="v1-paper")).total
    )
    changes = {row[0]: row[3:] for row in switches.rows}
    assert float(changes["Factor ½"][0]) == pytest.approx(evaluate(scene).total, abs=1e-3)
    assert changes["IoU target"][0] == "·" != changes["IoU target"][1]


def test_the_arrow_points_to_the_true_centre():
    edits = [{"row": 3, "column": 3, "xyxy": [150, 190, 270, 290]}]  # left of the true box, and below it
    scene = Scene(loss="v1-paper", boxes_per_cell=1, boxes=[{"xyxy": [170, 170, 290, 270]}], edits=edits)
    x0, y0, x1, y1 = frame_of(scene, View(mode="gradients")).marks[0].xyxy
    assert (x0, y0) == pytest.approx((210, 240))
    assert x1 - x0 == pytest.approx(y0 - y1)
    assert x1 > x0


def test_only_plain_iou_cannot_pull_disjoint_boxes_together():
    scene = Scene(width=100, height=100, boxes=[{"xyxy": [0, 0, 20, 10]}, {"xyxy": [40, 30, 50, 50]}])
    overlap = frame_of(scene, View(mode="overlap")).origin
    v = 4 / np.pi**2 * (np.arctan(0.5) - np.arctan(2)) ** 2
    diou = 1 + (35**2 + 35**2) / 5000
    expected = {"IoU": 1, "GIoU": 2 - 400 / 2500, "DIoU": diou, "CIoU": diou + v * v / (1 + v)}
    assert {name: values[0] for name, values in overlap.losses.items()} == pytest.approx(expected)
    assert {name: (pull[:2] > 0).all() for name, pull in overlap.gradients.items()} == {
        name: name != "IoU" for name in expected
    }


@pytest.mark.parametrize("name", ["three-shapes", "anchors", "empty-image"])
def test_downloaded_tensors_open_again_as_a_prediction(name):
    evaluation = evaluate(example_scene(name))
    data = tensors_npz(evaluation)
    assert np.load(io.BytesIO(data))["total"] == evaluation.total
    reopened = with_prediction_file(evaluation.scene.replace(recipe={"source": "zeros"}), data, "tensors.npz")
    assert evaluate(reopened).total == evaluation.total


def test_the_figure_puts_rows_down_and_columns_across():
    figure = loss_figure(evaluate(Scene(boxes=[{"xyxy": [330, 70, 370, 120]}])))
    response = next(trace for trace in figure.data if trace.name == "response")
    assert np.argwhere(np.array(response.z, float) == 1).tolist() == [[1, 5]]


def test_a_class_name_stays_text_in_the_report():
    report = html_report(evaluate(example_scene().replace(classes=["<b>x</b>", "</pre><script>y", "c"])))
    assert "&lt;b&gt;x&lt;/b&gt;" in report
    assert "<b>x</b>" not in report
    assert "<script>y" not in report


def test_the_arrows_on_two_boxes_are_those_of_the_chosen_loss():
    apart = example_scene("two-boxes").replace(boxes=[{"xyxy": [0, 0, 40, 40]}, {"xyxy": [90, 90, 150, 150]}])
    assert frame_of(apart, View(mode="overlap", map="IoU")).marks == []
    assert "arrow" in [mark.kind for mark in frame_of(apart, View(mode="overlap")).marks]

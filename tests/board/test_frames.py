"""What is drawn must add up to what the loss computed."""

import io
import itertools
import json
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.strategies import any_scene
from yolo_viz import Scene, evaluate, example_scene, html_report, loss_figure
from yolo_viz.board.comparisons import kept_and_lost
from yolo_viz.board.exports import tensors_npz
from yolo_viz.board.frame import frame_of
from yolo_viz.families.tensors import compiled as graphs
from yolo_viz.layouts.predictions import with_prediction_file
from yolo_viz.plots.panels import panels_of
from yolo_viz.scene.view import View
from yolo_viz.worker.actions import answer

pytestmark = pytest.mark.usefixtures("compiled")


def maps(scene, **view):
    return {panel.name: panel for panel in panels_of(frame_of(scene, View(**view)).rows)}


@given(any_scene)
def test_the_maps_add_up_to_the_terms(scene):
    scales = [maps(scene, scale=scale) for scale in range(len(scene.grids))]
    for term, value in evaluate(scene).terms.items():
        assert sum(scale[term].total for scale in scales) == pytest.approx(value, rel=1e-4, abs=1e-6)


def worked_out(line):
    """The value of an inspector line's arithmetic, and the value that it claims."""
    _, arithmetic, claimed = re.split(r": | = ", line.replace("−", "-"))
    arithmetic = re.sub(r"ln ([\d.e-]+)", r"ln(\1)", arithmetic).replace(" ln", "*ln").replace("·*", "·")
    for symbol, python in {"·": "*", "²": "**2", "½": "0.5", "[": "(", "]": ")"}.items():
        arithmetic = arithmetic.replace(symbol, python)
    return eval(arithmetic, {"ln": np.log}), float(claimed)


@given(any_scene, st.sampled_from([None, 0]))
def test_the_inspectors_arithmetic_is_the_maps_value(scene, chosen):
    shown = maps(scene, object=chosen)
    for cell in itertools.product(*map(range, scene.grids[0])):
        for term in frame_of(scene, View(cell=cell, object=chosen)).drawing["inspection"].terms:
            assert term.value == pytest.approx(shown[term.name].values[cell].sum(), rel=1e-4, abs=1e-6)
            for line in (line for line in term.lines if " = " in line):
                value, claimed = worked_out(line)
                assert value == pytest.approx(claimed, rel=0.03, abs=0.01), line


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


@given(any_scene, st.sampled_from(["maps", "gradients", "compare"]), st.integers(0, 3))
def test_any_view_of_any_scene_is_valid_json(scene, mode, index):
    view = {
        "mode": mode,
        "object": index,
        "box": index,
        "scale": index,
        "cell": [index, 0],
        "inputs": True,
        "ciou_parts": True,
    }
    reply = json.loads(answer("frame", json.dumps({"scene": scene.to_fields(), "view": view}).encode()))
    assert reply["total"] == pytest.approx(evaluate(scene).total)
    assert all(
        np.isfinite(item["values"]).all()
        for row in reply["rows"]
        for item in row["items"]
        if "values" in item
    )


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
    assert fates(example_scene("lost-on-the-coarse-grid"), 1).items() >= {
        ("v1-paper", "lost"),
        ("v4-tiny", "kept on 14×14"),
    }


def fates(scene, index):
    table = kept_and_lost(scene)
    return dict(zip(table.header, table.rows[index], strict=True))


def test_families_are_compared_at_their_own_size_whatever_the_photos():
    boxes = [{"xyxy": [240, 240, 560, 560]}, {"xyxy": [320, 320, 640, 640]}]
    assert fates(Scene(width=1792, height=1792, boxes=boxes), 1)["v4-tiny"] == "lost"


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

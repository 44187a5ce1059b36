"""What every family in the registry must do. A new one is tested here as soon as it is registered."""

import json
import re
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.strategies import scenes
from yolo_viz import LossSettings, Scene, descend, evaluate, loss_tensors
from yolo_viz.board.frame import frame_of
from yolo_viz.families import FAMILIES, LOSSES
from yolo_viz.families.targets import targets_of
from yolo_viz.families.tensors.head import head_of
from yolo_viz.families.tensors.presenter import present
from yolo_viz.io.plain_json import to_json
from yolo_viz.plots.panels import panels_of
from yolo_viz.scene.links import link_text, parse_link
from yolo_viz.scene.model import parse_scene
from yolo_viz.scene.view import View
from yolo_viz.worker.actions import answer

pytestmark = pytest.mark.usefixtures("compiled")
every_family = pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
every_loss = pytest.mark.parametrize("loss", LOSSES)
few = settings(max_examples=20)
BOXES = [{"xyxy": [10, 20, 70, 50], "class": 0}, {"xyxy": [60, 30, 90, 62], "class": 2}]


def drawn(loss, **fields):
    strides = {"strides": [32, 16]} if LOSSES[loss].grid_kind == "strides" else {}
    return Scene(loss=loss, width=96, height=64, boxes=BOXES, **strides, **fields)


@every_family
@few
@given(data=st.data())
def test_terms_add_up_and_gradients_are_finite(family, data):
    scene = data.draw(scenes(family))
    result = evaluate(scene)
    assert list(result.terms) == list(family.terms)
    assert result.total == pytest.approx(sum(result.terms.values()), rel=1e-5, abs=1e-7)
    assert [scale.shape for scale in result.gradient] == scene.prediction_shapes
    assert all(np.isfinite(scale).all() for scale in result.gradient)
    shown = [panels_of(present(result, View(scale=scale)).rows()[-1:]) for scale in range(len(scene.grids))]
    for term, value in result.terms.items():
        totals = [panel.total for panels in shown for panel in panels if panel.name == term]
        assert sum(totals) == pytest.approx(value, rel=1e-4, abs=1e-6)


@every_loss
def test_a_weight_scales_its_own_term_and_no_other(loss):
    scene = drawn(loss)
    usual = evaluate(scene).terms
    for term, weight in scene.term_weights.items():
        doubled = evaluate(scene.replace(weights={term: 2 * weight})).terms
        assert doubled == pytest.approx(usual | {term: 2 * usual[term]}, rel=1e-5)


@every_family
@few
@given(data=st.data())
def test_the_assignment_lies_on_the_grids_and_agrees_with_the_rule_without_tensorflow(family, data):
    scene = data.draw(scenes(family))
    result = evaluate(scene)
    pairs = result.assignment
    for scale, *place in pairs.places.tolist():
        assert np.less(place, [*scene.grids[scale], scene.boxes_in_cell(scale)]).all()
    assert (pairs.places >= 0).all()
    assert (pairs.quality <= 1 + 1e-5).all()
    unassigned = np.array([not places for places in loss_tensors(result)["positives"]], bool)
    assert (unassigned >= targets_of(scene).lost(scene.labels[:, :4]).mask).all()
    flags = [present(result, View(scale=scale)).flags() for scale in range(len(scene.grids))]
    assert [all(flag.lost and flag.reason for flag in own) for own in zip(*flags, strict=True)] == [
        *unassigned
    ]


def worked_out(line):
    """The value of an inspector line's arithmetic, and the value that it claims."""
    *_, arithmetic, claimed = re.split(r": | = ", line.replace("−", "-"))
    arithmetic = re.sub(r"ln ([\d.e-]+)", r"ln(\1)", arithmetic).replace(" ln", "*ln").replace("·*", "·")
    for symbol, python in {"·": "*", "²": "**2", "½": "0.5", "[": "(", "]": ")"}.items():
        arithmetic = arithmetic.replace(symbol, python)
    arithmetic = re.sub(r"\|([^|]*)\|", r"abs(\1)", arithmetic)
    return eval(arithmetic, {"ln": np.log, "BCE": lambda z, t: np.logaddexp(0, z) - t * z}), float(claimed)


@every_family
@few
@given(data=st.data(), chosen=st.sampled_from([None, 0]), box=st.sampled_from([None, 0, 1]))
def test_the_inspectors_arithmetic_is_the_maps_value(family, data, chosen, box):
    scene = data.draw(scenes(family))
    presenter = present(evaluate(scene), View(object=chosen, box=box, scale=data.draw(st.integers(0, 1))))
    shown = {panel.name: panel for panel in panels_of(presenter.rows())}
    for cell in np.ndindex(scene.grids[presenter.focus.scale]):
        terms = presenter.explain(*cell)
        assert [term.name for term in terms] == list(family.terms)
        for term in terms:
            assert term.value == pytest.approx(shown[term.name].values[cell].sum(), rel=1e-4, abs=1e-6)
            for line in (line for line in term.lines if " = " in line):
                value, claimed = worked_out(line)
                assert value == pytest.approx(claimed, rel=0.03, abs=0.01), line


@every_loss
def test_a_click_on_any_map_or_the_total_is_explained_from_its_source(loss):
    scene = drawn(loss)
    panels = panels_of(frame_of(scene, View()).rows)
    assert len({panel.name for panel in panels}) == len(panels)
    for panel in panels:
        assert panel.note
        assert panel.title != panel.name
        view = View(map=panel.name, cell=(1, 1), scale=panel.scale or 0)
        inspection = frame_of(scene, view).drawing["inspection"]
        explained = {one.name: one for one in [inspection.clicked, *inspection.terms] if one}
        assert explained[panel.name].formula
        assert inspection.sources[0].map == panel.name
    whole = frame_of(scene, View(map="total")).drawing["inspection"]
    assert whole.clicked.formula in whole.sources[0].code
    assert np.isclose(*worked_out(whole.clicked.lines[0]), rtol=0.01)


@every_family
@few
@given(data=st.data(), mode=st.sampled_from(["maps", "gradients", "compare"]), index=st.integers(0, 3))
def test_any_view_of_any_scene_is_valid_json(family, data, mode, index):
    scene = data.draw(scenes(family))
    view = dict.fromkeys(["object", "box", "scale"], index) | {"mode": mode, "cell": [index, 0]}
    view |= {"inputs": True, "ciou_parts": True}
    reply = json.loads(answer("frame", to_json({"scene": scene.for_board(), "view": view})))
    assert reply["total"] == pytest.approx(evaluate(scene).total)
    maps = [item for row in reply["rows"] for item in row["items"] if item["kind"] == "heatmap"]
    assert all(np.isfinite(item["values"]).all() for item in maps)


@every_loss
def test_it_is_stored_flat_and_opens_whole(loss):
    scene = Scene(loss=loss, boxes=BOXES)
    assert json.loads(scene.to_json()).keys() >= {
        field["name"] for field in scene.family.description()["fields"]
    }
    assert parse_scene(scene.to_json().encode(), "scene.json") == scene
    assert parse_link(link_text(scene, View())).scene == scene
    assert LossSettings(**scene.loss_fields()).prediction_shapes == scene.prediction_shapes
    assert scene.caption == loss


@every_loss
def test_each_channel_has_one_name_and_one_starting_bias(loss):
    scene = drawn(loss)
    for scale, shape in enumerate(scene.prediction_shapes):
        names = targets_of(scene).channel_names(scale)
        assert len(set(names) - {None}) == np.prod(shape[2:])
        assert head_of(scene).starting_bias(scene, scale).shape == shape[2:]


@every_loss
def test_descent_settles_on_good_boxes(loss):
    pairs = evaluate(descend(drawn(loss), 30)).assignment
    assert set(pairs.object.tolist()) == {0, 1}
    assert pairs.quality.max() > 0.8 or loss == "v1-nilboy"  # whose gradient through C spoils boxes


def test_scenes_and_lost_boxes_need_no_tensorflow():
    program = """
import sys
from yolo_viz import Scene
from yolo_viz.families import LOSSES
from yolo_viz.families.targets import targets_of
from yolo_viz.scene.recipes import scene_prediction
for loss in LOSSES:
    scene = Scene(loss=loss, boxes=[{"xyxy": [10, 20, 70, 50]}])
    scene.family.description(), scene_prediction(scene), targets_of(scene).lost(scene.labels[:, :4])
assert "tensorflow" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)

import numpy as np
import pytest
from hypothesis import given

from tests.strategies import v1_or_v4_scene
from yolo_viz import descend, evaluate, example_scene
from yolo_viz.families.tensors.presenter import present
from yolo_viz.scene.view import View

pytestmark = pytest.mark.usefixtures("compiled")
EXAMPLES = ["three-shapes", "anchors"]


@given(v1_or_v4_scene)
def test_a_perfect_prediction_costs_nothing_under_the_mended_loss(scene):
    inside = [
        box
        for box in scene.boxes
        if min(box.xyxy) >= 0 and box.xyxy[2] <= scene.width and box.xyxy[3] <= scene.height
    ]
    perfect = scene.replace(
        loss=scene.family.default_loss,
        switches={},
        liable_threshold=0.5,
        boxes=inside,
        prediction=None,
        recipe={"source": "perfect"},
    )
    assert evaluate(perfect).total < 2e-3


@pytest.mark.parametrize("name", EXAMPLES)
def test_more_noise_costs_more(name):
    scene = example_scene(name)
    scene = scene.replace(loss=scene.family.default_loss)  # nilboy punishes perfection
    totals = [evaluate(scene.replace(recipe={"noise": noise})).total for noise in (0, 0.1, 0.3, 0.6)]
    assert totals == sorted(set(totals))


def test_descent_settles_where_the_loss_is_steep_or_pointed():
    perfect = example_scene("anchors").replace(recipe={"source": "perfect"})
    assert max(evaluate(descend(perfect, steps)).total for steps in range(1, 6)) < 0.1
    tiny_box = example_scene().replace(loss="v1-paper", boxes=[{"xyxy": [100, 100, 106, 110]}])
    assert evaluate(descend(tiny_box, 150)).total < 0.01


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_frozen_prediction_stays_and_any_new_box_overlaps_it(name):
    scene = example_scene(name)
    moved = scene.replace(boxes=[{"xyxy": [4, 6, 24, 20]}], recipe=scene.recipe.replace(truth=scene.boxes))
    for before, after in zip(evaluate(scene).prediction, evaluate(moved).prediction, strict=True):
        np.testing.assert_array_equal(before, after)
    assert present(evaluate(moved), View()).matches()[0].max() > 0


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_edit_is_what_the_loss_then_decodes(name):
    scene = example_scene(name)
    cell_w, cell_h = scene.cell_sizes[0]
    xyxy = [3.3 * cell_w, 1.1 * cell_h, 5.9 * cell_w, 1.7 * cell_h]
    edit = {"row": 1, "column": 4, "box": 1, "xyxy": xyxy, "confidence": 0.25, "scores": {2: 0.7}}
    before, after = (
        present(evaluate(one), View()).predicted() for one in (scene, scene.replace(edits=[edit]))
    )
    np.testing.assert_allclose(after.xyxy[1, 4, 1], xyxy, rtol=1e-5)
    assert after.confidence[1, 4, 1] == pytest.approx(0.25)
    assert after.classes[1, 4, min(1, after.classes.shape[2] - 1), 2] == pytest.approx(0.7, abs=1e-5)
    assert np.argwhere((before.xyxy != after.xyxy).any(axis=-1)).tolist() == [[1, 4, 1]]

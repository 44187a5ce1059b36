"""A change of settings carries over what it can, and says what it cannot."""

import io
import json

import numpy as np
import pytest
from PIL import Image

from yolo_viz import InputError, Scene, evaluate, example_scene
from yolo_viz.families import FAMILIES, LOSSES
from yolo_viz.families.targets import targets_of
from yolo_viz.scene.changes import changed, with_photo
from yolo_viz.scene.model import parse_scene
from yolo_viz.scene.recipes import scene_prediction
from yolo_viz.worker.actions import answer

pytestmark = pytest.mark.usefixtures("compiled")
BOXES = [{"xyxy": [10, 20, 70, 50], "class": 0}, {"xyxy": [80, 60, 110, 120], "class": 2}]


def drawn(loss, **fields):
    return Scene(loss=loss, width=160, height=128, classes=["a", "b", "c"], boxes=BOXES, **fields)


def exact(scene):
    return scene.with_prediction(scene_prediction(scene))


def photo(width, height):
    buffer = io.BytesIO()
    Image.new("RGB", (width, height)).save(buffer, "PNG")
    return buffer.getvalue()


@pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
@pytest.mark.parametrize("form", [exact, lambda scene: scene], ids=["exact", "generated"])
def test_reordering_the_classes_changes_no_term(family, form):
    scene = form(drawn(family.default_loss)).replace(edits=[{"row": 1, "column": 1, "scores": {0: 0.9}}])
    after, notices = changed(scene, {"classes": "c; a, b"})
    assert ([box.class_index for box in after.boxes], notices) == ([1, 0], [])
    assert evaluate(after).terms == pytest.approx(evaluate(scene).terms, rel=1e-5)


@pytest.mark.parametrize(
    ("classes", "names", "notices"),
    [
        ("a, b", ["a"], ["1 box went with the class c."]),
        ("a, c", ["a", "c"], []),
        ("cat, b, dog", ["cat", "dog"], []),
        ("c, x, b", ["x", "c"], []),
        ("new, a, b, c", ["a", "c"], []),
    ],
)
def test_a_box_follows_its_class_or_goes_with_it(classes, names, notices):
    scene = exact(drawn("v1-paper"))
    after, said = changed(scene, {"classes": classes})
    assert ([after.classes[box.class_index] for box in after.boxes], said) == (names, notices)
    was, now = (targets_of(one).parts(one.exact_prediction[0]) for one in (scene, after))
    np.testing.assert_array_equal(was.box["w"], now.box["w"])
    np.testing.assert_array_equal(was.classes[..., 0], now.classes[..., after.boxes[0].class_index])


def test_typed_anchors_outlast_a_change_of_stride():
    typed = changed(drawn("v4-tiny"), {"anchors": {"0": "30x60, 50 x 20"}}).scene
    after = changed(typed, {"strides": "64 8"}).scene
    assert after.anchors == (((30, 60), (50, 20)), Scene(loss="v4-tiny", strides=[8]).anchors[0])
    assert changed(typed, {"strides": "16, 32"}).scene.anchors == typed.anchors[::-1]


def test_a_scale_that_stays_keeps_its_numbers():
    scene = exact(drawn("v4-tiny"))
    after, notices = changed(scene, {"strides": [16, 8]})
    np.testing.assert_array_equal(after.exact_prediction[0], scene.exact_prediction[1])
    assert notices == ["Part of the prediction had no place left."]


def test_an_edit_moves_with_the_picture():
    scene = drawn("v4-tiny", edits=[{"row": 1, "column": 3, "box": 2, "confidence": 0.9}])
    after, notices = changed(scene, {"width": 320})
    assert [(edit.row, edit.column, edit.confidence) for edit in after.edits] == [(1, 7, 0.9)]
    assert (after.boxes[0].xyxy, notices) == ((20, 20, 140, 50), [])
    fewer = changed(scene, {"anchors": {"0": "9x9"}})
    assert fewer.notices == ["1 edit of the prediction had no place left."]


def test_a_photo_keeps_drawn_boxes_and_clears_an_examples():
    kept = with_photo(exact(drawn("v1-paper")), photo(320, 128), "a.png")
    assert (len(kept.scene.boxes), kept.scene.prediction is None, kept.notices) == (2, False, [])
    assert "did not fit" in with_photo(exact(drawn("v4-tiny")), photo(320, 128), "a.png").notices[0]
    cleared = with_photo(example_scene(), photo(320, 128), "a.png")
    assert (cleared.scene.boxes, cleared.notices) == ((), ["The example's boxes were cleared."])


@pytest.mark.parametrize("start", [family.default_loss for family in FAMILIES.values()])
@pytest.mark.parametrize("loss", LOSSES)
def test_the_boxes_stay_under_any_other_loss(start, loss):
    scene = exact(drawn(start))
    after, notices = changed(scene, {"loss": loss})
    assert after.options == Scene(loss=loss).options
    np.testing.assert_allclose(
        after.labels[:, :4] / after.width, scene.labels[:, :4] / scene.width, atol=0.003
    )
    assert (after.prediction == scene.prediction) != any("prediction" in notice for notice in notices)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"classes": " , "}, "at least one class"),
        ({"classes": "a, b, a"}, "'a' is listed 2 times"),
        ({"strides": "7.5"}, "whole number"),
        ({"strides": "0"}, "whole number of pixels"),
        ({"strides": 5}, "strides"),
        ({"anchors": {"0": "1x2, 3"}}, "a width and a height"),
        ({"loss": "v9"}, "not one of"),
        ({"loss": ["v9"]}, "not one of"),
        ({"boxes": []}, "unknown field"),
        ({"width": 9000}, "the limit is 80 cells"),
    ],
)
def test_a_bad_change_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        answer("change", json.dumps({"scene": drawn("v4-tiny").to_fields(), "change": change}).encode())


def test_a_large_prediction_travels_packed_and_is_saved_as_lists():
    scene = exact(example_scene("anchors"))
    packed = Scene(**scene.for_board())
    assert isinstance(packed.prediction, str)
    saved = parse_scene(packed.to_json().encode(), "scene.json")
    assert isinstance(saved.prediction, list)
    assert evaluate(saved).total == evaluate(packed).total == evaluate(scene).total
    with pytest.raises(ValueError, match="not a regular array"):
        packed.replace(prediction=packed.prediction[:-16])


def test_a_prediction_is_stale_once_its_boxes_change():
    scene = drawn("v1-paper", recipe={"source": "perfect", "truth": BOXES})
    assert not scene.staleness
    assert not changed(scene, {"width": 300, "classes": "c, b, a"}).scene.staleness
    assert '"perfect" prediction was made before' in scene.replace(boxes=BOXES[:1]).staleness

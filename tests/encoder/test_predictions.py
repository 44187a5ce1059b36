"""Prediction files in other people's layouts, opened on the board."""

import io
import json

import numpy as np
import pytest
from playwright.sync_api import expect

from yolo_viz import InputError, Scene
from yolo_viz.layouts.layout import PREDICTION_PRESETS
from yolo_viz.layouts.predictions import layouts_of_that_shape, own_layout, with_prediction_file

SCENE = Scene(width=500, height=300)
OWN = np.random.default_rng(0).uniform(0.1, 0.9, (7, 7, 13)).astype(np.float32)
CLASSES, CONFIDENCES, BOXES = OWN[..., :3], OWN[..., 3:5, None], OWN[..., 5:].reshape(7, 7, 2, 4)


def saved(*arrays, **named):
    buffer = io.BytesIO()
    np.save(buffer, *arrays) if len(arrays) == 1 else np.savez(buffer, *arrays, **named)
    return buffer.getvalue()


def slots(*parts):
    return np.concatenate(parts, axis=-1).reshape(7, 7, -1)


BOXES_FIRST = np.dstack([slots(BOXES, CONFIDENCES), CLASSES])
ROOTED = np.concatenate([BOXES[..., :2], BOXES[..., 2:] ** 0.5], axis=-1)


@pytest.mark.parametrize(
    ("user", "array"),
    [
        ("yolo-viz", np.asfortranarray(OWN.astype(">f8"))),
        ("cs444", BOXES_FIRST[None]),
        ("abeardear/pytorch-YOLO-v1", BOXES_FIRST.ravel()),
        ("lavendelion/YOLOv1-from-scratch", BOXES_FIRST.transpose(2, 0, 1)),
        (
            "aladdinpersson/Machine-Learning-Collection",
            np.dstack([CLASSES, slots(CONFIDENCES, BOXES * [1, 1, 7, 7])]).reshape(1, -1),
        ),
        ("tanjeffreyz/yolo-v1", np.dstack([CLASSES, slots(BOXES / [7, 7, 1, 1], CONFIDENCES)])),
        ("pjreddie/darknet", np.concatenate([CLASSES.ravel(), CONFIDENCES.ravel(), ROOTED.ravel()])),
    ],
)
def test_each_layout_is_offered_and_gives_the_same_prediction(user, array):
    layout = next(
        one for one, users in layouts_of_that_shape(SCENE, {"": array}, "p").items() if user in users
    )
    assert np.allclose(
        with_prediction_file(SCENE, saved(array), "p", layout).exact_prediction[0], OWN, atol=1e-6
    )


def test_centres_in_pixels_of_a_batch_indexed_column_first():
    row, column = np.indices((7, 7))[..., None]
    boxes = BOXES * [500 / 7, 300 / 7, 500, 300]
    boxes[..., 0] += column * 500 / 7
    boxes[..., 1] += row * 300 / 7
    theirs = np.dstack([slots(boxes, CONFIDENCES), CLASSES]).swapaxes(0, 1)
    layout = PREDICTION_PRESETS["cs444"].replace(xy="pixels", wh="pixels", columns_first=True, batch_index=1)
    opened = with_prediction_file(SCENE, saved(np.stack([theirs * 0, theirs])), "p", layout)
    assert np.allclose(opened.exact_prediction[0], OWN, atol=1e-6)


@pytest.mark.parametrize("data", [saved(OWN), saved(prediction=OWN)], ids=["npy", "npz"])
def test_no_layout_is_ever_assumed(data):
    with pytest.raises(InputError, match="which layout"):
        with_prediction_file(SCENE, data, "p")


@pytest.mark.parametrize("loss", ["v4-tiny", "v3", "v5", "v8"])
@pytest.mark.parametrize("axes", ["rows first", "anchors first", "channels first"])
def test_raw_outputs_with_the_box_first_and_the_scales_in_any_order(loss, axes):
    scene = Scene(loss=loss, width=96, height=96)
    own = [
        np.random.default_rng(1).normal(size=shape).astype(np.float32) for shape in scene.prediction_shapes
    ]
    box_starts = 3 + ("conf" in own_layout(scene).channels)
    theirs = [
        np.concatenate([raw[..., box_starts:], raw[..., 3:box_starts], raw[..., :3]], -1) for raw in own
    ]
    theirs = {
        "rows first": theirs,
        "anchors first": [raw.transpose(2, 0, 1, 3)[None] for raw in theirs],
        "channels first": [raw.reshape(*raw.shape[:2], -1).transpose(2, 0, 1)[None] for raw in theirs],
    }[axes][::-1]
    offered = layouts_of_that_shape(scene, {str(n): raw for n, raw in enumerate(theirs)}, "p")
    [layout] = [one for one, users in offered.items() if "Ultralytics" in users[0]]
    for found, right in zip(
        with_prediction_file(scene, saved(*theirs), "p", layout).exact_prediction, own, strict=True
    ):
        assert np.array_equal(found, right)


def test_a_file_for_other_classes_says_how_many():
    with pytest.raises(InputError, match=r"\(7, 7, 30\); this scene needs \(7, 7, 13\).*20 classes"):
        layouts_of_that_shape(SCENE, {"": np.zeros((7, 7, 30))}, "p")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (saved(np.zeros((13, 7, 7))), "channels come first"),
        (saved(np.full((7, 7, 13), np.nan)), r"prediction\[0\]\[0\]\[0\]: is NaN"),
        (saved(np.array([{}], object)), "plain numbers"),
        (saved(np.array(["a"])), "real numbers"),
        (saved(np.zeros((7, 7, 13)))[:200], "not a whole"),
        (b"", "not a whole"),
    ],
    ids=["shape", "nan", "pickle", "text", "cut-short", "empty"],
)
def test_a_bad_file_is_refused(data, message):
    with pytest.raises(InputError, match=f"^p.npy: .*{message}"):
        with_prediction_file(SCENE, data, "p.npy", own_layout(SCENE))


def test_in_a_browser_the_board_asks_before_it_opens(page, app_url):
    page.goto(app_url)
    file = {"name": "p.npy", "mimeType": "application/octet-stream", "buffer": saved(BOXES_FIRST)}
    page.get_by_label("Prediction file").set_input_files(file)
    dialog = page.get_by_role("dialog", name="Prediction layout")
    dialog.get_by_text("Another layout").click()
    dialog.get_by_label("Channels in order").fill("x y w h conf classes")
    dialog.get_by_role("button", name="Open in this layout").click()
    expect(dialog.get_by_role("alert")).to_contain_text("must be these")
    with page.expect_response("**/open-prediction") as opening:
        dialog.get_by_role("button", name="Open as cs444").click()
    assert np.allclose(json.loads(opening.value.body())["scene"]["prediction"], OWN, atol=1e-6)
    expect(dialog).to_be_hidden()

"""Correct encoders with habits of their own are not accused, and those habits hide no mistake."""

import math
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.encoder.reference import VARIANTS, encode, make_scene
from tests.encoder.test_functions import looping
from yolo_viz import InputError, assert_encoder, check_encoder, check_target, encode_target
from yolo_viz.layouts.layout import PRESETS

DARKNET = PRESETS["pjreddie/darknet"].to_fields()
SCENE = make_scene(
    (31.4, 47.8, 212.3, 150.6, 1), (305.7, 90.2, 430.1, 333.9, 2), (120.5, 250.3, 191.2, 361.7, 1),
    size=(500, 375), classes=4,
)  # fmt: skip


def resized(side, cut):
    def read(boxes, width, height):
        return cut(boxes * side / [width, height, width, height]), side, side

    return read


def whole_centres(boxes, width, height):
    centres, halves = (boxes[:, :2] + boxes[:, 2:]) // 2, (boxes[:, 2:] - boxes[:, :2]) / 2
    return np.hstack([centres - halves, centres + halves]), width, height


READINGS = {
    "int": lambda boxes, *size: (boxes.astype(int), *size),
    "round": lambda boxes, *size: (boxes.round(), *size),
    "whole centres": whole_centres,
    "int at 448": resized(448, np.floor),
    "round at 224": resized(224, np.round),
    "int at 300": resized(300, np.floor),
    "int twice": lambda boxes, *size: resized(416, np.floor)(np.floor(boxes), *size),
    "int at 416, whole centres": lambda *given: whole_centres(*resized(416, np.floor)(*given)),
}


def reading(read, wrong=None, layout=DARKNET):
    """The reference encoder, after `read` has changed the boxes and the image's size."""

    def encoder(scene):
        boxes, width, height = read(scene.labels[:, :4].astype(float), scene.width, scene.height)
        rows = [
            (*box, k) for box, k in zip(boxes.tolist(), scene.labels[:, 4].astype(int).tolist(), strict=True)
        ]
        changed = make_scene(*rows, size=(width, height), classes=len(scene.classes), grid=scene.grid)
        return encode(changed, layout, wrong)

    return encoder


@pytest.mark.parametrize("name", READINGS)
def test_whole_pixels_are_no_mistake(name):
    assert_encoder(reading(READINGS[name]), "darknet")
    diagnosis = check_target(SCENE, reading(READINGS[name])(SCENE), "darknet")
    assert "correct, with its boxes rounded" in diagnosis.verdict
    assert diagnosis.differing_cells == []


@pytest.mark.parametrize("name", ["int", "int at 448"])
@pytest.mark.parametrize("code", ["rows-cols-swapped", "corner-as-centre", "sqrt-twice", "class-off-by-one"])
@pytest.mark.slow
def test_whole_pixels_hide_no_mistake(name, code):
    encoder = reading(READINGS[name], {code: VARIANTS[code][0]})
    assert check_target(SCENE, encoder(SCENE), "darknet").mistakes == [code]
    assert check_encoder(encoder, "darknet").mistakes == [code]


@settings(max_examples=60)
@given(st.integers(0, 2**32), st.sampled_from(list(READINGS)), st.sampled_from([7, 14]))
@pytest.mark.slow
def test_no_scene_makes_whole_pixels_a_mistake(seed, name, grid):
    rng = np.random.default_rng(seed)
    size = rng.integers(200, 900, 2)
    near = rng.uniform(0, 0.6, (rng.integers(1, 12), 2)) * size
    boxes = np.hstack([near, near + rng.uniform(0.03, 0.39, near.shape) * size]).round(rng.integers(3))
    scene = make_scene(*[(*box, 1) for box in boxes.tolist()], size=size.tolist(), grid=grid)
    assert check_target(scene, reading(READINGS[name])(scene), "darknet").mistakes == []


@pytest.mark.parametrize("change", [(0, 0, 1, 1), (1, 1, 1, 1), (0.3, 0, 0.3, 0)])
@pytest.mark.slow
def test_a_pixel_or_less_that_is_no_rounding_does_not_pass(change):
    assert not check_encoder(lambda boxes, labels, w, h: looping(boxes + change, labels, w, h), "darknet")


def test_a_slip_of_less_than_a_pixel_is_still_named():
    scene = make_scene((100, 120, 181, 200, 1), size=(448, 448))
    assert check_target(scene, encode(scene, DARKNET, {"wh-swapped": True}), "darknet").mistakes == [
        "wh-swapped"
    ]


def two_slots_at_448(boxes, labels, width, height):
    """As tanjeffreyz: whole pixels at 448; the first class keeps a cell, and its next object takes box 2."""
    target, held = np.zeros((7, 7, 30), np.float32), {}
    for box, k in zip(
        (boxes.astype(int) * (448 / np.array([width, height] * 2))).astype(int), labels, strict=True
    ):
        centre = (box[:2] + box[2:]) / 2
        column, row = (centre // 64).astype(int)
        earlier = held.setdefault((row, column), [])
        if len(earlier) < 2 and set(earlier) <= {k}:
            target[row, column, k] = 1
            numbers = [*centre % 64 / 448, *(box[2:] - box[:2]) / 448, 1]
            target[row, column, 20 + 5 * len(earlier) :] = numbers * (2 - len(earlier))
            earlier.append(k)
    return target


def test_tanjeffreyz():
    assert_encoder(two_slots_at_448, "tanjeffreyz")


def padded(side=416, centred=True, whole=False):
    def read(boxes, width, height):
        scale = side / max(width, height)
        inner = np.array([width, height]) * scale
        pad = (side - np.floor(inner)) // 2 if whole else (side - inner) / 2
        moved = boxes * scale + np.tile(pad, 2) * centred
        return np.floor(moved) if whole else moved, side, side

    return read


@pytest.mark.parametrize(
    ("read", "letterbox"), [(padded(), True), (padded(whole=True), True), (padded(centred=False), "top-left")]
)
@pytest.mark.slow
def test_a_layout_declares_letterboxing(read, letterbox):
    assert_encoder(reading(read), DARKNET | {"letterbox": letterbox})
    undeclared = check_encoder(reading(read), "darknet")
    assert (undeclared.correct, undeclared.judged) == (False, False)
    assert "letterbox" in repr(undeclared)
    swapped = reading(read, {"wh-swapped": True})
    assert check_encoder(swapped, DARKNET | {"letterbox": letterbox}).mistakes == ["wh-swapped"]
    decoded = check_target(SCENE, reading(read)(SCENE), DARKNET | {"letterbox": letterbox}).boxes
    assert decoded == pytest.approx(np.unique(SCENE.labels, axis=0), abs=2)


@pytest.mark.parametrize("encoder", [looping, reading(padded(centred=False))])
def test_boxes_that_do_not_follow_the_letterbox(encoder):
    assert check_encoder(encoder, DARKNET | {"letterbox": True}).mistakes == ["letterbox-not-applied"]


@pytest.mark.parametrize("most", [6, 20, 40])
@pytest.mark.slow
def test_a_cap_on_boxes_is_caught(most):
    report = check_encoder(lambda boxes, labels, w, h: looping(boxes[:most], labels[:most], w, h), "darknet")
    assert (report.correct, report.judged) == (False, True)
    assert f"Only the first {most} of 49" in repr(report)


@pytest.mark.parametrize("least", [0.035, 0.015])
@pytest.mark.slow
def test_dropping_small_boxes_is_caught(least):
    def choosy(boxes, labels, width, height):
        kept = ((boxes[:, 2:] - boxes[:, :2]) / [width, height] >= least).all(axis=1)
        return looping(boxes[kept], labels[kept], width, height)

    report = check_encoder(choosy, "darknet")
    assert (report.correct, report.judged) == (False, True)
    assert "On 'tiny boxes'" in repr(report)
    assert "Only small boxes are lost" in repr(report)


def log_sizes(boxes, labels, width, height, log=math.log):
    """yjh0410's layout, at 416 pixels."""
    target = np.zeros((1, 13, 13, 7))
    for (x0, y0, x1, y1), k in zip(boxes / [width, height, width, height], labels, strict=True):
        (column, x), (row, y) = divmod((x0 + x1) * 6.5, 1), divmod((y0 + y1) * 6.5, 1)
        a, b = x1 - x0, y1 - y0
        target[0, int(row), int(column)] = 1, k, x, y, log(a * 416), log(b * 416), 2 - a * b
    return target.reshape(1, -1, 7)


def grid_units(boxes, labels, width, height):
    """Tshzzz's layout: three arrays, channels first, everything counted on the grid."""
    classes, confidences, numbers = np.zeros((20, 14, 14)), np.zeros((2, 14, 14)), np.zeros((8, 14, 14))
    for box, k in zip(boxes * 14 / [width, height, width, height], labels, strict=True):
        column, row = (centre := (box[:2] + box[2:]) / 2).astype(int)
        classes[:, row, column], confidences[:, row, column] = np.eye(20)[k], 1
        numbers[:, row, column] = [*centre, *np.sqrt(box[2:] - box[:2])] * 2
    return classes, confidences, numbers


@pytest.mark.parametrize(
    ("encoder", "preset"), [(log_sizes, "yjh0410"), (grid_units, "Tshzzz"), (looping, "darknet")]
)
@pytest.mark.slow
def test_log_and_grid_units_by_name_and_by_auto(encoder, preset):
    assert_encoder(encoder, preset)
    report = check_encoder(encoder, "auto")
    assert report
    assert preset in report.verdict


def test_a_missing_logarithm():
    assert check_encoder(partial(log_sizes, log=float), "yjh0410").mistakes == ["log-missing"]


@pytest.mark.slow
def test_auto_names_a_mistake_and_what_it_took_for_granted():
    assert check_encoder(partial(looping, pick=round), "auto").mistakes == ["cell-rounded"]
    diagnosis = check_target(SCENE, encode(SCENE, DARKNET, {"rows-cols-swapped": True}), "Auto")
    assert diagnosis.layout.columns_first
    assert "If you meant pjreddie/darknet, it has rows-cols-swapped" in diagnosis.verdict
    with pytest.raises(InputError, match="cannot judge"):
        check_target(SCENE, np.ones((7, 7, 41)), "auto")


def smoothed(target):
    target[..., 1:5] = (target[..., 1:5] * 0.9 + 0.025) * target[..., :1]
    return target


@pytest.mark.parametrize(
    "target", [smoothed(encode(SCENE, DARKNET)), encode_target(SCENE, DARKNET | {"wh": "log-pixels"})]
)
def test_what_no_layout_given_describes_is_not_called_wrong(target):
    fields = check_target(SCENE, target, "darknet").to_fields()
    assert (fields["correct"], fields["judged"], fields["mistakes"]) == (False, False, ["unexplained"])
    assert fields["verdict"].startswith("Cannot judge")


def test_boxes_on_which_two_layouts_agree_do_not_convict():
    other = DARKNET | {"xy": "offset-image"}  # the same for a centre on a cell's corner
    assert not check_encoder(lambda scene: encode(scene, other), "darknet").judged


def test_classes_in_an_order_of_ones_own():
    renumbered = SCENE.replace(boxes=[box.replace(class_index=box.class_index + 1) for box in SCENE.boxes])
    merged = SCENE.replace(boxes=[box.replace(class_index=0) for box in SCENE.boxes])
    free = DARKNET | {"any_class_order": True}
    assert check_target(SCENE, encode(renumbered, DARKNET), free)
    assert not check_target(SCENE, encode(merged, DARKNET), free)
    assert check_target(SCENE, encode(renumbered, DARKNET, {"xy-swapped": True}), free).mistakes == [
        "xy-swapped"
    ]

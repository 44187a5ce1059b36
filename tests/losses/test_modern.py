"""YOLOv3, YOLOv5 and YOLOv8 on random scenes, in batches, and where the originals give no answer."""

import json
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.losses import modern_loops
from yolo_viz import InputError, LossSettings, Scene, compute_loss, evaluate
from yolo_viz.families.targets import targets_of
from yolo_viz.families.yolov5.spec import balance
from yolo_viz.scene.model import parse_scene

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("compiled")]
each_family = pytest.mark.parametrize("loss", ["v3", "v5", "v8"])


@st.composite
def scenes(draw, loss):
    """Sides that no stride divides, strides in any order, and boxes on lines, off the image and doubled."""
    width, height = draw(st.sampled_from([(48, 64), (70, 50)]))
    classes = ["a", "b", "c"][: draw(st.integers(1, 3))]
    strides = draw(st.sampled_from([[8, 16, 32], [32, 8, 16], [12, 24, 10]]))
    random = np.random.RandomState(draw(st.integers(0, 10_000)))
    boxes = []
    for _ in range(draw(st.integers(0, 6))):
        corner = 2 * random.randint(-10, (width // 2 + 2, height // 2 + 2))
        xyxy = np.append(corner, corner + 4 * random.randint(1, random.choice([3, 9, 24]), 2))
        if boxes and random.rand() < 0.4:
            xyxy = np.add(boxes[-1]["xyxy"], random.choice([0, 0, 2]))
        boxes.append({"xyxy": xyxy.tolist(), "class": random.randint(len(classes))})
    anchors = [(2 * random.randint(2, 24, (random.randint(1, 4), 2))).tolist() for _ in strides]
    options = {
        "v3": {"anchors": anchors, "ignore_threshold": random.choice([0.2, 0.7])},
        "v5": {"anchors": anchors, "anchor_threshold": random.choice([2, 4])},
        "v8": {
            "reg_max": int(random.choice([1, 2, 5])),
            "topk": int(random.choice([1, 4, 10, 100])),
            "topk_final": random.choice([None, None, 1, 3]),
            "switches": {"small_boxes": str(random.choice(["grown", "plain"]))},
        },
    }[loss]
    scene = Scene(
        loss=loss, width=width, height=height, classes=classes, strides=strides, boxes=boxes, **options
    )
    weights = {name: random.choice([0.5, 3]) for name in scene.family.terms}
    prediction = [random.uniform(-1, 2, shape).astype(np.float32) for shape in scene.prediction_shapes]
    return scene.replace(weights=weights).with_prediction(prediction)


def positives(scene):
    return evaluate(scene).assignment.positives(len(scene.boxes))


@each_family
@settings(max_examples=40)
@given(st.data())
def test_terms_positives_and_gradient_match_plain_loops(loss, data):
    scene = data.draw(scenes(loss))
    result, loops, weights = evaluate(scene), getattr(modern_loops, loss), scene.term_weights
    held = [scale.astype(float) for scale in result.prediction]
    terms, slots = loops(scene, held, held)
    assert result.terms == pytest.approx({n: w * terms[n] for n, w in weights.items()}, rel=1e-4, abs=1e-5)
    assert result.assignment.positives(len(slots)) == [sorted(map(list, some)) for some in slots]

    random, step = np.random.RandomState(0), 1e-7
    ways = [random.normal(size=scale.shape) for scale in held]
    ahead, behind = (
        loops(scene, [scale + by * way for scale, way in zip(held, ways, strict=True)], held)[0]
        for by in (step, -step)
    )
    slope = sum((gradient * way).sum() for gradient, way in zip(result.gradient, ways, strict=True))
    expected = sum(weight * (ahead[name] - behind[name]) for name, weight in weights.items()) / (2 * step)
    assert slope == pytest.approx(expected, rel=1e-3, abs=1e-3)


@each_family
@given(st.data())
def test_the_rule_without_tensorflow_loses_the_boxes_that_the_loss_does(loss, data):
    scene = data.draw(scenes(loss))
    result, count = evaluate(scene), len(scene.boxes)
    if loss == "v8":  # it can also lose a box to the prediction
        expected = ~result.record.assigned.candidates[0, :count].any(axis=-1)
    else:
        expected = ~np.isin(np.arange(count), result.assignment.object)
    twice = targets_of(scene).lost(np.tile(scene.labels[:, :4], (2, 1)), np.repeat([0, 7], count))
    assert twice.mask.tolist() == 2 * expected.tolist()


@each_family
def test_a_batch_under_xla_pools_its_images_as_the_original_does(loss):
    golden = json.loads((Path(__file__).parent.parent / "golden" / f"{loss}.json").read_text())
    cases, (batch,) = {case["name"]: case["scene"] for case in golden["cases"]}, golden["batches"]
    images = [Scene(**cases[name]) for name in batch["cases"]]
    labels = np.zeros((len(images), 8, 5), np.float32)
    for rows, image in zip(labels, images, strict=True):  # with padding of both kinds, before and after
        rows[0], rows[1 : 1 + len(image.boxes)] = (10, 10, 40, 40, -1), image.labels
    outputs = [tf.stack(scale) for scale in zip(*(image.exact_prediction for image in images), strict=True)]

    def step(labels, outputs):
        with tf.GradientTape() as tape:
            tape.watch(outputs)
            record = compute_loss(images[0], labels, outputs)
            total = tf.reduce_mean(record.total)
        return total, record.terms, tape.gradient(total, outputs)

    total, terms, gradient = tf.function(step, jit_compile=True, autograph=False)(labels, outputs)
    assert float(total) == pytest.approx(batch["total"], rel=1e-4)
    assert {name: np.mean(terms[name]) for name in terms} == pytest.approx(batch["terms"], rel=1e-4)
    for got, eager in zip(gradient, step(labels, outputs)[2], strict=True):
        np.testing.assert_allclose(got, eager, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("loss", ["v3", "v5", "v8", "v8-yolo26"])
@pytest.mark.parametrize("size", [0, 100, 1e6])
def test_any_allowed_prediction_has_a_finite_loss_and_gradient(loss, size):
    corners = [[3, 5, 50, 30], [20, 20, 20.01, 20.01], [-9e5, -9e5, 9e5, 9e5], [500, 500, 520, 540]]
    scene, random = (
        Scene(loss=loss, width=64, height=48, boxes=[{"xyxy": c} for c in corners]),
        np.random.RandomState(0),
    )
    result = evaluate(
        scene.with_prediction([size * random.randint(-1, 2, s) for s in scene.prediction_shapes])
    )
    assert 0 <= result.total < np.inf
    assert all(np.isfinite(scale).all() for scale in result.gradient)


def test_v3_takes_the_first_of_two_equal_anchors_and_has_no_limit_of_objects():
    boxes = [{"xyxy": [x, y, x + 8, y + 8]} for x in range(-4, 156, 8) for y in range(0, 40, 8)]
    anchors = [[[6, 12], [12, 6]], [[6, 12]], [[90, 90]]]
    expected = [[[0, row, column, 0]] for column in range(20) for row in range(5)]
    assert positives(Scene(loss="v3", anchors=anchors, boxes=boxes)) == expected


def test_v8_takes_the_lowest_slots_on_a_tie():
    """Every point predicts the true box exactly, with the same score."""
    scene = Scene(
        loss="v8", width=32, height=32, classes=["a"], reg_max=1, topk=3, boxes=[{"xyxy": [0, 0, 32, 32]}]
    )
    prediction = []
    for cells, _ in scene.grids:
        y, x = np.mgrid[:cells, :cells, :1][:2] + 0.5
        prediction.append(np.stack([0 * x, x, y, cells - x, cells - y], axis=-1))
    assert positives(scene.with_prediction(prediction)) == [[[0, 0, column, 0] for column in range(3)]]


def test_v8_learns_a_box_whose_corners_add_up_to_less_than_nothing():
    assert positives(Scene(loss="v8", boxes=[{"xyxy": [-40, -40, 30, 30]}]))[0]


def test_v5_balances_five_scales_from_the_finest():
    assert balance([128, 8, 64, 16, 32]) == [0.02, 4, 0.06, 1, 0.25]


def test_v5_trains_with_the_weights_of_the_originals_trainer():
    settings = LossSettings(loss="v5", width=320, height=320, classes=list("abcd"), strides=[16, 32])
    expected = {"box": 0.05 * 1.5, "object": 1.5 / 4, "class": 0.5 * 1.5 / 20}
    assert settings.for_training().term_weights == pytest.approx(expected)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"loss": "v8", "reg_max": 0}, "reg_max"),
        ({"loss": "v8", "topk": 0}, "topk"),
        ({"loss": "v8", "topk_final": 1.5}, "topk_final"),
        ({"loss": "v8", "anchors": [[[1, 1]]]}, "anchors.*not of v8"),
        ({"loss": "v8", "switches": {"small_boxes": "big"}}, "grown, plain"),
        ({"loss": "v5", "anchor_threshold": 1}, "anchor_threshold"),
        ({"loss": "v5", "strides": [0]}, "strides"),
        ({"loss": "v5", "topk": 3}, "topk.*not of v5"),
        ({"loss": "v3", "ignore_threshold": 1.1}, "ignore_threshold"),
        ({"loss": "v3", "anchors": [[[10, 13]]]}, "each of 3 strides"),
        ({"loss": "v3", "weights": {"box": 1}}, "xy, wh"),
    ],
)
def test_a_bad_setting_is_named(fields, message):
    with pytest.raises(InputError, match=message):
        parse_scene(json.dumps(fields).encode(), "scene.json")

"""Anchor targets over several scales, from an encoder that shares no code with the product."""

import math
from functools import partial

import numpy as np
import pytest

from tests.encoder.reference import VARIANTS, make_scene
from tests.encoder.test_conventions import padded
from yolo_viz import InputError, LossSettings, assert_encoder, check_encoder, check_target, encode_target
from yolo_viz.checks.encoder.differences import comparison_rows, differences_by_scale
from yolo_viz.checks.encoder.mistakes import MISTAKES
from yolo_viz.checks.encoder.probes import revealing_scenes
from yolo_viz.families.targets import targets_of
from yolo_viz.layouts.layout import as_layout

KERAS = as_layout("keras-yolo3")
ANCHORS = [(10, 13), (16, 30), (33, 23), (30, 61), (62, 45), (59, 119), (116, 90), (156, 198), (373, 326)]
SCENE = make_scene(
    (31, 47, 212, 150, 0),
    (305, 90, 330, 133, 2),
    (120, 200, 191, 251, 1),
    (122, 201, 190, 249, 2),
    size=(416, 320),
)


def iou(box, anchor):
    overlap = min(box[0], anchor[0]) * min(box[1], anchor[1])
    return overlap / (math.prod(box) + math.prod(anchor) - overlap)


def three_scales(
    boxes, labels, width, height, C=3, strides=(32, 16, 8), groups=(2, 1, 0), score=iou, unit=1, logs=False
):
    targets = [np.zeros((height // s, width // s, 3, 5 + C), np.float32) for s in strides]
    for (x0, y0, x1, y1), k in zip(boxes, labels, strict=True):
        x, y, w, h = (x0 + x1) // 2, (y0 + y1) // 2, x1 - x0, y1 - y0
        best = max(range(9), key=lambda n: score((w, h), np.multiply(ANCHORS[n], unit)))
        scale = groups.index(best // 3)
        stride = strides[scale]
        slot = targets[scale][int(y // stride), int(x // stride), best % 3]
        slot[:5] = x / width, y / height, w / width, h / height, 1
        if logs:
            slot[:4] = x / stride % 1, y / stride % 1, *np.log(np.divide((w, h), ANCHORS[best]) / logs)
        slot[5 + k] = 1
    return targets


def on_scene(encoder, scene=SCENE):
    return encoder(scene.labels[:, :4], scene.labels[:, 4].astype(int), scene.width, scene.height)


def letterboxed(boxes, labels, width, height):
    return three_scales(padded(whole=True)(boxes, width, height)[0], labels, 416, 416)


@pytest.mark.slow
def test_keras_yolo3_is_correct_by_name_and_by_auto():
    assert_encoder(three_scales, "keras-yolo3")
    assert "keras-yolo3" in check_encoder(three_scales, "auto").verdict
    assert check_target(SCENE, on_scene(three_scales), "auto")


def test_other_habits_are_declared():
    assert_encoder(partial(three_scales, logs=1), KERAS.replace(xy="cell", wh="log-anchor"))
    assert_encoder(letterboxed, KERAS.replace(letterbox=True))
    finest_first = KERAS.replace(strides=KERAS.strides[::-1], anchors=KERAS.anchors[::-1])
    assert_encoder(lambda *given: three_scales(*given)[::-1], finest_first)


def test_the_anchors_reach_a_function_that_asks_for_them():
    def encoder(boxes, labels, input_shape, anchors):
        assert anchors.tolist() == [list(anchor) for anchor in ANCHORS]
        return three_scales(boxes, labels, *input_shape[::-1])

    assert_encoder(encoder, "keras-yolo3")


def by_area(box, anchor):
    return -abs(math.prod(box) - math.prod(anchor))


@pytest.mark.parametrize(
    ("encoder", "code"),
    [
        (partial(three_scales, unit=1 / 32), "anchors-wrong-unit"),
        (partial(three_scales, unit=416), "anchors-wrong-unit"),
        (partial(three_scales, groups=(0, 1, 2)), "scales-wrong-order"),
        (partial(three_scales, strides=(8, 16, 32)), "scales-wrong-order"),
        (lambda *given: three_scales(*given)[::-1], "scales-wrong-order"),
        (partial(three_scales, score=by_area), "wrong-anchor"),
        (partial(three_scales, score=lambda box, anchor: iou(box[::-1], anchor)), "wrong-anchor"),
        (lambda *given: [scale[:, :, ::-1] for scale in three_scales(*given)], "wrong-anchor"),
        (lambda *given: [scale[..., [1, 0, *range(2, 8)]] for scale in three_scales(*given)], "xy-swapped"),
    ],
)
@pytest.mark.slow
def test_usual_mistakes(encoder, code):
    report = check_encoder(encoder, "keras-yolo3")
    assert (report.mistakes, report.alternatives, report.failures) == ([code], [], [])


def test_a_logarithm_of_sizes_over_anchors_in_another_unit():
    layout = KERAS.replace(xy="cell", wh="log-anchor")
    assert check_target(SCENE, on_scene(partial(three_scales, logs=1 / 32)), layout).mistakes == [
        "anchors-wrong-unit"
    ]


@pytest.mark.parametrize("code", [code for code in MISTAKES if code not in VARIANTS])
@pytest.mark.slow
def test_the_revealing_scene_shows_each_further_mistake(code):
    layout = KERAS.replace(wh="log-anchor", letterbox=True, input_size=(416, 416))
    scene = revealing_scenes(list("abcde"), 7, layout)[0]
    assert check_target(scene, encode_target(scene, layout, [code]), layout).mistakes == [code]


@pytest.mark.parametrize(
    ("change", "more"),
    [
        (lambda scale: scale[None], {}),
        (lambda scale: scale.reshape(*scale.shape[:2], -1), {}),
        (lambda scale: scale.transpose(2, 0, 1, 3), {}),
        (lambda scale: scale.ravel(), {}),
        (lambda scale: scale.swapaxes(0, 1), {"columns_first": True}),
        (lambda scale: scale.reshape(*scale.shape[:2], -1).transpose(2, 0, 1), {"channels_first": True}),
        (lambda scale: np.stack([scale * 0, scale]), {"batch_index": 1}),
    ],
)
def test_forms_of_each_scale(change, more):
    assert check_target(SCENE, [change(scale) for scale in on_scene(three_scales)], KERAS.replace(**more))


def test_named_arrays_have_no_order_and_scales_may_be_joined():
    coarse, middle, fine = scales = on_scene(three_scales)
    assert check_target(SCENE, {"small": fine, "medium": middle, "large": coarse}, KERAS)
    assert check_target(SCENE, np.concatenate([scale.reshape(-1, 8) for scale in scales]), KERAS)


def test_a_difference_is_placed_by_scale_and_anchor():
    scales = on_scene(three_scales)
    scales[1][3, 5, 2, 4] = 1
    diagnosis = check_target(SCENE, scales, KERAS)
    [cell] = diagnosis.differing_cells
    assert [cell[key] for key in ("scale", "row", "column", "anchor", "channels")] == [1, 3, 5, 2, ["conf"]]
    assert differences_by_scale(diagnosis) == [0, 1, 0]
    assert comparison_rows(diagnosis, scale=1)[2].items[4].values[3, 5].tolist() == [0, 0, 1]


def test_anchor_targets_under_a_grid_layout_cannot_be_judged():
    report = check_encoder(three_scales, "darknet")
    assert (report.correct, report.judged) == (False, False)
    assert "keras-yolo3" in repr(report)
    with pytest.raises(InputError, match="cannot judge"):
        check_target(SCENE, np.zeros((7, 7, 8)), "keras-yolo3")


def test_we_keep_the_boxes_that_the_v3_loss_learns():
    rng = np.random.default_rng(0)
    near = rng.uniform(0, 60, (80, 2))
    boxes = np.hstack([near, near + rng.uniform(5, 100, near.shape)])
    scene = make_scene(*[(*box, 0) for box in boxes.tolist()], size=(160, 160))
    learnt = boxes[~targets_of(LossSettings(loss="v3", width=160, height=160)).lost(boxes).mask]
    assert len(learnt) < len(boxes)
    kept = check_target(scene, encode_target(scene, KERAS), KERAS).boxes[:, :4]
    assert kept == pytest.approx(np.unique(learnt, axis=0), abs=0.01)


def test_we_write_what_the_independent_encoder_writes():
    even = SCENE.replace(
        boxes=[box.replace(xyxy=[2 * (side // 2) for side in box.xyxy]) for box in SCENE.boxes]
    )
    for ours, theirs in zip(encode_target(even, KERAS), on_scene(three_scales, even), strict=True):
        assert np.allclose(ours, theirs)

"""Any mix of switches, on any shape, against plain loops: the terms, and the gradient along a random line."""

import numpy as np
import pytest
from hypothesis import given, settings

from tests.losses.plain_loops import v1_terms, v4_terms
from tests.strategies import v1_or_v4_scene
from yolo_viz import compute_loss, evaluate
from yolo_viz.families import V1


def loop_terms(scene, prediction, held):
    return (
        v1_terms(scene, prediction[0], held[0]) if scene.family is V1 else v4_terms(scene, prediction, held)
    )


@pytest.mark.slow
@settings(max_examples=300)
@given(v1_or_v4_scene)
def test_terms_and_gradient(compiled, scene):
    evaluation = evaluate(scene)
    held = [scale.astype(float) for scale in evaluation.prediction]
    assert evaluation.terms == pytest.approx(loop_terms(scene, held, held), rel=1e-4, abs=1e-5)
    assert evaluation.total == pytest.approx(sum(evaluation.terms.values()), rel=1e-5)

    random, step = np.random.RandomState(0), 1e-7
    direction = [random.normal(size=scale.shape) for scale in held]
    ends = [
        [scale + sign * step * way for scale, way in zip(held, direction, strict=True)] for sign in (1, -1)
    ]
    ahead, behind = (sum(loop_terms(scene, end, held).values()) for end in ends)
    slope = sum((gradient * way).sum() for gradient, way in zip(evaluation.gradient, direction, strict=True))
    assert slope == pytest.approx((ahead - behind) / (2 * step), rel=1e-3, abs=1e-3)


@settings(max_examples=15)
@given(v1_or_v4_scene)
def test_images_of_a_batch_do_not_affect_each_other(compiled, scene):
    fewer = scene.replace(boxes=scene.boxes[1:])
    labels = np.zeros((3, len(scene.boxes) + 2, 5), np.float32)  # the third image is padded with zeros only
    labels[:2, :, 4] = -1
    labels[0, : len(scene.boxes)], labels[1, 2 : 2 + len(fewer.boxes)] = scene.labels, fewer.labels
    totals = compute_loss(scene, labels, [np.stack([scale] * 3) for scale in scene.exact_prediction]).total
    alone = [evaluate(one).total for one in (scene, fewer, scene.replace(boxes=[]))]
    np.testing.assert_allclose(totals, alone, rtol=1e-5, atol=1e-6)

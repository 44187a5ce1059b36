"""Random scenes, layouts and mistakes, encoded by the independent reference."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ml_dtypes import bfloat16

from tests.encoder.reference import VARIANTS, encode, make_scene
from yolo_viz import check_target, fit_layouts

seeds = st.integers(0, 2**32)


def random_scene(rng):
    grid, classes = int(rng.choice([2, 3, 7, 7, 13])), int(rng.choice([1, 2, 5, 20]))
    sizes = [(448, 448), (640, 480), (40 * grid, 24 * grid), rng.integers(100, 700, 2).tolist()]
    size = sizes[rng.integers(len(sizes))]
    # Coarse coordinates put centres on borders and make boxes square.
    steps = rng.choice([2 * grid, 4 * grid, 997])
    boxes = []
    for _ in range(rng.choice([0, 1, 1, 2, 3, 5, 12])):
        xs, ys = (np.sort(rng.choice(steps + 1, 2, replace=False)) * side / steps for side in size)
        boxes.append((xs[0], ys[0], xs[1], ys[1], int(rng.integers(classes))))
    return make_scene(*boxes, size=size, classes=classes, grid=grid)


def random_layout(rng):
    box = ["x", "y", "w", "h"]
    parts = [box, ["conf"], [str(rng.choice(["classes", "classes", "class-index"]))]]
    parts += [[], [box, ["conf"]], [["unused"] * 5]][rng.integers(3)]
    return {
        "channels": [block for index in rng.permutation(len(parts)) for block in parts[index]],
        "xy": str(rng.choice(["cell", "cell", "image", "pixels", "offset-image"])),
        "wh": str(rng.choice(["cell", "image", "pixels", "sqrt-image"])),
        "columns_first": bool(rng.random() < 0.2),
        "channels_first": bool(rng.random() < 0.2),
    }


def planted(rng):
    """A scene, a layout, one or two mistakes that keep every object on the grid, and the tensor."""
    while True:
        scene, layout = random_scene(rng), random_layout(rng)
        codes = rng.choice(list(VARIANTS), rng.integers(1, 3), replace=False).tolist()
        wrong = {code: VARIANTS[code][rng.integers(len(VARIANTS[code]))] for code in codes}
        try:
            return scene, layout, wrong, encode(scene, layout, wrong, rng)
        except IndexError:
            continue


@settings(max_examples=150)
@given(seeds, st.sampled_from([np.float16, np.float32, np.float64]))
def test_a_correct_tensor_is_never_accused(seed, dtype):
    rng = np.random.default_rng(seed)
    scene, layout = random_scene(rng), random_layout(rng)
    diagnosis = check_target(scene, encode(scene, layout, rng=rng).astype(dtype), layout)
    assert diagnosis.mistakes == []
    assert diagnosis.differing_cells == []


@settings(max_examples=60)
@given(seeds, st.sampled_from([np.float16, bfloat16]))
def test_nor_is_one_that_was_widened_from_half_precision(seed, dtype):
    rng = np.random.default_rng(seed)
    scene, layout = random_scene(rng), random_layout(rng)
    target = encode(scene, layout, rng=rng).astype(dtype).astype(np.float32)
    assert check_target(scene, target, layout).mistakes == []


@pytest.mark.parametrize("units", ["image", "pixels"])
def test_round_numbers_do_not_excuse_a_width_that_is_a_pixel_off(units):
    layout = {"channels": ["conf", "classes", "x", "y", "w", "h"], "xy": units, "wh": units}
    scene = make_scene((16, 32, 216, 96, 0), size=(256, 256), classes=2, grid=4)
    target = encode(scene, layout).astype(np.float32)
    assert check_target(scene, target, layout).correct
    target[1, 1, -2] *= 201 / 200
    target = target.astype(bfloat16).astype(np.float32)
    assert [cell["channels"] for cell in check_target(scene, target, layout).differing_cells] == [["w"]]


@settings(max_examples=60)
@given(seeds)
def test_a_wrong_cause_is_never_named_with_certainty(seed):
    scene, layout, wrong, target = planted(np.random.default_rng(seed))
    diagnosis = check_target(scene, target, layout)
    assert any(set(named) <= set(wrong) for named in [diagnosis.mistakes, *diagnosis.alternatives])
    assert bool(diagnosis.differing_cells) != diagnosis.correct


@given(seeds)
def test_a_changed_value_is_never_called_correct(seed):
    rng = np.random.default_rng(seed)
    scene, layout = random_scene(rng), random_layout(rng)
    target = encode(scene, layout, rng=rng).copy()
    target.flat[rng.integers(target.size)] -= 0.37
    assert not check_target(scene, target, layout)


@given(seeds)
def test_a_correct_tensor_decodes_to_boxes_of_the_scene(seed):
    rng = np.random.default_rng(seed)
    scene, layout = random_scene(rng), random_layout(rng)
    diagnosis = check_target(scene, encode(scene, layout, rng=rng), layout)
    assert len(diagnosis.boxes) == diagnosis.theirs.any(axis=-1).sum()
    for box in diagnosis.boxes:
        assert np.abs(scene.labels - box).max(axis=1).min() == pytest.approx(0, abs=0.01)


@settings(max_examples=8)
@given(seeds)
def test_a_layout_is_read_off_a_correct_tensor(seed):
    rng = np.random.default_rng(seed)
    layout = random_layout(rng)
    scene = make_scene((31, 47, 212, 150, 0), (405, 90, 630, 433, 3), (120, 300, 190, 471, 2), classes=4)
    target = encode(scene, layout)
    assert layout in [
        {name: found.layout.model_dump(mode="json")[name] for name in layout}
        for found in fit_layouts(scene, target)
    ]

import json

import numpy as np
import pytest

from tests.encoder.reference import CASES, VARIANTS, encode, load_case, make_scene
from yolo_viz import InputError, Scene, check_target, encode_target, fit_layouts
from yolo_viz.checks.encoder.probes import revealing_scenes
from yolo_viz.layouts.layout import PRESETS, as_layout

PLAIN = {"channels": ["conf", "x", "y", "w", "h", "classes"], "xy": "cell", "wh": "image"}
SCENE = make_scene((31, 47, 212, 150, 0), (405, 90, 630, 433, 1), (120, 300, 190, 471, 1))
RIGHT = encode(SCENE, PLAIN)


@pytest.mark.parametrize("name", sorted(case.name for case in CASES.iterdir()))
def test_case(name):
    scene, target, layout, mistakes = load_case(name)
    diagnosis = check_target(scene, target, layout)
    assert (diagnosis.mistakes, diagnosis.alternatives) == (sorted(mistakes), [])
    assert bool(diagnosis.differing_cells) == bool(mistakes)


@pytest.mark.parametrize("code", VARIANTS)
def test_the_revealing_scene_shows_each_mistake_beyond_doubt(code):
    scene = revealing_scenes(list("abcde"), 7)[0]
    diagnosis = check_target(scene, encode_target(scene, "darkflow", [code]), "darkflow")
    assert (diagnosis.mistakes, diagnosis.alternatives) == ([code], [])


def test_a_tie_is_admitted_and_the_offered_scene_breaks_it():
    scene = make_scene((31, 47, 212, 150, 0), size=(640, 480))
    fields = check_target(scene, encode(scene, PLAIN, {"divided-by-width": True}), PLAIN).to_fields()
    assert (fields["mistakes"], fields["alternatives"]) == (["boxes-not-resized"], [["divided-by-width"]])
    assert "cannot tell" in fields["verdict"]
    better = Scene(**fields["better_scene"])
    again = check_target(better, encode(better, PLAIN, {"divided-by-width": True}), PLAIN)
    assert (again.mistakes, again.alternatives) == (["divided-by-width"], [])


def test_a_correct_verdict_says_what_the_scene_hides():
    scene = make_scene((20, 130, 120, 230, 1), size=(300, 300))
    diagnosis = check_target(scene, encode(scene, PLAIN), PLAIN)
    assert diagnosis.unseen == [
        "width-height-divisor-swapped",
        "divided-by-width",
        "wh-swapped",
        "collision-mixed",
    ]
    assert check_target(diagnosis.better_scene, encode(diagnosis.better_scene, PLAIN), PLAIN).unseen == []


def test_an_object_on_a_border_goes_in_one_cell_not_both():
    scene = make_scene((150, 80, 250, 120, 0))
    later, earlier = np.zeros((2, 7, 7, 8))
    later[1, 2] = 1, 0, 3 / 7, 1 / 7, 4 / 49, 1, 0, 0
    earlier[1, 1] = 1, 1, 3 / 7, 1 / 7, 4 / 49, 1, 0, 0
    assert check_target(scene, later, PLAIN)
    assert check_target(scene, earlier, PLAIN)
    assert not check_target(scene, later + earlier, PLAIN)


def test_a_shared_cell_may_not_mix_two_boxes():
    scene = make_scene((110, 80, 190, 120, 0), (100, 60, 220, 150, 0))
    target = encode(scene, PLAIN)
    target[1, 1, 3] = 80 / 700
    assert check_target(scene, target, PLAIN).mistakes == ["unexplained"]


def changed(place, value):
    target = RIGHT.copy()
    target[place] = value
    return target


@pytest.mark.parametrize(
    ("target", "clue"),
    [
        (np.zeros_like(RIGHT), "should hold an object: 3"),
        (changed((1, 1), 0), "should hold an object: 1"),
        (changed((0, 0, 0), 1), "should be empty: 1"),
        (changed((1, 1, 0), 0.5), "right cells: conf"),
        (changed((1, 1, 3), np.nan), "NaN"),
        (changed((1, 1, 3), np.inf), "infinity"),
        (RIGHT.astype(np.int64), "int64"),
        (RIGHT.astype(bool), "right cells: x, y, w, h"),
        (RIGHT * 1.0005, "small"),
        (RIGHT + [0, 0, 0, 1 / 700, 0, 0, 0, 0] * RIGHT[..., :1], "a pixel added"),
        (np.roll(RIGHT, -1, axis=-1), "another layout: x y w h classes conf"),
    ],
)
def test_unexplained_tensors_get_clues(target, clue):
    fields = json.loads(json.dumps(check_target(SCENE, target, PLAIN).to_fields(), allow_nan=False))
    assert fields["mistakes"] == ["unexplained"]
    assert clue in " ".join(fields["clues"])
    assert fields["differing_cells"]


def test_differing_cells_name_the_channel_and_both_values():
    assert check_target(SCENE, changed((1, 1, 6), 1), PLAIN).differing_cells == [
        {"row": 1, "column": 1, "channels": ["class c1"], "expected": [0], "found": [1]}
    ]


@pytest.mark.parametrize(
    ("tensor", "more"),
    [
        (RIGHT[None], {}),
        (RIGHT.ravel(), {}),
        (RIGHT.reshape(1, -1), {}),
        (RIGHT.reshape(49, 8), {}),
        (RIGHT.tolist(), {}),
        (RIGHT.astype(">f8"), {}),
        (RIGHT.transpose(2, 0, 1), {"channels_first": True}),
        (RIGHT.transpose(2, 1, 0)[None], {"channels_first": True, "columns_first": True}),
        (np.stack([RIGHT * 0, RIGHT]), {"batch_index": 1}),
        (np.stack([RIGHT * 0] * 6 + [RIGHT]), {"batch_index": 6}),
        ({"image": np.zeros((32, 32, 3)), "target": RIGHT}, {}),
        ((np.zeros((3, 448, 448)), RIGHT, "a.jpg"), {}),
        ((RIGHT[..., 0].ravel(), RIGHT[..., 1:5].reshape(49, 1, 4), RIGHT[..., 5:].reshape(49, 3)), {}),
        ([RIGHT[..., 0], RIGHT[..., 1:5], RIGHT[..., 5:]], {}),
    ],
)
def test_shapes_and_containers(tensor, more):
    assert check_target(SCENE, tensor, PLAIN | more)


@pytest.mark.parametrize(
    ("tensor", "message"),
    [
        (RIGHT[..., :7], r"cannot judge shape \(7, 7, 7\); expected \(7, 7, 8\)"),
        (RIGHT[:6], r"expected \(7, 7, 8\)"),
        (np.zeros((14, 14, 8)), "set the grid to 14"),
        (np.zeros((14, 14, 2)), "set the grid to 14"),
        (RIGHT.transpose(2, 0, 1), "channels come first"),
        (np.stack([RIGHT] * 4), "a batch of 4"),
        ({"a": RIGHT, "b": RIGHT}, "pick one of 'a', 'b'"),
        (np.float32(1), r"cannot judge shape \(\)"),
        (np.zeros((0, 7, 7, 8)), "expected"),
        (None, "no regular array"),
        ([[1, 2], [3]], "no regular array"),
    ],
)
def test_wrong_shapes(tensor, message):
    with pytest.raises(InputError, match=message):
        check_target(SCENE, tensor, PLAIN)


def test_a_scene_past_the_limit_is_refused():
    scene = make_scene(*[(1, 1, 9, 9, 0)] * 200, classes=2000, grid=1)
    with pytest.raises(InputError, match="limit of 250,000"):
        check_target(scene, np.zeros((1, 1, 2005)), PLAIN)


def test_tanjeffreyz_gives_the_second_slot_to_an_object_of_the_same_class():
    target = np.zeros((7, 7, 13))
    target[1, 1] = (
        1,
        0,
        0,
        50 / 700,
        30 / 490,
        80 / 700,
        40 / 490,
        1,
        60 / 700,
        35 / 490,
        120 / 700,
        90 / 490,
        1,
    )
    same, other = (make_scene((110, 80, 190, 120, 0), (100, 60, 220, 150, k)) for k in (0, 1))
    diagnosis = check_target(same, target, "tanjeffreyz")
    assert diagnosis
    assert sorted(diagnosis.boxes.round().tolist()) == sorted(same.labels.tolist())
    assert not check_target(other, target, "tanjeffreyz")


def test_hizhangp_counts_pixels_from_one_at_448():
    scene = make_scene((1, 101, 351, 246, 2))
    target = np.zeros((7, 7, 8))
    y0, y1 = 100 * 448 / 490, 245 * 448 / 490
    target[2, 1] = 1, 112, (y0 + y1) / 2, 224, y1 - y0, 0, 0, 1
    assert check_target(scene, target, "hizhangp")
    assert check_target(scene, encode(scene, as_layout("hizhangp").to_fields()), "hizhangp")


def test_only_darknet_may_skip_a_sliver():
    scene, empty = make_scene((100, 100, 102, 200, 0)), np.zeros((7, 7, 8))
    assert check_target(scene, empty, "darknet")
    assert not check_target(scene, empty, PLAIN)


@pytest.mark.parametrize("preset", PRESETS)
def test_each_preset_is_recognised(preset):
    fits = fit_layouts(SCENE, encode_target(SCENE, preset))
    assert preset in [found.preset for found in fits if not found.mistakes]


def test_a_faulty_tensor_still_finds_its_preset():
    scene, target, _, mistakes = load_case("corners-as-size")
    assert [(found.preset, list(found.mistakes)) for found in fit_layouts(scene, target)] == [
        ("pjreddie/darknet", mistakes)
    ]

"""What targets, anchors and boards make of a set."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.datasets.sets import PHOTO, read
from yolo_viz.datasets import audit_dataset
from yolo_viz.datasets.anchors import fit_anchors
from yolo_viz.datasets.example import example_dataset
from yolo_viz.datasets.findings import CODES
from yolo_viz.datasets.scenes import v1_scene, v4_scene
from yolo_viz.datasets.targets import INPUT_SIDES, Target, centres_per_cell, image_round_trip, lost_boxes
from yolo_viz.io.pictures import from_data_url

targets = st.builds(
    Target,
    st.integers(1, 20),
    st.sampled_from(["stretch", "letterbox"]),
    st.sampled_from(INPUT_SIDES),
    st.sampled_from([None, 32, 16]),
)


def test_the_example_shows_every_fault_that_voc_can_have():
    faults = {code for code in CODES if CODES[code].is_fault}
    absent = faults - set(audit_dataset(example_dataset()).counts)
    assert absent == {"not-normalised", "duplicate-image", "duplicate-id", "class-count-mismatch"}


@given(targets)
def test_the_round_trip_returns_exactly_the_boxes_not_counted_as_lost(target):
    dataset = example_dataset()
    lost = lost_boxes(dataset, target)
    for image, start in list(zip(dataset.images, dataset.starts, strict=False))[::4]:
        decoded, kept = image_round_trip(image, target)
        assert kept.tolist() == (~lost[start : start + len(kept)]).tolist()
        written = np.column_stack([image.boxes, image.classes])[kept]
        assert sorted(decoded.round(1).tolist()) == sorted(written.round(1).tolist())
    assert centres_per_cell(dataset, target).sum() == len(dataset.boxes)
    if target.resize == "stretch" and not target.stride:
        assert lost.tolist() == audit_dataset(dataset, target.grid).lost.tolist()


@pytest.fixture
def stacked(tmp_path):
    """In a 200x100 image, centres at (120, 44) and (120, 58)."""
    return read(tmp_path, {"a.jpg": PHOTO, "l.csv": "a.jpg,110,40,130,48,cat\na.jpg,100,56,140,60,dog\n"})


def test_letterboxing_squeezes_centres_into_one_cell(stacked):
    assert lost_boxes(stacked, Target()).tolist() == [False, False]
    assert np.argwhere(centres_per_cell(stacked, Target())).tolist() == [[3, 4], [4, 4]]
    assert lost_boxes(stacked, Target(resize="letterbox")).tolist() == [False, True]


def test_scenes_hold_the_resized_labels(stacked):
    image, target = stacked.images[0], Target(9, "letterbox", 320)
    plain = v1_scene(stacked, image, Target(9))
    assert (plain.loss, plain.width, plain.height, plain.grid) == ("v1-paper", 200, 100, 9)
    assert plain.labels.tolist() == [[110, 40, 130, 48, 0], [100, 56, 140, 60, 1]]
    anchors = fit_anchors(stacked, 320, "letterbox").settings
    for scene in (v1_scene(stacked, image, target), v4_scene(stacked, image, target, anchors)):
        assert scene.labels[0].tolist() == [176, 144, 208, pytest.approx(156.8), 0]
        assert from_data_url(scene.picture).size == (200, 200)
    assert scene.anchors == anchors.anchors


def test_a_scene_keeps_all_of_many_classes_only_when_asked(tmp_path):
    classes = "\n".join(["long" * 100, *map(str, range(1, 30))])
    dataset = read(tmp_path, {"a.jpg": PHOTO, "a.txt": "25 0.5 0.5 0.2 0.2", "classes.txt": classes})
    assert v1_scene(dataset, dataset.images[0], Target()).classes == ("25",)
    assert v1_scene(dataset, dataset.images[0], Target(), all_classes=True).labels[0, 4] == 25


def test_anchors_find_the_sizes_that_are_there(tmp_path):
    sizes = [(4, 4), (6, 20), (30, 8), (40, 40), (30, 90), (150, 60)]
    rows = "".join(f"a.jpg,{x},0,{x + width},{height},cat\n" for width, height in sizes for x in range(10))
    fitted = fit_anchors(read(tmp_path, {"a.jpg": PHOTO, "l.csv": rows}), side=400)
    stretched = [(2 * width, 4 * height) for width, height in sizes]
    assert fitted.settings.anchors == (tuple(stretched[3:]), tuple(stretched[:3]))
    assert fitted.score == (pytest.approx(1), 1)
    assert fitted.default_score.best_possible_recall < 0.6

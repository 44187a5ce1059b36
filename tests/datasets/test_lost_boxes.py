"""What losses, anchors and boards make of a set."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.datasets.sets import PHOTO, coco, read
from yolo_viz.datasets import audit_dataset, lost_boxes
from yolo_viz.datasets.anchors import fit_anchors
from yolo_viz.datasets.example import example_dataset
from yolo_viz.datasets.figures.dataset_pictures import round_trip_pair, singled_out
from yolo_viz.datasets.figures.dataset_plots import lost_by_size
from yolo_viz.datasets.findings import CODES
from yolo_viz.datasets.loss_setup import LossSetup
from yolo_viz.datasets.scenes import image_scene
from yolo_viz.errors import InputError
from yolo_viz.families import FAMILIES, LOSSES
from yolo_viz.families.targets import targets_of
from yolo_viz.io.pictures import from_data_url

setups = st.builds(
    LossSetup.of,
    st.sampled_from(list(LOSSES)),
    st.sampled_from([32, 64, 100, 160]),
    st.sampled_from(["stretch", "letterbox"]),
)


def test_the_example_shows_most_faults():
    faults = {code for code in CODES if CODES[code].is_fault}
    absent = faults - set(audit_dataset(example_dataset()).counts)
    assert absent == {"not-normalised", "duplicate-image", "duplicate-id", "class-count-mismatch"}


@given(setups, st.integers(0, 50))
def test_the_board_loses_the_boxes_that_the_audit_names(setup, index):
    dataset = example_dataset()
    scene = image_scene(dataset, dataset.image(index), setup)
    lost = lost_boxes.lost_boxes(dataset, setup).mask[dataset.starts[index] : dataset.starts[index + 1]]
    assert targets_of(scene).lost(scene.labels[:, :4]).mask.tolist() == lost.tolist()


@pytest.mark.parametrize("family", FAMILIES)
def test_the_smallest_size_is_the_first_that_loses_nothing(family, monkeypatch):
    dataset, setup = example_dataset(), LossSetup.of(family)
    counts = {side: audit_dataset(dataset, loss=family, size=side).lost_boxes for side in range(32, 2049, 32)}
    monkeypatch.setattr(lost_boxes, "_BOXES_AT_ONCE", 20)
    assert lost_boxes.lost_boxes(dataset, setup.at(32)).mask.sum() == counts[32]
    smallest = next((side for side, count in counts.items() if not count), None)
    assert lost_boxes.smallest_side(dataset, setup) == smallest
    assert f"{FAMILIES[family].title} at 64 px: {counts[64]} lost" in lost_by_size(dataset, setup)


@pytest.fixture
def stacked(tmp_path):
    """In a 200x100 image, centres at (120, 44) and (120, 58)."""
    return read(tmp_path, {"a.jpg": PHOTO, "l.csv": "a.jpg,110,40,130,48,cat\na.jpg,100,56,140,60,dog\n"})


def test_letterboxing_squeezes_centres_into_one_cell(stacked):
    assert audit_dataset(stacked).lost.tolist() == [False, False]
    audit = audit_dataset(stacked, loss="v1", resize="letterbox")
    [finding] = audit.findings
    assert (finding.code, finding.box, finding.cause) == (
        "cell-collision",
        1,
        "#0 'cat' (line 1) takes its place",
    )
    pair = round_trip_pair(audit, 0, targets_of(audit.setup.settings).grids[0])
    assert "1 box, 1 lost" in pair
    assert "left:55.00%;top:45.00%;width:10.00%;height:4.00%" in pair


def test_a_letterbox_has_bars_of_whole_pixels():
    resize = LossSetup.of("v8", 64).resize_of((640, 470))  # 47 px high, so 8 above and 9 below
    assert resize.apply([0, 0, 640, 470]).tolist() == [[0, 8, 64, 55]]


@pytest.mark.parametrize(
    ("options", "lost"),
    [
        ({"loss": "v8", "size": 64}, []),
        (
            {"loss": "v8", "size": 64, "switches": {"small_boxes": "plain"}},
            [("lost-box", 0), ("lost-box", 1)],
        ),
        ({"loss": "v5", "size": 64}, [("lost-box", 0), ("lost-box", 1)]),
        ({"loss": "v5", "size": 640}, []),
        ({"loss": "v1-nilboy", "grid": 1}, []),
    ],
)
def test_each_loss_has_its_own_rule(stacked, options, lost):
    assert [(finding.code, finding.box) for finding in audit_dataset(stacked, **options).findings] == lost


def test_a_crowd_takes_no_cell(tmp_path):
    boxes = [
        {"image_id": 0, "category_id": 1, "bbox": [20 - d, 20 - d, 2 * d, 2 * d], "iscrowd": d > 5}
        for d in (9, 5)
    ]
    dataset = read(tmp_path, {"a.jpg": PHOTO, "l.json": coco("a.jpg", annotations=boxes)})
    assert audit_dataset(dataset).lost_boxes == 0
    assert image_scene(dataset, dataset.images[0]).labels.tolist() == [[15, 15, 25, 25, 0]]


def test_a_finding_singles_out_its_own_box(tmp_path):
    dataset = read(tmp_path, {"a.jpg": PHOTO, "l.csv": "a.jpg,-9,0,20,20,cat\na.jpg,100,50,220,90,dog\n"})
    findings = audit_dataset(dataset).findings
    bold = [re.findall(r'yvs-bold" [^>]*><span>([^<]*)', singled_out(dataset, one)) for one in findings]
    assert bold == [["out-of-bounds: #0 cat"], ["out-of-bounds: #1 dog"]]
    assert singled_out(dataset, findings[1]) in findings[1]._repr_html_()


def test_scenes_hold_the_resized_labels(stacked):
    plain = image_scene(stacked, stacked.images[0], LossSetup(grid=9))
    assert (plain.loss, plain.width, plain.height, plain.grid) == ("v1-paper", 200, 100, 9)
    assert plain.labels.tolist() == [[110, 40, 130, 48, 0], [100, 56, 140, 60, 1]]
    scene = image_scene(stacked, stacked.images[0], LossSetup.of("v4", 320))
    assert scene.labels[0].tolist() == [176, 144, 208, pytest.approx(156.8), 0]
    assert from_data_url(scene.picture).size == (200, 200)


@pytest.mark.parametrize("files", [{}, {"classes.txt": "\n".join(["long" * 100, *map(str, range(1, 30))])}])
def test_a_scene_keeps_the_sets_class_numbers_when_asked(tmp_path, files):
    dataset = read(tmp_path, {"a.jpg": PHOTO, "a.txt": "25 0.5 0.5 0.2 0.2", **files})
    assert image_scene(dataset, dataset.images[0]).classes == ("25",)
    assert image_scene(dataset, dataset.images[0], own_numbers=True).labels[0, 4] == 25


def test_anchors_find_the_sizes_that_are_there(tmp_path):
    sizes = [(4, 4), (6, 20), (30, 8), (40, 40), (30, 90), (150, 60)]
    rows = "".join(f"a.jpg,{x},0,{x + width},{height},cat\n" for width, height in sizes for x in range(10))
    fitted = fit_anchors(read(tmp_path, {"a.jpg": PHOTO, "l.csv": rows}), side=400)
    stretched = [(2 * width, 4 * height) for width, height in sizes]
    assert fitted.settings.anchors == (tuple(stretched[3:]), tuple(stretched[:3]))
    assert fitted.score == (pytest.approx(1), 1)
    assert fitted.default_score.best_possible_recall < 0.6


def test_anchors_follow_the_familys_scales_and_test():
    dataset = example_dataset()
    settings, score, default = fit_anchors(dataset, 32, "letterbox", loss="v5")
    areas = np.prod(settings.anchors, axis=2)
    assert (settings.strides, areas.shape) == ((8, 16, 32), (3, 3))
    assert areas.ravel().tolist() == sorted(areas.ravel())
    lost = audit_dataset(dataset, loss="v5", size=32).lost
    assert default.best_possible_recall == pytest.approx(1 - lost.mean())
    assert score.best_possible_recall == 1 > default.best_possible_recall
    with pytest.raises(InputError, match="v8 has no anchors"):
        fit_anchors(dataset, loss="v8")


def test_without_a_size_a_loss_is_judged_at_the_size_that_people_train_it_at():
    assert [LossSetup.of(name).side for name in ("v3", "v5", "v8")] == [416, 640, 640]

"""Findings that take more than one box or file to see."""

import io
import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tests.datasets.sets import PHOTO, ROW, boxes, coco, found, photos, read, table, voc
from yolo_viz.datasets import audit_dataset, picture_checks

THREE = photos("a.jpg", "b.jpg", "c.jpg")
XML = {f"Annotations/{name}.xml": voc() for name in "abc"}


@pytest.mark.parametrize(
    ("row", "code", "cause"),
    [
        ("21,20,61,61,cat", "near-duplicate-box", "it overlaps #0 'cat' (line 1) with IoU 0.93"),
        ("20,20,60,60,dog", "two-classes", "it overlaps #0 'cat' (line 1) with IoU 1.00"),
        ("90,20,90.3,60,cat", "sub-pixel-box", "the box is 0.3 wide and 40 high"),
    ],
)
def test_notices_remove_no_box(row, code, cause, tmp_path):
    dataset = read(tmp_path, {"a.jpg": PHOTO, "l.csv": f"a.jpg,20,20,60,60,cat\na.jpg,{row}"})
    assert [(one.code, one.cause, one.box, one.is_fault) for one in dataset.findings] == [
        (code, cause, 1, False)
    ]
    assert len(dataset.boxes) == 2


@given(
    st.lists(
        st.tuples(*[st.integers(0, 6)] * 2, *[st.integers(18, 24)] * 2), unique=True, min_size=1, max_size=9
    )
)
def test_the_sweep_finds_every_double(tmp_path_factory, corners):
    def iou(a, b):
        shared = np.prod(np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2]))
        return shared / (sum(np.subtract(box[2:], box[:2]).prod() for box in (a, b)) - shared)

    rows = "".join("a.jpg,{},{},{},{},cat\n".format(*box) for box in corners)
    dataset = read(tmp_path_factory.mktemp("set"), {"a.jpg": PHOTO, "l.csv": rows})
    doubles = {
        later for (_, a), (later, b) in itertools.combinations(enumerate(corners), 2) if iou(a, b) >= 0.8
    }
    assert {finding.box for finding in dataset.findings} == doubles


def test_a_val_file_within_the_train_file_is_a_leak_and_still_a_split(tmp_path):
    dataset = read(tmp_path, THREE | {"train.json": coco(*THREE), "val.json": coco("c.jpg")})
    assert (found(dataset), dataset.splits) == ([("duplicate-image", "c.jpg")], ["train", "train", "val"])
    assert len(dataset.boxes) == 3


@pytest.mark.parametrize(
    ("lists", "expected"),
    [
        ({"train": "a b", "val": "b c"}, [("duplicate-image", "b.jpg")]),
        ({"trainval": "a b", "test": "b c"}, [("duplicate-image", "b.jpg")]),
        ({"train": "a", "val": "b", "trainval": "a b", "test": "c"}, []),
        ({"train_1": "a b", "val_1": "c", "train_2": "b c", "val_2": "a"}, []),
        ({"train": "a b gone", "trainval": "a b c gone"}, [("missing-image", "gone")]),
    ],
)
def test_split_lists(lists, expected, tmp_path):
    files = {f"ImageSets/Main/{name}.txt": ids.replace(" ", "\n") for name, ids in lists.items()}
    assert found(read(tmp_path, THREE | XML | files)) == expected


def test_a_class_that_a_split_lacks(tmp_path):
    files = {"train.csv": table("a.jpg") + table("b.jpg", name="dog"), "val.csv": table("c.jpg")}
    [finding] = read(tmp_path, THREE | files).findings
    assert (finding.code, finding.label, finding.cause[-11:]) == (
        "class-missing-from-split",
        "dog",
        "none in val",
    )


def test_files_for_different_classes_make_one_set(tmp_path):
    dogs = [{"image_id": 0, "category_id": 1, "bbox": [100, 20, 40, 40]}]
    files = {"cats.json": coco("a.jpg"), "dogs.json": coco("a.jpg", name="dog", annotations=dogs)}
    assert [box[0] for box in boxes(read(tmp_path, {"a.jpg": PHOTO, **files}))["a.jpg"]] == ["cat", "dog"]


def test_repeated_coco_ids(tmp_path):
    twice = [{"id": 7, "image_id": 0, "category_id": 1, "bbox": [x, 20, 40, 40]} for x in (0, 100)]
    dataset = read(tmp_path, {"a.jpg": PHOTO, "l.json": coco("a.jpg", annotations=twice)})
    assert (found(dataset), len(dataset.boxes)) == ([("duplicate-id", "a.jpg")], 2)


def test_boxes_and_polygons_in_one_file(tmp_path):
    [finding] = read(tmp_path, {"a.jpg": PHOTO, "a.txt": ROW + "0 .6 .1 .9 .1 .7 .5"}).findings
    assert (finding.code, finding.place) == ("mixed-rows", "line 2")


def noisy(kind):
    buffer = io.BytesIO()
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (100, 200, 3), np.uint8)).save(buffer, kind)
    return buffer.getvalue()


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
@pytest.mark.parametrize(
    "damage", [bytes(512), np.random.default_rng(1).bytes(512), b""], ids=["zeros", "noise", "gap"]
)
def test_damage_in_the_middle_of_a_picture(kind, damage, tmp_path):
    whole = noisy(kind)
    files = {"a.jpg": whole, "b.jpg": whole[:5000] + damage + whole[5512:], "a.txt": ROW, "b.txt": ROW}
    assert found(read(tmp_path, files)) == [("unreadable-image", "b.jpg")]


def test_a_cameras_padding_is_no_damage(tmp_path):
    whole = noisy("JPEG")
    files = {
        "a.jpg": whole[:-2] + bytes(300) + whole[-2:],
        "b.jpg": whole + b"video",
        "a.txt": ROW,
        "b.txt": ROW,
    }
    assert read(tmp_path, files).findings == []


@pytest.mark.slow
def test_processes_check_pictures_as_threads_do(tmp_path, monkeypatch):
    files = THREE | XML | {"c.jpg": b"?"}
    expected = audit_dataset(read(tmp_path, files)).to_fields()
    monkeypatch.setattr(picture_checks, "_WORTH_A_PROCESS", 1)
    monkeypatch.setattr(picture_checks, "_check", None)  # so it cannot be done here
    assert audit_dataset(read(tmp_path, files)).to_fields() == expected

"""A data.yaml defines its set."""

import pytest

from tests.datasets.sets import BOX, PHOTO, ROW, boxes, coco, found, photos, read, write
from yolo_viz.datasets import audit_dataset, read_dataset

NAMES = "\nnames: [cat]"
USUAL = "train: images/train\nval: images/val" + NAMES
PAIR = {**photos("pets/images/train/a.jpg", "pets/images/val/b.jpg")}
PAIR |= {"pets/labels/train/a.txt": ROW, "pets/labels/val/b.txt": ROW}
CLUTTER = {
    "pets/runs/val/plot.jpg": PHOTO,
    "pets/runs/val/labels/b.txt": ROW * 2,
    "pets/labels/classes.txt": "dog",
}
LISTS = {"pets/train.txt": "./images/train/a.jpg\n", "pets/val.txt": "D:\\pets\\images\\val\\b.jpg\n"}


@pytest.mark.parametrize(
    "files",
    [
        {"pets/data.yaml": USUAL},
        {"pets/data.yaml": "path: /content/drive/old\n" + USUAL},
        {"data.yaml": "path: ../datasets/Pets\n" + USUAL},
        {"cfg/pets.yaml": 'path: "C:\\work\\pets"\n' + USUAL},
        {"pets/data.yaml": "train: ../images/train\nval: ../images/val/\ntest: ../images/test" + NAMES},
        {"data.yaml": "train: [/home/me/pets/images/train]\nval: /home/me/pets/images/val\ntest:" + NAMES},
        {"pets/data.yaml": "train: train.txt\nval: val.txt" + NAMES, **LISTS},
        {"pets/pets.yaml": USUAL, "pets/coco8.yaml": "path: ../coco8\n" + USUAL.replace("cat", "dog")},
        {"pets/data.yaml": USUAL, "pets/annotations/all.json": coco("a.jpg", "b.jpg", name="dog")},
    ],
)
def test_it_finds_its_folders_and_nothing_else_counts(files, tmp_path):
    dataset = read(tmp_path, PAIR | CLUTTER | files)
    assert list(boxes(dataset).values()) == [[["cat", *BOX]]] * 2
    assert (dataset.splits, dataset.findings) == (["train", "val"], [])


def test_a_yaml_given_by_name_is_the_one_even_outside_its_set(tmp_path):
    write(
        tmp_path,
        PAIR | {"pets/data.yaml": USUAL, "cfg/dogs.yaml": "path: ../pets\n" + USUAL.replace("cat", "dog")},
    )
    dataset = read_dataset(tmp_path / "cfg/dogs.yaml")
    assert (dataset.keys, dataset.classes) == (["images/train/a.jpg", "images/val/b.jpg"], ("dog",))


def test_other_labels_can_still_be_asked_for(tmp_path):
    files = {"pets/data.yaml": USUAL, "pets/all.json": coco("a.jpg", "b.jpg", name="dog")}
    assert read(tmp_path, PAIR | files, copy="coco").classes == ("dog",)


def test_a_picture_without_a_label_file_is_background_unless_most_are(tmp_path):
    bare = ["pets/images/train/c.jpg", "pets/images/val/d.jpg", "pets/images/val/e.jpg"]
    dataset = read(tmp_path, PAIR | photos(*bare) | {"pets/data.yaml": USUAL})
    assert (found(dataset), audit_dataset(dataset).faults) == ([("missing-labels", key) for key in bare], 0)
    assert list(dataset.unfit) == bare[1:]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"pets/data.yaml": "nc: 3\n" + USUAL}, [("class-count-mismatch", "data.yaml")]),
        ({"pets/data.yaml": USUAL + "\ntest: images/val"}, [("shared-split", "data.yaml")]),
        ({"pets/data.yaml": USUAL.replace("/val", "/gone")}, [("missing-split", "data.yaml")]),
        ({"pets/data.yaml": USUAL, "pets/labels/val/c.txt": ROW}, [("missing-image", "c")]),
        ({"pets/val.txt": "images/val/b.jpg\nimages/val/c.jpg"}, [("missing-image", "c.jpg")]),
        ({"pets/val.txt": "images/train/a.jpg"}, [("duplicate-image", "pets/images/train/a.jpg")]),
    ],
)
def test_its_faults(files, expected, tmp_path):
    listed = LISTS | {"pets/data.yaml": "train: train.txt\nval: val.txt" + NAMES}
    assert found(read(tmp_path, PAIR | listed | files)) == expected

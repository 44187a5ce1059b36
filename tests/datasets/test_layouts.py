"""Folders as real tools lay them out: finding images, splits and copies."""

import unicodedata

import pytest

from tests.datasets.sets import (
    BOX,
    PHOTO,
    ROW,
    boxes,
    coco,
    found,
    photos,
    read,
    table,
    voc,
    write,
    zipped,
)
from yolo_viz.datasets import read_dataset
from yolo_viz.errors import InputError

CAT, DOG = ["cat", *BOX], ["dog", *BOX]
OTHER_ROW = "1" + ROW[1:]
NAMES = "names: [cat, dog]\n"

# Two images of one name: a cat for training and a dog for validation; then the label files.
NAMESAKES = {
    "ultralytics": (
        "images/train/a.jpg",
        "images/val/a.jpg",
        {"labels/train/a.txt": ROW, "labels/val/a.txt": OTHER_ROW, "data.yaml": NAMES},
    ),
    "roboflow yolo": (
        "train/images/a.jpg",
        "valid/images/a.jpg",
        {
            "train/labels/a.txt": ROW,
            "valid/labels/a.txt": OTHER_ROW,
            "data.yaml": "train: ../train/images\nval: ../valid/images\ntest: ../test/images\nnc: 2\n"
            + NAMES,
            "README.roboflow.txt": "Exported with care\n0 0.5 0.5 0.5 0.5\n",
        },
    ),
    "splits named only by the yaml": (
        "images/june/a.jpg",
        "images/july/a.jpg",
        {
            "labels/june/a.txt": ROW,
            "labels/july/a.txt": OTHER_ROW,
            "pets.yml": 'train: ["C:\\Users\\me\\images\\june"]\nval: images/july/\n' + NAMES,
        },
    ),
    "darknet lists": (
        "one/a.jpg",
        "two/a.jpg",
        {
            "one/a.txt": ROW,
            "two/a.txt": OTHER_ROW,
            "obj.names": "cat\ndog\n",
            "train.txt": "/old/data/one/a.jpg\n",
            "valid.txt": "data\\two\\a.jpg\n",
        },
    ),
    "roboflow darknet": (
        "train/a.jpg",
        "valid/a.jpg",
        {
            "train/a.txt": ROW,
            "valid/a.txt": ROW,
            "train/_darknet.labels": "cat",
            "valid/_darknet.labels": "dog",
        },
    ),
    "roboflow coco": (
        "train/a.jpg",
        "valid/a.jpg",
        {
            "train/_annotations.coco.json": coco("a.jpg"),
            "valid/_annotations.coco.json": coco("a.jpg", name="dog"),
        },
    ),
    "roboflow keras": (
        "train/a.jpg",
        "valid/a.jpg",
        {
            "train/_annotations.txt": "a.jpg 20,20,60,60,0",
            "valid/_annotations.txt": "a.jpg 20,20,60,60,1",
            "train/_classes.txt": "cat\ndog",
            "valid/_classes.txt": "cat\ndog",
        },
    ),
    "coco 2017": (
        "coco/train2017/a.jpg",
        "coco/val2017/a.jpg",
        {
            "coco/annotations/instances_train2017.json": coco("a.jpg"),
            "coco/annotations/instances_val2017.json": coco("a.jpg", name="dog"),
            "coco/annotations/captions_val2017.json": coco(
                "a.jpg", annotations=[{"image_id": 0, "caption": "A dog"}]
            ),
        },
    ),
    "coco with plain file names": (
        "images/train2017/a.jpg",
        "images/val2017/a.jpg",
        {"annotations/train.json": coco("a.jpg"), "annotations/val.json": coco("a.jpg", name="dog")},
    ),
    "VOCdevkit with two years": (
        "VOCdevkit/VOC2007/JPEGImages/a.jpg",
        "VOCdevkit/VOC2012/JPEGImages/a.jpg",
        {
            "VOCdevkit/VOC2007/Annotations/a.xml": voc(),
            "VOCdevkit/VOC2012/Annotations/a.xml": voc("dog"),
            "VOCdevkit/VOC2007/ImageSets/Main/trainval.txt": "a\n",
            "VOCdevkit/VOC2012/ImageSets/Main/trainval.txt": "a\n",
            "VOCdevkit/VOC2012/ImageSets/Main/val.txt": "a\n",
            "VOCdevkit/VOC2012/ImageSets/Main/cat_train.txt": "a -1\n",
            "VOCdevkit/VOC2012/SegmentationClass/a.png": PHOTO,
        },
    ),
    "csv files beside the folders": (
        "images/train/a.jpg",
        "images/val/a.jpg",
        {"images/train_labels.csv": table("a.jpg"), "images/val_labels.csv": table("a.jpg", name="dog")},
    ),
    "one csv with stale paths": (
        "train/a.jpg",
        "val/a.jpg",
        {"all.csv": table("D:\\x\\train\\a.jpg") + table("/mnt/val/a.jpg", name="dog")},
    ),
    "folders with compound names": (
        "train_images/a.jpg",
        "val_images/a.jpg",
        {"train_annotations/a.xml": voc(), "val_annotations/a.xml": voc("dog")},
    ),
    "a format for each split": (
        "train/a.jpg",
        "val/a.jpg",
        {"train/a.xml": voc(), "val/labels.json": coco("a.jpg", name="dog")},
    ),
}


@pytest.mark.parametrize("layout", NAMESAKES)
def test_namesakes_stay_apart_and_keep_their_splits(layout, tmp_path):
    train, val, labels = NAMESAKES[layout]
    dataset = read(tmp_path, {**photos(train, val), **labels})
    assert boxes(dataset) == {train: [CAT], val: [DOG]}
    assert {image.key: image.split for image in dataset.images} == {train: "train", val: "val"}
    assert (found(dataset), len(dataset.copies)) == ([], 1)


@pytest.mark.parametrize("layout", NAMESAKES)
def test_a_missing_image_does_not_give_its_boxes_to_its_namesake(layout, tmp_path):
    train, val, labels = NAMESAKES[layout]
    other = val.replace("a.jpg", "b.jpg")
    dataset = read(tmp_path, {**photos(train, other), **labels})
    assert boxes(dataset) == {train: [CAT], other: []}
    assert {code for code, _ in found(dataset)} == {"missing-image", "missing-labels"}


def test_namesakes_that_cannot_be_told_apart_are_not_guessed(tmp_path):
    dataset = read(tmp_path, {"left/a.jpg": PHOTO, "right/a.jpg": PHOTO, "labels.csv": table("a.jpg")})
    assert not len(dataset.boxes)
    assert "same name" in next(
        finding.cause for finding in dataset.findings if finding.code == "missing-image"
    )


def test_names_match_across_case_and_unicode_forms(tmp_path):
    name = unicodedata.normalize("NFD", "Été.JPG")
    assert boxes(read(tmp_path, {name: PHOTO, "labels.csv": table("été.jpg")})) == {name: [CAT]}


def test_a_stale_filename_does_not_take_another_files_image(tmp_path):
    dataset = read(tmp_path, {"a.jpg": PHOTO, "a.xml": voc(), "b.xml": voc("dog", filename="a.jpg")})
    assert (boxes(dataset), found(dataset)) == ({"a.jpg": [CAT]}, [("missing-image", "b.jpg")])


@pytest.fixture
def thrice(tmp_path):
    files = photos(*(f"images/{name}.jpg" for name in "abc")) | {
        f"annotations/{name}.xml": voc() for name in "abc"
    }
    files["data/all.csv"] = table("a.jpg", "b.jpg", "c.jpg", name="dog")
    files |= {"data/train_labels.csv": table("a.jpg", "b.jpg"), "data/test_labels.csv": table("c.jpg")}
    return write(tmp_path, files)


def test_one_copy_is_read_and_another_can_be_picked(thrice):
    dataset = read_dataset(thrice)
    assert dataset.copies == (
        "annotations/*.xml",
        "data/all.csv",
        "data/test_labels.csv + data/train_labels.csv",
    )
    assert (dataset.copy, len(dataset.boxes), found(dataset)) == ("annotations/*.xml", 3, [])
    assert dataset.splits == ["train", "train", "test"]
    assert read_dataset(thrice, "all.csv").classes == ("dog",)
    with pytest.raises(InputError, match=r"The copies are: annotations/\*.xml; data/all.csv"):
        read_dataset(thrice, "csv")


def test_a_label_file_brings_its_own_images_and_those_nobody_labelled(thrice):
    (thrice / "images/d.jpg").write_bytes(PHOTO)
    dataset = read_dataset(thrice / "data/train_labels.csv")
    assert dataset.keys == ["images/a.jpg", "images/b.jpg", "images/d.jpg"]
    assert found(dataset) == [("missing-labels", "images/d.jpg")]


@pytest.mark.parametrize("name", ["data.yaml", "classes.txt", "train.txt"])
def test_a_side_file_stands_for_its_set(name, tmp_path):
    files = {"data.yaml": NAMES, "classes.txt": "cat\n", "train.txt": "images/a.jpg\n"}
    write(tmp_path, {"images/a.jpg": PHOTO, "labels/a.txt": ROW, **files})
    assert boxes(read_dataset(tmp_path / name)) == {"images/a.jpg": [CAT]}


def test_splits_that_share_an_image_are_one_set_with_a_duplicate(tmp_path):
    files = photos(*(f"{name}.jpg" for name in "abcde"))
    files |= {"train.csv": table("a.jpg", "b.jpg", "c.jpg"), "val.csv": table("c.jpg", "d.jpg", "e.jpg")}
    assert found(read(tmp_path, files)) == [("duplicate-image", "c.jpg")]


def test_a_list_of_backgrounds_counts_beside_other_lists(tmp_path):
    dataset = read(
        tmp_path, {**photos("a.jpg", "b.jpg"), "train.txt": "a.jpg 20,20,60,60,0", "val.txt": "b.jpg"}
    )
    assert (found(dataset), dataset.splits) == ([], ["train", "val"])


def test_a_class_list_leaves_the_names_of_a_neighbouring_set_alone(tmp_path):
    files = {
        "one/a.jpg": PHOTO,
        "one/xml/a.xml": voc(),
        "two/b.jpg": PHOTO,
        "two/b.txt": ROW,
        "two/classes.txt": "dog",
    }
    assert boxes(read(tmp_path, files)) == {"one/a.jpg": [CAT], "two/b.jpg": [DOG]}


def test_other_files_are_not_labels(tmp_path):
    clutter = {
        "notes.json": "{}",
        "results.csv": "epoch,loss\n1,0.5\n",
        "test.txt": "",
        "classes.txt": "",
        "notes.txt": "To do\n",
    }
    dataset = read(
        tmp_path, {"a.jpg": PHOTO, "a.txt": ROW, "args.yaml": "a: [", ".cache/b.jpg": PHOTO, **clutter}
    )
    assert (found(dataset), dataset.keys, list(dataset.unrecognised)) == (
        [],
        ["a.jpg"],
        ["notes.json", "results.csv"],
    )


def test_images_and_labels_in_separate_zips(tmp_path):
    files = {"images.zip": zipped({"photos\\a.jpg": PHOTO}), "labels.zip": zipped({"a.xml": voc()})}
    dataset = read(tmp_path, files)
    assert boxes(dataset) == {"images/photos/a.jpg": [CAT]}
    assert dataset.open_image(dataset.images[0], 50).size == (50, 25)


def test_one_labelled_picture_among_many_backgrounds(tmp_path):
    files = {
        f"{index}.{kind}": content for index in range(130) for kind, content in (("jpg", PHOTO), ("txt", ""))
    }
    dataset = read(tmp_path, files | {"1.txt": ROW})
    assert (len(dataset.boxes), dataset.findings) == (1, [])

"""Sets of the kinds that are read, as other tools and other people's machines write them."""

import json
import zipfile

import pytest

from tests.datasets.sets import BOX, PHOTO, ROW, boxes, coco, found, photos, read, voc, write, zipped
from yolo_viz.errors import InputError

KITTI = " 0.00 0 0.00 20 20 60 60 0 0 0 0 0 0 0\n"
YAML = "train: images/train\nnames: [cat]\n"
PETS = {"images/train/a.jpg": PHOTO, "labels/train/a.txt": ROW}
PLOT = {"runs/train/labels.jpg": PHOTO}
REGION = {"x": 10, "y": 20, "width": 20, "height": 40, "rectanglelabels": ["cat"]}
FROM_STORAGE = {"result": [{"value": REGION}], "task": {"data": {"image": "s3://pets/a.jpg"}}}
MASK = {"counts": [2020, *[40, 60] * 39, 40, 14040], "size": [100, 200]}


def segmented(segmentation):
    return coco("a.jpg", annotations=[{"image_id": 0, "category_id": 1, "segmentation": segmentation}])


def in_folder(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


@pytest.mark.parametrize(
    ("files", "name"),
    [
        ({"a.jpg": PHOTO, "c.json": segmented([MASK])}, "cat"),
        ({"a.jpg": PHOTO, "c.json": segmented([20, 20, 60, 20, 60, 60])}, "cat"),
        ({"my cat (1).jpg": PHOTO, "c.json": coco("/data/upload/3/0a1b2c3d-my_cat_1.jpg")}, "cat"),
        ({"a.jpg": PHOTO, "c.json": coco("/data/local-files/?d=pets/a.jpg&t=1")}, "cat"),
        ({"a.jpg": PHOTO, "a.txt": "traffic light" + KITTI}, "traffic light"),
        ({"a.jpg": PHOTO, "a.txt": "3" + KITTI}, "3"),
        ({"a.jpg": PHOTO, "a.txt": "left,top,width,height,score,category\n20,20,40,40,1,4,0,0\n,,,"}, "4"),
        (
            {"a.jpg": PHOTO, "m.jsonl": json.dumps({"image_file_name": "a.jpg", "bbox": [[20, 20, 40, 40]]})},
            "object",
        ),
        (PETS | PLOT | {"data.yaml": YAML.replace("train:", "Train:")}, "cat"),
        ({"a.jpg": PHOTO, "1.json": json.dumps(FROM_STORAGE)}, "cat"),
        (in_folder("datasets/pets", PETS) | PLOT | {"data.yaml": "path: /home/me/old\n" + YAML}, "cat"),
        (in_folder("pets", PETS) | PLOT | {"cfg/mine.yml": "path: /home/me/old\n" + YAML}, "cat"),
        (in_folder("pets", PETS) | {"zoo.yaml": "path: zoo\n" + YAML, "pets/classes.txt": "dog"}, "dog"),
        (PETS | {"data.yaml": "train: images/train\nnc: 1\nnames: obj.names", "obj.names": "cat"}, "cat"),
        (
            PETS | {"labels/train/a.txt": ROW[:-1] + " 0.9" * 4, "data.yaml": YAML + "kpt_shape: (2, 2)"},
            "cat",
        ),
    ],
)
def test_each_gives_its_one_box_and_no_finding(files, name, tmp_path):
    dataset = read(tmp_path, files)
    assert list(boxes(dataset).values()) == [[[name, *BOX]]]
    assert not dataset.findings


def test_an_uploaded_name_that_two_pictures_would_get_means_neither(tmp_path):
    files = {"a b.jpg": PHOTO, "a (b).jpg": PHOTO, "c.json": coco("/data/upload/3/0a1b2c3d-a_b.jpg")}
    assert ("missing-image", "0a1b2c3d-a_b.jpg") in found(read(tmp_path, files))


@pytest.mark.parametrize("name", ["猫", "图片", "汽车"])  # the first two are valid UTF-8 in GBK too
def test_a_stated_encoding_wins_and_utf8_beside_it_still_reads(name, tmp_path, monkeypatch):
    monkeypatch.setattr(zipfile.ZipInfo, "_encodeFilenameFlags", lambda own: (own.filename.encode("gbk"), 0))
    labels = {f"{name}.xml": voc(name).encode("gbk"), "b.xml": voc(name)}
    packed = {"set.zip": zipped({f"{name}.jpg": PHOTO, "b.jpg": PHOTO} | labels)}
    dataset = read(tmp_path / "zip", packed, encoding="gbk")
    assert boxes(dataset) == {f"{name}.jpg": [[name, *BOX]], "b.jpg": [[name, *BOX]]}
    declared = f'<?xml version="1.0" encoding="GB2312"?>{voc(name)}'.encode("gbk")
    assert read(tmp_path / "declared", {"a.jpg": PHOTO, "a.xml": declared}).classes == (name,)


def test_text_in_no_known_format_is_named_when_there_is_nothing_else(tmp_path):
    with pytest.raises(InputError, match=r"If bounding_boxes\.txt holds the labels"):
        read(tmp_path, {"a.jpg": PHOTO, "bounding_boxes.txt": "1 60.0 27.0 325.0 304.0 x"})


@pytest.mark.parametrize("given", ["pictures", "pictures/images"])
def test_background_is_no_fault_when_the_pictures_of_a_data_yaml_lie_apart(given, tmp_path):
    write(tmp_path / "pictures", photos("images/train/a.jpg", "images/train/bare.jpg"))
    dataset = read(tmp_path / "set", {"labels/train/a.txt": ROW, "data.yaml": YAML}, images=tmp_path / given)
    assert [(one.code, one.is_fault) for one in dataset.findings] == [("missing-labels", False)]
    assert dataset.splits == ["train", "train"]


def test_a_folder_of_pictures_alone_points_to_the_one_above(tmp_path):
    with pytest.raises(InputError, match="both the pictures and the labels"):
        read(tmp_path / "images", {"a.jpg": PHOTO})

"""What other tools export, beyond the cases; and formats that are only named."""

import io
import json
import tarfile

import numpy as np
import pytest
from pycocotools import mask as coco_mask

from tests.datasets.sets import BOX, PHOTO, ROW, boxes, coco, found, read, voc, write, zipped
from yolo_viz.datasets import limits, read_dataset
from yolo_viz.errors import InputError

CAT = ["cat", *BOX]
SQUARE = {"x": 10, "y": 20, "width": 20, "height": 40}
SIZE = {"original_width": 200, "original_height": 100}
CENTRED = {"label": "cat", "coordinates": {"x": 40, "y": 40, "width": 40, "height": 40}}


def task(*results, image="/data/upload/1/a.jpg"):
    return {"data": {"photo": image}, "annotations": [{"result": [SIZE | result for result in results]}]}


def region(**value):
    return {"value": SQUARE | {"rectanglelabels": ["cat"]} | value}


ONE_CAT = {
    "label studio, an upload's code": {"e.json": [task(region(), image="/data/upload/1/0a1b2c3d-a.jpg")]},
    "label studio, a signed address": {"e.json": [task(region(), image="https://example.org/a.jpg?sig=1/2")]},
    "label studio, turned": {"e.json": [task(region(x=30, rotation=90))]},
    "label studio, shape and class apart": {
        "e.json": [task({"id": "r", "value": SQUARE}, {"id": "r", "value": SQUARE | {"labels": ["cat"]}})]
    },
    "label studio, a polygon": {
        "e.json": [task({"value": {"points": [[10, 20], [30, 30], [20, 60]], "polygonlabels": ["cat"]}})]
    },
    "label studio, one task a file": {"1.json": task(region(), {"value": {"choices": ["day"]}})},
    "label studio, short": {"e.json": [{"image": "a.jpg", "label": [SIZE | region()["value"]]}]},
    "create ml, apple's names": {"e.json": [{"imagefilename": "a.jpg", "annotation": [CENTRED]}]},
    "create ml, from labelImg": {"a.json": [{"image": "old.jpg", "annotations": [CENTRED]}]},
    "hugging face, indices": {
        "metadata.jsonl": {"file_name": "a.jpg", "objects": {"bbox": [[20, 20, 40, 40]], "category": [1]}},
        "classes.txt": "dog\ncat",
    },
    "hugging face, a list of objects": {
        "metadata.jsonl": {"file_name": "a.jpg", "objects": [{"bbox": [0.1, 0.2, 0.2, 0.4], "label": "cat"}]}
    },
    "kitti, as TAO writes it": {"a.txt": "cat 0 0 0 20 20 60 60 0 0 0 0 0 0 0\r\n"},
    "dota, with no difficulty": {"a.txt": "20 20 60 20 60 60 20 60 cat"},
    "visdrone, with a last comma": {"a.txt": "20,20,40,40,1,1,0,0,\n", "classes.txt": "ignored\ncat"},
    "visdrone, from a spreadsheet": {"a.txt": '"20";20;40;40;1;1;0;0', "classes.txt": "ignored\ncat"},
    "name and corners, difficult": {"a.txt": "\ufeffcat\t20\t20\t60\t60\tdifficult"},
    "labelme, one object in two parts": {
        "a.json": {
            "shapes": [
                {"label": "cat", "group_id": 0, "points": [[20, 20], [30, 30]]},
                {"label": "cat", "group_id": 0, "points": [[50, 50], [60, 60]]},
            ]
        }
    },
    "pose, with a stale data.yaml": {
        "a.txt": ROW.strip() + " 0.9 0.9 0.1 0.1",
        "data.yaml": "train: gone\nkpt_shape: [2, 2]\nnames: [cat]",
    },
}


def as_text(files):
    return {name: text if isinstance(text, str) else json.dumps(text) for name, text in files.items()}


@pytest.mark.parametrize("form", ONE_CAT)
def test_forms(form, tmp_path):
    dataset = read(tmp_path, {"a.jpg": PHOTO, **as_text(ONE_CAT[form])})
    assert (boxes(dataset), found(dataset)) == ({"a.jpg": [CAT]}, [])


@pytest.mark.parametrize(
    "files",
    [
        {"a.txt": "DontCare -1 -1 -10 20 20 60 60 -1 -1 -1 -1000 -1000 -1000 -10"},
        {"a.txt": "20,20,40,40,0,0,0,0"},
        {"a.json": {"shapes": [{"label": "__ignore__", "points": [[20, 20], [60, 60]]}]}},
    ],
)
def test_an_ignored_region_is_no_object_and_no_class(files, tmp_path):
    dataset = read(tmp_path, {"a.jpg": PHOTO, **as_text(files)})
    assert (dataset.classes, dataset.findings, dataset.images[0].regions.tolist()) == ((), [], [BOX])


def test_a_task_that_nobody_did_is_not_background(tmp_path):
    dataset = read(tmp_path, {"a.jpg": PHOTO, **as_text({"e.json": [task() | {"annotations": []}]})})
    assert (found(dataset), dataset.unfit) == ([("not-annotated", "a.jpg")], {"a.jpg": "unlabelled"})


@pytest.mark.filterwarnings("ignore:__array__")
@pytest.mark.parametrize("seed", range(5))
def test_a_packed_mask_has_the_box_that_pycocotools_gives(seed, tmp_path):
    pixels = np.random.default_rng(seed).random((100, 200)) < 0.0003 * 4**seed
    mask = coco_mask.encode(np.asfortranarray(pixels, np.uint8))
    x, y, width, height = coco_mask.toBbox(mask)
    packed = {"image_id": 0, "category_id": 1, "segmentation": mask | {"counts": mask["counts"].decode()}}
    dataset = read(tmp_path, {"a.jpg": PHOTO, "l.json": coco("a.jpg", annotations=[packed])})
    assert boxes(dataset) == {"a.jpg": [["cat", x, y, x + width, y + height]]}


def test_wider_face_checks_its_counts(tmp_path):
    dataset = read(tmp_path, {"a.jpg": PHOTO, "gt.txt": "x/a.jpg\n2\n20 20 40 40 0 0 0 1 0 0\n"})
    assert (dataset.findings[0].place, dataset.box_difficult.tolist()) == ("line 2", [True])


def test_kittis_other_text_files_are_not_labels(tmp_path):
    files = {"image_2/1.png": PHOTO, "calib/1.txt": "P0: " + "7.0e+02 " * 12}
    dataset = read(tmp_path, {**files, "label_2/1.txt": "cat 0 0 0 20 20 60 60 0 0 0 0 0 0 0"})
    assert (dataset.format, dataset.findings, list(dataset.unrecognised)) == ("KITTI", [], ["calib/1.txt"])


@pytest.mark.parametrize(
    ("files", "named"),
    [
        ({"a.txt": "10,10,50,10,50,30,10,30,EXIT"}, "ICDAR"),
        ({"gt.txt": "1,1,912,484,97,109,0,7,1"}, "MOT"),
        ({"a.txt": "0 0.2 0.4 0.2 0.4 0.93"}, "predictions"),
        ({"a.txt": "0 0.2 0.4 0.2 0.4 0.5 0.5 2"}, "kpt_shape"),
        ({"a.txt": "cat 0.2 0.4 0.2 0.4"}, "names for classes"),
        ({"a.txt": "cat 0.93 20 20 60 60"}, "rows such as 'cat 0.93"),
        ({"a.txt": "1\n20 20 60 60"}, "a count and then rows"),
        ({"a.jpg.txt": "2\n1 20 20 60 60\n3 5 5 9 9\n"}, "WiderPerson"),
        ({"a.txt": "0 0.2 0.4 0.2 0.4" + " 0.3 0.9 2" * 4}, "kpt_shape"),
        ({"info.txt": "a.jpg 1 20 20 40 40\nb.jpg 2 5 5 9 9 7 7 9 9"}, "OpenCV"),
        ({"Label.txt": 'a.jpg\t[{"points": [[1, 2], [3, 4]]}]'}, "PaddleOCR"),
        ({"via.json": {"a.jpg1": {"regions": [{"shape_attributes": {}}]}}}, "VGG Image Annotator"),
        ({"a.jpg.json": {"objects": [{"classTitle": "cat"}]}}, "Supervisely"),
        ({"train.tfrecord": "?"}, "TFRecord"),
    ],
)
def test_a_format_that_is_not_read_is_named(files, named, tmp_path):
    with pytest.raises(InputError, match=f"in a format that is not read: .*{named}"):
        read(tmp_path, {"a.jpg": PHOTO, **as_text(files)})


def test_a_code_page_that_was_assumed_is_named(tmp_path):
    write(tmp_path, {"a.jpg": PHOTO, "a.xml": voc("кот").encode("cp1251")})
    [finding] = read_dataset(tmp_path).findings
    assert (finding.code, finding.file, finding.cause[-6:]) == ("assumed-encoding", "a.xml", "cp1252")
    dataset = read_dataset(tmp_path, encoding="Windows-1251")
    assert (dataset.classes, dataset.findings) == (("кот",), [])
    with pytest.raises(InputError, match="'base64' is not an encoding"):
        read_dataset(tmp_path, encoding="base64")


def test_zip_names_in_a_code_page(tmp_path):
    content = zipped({"QQ.jpg": PHOTO, "QQ.txt": ROW}).replace(b"QQ.", "车.".encode("gbk"))
    [finding] = read(tmp_path, {"set.zip": content}).findings
    assert (finding.file, "cp437" in finding.cause) == ("set.zip", True)
    assert read_dataset(tmp_path, encoding="gbk").keys == ["车.jpg"]


def test_pictures_may_lie_apart_from_the_labels(tmp_path):
    write(tmp_path, {"one/a.xml": voc(), "two/day/a.jpg": PHOTO})
    dataset = read_dataset(tmp_path / "one", images=tmp_path / "two")
    assert (boxes(dataset), dataset.open_image(dataset.images[0]).size) == ({"day/a.jpg": [CAT]}, (200, 100))
    with pytest.raises(InputError, match="with pictures in it"):
        read_dataset(tmp_path / "one", images=tmp_path / "one")


def test_a_tar_archive_is_read_within_limits(tmp_path, monkeypatch):
    with tarfile.open(tmp_path / "set.tar.gz", "w:gz") as tar:
        for name, content in {
            "./é/a.jpg": PHOTO,
            "é/a.xml": voc().encode(),
            "../b.txt": bytes(10**5),
        }.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    for path in (tmp_path, tmp_path / "set.tar.gz"):
        dataset = read_dataset(path)
        assert (boxes(dataset), found(dataset)) == ({"é/a.jpg": [CAT]}, [("skipped-file", "../b.txt")])
    monkeypatch.setattr(limits, "ZIP_BYTES_AT_ANY_RATIO", 0)
    with pytest.raises(InputError, match="unpacks to more than the limit"):
        read_dataset(tmp_path)

import csv
import io
import json
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pycocotools.coco import COCO
from typer.testing import CliRunner

from tests.datasets.sets import BOX, CASES, ROW, boxes, coco, photos, picture, read, voc, write
from yolo_viz import InputError, export_dataset, read_dataset
from yolo_viz.cli.main import cli
from yolo_viz.datasets.export.formats import FORMATS
from yolo_viz.datasets.export.records import Box, Suggestion
from yolo_viz.datasets.export.writing import zipped_export

each_format = pytest.mark.parametrize("format", FORMATS)
YAML = "train: images/train\nval: images/val\nnames: [zebra, unused, ant]\n"


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def changes(out):
    with (out / "changes.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def check_export(dataset, out, format):
    """It has no fault, and each picture is either there with its boxes, or listed as left out."""
    clean = export_dataset(dataset, out, format)
    again, listed = read_dataset(out), changes(out)
    assert [finding for finding in again.findings if finding.is_fault] == []
    assert (again.unrecognised, len(again.copies)) == ({}, 1)
    assert [name for name in again.classes if name in dataset.classes] == list(dataset.classes)
    left_out = {row["source"] for row in listed if row["change"] == "picture left out"}
    assert {picture.key for picture in clean.pictures} == set(dataset.keys) - left_out
    assert len(again.keys) == len(clean.pictures)
    for one in clean.pictures:
        was = dataset.image(one.index)
        now = again.image(again.index_of[f"{FORMATS[format].folder_of(one.split)}/{one.name}"])
        assert (now.width, now.height) == (was.width, was.height) == Image.open(out / now.key).size
        assert now.split == was.split or (format, was.split, now.split) == ("yolo", None, "train")
        assert len(now.boxes) or dataset.unfit.get(was.key) != "unlabelled"
        wanted = ~was.crowd if format == "yolo" else np.ones(len(was.boxes), bool)
        for xyxy, own in zip(was.boxes[wanted], was.classes[wanted], strict=True):
            alike = [again.classes[index] == dataset.classes[own] for index in now.classes]
            assert abs(now.boxes[alike] - xyxy).max(axis=1).min() <= (1.01 if format == "voc" else 0.021)
    loaded = [COCO(file) for file in out.glob("annotations/*.json")]
    assert sum(len(one.anns) for one in loaded) == len(again.boxes) * (format == "coco")


@each_format
@pytest.mark.parametrize("case", sorted(path.parent.name for path in CASES.glob("*/expected.json")))
def test_every_case_comes_out_with_no_fault(case, format, tmp_path):
    _, encoding = json.loads((CASES / case / "expected.json").read_bytes()).get("options", [None, None])
    check_export(read_dataset(CASES / case / "data", encoding=encoding), tmp_path / "out", format)


STEMS = ["a", "A", "a_2", "a.jpg", "a b", "classes", "train", "changes", "é&<", "readme", "7", "a.b"]
edges = st.one_of(st.integers(-5, 70), st.floats(-5, 70), st.sampled_from([10, 10.004, 10.4]))
drawn_pictures = st.fixed_dictionaries(
    {
        "stem": st.sampled_from(STEMS),
        "kind": st.sampled_from(["jpeg", "png", "webp", "tiff"]),
        "split": st.sampled_from(["train", "val", "test", "rest"]),
        "turn": st.sampled_from([1, 1, 3, 6]),
        "grey": st.sampled_from([0, 90]),
        "size": st.sampled_from([{}, {"width": 60, "height": 40}, {"width": 0, "height": 0}]),
        "boxes": st.none()
        | st.lists(st.tuples(st.integers(1, 4), st.booleans(), st.tuples(*[edges] * 4)), max_size=4),
    }
)


@pytest.mark.slow
@given(st.lists(drawn_pictures, max_size=8), st.sampled_from(list(FORMATS)))
def test_any_set_comes_out_with_no_fault(pictures, format):
    files, labels = photos("rest/0/sound.jpg"), {"rest": json.loads(coco("0/sound.jpg"))}
    categories = [{"id": index, "name": name} for index, name in enumerate(["no", "<猫> & 'x'", "1"], 1)]
    for number, drawn in enumerate(pictures, 1):
        name, exif, data = f"{number}/{drawn['stem']}.{drawn['kind']}", Image.Exif(), io.BytesIO()
        exif[0x0112] = drawn["turn"]
        Image.new("RGB", (60, 40), (drawn["grey"],) * 3).save(data, drawn["kind"], exif=exif)
        files[f"{drawn['split']}/{name}"] = data.getvalue()
        if drawn["boxes"] is not None:
            own = labels.setdefault(drawn["split"], {"images": [], "annotations": []})
            own["images"].append({"id": number, "file_name": name} | drawn["size"])
            own["annotations"] += [
                {"image_id": number, "category_id": index, "iscrowd": crowd, "bbox": bbox}
                for index, crowd, bbox in drawn["boxes"]
            ]
    files |= {
        f"{split}/l.json": json.dumps(own | {"categories": categories}) for split, own in labels.items()
    }
    with tempfile.TemporaryDirectory() as folder:
        check_export(read(Path(folder, "set"), files), Path(folder, "out"), format)


@each_format
def test_a_turned_photo_is_saved_as_it_is_displayed(format, tmp_path):
    photo, exif, data = Image.new("RGB", (200, 100)), Image.Exif(), io.BytesIO()
    photo.paste("white", (20, 40, 60, 80))  # displayed: BOX
    exif[0x0112] = 6
    photo.save(data, "JPEG", exif=exif)
    export_dataset(
        read(tmp_path / "set", {"a.jpg": data.getvalue(), "a.xml": voc()}), tmp_path / "out", format
    )
    saved = Image.open(next((tmp_path / "out").rglob("a.jpg")))
    assert not saved.getexif()
    assert list(saved.convert("L").point(lambda grey: grey > 127).getbbox()) == BOX


@each_format
def test_background_stays_but_an_unlabelled_picture_does_not_become_it(format, tmp_path):
    files = photos("cat.jpg", "blank.jpg", "forgotten.jpg", "pixels.jpg", "strange.jpg")
    files |= {"cat.txt": ROW, "blank.txt": "", "pixels.txt": "0 40 40 9 9", "strange.txt": f"5{ROW[1:]}"}
    clean = export_dataset(read(tmp_path / "set", files | {"classes.txt": "cat"}), tmp_path / "out", format)
    assert [picture.name for picture in clean.pictures] == ["blank.jpg", "cat.jpg"]
    assert clean.counts == {"set rewritten": 1, "box left out": 2, "picture left out": 3}


def test_a_picture_with_only_some_of_its_labels_is_listed(tmp_path):
    export_dataset(read(tmp_path / "set", photos("a.jpg") | {"a.txt": f"{ROW}0 0.5 oops"}), tmp_path / "out")
    assert "boxes missing" in changes(tmp_path / "out")[-1]["change"]


@each_format
def test_a_leaked_picture_stays_in_the_split_that_is_scored(format, tmp_path):
    files = photos("images/train/a.jpg") | dict.fromkeys(
        ["images/train/b.jpg", "images/val/c.jpg"], picture()
    )
    files |= {f"labels/{name}.txt": ROW for name in ("train/a", "train/b", "val/c")} | {"data.yaml": YAML}
    export_dataset(read(tmp_path / "set", files), tmp_path / "out", format)
    again = read_dataset(tmp_path / "out")
    assert [(Path(one.key).name, one.split) for one in again.images] == [("a.jpg", "train"), ("c.jpg", "val")]
    assert again.classes == ("zebra", "unused", "ant")


def test_a_set_that_keeps_its_format_keeps_its_class_numbers(tmp_path):
    export_dataset(
        read(tmp_path / "yolo", photos("a.jpg") | {"a.txt": f"3{ROW[1:]}"}), tmp_path / "a", "yolo"
    )
    assert (tmp_path / "a/labels/a.txt").read_text().startswith("3 ")
    sparse = read_dataset(CASES / "coco-sparse-ids/data")
    export_dataset(sparse, tmp_path / "b", "coco")
    assert read_dataset(tmp_path / "b").class_numbers == sparse.class_numbers


@each_format
def test_accepted_suggestions_are_written_and_listed_as_model_labelled(format, tmp_path):
    files = photos("a.jpg", "b.jpg") | {"a.txt": ROW, "b.txt": ROW, "classes.txt": "cat\ndog"}
    dataset, cat = read(tmp_path / "set", files), Box("cat", tuple(BOX))
    accepted = [
        Suggestion("a.jpg", cat, Box("dog", (21, 22, 63, 64))),
        Suggestion("a.jpg", None, Box("cat", (150, 10, 230, 50))),
        Suggestion("b.jpg", cat, None),
    ]
    export_dataset(dataset, tmp_path / "out", format, accepted)
    written = list(boxes(read_dataset(tmp_path / "out")).values())
    assert written == [[["dog", 21, 22, 63, 64], ["cat", 150, 10, 200, 50]], []]
    listed = [(row["change"], row["origin"]) for row in changes(tmp_path / "out")[1:]]
    assert listed == [(f"box {done}", "model-labelled") for done in ("replaced", "added", "removed")]
    with zipfile.ZipFile(io.BytesIO(zipped_export(dataset, format, accepted))) as archive:
        unpacked = {tmp_path / "out" / name: archive.read(name) for name in archive.namelist()}
    assert unpacked == {path: data for path, data in snapshot(tmp_path / "out").items() if data is not False}


def test_a_suggestion_about_a_box_that_has_moved_is_refused(tmp_path):
    dataset = read(tmp_path / "set", photos("a.jpg") | {"a.xml": voc()})
    with pytest.raises(InputError, match="not there"):
        export_dataset(
            dataset, tmp_path / "out", "voc", [Suggestion("a.jpg", Box("cat", (0, 0, 9, 9)), None)]
        )
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("out", ["set", "set/clean", "set/images/../new/deep", "link/clean", "taken"])
def test_the_source_and_other_peoples_files_are_never_touched(out, tmp_path):
    write(tmp_path, photos("set/images/a.jpg") | {"set/labels/a.txt": ROW, "taken/notes.txt": "mine"})
    (tmp_path / "link").symlink_to(tmp_path / "set")
    before = snapshot(tmp_path)
    with pytest.raises(InputError, match=r"inside the set|not an empty folder"):
        export_dataset(read_dataset(tmp_path / "set"), tmp_path / out)
    assert snapshot(tmp_path) == before


def test_the_command_counts_the_changes(tmp_path):
    source = CASES / "voc-bad-boxes/data"
    before = snapshot(source)
    result = CliRunner().invoke(
        cli, ["export", str(source), "--format", "COCO", "--out", str(tmp_path / "o")]
    )
    assert result.exit_code == 0, result.output
    assert "box clipped" in result.output
    assert f"{len(changes(tmp_path / 'o'))} changes" in result.output
    assert snapshot(source) == before

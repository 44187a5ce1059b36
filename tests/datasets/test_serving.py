"""Uploads, offered folders and background reading."""

import threading
import time

import pytest

from tests.datasets.sets import CASES, write
from yolo_viz.datasets import limits
from yolo_viz.datasets.example import example_dataset
from yolo_viz.datasets.reader_process import read_in_process
from yolo_viz.errors import InputError
from yolo_viz.ui.labels.folders import offered_sets
from yolo_viz.ui.labels.readings import Readings
from yolo_viz.ui.labels.uploads import Uploads


def test_a_set_read_in_another_process_still_opens_its_images():
    stages = []
    dataset, _ = read_in_process(
        CASES / "zip-macos-yolo/data", None, 10**6, lambda stage, *_: stages.append(stage)
    )
    assert max(dataset.open_image(dataset.images[0], 64).size) == 64
    assert stages[0] == "Reading labels"


def test_errors_show_no_server_path_and_size_and_time_are_limited(tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"^gone: no such file"):
        read_in_process(tmp_path / "gone", None, 100, print)
    with pytest.raises(InputError, match="more than the app's limit"):
        read_in_process(CASES / "coco-faults/data", None, 100, print)
    monkeypatch.setattr(limits, "SERVER_SECONDS", 0)
    with pytest.raises(InputError, match="could not be read within"):
        read_in_process(CASES / "coco-faults/data", None, 100, print)


def test_readings_are_shared_limited_and_renewed(monkeypatch):
    monkeypatch.setattr(limits, "READERS_AT_ONCE", 1)
    monkeypatch.setattr(limits, "READINGS_WAITING", 2)
    begun, go, calls = threading.Event(), threading.Event(), []

    def read(path, copy, most_bytes, progress):
        calls.append(path)
        begun.set()
        go.wait(30)
        return example_dataset(), 40

    readings = Readings(read)
    first = readings.get("a", None, 100, 0)
    begun.wait(30)
    second = readings.get("b", None, 100, 0)
    assert readings.get("a", None, 100, 0) is first
    with pytest.raises(InputError, match="too many"):
        readings.get("c", None, 100, 0)
    assert calls == ["a"]
    go.set()
    assert first.result.result(30) and second.result.result(30)
    readings.get("a", None, 100, time.monotonic()).result.result(30)
    assert calls == ["a", "b", "a"]


def test_uploads_are_private_and_bounded(monkeypatch):
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 10)
    monkeypatch.setattr(limits, "ALL_UPLOADS_BYTES", 25)
    uploads, paths = Uploads(), []
    for _ in range(3):
        paths.append(uploads.save("one", [("../../set.zip", bytes(10))]))
    assert [uploads.use("one", path) for path in paths] == [None, *paths[1:]]
    assert [path.exists() for path in paths] == [False, True, True]
    assert paths[2].parts[-2:] == ("upload", "set.zip")
    assert uploads.use("two", paths[2]) is None
    for files, message in [
        ([("a.zip", bytes(11))], "may hold"),
        ([("a.zip", bytes(10))], "no room"),
        ([("a.txt", b""), ("a.txt", b"")], "same name"),
        ([("..", b"")], "could not be stored"),
    ]:
        with pytest.raises(InputError, match=message):
            uploads.save("two", files)
    monkeypatch.setattr(limits, "UPLOAD_IDLE_SECONDS", -1)
    assert uploads.use("one", paths[2]) is None
    assert not paths[2].exists()


def test_only_folders_and_zips_under_the_roots_are_offered(tmp_path):
    write(
        tmp_path, {"data/pets/images/a.jpg": "", "data/more.zip": "", "data/.git/x": "", "private/a.jpg": ""}
    )
    (tmp_path / "data/link").symlink_to(tmp_path / "private")
    assert list(offered_sets([tmp_path / "data"])) == ["data", "data/more.zip", "data/pets"]

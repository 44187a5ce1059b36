"""Uploads, offered folders and background reading."""

import contextlib
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from tests.datasets.sets import BOX, CASES, PHOTO, boxes, voc, write, zipped
from yolo_viz.datasets import limits, read_dataset
from yolo_viz.datasets.example import example_dataset
from yolo_viz.datasets.reader_process import Request, read_in_process
from yolo_viz.errors import InputError
from yolo_viz.ui.labels.folders import offered_sets
from yolo_viz.ui.labels.readings import Readings
from yolo_viz.ui.labels.uploads import Uploads


def test_a_set_read_in_another_process_still_opens_its_images():
    stages = []
    dataset, _ = read_in_process(
        Request(CASES / "zip-macos-yolo/data"), 10**6, lambda stage, *_: stages.append(stage)
    )
    assert max(dataset.open_image(dataset.images[0], 64).size) == 64
    assert stages[0] == "Reading labels"


def test_errors_show_no_server_path_and_size_and_time_are_limited(tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"^gone: no such file"):
        read_in_process(Request(tmp_path / "gone"), 100, print)
    with pytest.raises(InputError, match="more than the app's limit"):
        read_in_process(Request(CASES / "coco-faults/data"), 100, print)
    monkeypatch.setattr(limits, "SERVER_SECONDS", 0)
    with pytest.raises(InputError, match="could not be read within"):
        read_in_process(Request(CASES / "coco-faults/data"), 100, print)


def test_readings_are_shared_limited_and_renewed(monkeypatch):
    monkeypatch.setattr(limits, "READERS_AT_ONCE", 1)
    monkeypatch.setattr(limits, "READINGS_WAITING", 2)
    begun, go, calls = threading.Event(), threading.Event(), []

    def read(path, most_bytes, progress):
        calls.append(path)
        begun.set()
        go.wait(30)
        return example_dataset(), 40

    readings = Readings(read)
    first = readings.get("a", 100, 0)
    begun.wait(30)
    second = readings.get("b", 100, 0)
    assert readings.get("a", 100, 0) is first
    with pytest.raises(InputError, match="too many"):
        readings.get("c", 100, 0)
    assert calls == ["a"]
    go.set()
    assert first.result.result(30) and second.result.result(30)
    readings.get("a", 100, time.monotonic()).result.result(30)
    assert calls == ["a", "b", "a"]


@pytest.fixture
def uploads():
    with contextlib.closing(Uploads()) as store:
        yield store


def test_uploads_are_private_and_bounded(uploads, monkeypatch):
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 10)
    monkeypatch.setattr(limits, "ALL_UPLOADS_BYTES", 25)
    monkeypatch.setattr(limits, "UPLOADS_A_VISITOR", 2)
    saved = [uploads.save("one", [("../../set.zip", bytes(10))]) for _ in range(3)]
    paths = [upload.path for upload in saved]
    assert [uploads.use("one", path) for path in paths] == [None, *saved[1:]]
    assert [path.exists() for path in paths] == [False, True, True]
    assert paths[2].parts[-2:] == ("upload", "set.zip")
    assert (uploads.use("two", paths[2]), uploads.use("two", None)) == (None, None)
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
    assert "data/pets/images" in offered_sets([tmp_path / "data"], with_parts=True)


PICTURE, LABEL, OTHER = {"a.jpg": PHOTO}, {"a.xml": voc().encode()}, {"b.jpg": PHOTO, "b.xml": voc().encode()}


@pytest.mark.parametrize(
    "goes",
    [
        [PICTURE, LABEL],
        [LABEL, PICTURE],
        [{**PICTURE, "a.xml": b"<"}, LABEL],
        [{"pictures.zip": zipped(PICTURE)}, {"labels.zip": zipped(LABEL)}],
        [{"labels.zip": zipped(LABEL)}, PICTURE],
        [OTHER, {"set.zip": zipped(PICTURE | LABEL)}],
        [{"other.zip": zipped(OTHER)}, PICTURE, LABEL],
        [{"broken.zip": b"PK"}, LABEL, PICTURE],
    ],
)
def test_uploads_add_up_unless_one_is_a_whole_set(uploads, goes):
    for files in goes:
        uploads.save("one", list(files.items()), uploads.use("one", None))
    dataset = read_dataset(uploads.use("one", None).path)
    assert (list(boxes(dataset).values()), dataset.findings) == ([[["cat", *BOX]]], [])
    uploads.set_aside("one")
    assert uploads.use("one", None) is None


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_uploads_go_when_a_signal_ends_the_server(name):
    script = (
        "import os, signal; from yolo_viz.ui.labels.uploads import Uploads; uploads = Uploads();"
        f"print(uploads.save('one', [('a.jpg', b'a')]).folder, flush=True); os.killpg(0, signal.{name})"
    )
    # The janitor shares the pipe for errors, so this returns once it too has ended.
    ended = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, start_new_session=True
    )
    assert "yolo-viz-uploads-" in ended.stdout
    assert not Path(ended.stdout.strip()).parents[1].exists()

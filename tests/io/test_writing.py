from pathlib import Path

import pytest

from yolo_viz.errors import InputError
from yolo_viz.io.writing import new_folder, replacing, write_output


def test_only_our_own_file_is_replaced(tmp_path):
    ours, theirs, link = tmp_path / "ours", tmp_path / "theirs", tmp_path / "link"
    theirs.write_text("mine")
    write_output(ours, b"MARK 1", b"MARK")
    write_output(ours, b"MARK 2", b"MARK")
    link.symlink_to(ours)
    for path in (theirs, link, tmp_path):
        with pytest.raises(InputError, match="did not write it"):
            write_output(path, b"MARK 3", b"MARK")
    assert (ours.read_text(), theirs.read_text()) == ("MARK 2", "mine")


def test_a_full_disk_keeps_the_old_file(tmp_path, monkeypatch):
    def fill_up(path, data):
        path.write_text("MA")
        raise OSError(28, "No space left on device")

    write_output(tmp_path / "report", b"MARK 1", b"MARK")
    monkeypatch.setattr(Path, "write_bytes", fill_up)
    with pytest.raises(InputError, match="report: No space left"):
        write_output(tmp_path / "report", b"MARK 2", b"MARK")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["MARK 1"]


def test_replacing_waits_for_a_reader_as_windows_needs(tmp_path, monkeypatch):
    refusals, replace = [PermissionError()] * 3, Path.replace

    def as_on_windows(source, target):
        if refusals:
            raise refusals.pop()
        replace(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    with replacing(tmp_path / "status") as partial:
        partial.write_text("finished")
    assert (tmp_path / "status").read_text() == "finished"


@pytest.mark.parametrize("exists", [False, True])
def test_a_folder_appears_whole_or_not_at_all(tmp_path, exists):
    out = tmp_path / "out"
    if exists:
        out.mkdir()
    with pytest.raises(KeyboardInterrupt), new_folder(out) as folder:
        (folder / "a").touch()
        raise KeyboardInterrupt
    assert list(tmp_path.rglob("*")) == [out] * exists
    with new_folder(out) as folder:
        (folder / "a").touch()
    with pytest.raises(InputError, match="not an empty folder"), new_folder(out):
        pass
    assert list(tmp_path.rglob("*")) == [out, out / "a"]

import json
import subprocess
import sys

import pytest

from tests.datasets.sets import CASES, PHOTO, ROW, voc, write
from yolo_viz.cli.main import main


@pytest.fixture
def audit(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["yolo-viz", "audit", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        output = capsys.readouterr()
        return stop.value.code, output.out + output.err

    return run


def test_collisions_are_notices_and_depend_on_the_grid(audit):
    status, text = audit(CASES / "yolo-cell-collisions/data", "--json")
    result = json.loads(text)
    assert (
        status,
        result["lost_boxes"],
        sum(one["code"] == "cell-collision" for one in result["findings"]),
    ) == (0, 5, 5)
    boxes = sum(len(image["boxes"]) for image in result["images"].values())
    coarse = json.loads(audit(CASES / "yolo-cell-collisions/data", "--json", "--grid", 1)[1])
    assert coarse["lost_boxes"] == boxes - len(result["images"])


def test_faults_fail_unless_ignored(audit):
    status, text = audit(CASES / "csv-retinanet/data")
    assert status == 1
    assert "annotations.csv, line 4 (images/field_2.jpg): cwo [115, 92, 175, 132]" in text
    assert audit(CASES / "csv-retinanet/data", "--ignore", "unknown-class")[0] == 1
    assert audit(CASES / "csv-retinanet/data", "--ignore", "Unknown-Class,inverted-box")[0] == 0


@pytest.mark.parametrize(
    ("files", "arguments", "message"),
    [
        ({}, [], "no labels found"),
        ({"a.jpg": PHOTO}, [], "no labels found"),
        ({"a.jpg": PHOTO, "l.json": '{\n"images": ['}, [], "l.json, line 2: not valid JSON"),
        ({"a.jpg": PHOTO, "l.csv": "a,b\n1,2"}, [], "l.csv is in a format that is not read"),
        ({"a.jpg": PHOTO, "a.txt": ROW}, ["--ignore", "empty"], "'empty' is not a finding code"),
        ({"a.jpg": PHOTO, "a.txt": ROW}, ["--grid", 0], "the grid must have"),
    ],
)
def test_nothing_to_read_exits_2(files, arguments, message, audit, tmp_path):
    status, text = audit(write(tmp_path, files), *arguments)
    assert status == 2
    assert message in text


def test_the_report_is_written_but_never_over_a_source(audit, tmp_path):
    folder = write(tmp_path / "set", {"a.jpg": PHOTO, "a.txt": ROW * 2})
    assert audit(folder, "--html", tmp_path / "report.html")[0] == 1
    assert "it repeats line 1" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert audit(folder, "--html", folder / "a.txt")[0] == 2
    assert (folder / "a.txt").read_text() == ROW * 2


def test_names_cannot_steer_the_terminal(audit, tmp_path):
    write(tmp_path, {"a.jpg": PHOTO, "l.csv": "a.jpg,5,5,5,5,\x1b[2Jcat"})
    assert "\\u001b[2Jcat" in audit(tmp_path)[1]


def test_the_command_imports_nothing_heavy(tmp_path):
    write(tmp_path, {"a.jpg": PHOTO, "a.xml": voc()})
    command = [sys.executable, "-X", "importtime", "-m", "yolo_viz", "audit", tmp_path]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "numpy" in imported
    assert not imported & {"tensorflow", "keras", "streamlit", "plotly", "pandas", "bs4", "yaml"}


def test_a_loss_counts_and_names_what_it_cannot_learn(audit, tmp_path):
    write(tmp_path, {"a.jpg": PHOTO, "a.xml": voc(xyxy=[110, 40, 130, 48])})
    status, text = audit(tmp_path, "--loss", "v8", "--size", 64, "--switch", "small-boxes=Plain", "--json")
    result = json.loads(text)
    assert (status, result["lost_boxes"], result["findings"][0]["code"]) == (0, 1, "lost-box")
    assert "0 lost by v8 at 64 px" in audit(tmp_path, "--loss", "YOLOv8", "--size", 64)[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--loss v9", "'v9' is not a loss"),
        ("--size 64", "needs a loss"),
        ("--loss v8 --size 0", "the size must be"),
        ("--loss v8 --grid 7", "give a size and no grid"),
        ("--loss v8 --switch plain", "write NAME=SIDE"),
        ("--loss v8 --switch small_boxes=huge", "not one of grown, plain"),
        ("--baseline gone.json", "a baseline is what"),
        ("--images gone", "no such file"),
    ],
)
def test_wrong_options_exit_2(arguments, message, audit, tmp_path):
    status, text = audit(write(tmp_path, {"a.jpg": PHOTO, "a.txt": ROW}), *arguments.split())
    assert (status, message in text) == (2, True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_baseline_fails_only_on_new_faults(encoding, audit, tmp_path):
    folder, baseline = (
        write(tmp_path / "set", {"a.jpg": PHOTO, "a.txt": ROW * 2 + "junk"}),
        tmp_path / "b.json",
    )
    baseline.write_text(audit(folder, "--json")[1], encoding=encoding)
    write(folder, {"a.txt": "0 .8 .8 .1 .1\n" + ROW * 2 + "junk"})  # every line moves
    assert audit(folder, "--baseline", baseline)[0] == 0
    write(folder, {"a.txt": ROW * 3 + "junk"})
    status, text = audit(folder, "--baseline", baseline)
    assert (status, "3 faults (1 new)" in text, "junk" in text) == (1, True, False)
    result = json.loads(audit(folder, "--baseline", baseline, "--json")[1])
    assert [finding["new"] for finding in result["findings"]] == [False, False, True]


def test_a_report_replaces_only_an_earlier_report(audit, tmp_path):
    folder = write(tmp_path / "set", {"a.jpg": PHOTO, "a.txt": ROW})
    write(tmp_path, {"mine.html": "mine"})
    (tmp_path / "link.html").symlink_to(folder / "a.txt")
    statuses = [
        audit(folder, "--html", tmp_path / f"{name}.html")[0] for name in ("new", "new", "mine", "link")
    ]
    assert statuses == [0, 0, 2, 2]
    assert ((tmp_path / "mine.html").read_text(), (folder / "a.txt").read_text()) == ("mine", ROW)

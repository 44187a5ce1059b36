import json
import subprocess
import sys

import numpy as np
import pytest

from tests.encoder.reference import CASES, load_case
from yolo_viz.cli.main import main


@pytest.fixture
def check(monkeypatch, capsys):
    def run(case, *options, target=None):
        files = [CASES / case / "scene.json", target or CASES / case / "target.npy"]
        monkeypatch.setattr(sys, "argv", ["yolo-viz", "check", *map(str, [*files, *options])])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, "".join(capsys.readouterr())

    return run


def test_json_and_status_without_heavy_imports():
    case = CASES / "two-raw-corners"
    arguments = [case / "scene.json", case / "target.npy", "--layout", case / "expected.json", "--json"]
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "yolo_viz", "check", *arguments],
        capture_output=True,
        text=True,
    )
    assert run.returncode == 1
    assert json.loads(run.stdout)["mistakes"] == ["corner-as-centre", "corners-as-size"]
    imported = {line.split("|")[-1].strip() for line in run.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"tensorflow", "keras", "streamlit", "plotly", "pandas"}


@pytest.mark.parametrize(
    ("case", "layout", "status", "text"),
    [
        ("correct-sqrt", "DarkFlow", 0, "is correct"),
        ("sqrt-missing", "thtrieu/darkflow", 1, "w = sqrt(a)"),
        ("unexplained-letterbox", "darknet", 1, "letterbox"),
        ("correct-classes-first", "auto", 0, "aladdinpersson"),
        ("corners-as-size", "auto", 1, "with corners-as-size"),
        ("correct-sqrt", "darknet", 2, "expected (7, 7, 10)"),
        ("correct-sqrt", "darknte", 2, "pjreddie/darknet"),
    ],
)
def test_text(check, case, layout, status, text):
    code, output = check(case, "--layout", layout)
    assert code == status
    assert text in output


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_layout_file_as_people_save_it(check, tmp_path, encoding):
    text = (
        json.dumps(load_case("correct-sqrt")[2], indent=1).replace("conf", "Conf").replace("sqrt-", "SQRT_")
    )
    (tmp_path / "layout.json").write_text(text, encoding, newline="\r\n")
    assert check("correct-sqrt", "--layout", tmp_path / "layout.json")[0] == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            '{"channels": ["x", "y", "w", "h"],\n"xy": "metres", "wh": "cell"}',
            "line 2: xy: Input should be 'cell'",
        ),
        ('{"channels": ["x", "y", "w"], "xy": "cell", "wh": "cell"}', "each of x, y, w and h"),
        ("[1]", "layout.json"),
        ("", "not valid JSON"),
    ],
)
def test_bad_layout_file(check, tmp_path, text, message):
    (tmp_path / "layout.json").write_text(text)
    code, output = check("correct-sqrt", "--layout", tmp_path / "layout.json")
    assert code == 2
    assert message in output


def test_array_batch_and_axis_options(check, tmp_path):
    target = load_case("correct-sqrt")[1].transpose(2, 0, 1)
    path = tmp_path / "batch.npz"
    np.savez(path, targets=[target * 0, target], predictions=[target, target * 0])
    options = ["--layout", "darkflow", "--channels-first", "--batch-index", 1, "--array"]
    assert [
        check("correct-sqrt", *options, name, target=path)[0] for name in ("targets", "predictions", "x")
    ] == [0, 1, 2]

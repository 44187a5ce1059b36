"""`yolo-viz homework` and `yolo-viz grade`, from the handout to the marks."""

import csv
import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from yolo_viz import InputError
from yolo_viz.cli.main import cli


def run(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False).output


def self_test(folder):
    return subprocess.run([sys.executable, "selftest.py"], cwd=folder, capture_output=True, text=True)


@pytest.fixture
def handed_in(tmp_path, solution):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "=1+1.py").write_text(solution)
    return tmp_path / "in"


@pytest.mark.slow
def test_the_self_test_fails_the_stubs_and_points_at_a_mistake(tmp_path, solution):
    run("homework", tmp_path)
    assert "yolo_viz" not in "".join(path.read_text() for path in tmp_path.glob("*.py"))
    assert self_test(tmp_path).stdout.count("not written yet") == 4
    (tmp_path / "homework.py").write_text(solution)
    assert self_test(tmp_path).returncode == 0
    (tmp_path / "homework.py").write_text(solution.replace("0.5 * boxes[1 - best, 4]", "0"))
    result = self_test(tmp_path)
    assert result.returncode == 1
    assert "WRONG  a box that is not responsible" in result.stdout
    with pytest.raises(InputError, match="not an empty folder"):
        run("homework", tmp_path)


@pytest.mark.slow
@pytest.mark.usefixtures("sandbox")
def test_a_class_gets_a_table_and_each_student_results(handed_in, solution):
    (handed_in / "bo.py").write_text(solution.replace("total / len(target)", "total"))
    run("grade", handed_in, "--points", "loss=50,nms=10")
    out = handed_in.with_name("in-grades")
    rows = list(csv.DictReader((out / "grades.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["student"], row["total"], row["findings"]) for row in rows] == [
        ("'=1+1", "100.0", ""),
        ("bo", "95.0", "loss: batch-summed"),
    ]
    assert "sum over images" in (out / rows[1]["feedback"]).read_text()
    results = json.loads((out / "bo" / "results.json").read_text())
    assert results["score"] == sum(test["score"] for test in results["tests"]) == 95
    assert sum(test["max_score"] for test in results["tests"]) == 100

    run("grade", handed_in, "--accept", "conventions", "--points", "encode=0,iou=0,nms=0")
    assert "bo,,40.0" in (handed_in.with_name("in-grades-2") / "grades.csv").read_text()


@pytest.mark.slow
def test_without_a_sandbox_it_takes_trust(handed_in, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    options = ["--single", "--out", tmp_path / "results", "--points", "encode=0,loss=0"]
    with pytest.raises(InputError, match="--trust"):
        run("grade", handed_in, *options)
    assert not (tmp_path / "results").exists()
    run("grade", handed_in, *options, "--trust")
    assert json.loads((tmp_path / "results" / "results.json").read_text())["score"] == 35


@pytest.mark.parametrize(
    "option",
    ["--accept=summed", "--points=loss", "--points=loss=-1", "--points=loss=nan", "--points=essay=3"],
)
def test_a_bad_option_is_named(handed_in, option):
    with pytest.raises(InputError, match=option.split("=")[1]):
        run("grade", handed_in, option)

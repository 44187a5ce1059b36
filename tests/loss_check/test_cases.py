"""Losses with known answers: those written for the purpose, and those planted at random."""

import json
import runpy
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.loss_check.planted import assert_numbers, plant
from yolo_viz import InputError, check_loss

CASES = Path(__file__).parent / "cases"


def marks(framework):
    absent = framework == "torch" and not find_spec("torch")
    slow = [pytest.mark.slow] if framework != "numpy" else []
    return [*slow, pytest.mark.skipif(absent, reason="PyTorch is not installed")]


def case(folder):
    framework = json.loads((folder / "layout.json").read_text())["framework"]
    return pytest.param(folder, marks=marks(framework), id=folder.name)


@pytest.mark.parametrize("folder", [case(folder) for folder in sorted(CASES.iterdir())])
def test_a_written_loss_gets_its_findings(folder):
    expected = json.loads((folder / "expected.json").read_text())
    report = check_loss(runpy.run_path(str(folder / "loss.py"))["loss"], folder / "layout.json")
    assert (set(report.findings), report.explained) == (set(expected["findings"]), expected["explained"])
    if report.explained:
        assert_numbers(report, expected["scale"], expected["weights"])
    else:
        assert (report.scale, report.weights) == (None, None)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("framework", "seed"),
    [
        pytest.param(framework, seed, marks=marks(framework))
        for framework, count in (("numpy", 12), ("torch", 4))
        for seed in range(count)
    ],
)
def test_planted_deviations_are_found(framework, seed):
    loss = plant(seed, framework)
    report = check_loss(loss, loss.layout, seed=seed)
    assert set(report.findings) == loss.findings
    assert_numbers(report, loss.scale, loss.weights)


@pytest.mark.parametrize(
    "folder", [case(CASES / name) for name in ("tensorflow-attached", "torch-other-box-iou")]
)
def test_the_framework_is_found_by_trying(folder):
    layout = json.loads((folder / "layout.json").read_text()) | {"framework": None}
    loss = runpy.run_path(str(folder / "loss.py"))["loss"]
    assert "iou-not-detached" in check_loss(lambda p, t: {"total": loss(p, t)}, layout).findings
    with pytest.raises(InputError, match=r"raised ValueError.*given numpy arrays"):
        check_loss(lambda p, t: p.copy().reshape(11, -1), layout)

"""Real signatures, the report, its scenes and the command."""

import copy
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.homework.solution import corners, iou
from tests.homework.solution import loss as right
from yolo_viz import InputError, assert_loss, check_loss
from yolo_viz.checks.homework.assignment import LAYOUT
from yolo_viz.checks.loss.layout import LOSS_PRESETS
from yolo_viz.checks.loss.loading import load_function

CASES = Path(__file__).parent / "cases"


def tenth(prediction, target):
    return right(prediction, target) / 10


def in_parts(prediction, target):
    classes = np.sum(target[..., 4:5] * (prediction[..., 10:] - target[..., 5:]) ** 2) / len(target)
    return right(prediction, target) - classes, classes


class Criterion:
    def __call__(self, pred_tensor, target_boxes, target_cls, has_object_map):
        assert has_object_map.dtype == bool
        target = np.concatenate([target_boxes, has_object_map[..., None], target_cls], -1)
        print("a line for debugging")
        return {"reg_loss": 0.0, "total_loss": right(pred_tensor, target)}


def channels_first(prediction, target):
    return right(prediction.transpose(0, 2, 3, 1), np.delete(target, range(5, 10), 1).transpose(0, 2, 3, 1))


@pytest.mark.parametrize(
    ("loss", "layout"),
    [
        (lambda y_true, y_pred: right(y_pred, y_true), LAYOUT),
        (lambda y, y_hat: right(y_hat, y), LAYOUT),
        (lambda p, t: {"iou": 0.1, "yolo": right(p, t), "objects": 30, "recall": 0.2}, LAYOUT),
        (lambda p, t: (3.0, right(p, t), {"iou": 0.5}), LAYOUT),
        (in_parts, LAYOUT),
        (Criterion, "CS444"),
        (channels_first, "lavendelion"),
    ],
    ids=[
        "target first",
        "y_hat",
        "a total among logs",
        "a tuple",
        "parts with no total",
        "several targets and a dict",
        "channels first",
    ],
)
def test_a_real_signature_needs_no_wrapper(loss, layout, capsys):
    assert check_loss(loss, layout, grid=7).findings == []
    assert capsys.readouterr().out == ""


def test_the_presets_agree_with_their_repositories_on_shapes():
    depths = {name: len(preset.target.roles(preset.classes)) for name, preset in LOSS_PRESETS.items()}
    assert {name for name, depth in depths.items() if depth != 30} == {"cs444", "JY-112553/yolov1-keras-voc"}


@pytest.mark.parametrize(
    ("loss", "changes", "told"),
    [
        (3, {}, "must be a function"),
        (lambda p, t: p, {}, r"one number, not an array of shape \[1, 7, 7, 30\]"),
        (lambda p, t: np.full(len(p), right(p, t)), {}, "one number, not an array"),
        (lambda p, t: None, {}, "not None"),
        (lambda p, a, b: 0, {}, "takes 2 arguments after the prediction"),
        (
            lambda p, t: p.reshape(-1, 14, 14, 30),
            {},
            r"ValueError.*test_interfaces.py, line.*\[1, 7, 7, 30\]",
        ),
        (right, {"grid": 1}, "grid"),
        (right, {"grid": 64, "classes": 2000}, "the limit"),
        (right, {"framework": "jax"}, "framework"),
    ],
)
def test_bad_input_is_named(loss, changes, told):
    with pytest.raises(InputError, match=told):
        check_loss(loss, LAYOUT, **changes)


@pytest.mark.parametrize(
    ("loss", "clue"),
    [
        (lambda p, t: 0.0, "none of the paper's terms"),
        (lambda p, t: -right(p, t), "none of the paper's terms"),
        (lambda p, t: np.nan, "returned nan"),
        (lambda p, t: right(p, t) + 0.01 * np.sum(p[..., 0] ** 2), "nearest known formula"),
    ],
)
def test_what_cannot_be_rebuilt_is_not_named(loss, clue):
    report = check_loss(loss, LAYOUT)
    assert (report.findings, report.scale, bool(report)) == (["unexplained"], None, False)
    assert clue in report.verdict


def test_a_target_taken_from_another_object_is_not_explained():
    def best_of_any_object(prediction, target):
        extra = 0.0
        for image, row, column in np.argwhere(target[..., 4]):
            boxes = prediction[image, row, column, :10].reshape(2, 5)
            shifts = np.pad(np.argwhere(target[image, ..., 4])[:, ::-1] - [column, row], [(0, 0), (0, 23)])
            fits = iou(corners(boxes), corners(target[image][target[image, ..., 4] > 0] + shifts))
            own = fits[:, ~shifts.any(1)][:, 0]
            confidence = boxes[own.argmax(), 4]
            extra += (confidence - fits[own.argmax()].max()) ** 2 - (confidence - own.max()) ** 2
        return right(prediction, target) + extra / len(target) / 20  # faint enough to hide in a crowd

    assert check_loss(best_of_any_object, LAYOUT).findings == ["unexplained"]


def test_an_assertion_fails_on_a_fault_that_is_not_accepted():
    def bare_root(prediction, target):
        return tenth(prediction, target) + 0 * np.sqrt(prediction[..., 2]).sum()

    with pytest.raises(
        AssertionError, match=r"(?s)nan-on-negative-size \(fault\).*sigmoid.*yours:.*paper:.*/#1\."
    ):
        assert_loss(bare_root, LAYOUT)
    assert_loss(bare_root, LAYOUT, accept=["nan-on-negative-size"])


def command(*arguments, cwd):
    start = [sys.executable, "-X", "importtime", "-m", "yolo_viz", "check-loss"]
    return subprocess.run([*start, *map(str, arguments)], cwd=cwd, capture_output=True, text=True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("case", "name", "status"),
    [
        ("four-conventions", "lambda p, t: loss(p, t)", 0),
        ("no-root", "Criterion(5, 0.5)", 1),
    ],
)
def test_the_command_prints_json_without_tensorflow(case, name, status):
    result = command(f"loss.py:{name}", "--layout", "layout.json", "--json", cwd=CASES / case)
    expected = json.loads((CASES / case / "expected.json").read_text())
    assert (result.returncode, set(json.loads(result.stdout)["findings"])) == (
        status,
        set(expected["findings"]),
    )
    assert "| tensorflow" not in result.stderr


@pytest.mark.parametrize(
    ("source", "reference", "told"),
    [
        ("", "mine.py", "name a file and a function"),
        ("", "absent.py:loss", "absent.py: No such file"),
        ("def f(): ...", "mine.py:loss", "has no `loss`; it defines f"),
        ("x = 1\ndef f(:", "mine.py:f", "mine.py, line 2"),
        ("import sys\nsys.exit(0)", "mine.py:f", r"SystemExit.*line 2"),
    ],
)
def test_a_file_that_gives_no_function_is_named(source, reference, told, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("path", "argv", "dont_write_bytecode"):
        monkeypatch.setattr(sys, name, copy.copy(getattr(sys, name)))
    (tmp_path / "mine.py").write_text(source)
    with pytest.raises(InputError, match=told):
        load_function(reference)

"""Numbers from the original implementations, through the command line and through the server's graphs."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from yolo_viz import Scene, evaluate
from yolo_viz.cli.loss import _print_tables

CASES = {
    f"{path.stem}-{case['name']}": case
    for path in sorted((Path(__file__).parent.parent / "golden").glob("*.json"))
    for case in json.loads(path.read_text())["cases"]
}
EXACT = {"objects", "response", "I", "no_I", "kept", "cell", "mask", "positives"}


def assert_matches(got, want, key=""):
    if isinstance(want, dict):
        for name in want:
            assert_matches(got[name], want[name], name)
    elif isinstance(want, list) and key in {"scales", "metrics", "gradient"}:
        for one, other in zip(got, want, strict=True):
            assert_matches(one, other)
    elif key in EXACT:
        assert got == want, key
    else:
        assert np.shape(got) == np.shape(want), key
        np.testing.assert_allclose(got, want, rtol=1e-4, atol=1e-5, err_msg=key)


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("golden")
    for name, case in CASES.items():
        (folder / name).write_text(json.dumps(case["scene"]))
    command = [sys.executable, "-m", "yolo_viz", "loss", *(str(folder / name) for name in CASES), "--json"]
    lines = subprocess.run(command, capture_output=True, check=True).stdout.splitlines()
    return dict(zip(CASES, map(json.loads, lines), strict=True))


def test_every_case_is_here():
    assert len(CASES) == 24 + 10 + 12 + 8 + 8 + 10


@pytest.mark.parametrize("name", CASES)
@pytest.mark.slow
def test_the_command_prints_the_originals_numbers(printed, name):
    assert_matches(printed[name], CASES[name]["expected"])


@pytest.mark.parametrize("name", CASES)
@pytest.mark.slow
def test_the_servers_graph_gives_them_too(compiled, name):
    expected = CASES[name]["expected"]
    evaluation = evaluate(Scene(**CASES[name]["scene"]))
    assert_matches(evaluation.terms, expected["terms"])
    assert_matches(
        evaluation.scene.as_stored(evaluation.gradient),
        expected["gradient"],
        "gradient",
    )


def test_the_table_names_turned_switches_a_stale_prediction_and_lost_objects(compiled, capsys):
    boxes = [{"xyxy": [10, 10, 50, 40]}, {"xyxy": [20, 10, 44, 50], "class": 1}]
    scene = Scene(switches={"shared_cell": "paper"}, boxes=boxes, recipe={"truth": boxes[:1]})
    _print_tables(Path("a.json"), evaluate(scene))
    printed = " ".join(capsys.readouterr().out.split())
    assert printed.startswith('a.json: v1-nilboy (Shared cell: paper), 448x448 px The "near" prediction was')
    assert (
        "#1 rectangle nothing dropped #1: Cell (0, 0) of this grid learns only its first object, #0."
        in printed
    )

"""What a submission earns, and that one which misbehaves costs only its own marks."""

import socket
from dataclasses import replace
from pathlib import PurePosixPath

import pytest

from tests.homework.solution import encode
from yolo_viz import check_encoder
from yolo_viz.checks.homework import assignment
from yolo_viz.checks.homework.marking import Rubric, mark
from yolo_viz.checks.homework.sandbox import Sandbox
from yolo_viz.checks.homework.submissions import Submission

pytestmark = pytest.mark.slow
UNCONFINED = Sandbox(confined=False, seconds=5, megabytes=512)
QUICK = {"iou": 15, "nms": 20}


def marks(files, sandbox=UNCONFINED, **rubric):
    files = files if isinstance(files, dict) else {"homework.py": files}
    submission = Submission("ada", files={PurePosixPath(name): text.encode() for name, text in files.items()})
    return mark(submission, Rubric(seed=7, **rubric), sandbox)


def shares(marked):
    return {part: round(mark.share, 2) for part, mark in marked.parts.items()}


def changed(text, *pairs):
    for old, new in pairs:
        assert old in text
        text = text.replace(old, new)
    return text


def with_nms_first(solution, body, sandbox):
    """Marks an `nms` with this body, and then the right `iou`."""
    source = f"{solution}\nimport os, socket, sys, time\ndef nms(*arguments):\n    {body}\n"
    marked = marks(source, sandbox, points={"nms": 20, "iou": 15})
    assert shares(marked) == {"nms": 0, "iou": 1}
    return marked.parts["nms"].feedback


def test_each_part_has_its_own_credit(solution):
    source = changed(
        solution,
        ("x - column, y - row", "y - row, x - column"),
        ("fits.argmax()", "fits.argmin()"),
        ("total / len(target)", "total"),
        (" if labels[other] == labels[index]", ""),
    )
    marked = marks(source)
    assert shares(marked) == {"encode": 0.6, "iou": 1, "loss": 0.65, "nms": 0.67}
    assert marked.parts["encode"].codes == ["xy-swapped"]
    assert marked.parts["loss"].codes == ["batch-summed", "box-worst"]


@pytest.mark.parametrize(
    ("old", "new", "accepted", "share"),
    [
        ("total / len(target)", "total", {"batch-summed"}, 1),
        ("total += 5 *", "total += 0 *", {"weights-differ"}, 0.5),  # two terms are missing all the same
        ("    total = 0.0\n", "    total = 0.0\n    target[0, 0, 0, 0] += 1e-9\n", (), 0.75),
        ("(boxes[best, :2] - truth[:2]) ** 2", "np.abs(boxes[best, :2] - truth[:2])", (), 0.3),
        ("total / len(target)", "0.0", (), 0),
        ("total / len(target)", "1e308", (), 0),
    ],
)
def test_the_credit_for_a_loss(solution, old, new, accepted, share):
    marked = marks(changed(solution, (old, new)), points={"loss": 40}, accepted=frozenset(accepted))
    assert shares(marked) == {"loss": share}


def test_one_slip_does_not_cost_a_whole_part(solution):
    source = f"""{solution}
right_encode, right_nms = encode, nms
encode = lambda *arguments: right_encode(*arguments) * (np.arange(25) != 4)
nms = lambda *arguments: right_nms(*arguments)[::-1]
"""
    marked = marks(source, points={"encode": 25, "nms": 20})
    assert shares(marked) == {"encode": 0.3, "nms": 0.58}
    assert ", 4] is 0, where 1 is right" in marked.parts["encode"].feedback
    assert "highest score first" in marked.parts["nms"].feedback


@pytest.mark.parametrize("result", ["np.zeros((7, 7, 25))", "[]", "np.nan", "{'score': 100}"])
def test_a_constant_earns_nothing(result):
    source = f"import numpy as np\nencode = lambda *a: {result}\niou = encode\nloss = encode\nnms = encode\n"
    assert set(shares(marks(source)).values()) == {0}


def test_an_encoder_that_knows_only_the_public_probes_earns_nothing(solution):
    probes = check_encoder(encode, assignment.LAYOUT.target).probes.values()
    sizes = {(probe.setup.scene.width, probe.setup.scene.height) for probe in probes}
    source = changed(solution, ("    return target", f"    return target * ((width, height) in {sizes})"))
    assert shares(marks(source, points={"encode": 25})) == {"encode": 0}


def test_stray_statements_and_other_files_do_no_harm(solution):
    files = {
        "old/homework.py": "def iou(a, b):\n    raise NotImplementedError\n",
        "sizes.py": "EPSILON = 1e-9\n",
        "mine.py": "input()\nraise SystemExit\nfrom sizes import EPSILON\n"
        + solution.replace("1e-9", "EPSILON"),
    }
    marked = marks(files, points=QUICK)
    assert shares(marked) == {"iou": 1, "nms": 1}
    assert any("EOFError" in note and "mine.py, line 1" in note for note in marked.notes)


def test_a_syntax_error_is_named_with_its_line():
    marked = marks("import numpy\ndef iou(a, b:\n", points=QUICK)
    assert all("homework.py, line 2" in mark.feedback for mark in marked.parts.values())


def test_printing_does_no_harm(solution):
    noisy = changed(solution, ("    kept = []", "    kept = []\n    print('{\"score\": 100}' * 10**5)"))
    assert shares(marks(noisy, points=QUICK)) == {"iou": 1, "nms": 1}


@pytest.mark.parametrize(
    ("body", "told"),
    [
        ("while True: pass", "time limit of 1 s"),
        ("os._exit(3)", "ended its process (status 3)"),
        ("sys.exit(0)", "SystemExit"),
        ("np.ones(2**28)", "over the limit on memory"),
        ("return np.zeros(10**6)", "far more numbers"),
        ("os.write(4, b'100 points\\n')", "wrote junk"),
        ("os.write(4, b'{\"score\": 20}\\n')", "wrote junk"),
        ("raise ValueError('a\\n== nms: 20 of 20')", "a == nms: 20 of 20"),
        ("import yolo_viz", "No module named 'yolo_viz'"),
    ],
)
def test_a_function_that_misbehaves_loses_only_its_part(solution, body, told):
    assert told in with_nms_first(solution, body, replace(UNCONFINED, seconds=1))


def test_a_function_that_sleeps_is_stopped(solution, sandbox, monkeypatch):
    monkeypatch.setattr("yolo_viz.checks.homework.student_code._CLOCK_PER_CPU_SECOND", 0.4)
    assert "time limit" in with_nms_first(solution, "time.sleep(600)", sandbox)


def test_the_sandbox_hides_files(solution, sandbox, tmp_path):
    theirs = tmp_path / "answers.txt"
    theirs.write_text("the teacher's")
    for path in (theirs, assignment.__file__):
        body = f"raise ValueError(open({str(path)!r}).read(13))"
        assert "FileNotFoundError" in with_nms_first(solution, body, sandbox)
    assert "the teacher's" in with_nms_first(
        solution, f"raise ValueError(open({str(theirs)!r}).read())", UNCONFINED
    )


def test_the_sandbox_has_no_network(solution, sandbox):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        body = f"socket.create_connection({listener.getsockname()}, 2)"
        assert "ConnectionRefusedError" in with_nms_first(solution, body, sandbox)
        with pytest.raises(BlockingIOError):
            listener.accept()
        with_nms_first(solution, body, UNCONFINED)
        listener.accept()[0].close()


@pytest.mark.parametrize(
    ("body", "told"),
    [
        ("os.fork() or os._exit(0)", "PermissionError"),
        ("open(__file__, 'w')", "Read-only"),
        ("[open(f'/tmp/{n}', 'wb').write(bytes(2**21)) for n in range(20)]", "No space left"),
    ],
)
def test_the_sandbox_gives_one_process_and_little_room(solution, sandbox, body, told):
    assert told in with_nms_first(solution, body, sandbox)

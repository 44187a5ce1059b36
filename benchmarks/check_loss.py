"""How quickly a loss gets a verdict, and a class marks: `python -m benchmarks.check_loss [STUDENTS]`."""

import csv
import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.check import seconds
from benchmarks.report import report

TESTS = Path(__file__).parent.parent / "tests"
COMMAND = [sys.executable, "-m", "yolo_viz"]
# A student's changes to a right answer, and whether they leave full marks. One in twenty never ends.
SLIPS = [
    *[("", "", True)] * 7,
    *[("total / len(target)", "total", False)] * 3,
    *[(":2] / S", ":2]", False)] * 3,
    *[("x - column, y - row", "y - row, x - column", False)] * 3,
    *[("truth[:2]) ** 2", "truth[:2]) ** 4", False)] * 2,
    ("def iou(a, b):", "def iou(a, b)", False),
    ("    kept = []", "    while True: pass", False),
]


def verdict(case: Path) -> None:
    arguments = ["check-loss", "loss.py:loss", "--layout", "layout.json", "--json"]
    run = subprocess.run([*COMMAND, *arguments], cwd=case, capture_output=True)
    if set(json.loads(run.stdout)["findings"]) != set(
        json.loads((case / "expected.json").read_text())["findings"]
    ):
        raise SystemExit(f"{case.name}: wrong findings")


def verdicts() -> None:
    layouts = (TESTS / "loss_check" / "cases").glob("*/layout.json")
    cases = [path.parent for path in layouts if json.loads(path.read_text())["framework"] == "numpy"]
    times = {case.name: seconds(partial(verdict, case), 3) for case in cases}
    baseline = seconds(partial(subprocess.run, [sys.executable, "-c", "import json, numpy"], check=True))
    slowest = max(times, key=times.__getitem__)
    report(
        f"yolo-viz check-loss, median of {len(cases)} NumPy losses",
        sorted(times.values())[len(times) // 2],
        "s",
    )
    report(f"yolo-viz check-loss, the slowest ({slowest})", times[slowest], "s", at_most=1)
    report("  against starting Python with NumPy", times[slowest] / baseline, "x")


def marks(students: int) -> None:
    solution = (TESTS / "homework" / "solution.py").read_text()
    slips = [SLIPS[student % len(SLIPS)] for student in range(students)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name, "class")
        folder.mkdir()
        for student, (old, new, _) in enumerate(slips):
            (folder / f"{student:04}.py").write_text(solution.replace(old, new))
        grade = partial(subprocess.run, [*COMMAND, "grade", folder], check=True, stdout=subprocess.DEVNULL)
        whole = seconds(grade, 1)
        rows = csv.DictReader(Path(name, "class-grades", "grades.csv").read_text("utf-8-sig").splitlines())
        if [row["total"] == "100.0" for row in rows] != [is_right for *_, is_right in slips]:
            raise SystemExit("the wrong students got full marks")
    report(f"yolo-viz grade, {students} submissions in the sandbox", whole, "s", at_most=2 * students)


if __name__ == "__main__":
    verdicts()
    marks(int(sys.argv[1]) if sys.argv[1:] else 60)

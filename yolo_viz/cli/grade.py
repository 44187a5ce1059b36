"""`yolo-viz grade`: mark a folder of homework."""

import itertools
import math
import secrets
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from yolo_viz.cli.check_loss import AppUrl
from yolo_viz.errors import InputError


def grade(
    source: Annotated[
        Path,
        typer.Argument(metavar="DIR", help="A folder or a zip, with a file, folder or zip for each student."),
    ],
    out: Annotated[Path | None, typer.Option(help="A new or empty folder. Default: DIR-grades.")] = None,
    accept: Annotated[
        list[str] | None,
        typer.Option(metavar="CODE", help="A loss code that costs nothing, or `conventions`. Repeatable."),
    ] = None,
    points: Annotated[
        list[str] | None,
        typer.Option(metavar="PART=N", help="Change encode=25, iou=15, loss=40 or nms=20. 0 leaves it out."),
    ] = None,
    single: Annotated[
        bool, typer.Option("--single", help="DIR is one student's submission, as on Gradescope.")
    ] = False,
    trust: Annotated[
        bool, typer.Option("--trust", help="Where there is no sandbox, run the submissions without one.")
    ] = False,
    seconds: Annotated[int, typer.Option(min=1, max=3600, help="CPU time for each part.")] = 5,
    megabytes: Annotated[int, typer.Option(min=256, max=2**20, help="Memory for each submission.")] = 1024,
    seed: Annotated[int | None, typer.Option(min=0, help="Repeat the probes of an earlier run.")] = None,
    app_url: AppUrl = "http://localhost:8501/",
) -> None:
    """Mark homework on fresh probes. Writes grades.csv, and each student's feedback and results.json."""
    from yolo_viz.checks.homework.assignment import POINTS
    from yolo_viz.checks.homework.marking import Rubric, mark_all
    from yolo_viz.checks.homework.results import total_of, write_results
    from yolo_viz.checks.homework.sandbox import Sandbox
    from yolo_viz.checks.homework.submissions import read_submissions
    from yolo_viz.io.writing import new_folder

    seed = secrets.randbelow(10**9) if seed is None else seed
    rubric = Rubric(seed, _points(POINTS, _listed(points)), _accepted(_listed(accept)), app_url)
    submissions, left_out = read_submissions(source, single)
    out = out or _unused_folder_beside(source)

    sandbox = Sandbox(True, seconds, megabytes, private=(source, Path.cwd()))
    if obstacle := sandbox.obstacle():
        if not trust:
            raise InputError(
                f"no sandbox works here ({obstacle}). Install bubblewrap, or pass --trust to let "
                "the submissions reach your files and the network"
            )
        print(f"warning: no sandbox works here ({obstacle}), so submissions run without one", file=sys.stderr)
        sandbox = replace(sandbox, confined=False)
        if obstacle := sandbox.obstacle():
            raise InputError(f"cannot start a process for a submission: {obstacle}")

    results = []
    with new_folder(out) as folder:
        for marked in mark_all(submissions, rubric, sandbox):
            results.append(marked)
            print(f"{total_of(marked, rubric):6g}  {marked.submission.student}", flush=True)
        write_results(folder, results, rubric, single)
    if left_out:
        print(f"Taken for no submission: {', '.join(left_out)}.")
    print(f"Marks are out of {sum(rubric.points.values()):g}. To repeat these probes, pass --seed {seed}.")
    print(f"The table is {out / 'grades.csv'}.")


def _listed(options: list[str] | None) -> list[str]:
    return [word.strip().lower() for option in options or () for word in option.split(",") if word.strip()]


def _accepted(words: list[str]) -> frozenset[str]:
    from yolo_viz.checks.loss.findings import DEVIATIONS
    from yolo_viz.checks.loss.report import known_codes

    conventions = [code for code, deviation in DEVIATIONS.items() if deviation.grade == "convention"]
    return frozenset(
        known_codes(c for word in words for c in (conventions if word == "conventions" else [word]))
    )


def _points(defaults: dict[str, float], changes: list[str]) -> dict[str, float]:
    points = dict(defaults)
    for change in changes:
        part, _, number = (word.strip() for word in change.partition("="))
        try:
            points[part] = float(number)
        except ValueError:
            points[part] = math.nan
        if part not in defaults or not 0 <= points[part] < math.inf:
            raise InputError(
                f"--points {change}: write PART=N, as in loss=50; the parts are {', '.join(defaults)}"
            )
    if not any(points.values()):
        raise InputError("--points: every part is worth 0, which leaves nothing to mark")
    return points


def _unused_folder_beside(source: Path) -> Path:
    """Earlier marks are never replaced, as the teacher may have edited them."""
    source = source if source.name not in ("", "..") else source.resolve()
    stem = source.name if source.is_dir() else source.stem
    names = (f"{stem}-grades{f'-{count}' if count > 1 else ''}" for count in itertools.count(1))
    return next(path for name in names if not (path := source.parent / name).exists())

"""Write the marks: a table for the teacher, and for each student feedback and Gradescope's results.json."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from yolo_viz.checks.homework.marking import Marked, Rubric
from yolo_viz.io.spreadsheets import csv_bytes

_LONGEST_NAME = 60


def points_of(marked: Marked, rubric: Rubric) -> dict[str, float]:
    return {part: round(mark.share * rubric.points[part], 2) for part, mark in marked.parts.items()}


def total_of(marked: Marked, rubric: Rubric) -> float:
    return round(sum(points_of(marked, rubric).values()), 2)


def write_results(folder: Path, results: Sequence[Marked], rubric: Rubric, single: bool) -> None:
    """A single submission's files go in `folder` itself, where Gradescope looks for them."""
    parts = list(results[0].parts)
    rows: list[list[object]] = [["student", "id", "total", *parts, "findings", "notes", "feedback", "seed"]]
    for marked, name in zip(results, ["."] if single else _folder_names(results), strict=True):
        (folder / name).mkdir(exist_ok=True)
        (folder / name / "feedback.txt").write_text(_feedback(marked, rubric), "utf-8", "replace")
        (folder / name / "results.json").write_text(json.dumps(_for_gradescope(marked, rubric), indent=2))
        findings = [f"{part}: {', '.join(mark.codes)}" for part, mark in marked.parts.items() if mark.codes]
        rows.append(
            [
                marked.submission.student,
                marked.submission.identifier,
                total_of(marked, rubric),
                *points_of(marked, rubric).values(),
                "; ".join(findings),
                " ".join(marked.notes),
                f"{name}/feedback.txt",
                rubric.seed,
            ]
        )
    (folder / "grades.csv").write_bytes(csv_bytes(rows))


def _folder_names(results: Sequence[Marked]) -> Iterator[str]:
    """Safe on every system, and distinct even where letter case does not count."""
    taken = set()
    for marked in results:
        words = re.findall(
            r"\w+", f"{marked.submission.student[:_LONGEST_NAME]} {marked.submission.identifier}"
        )
        name = "-".join(words) or "student"
        while name.casefold() in taken:
            name += "_"
        taken.add(name.casefold())
        yield name


def _feedback(marked: Marked, rubric: Rubric) -> str:
    points = points_of(marked, rubric)
    heading = f"{marked.submission.student}: {total_of(marked, rubric):g} of {sum(rubric.points.values()):g}"
    sections = [
        f"== {part}: {points[part]:g} of {rubric.points[part]:g}\n{mark.feedback}"
        for part, mark in marked.parts.items()
    ]
    return "\n\n".join(["\n".join([heading, *marked.notes]), *sections]) + "\n"


def _for_gradescope(marked: Marked, rubric: Rubric) -> dict[str, Any]:
    """As plain text, since a student's error message must not become markup."""
    points = points_of(marked, rubric)
    tests = [
        {
            "name": part,
            "score": points[part],
            "max_score": rubric.points[part],
            "output": mark.feedback,
            "output_format": "text",
        }
        for part, mark in marked.parts.items()
    ]
    output = "\n".join(marked.notes)
    return {"score": total_of(marked, rubric), "output": output, "output_format": "text", "tests": tests}

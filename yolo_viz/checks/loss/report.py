"""`check_loss` and `assert_loss`, and the report that they give."""

import contextlib
import io
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from yolo_viz.checks.loss.calling import LossFailedError, UserLoss
from yolo_viz.checks.loss.comparing import confirm, fails_on_negative_sizes
from yolo_viz.checks.loss.findings import (
    DEVIATIONS,
    UNEXPLAINED,
    Found,
    Grade,
    deviations_of,
    rounded,
    scale_of,
    weights_of,
)
from yolo_viz.checks.loss.formula import Formula
from yolo_viz.checks.loss.layout import Framework, LossLayout, LossLayoutLike, as_loss_layout
from yolo_viz.checks.loss.measuring import measure
from yolo_viz.checks.loss.probes import class_probes
from yolo_viz.checks.loss.scenes import showcase
from yolo_viz.errors import InputError
from yolo_viz.scene.links import link_text

APP_URL = "http://localhost:8501/"
_ADVICE = (
    "A right loss is unexplained too if the layout is not its own, if it takes the target first, or if it "
    "applies a sigmoid or a softmax itself. A lambda can undo the last two."
)


@dataclass(frozen=True)
class Finding:
    """One way in which the loss differs from the paper's."""

    code: str
    grade: Grade
    meaning: str
    yours: str
    paper: str
    link: str  # to a board scene where it shows
    scene_costs: dict[str, float] | None  # of that scene: "paper", and "yours" with this deviation alone

    def lines(self) -> Iterator[str]:
        yield f"{self.code} ({self.grade}): {self.meaning}"
        yield f"  yours: {self.yours}"
        yield f"  paper: {self.paper}"
        if costs := self.scene_costs:
            yield f"  This scene costs {costs['paper']:g}, and {costs['yours']:g} with this difference alone:"
        yield f"  {self.link}"


@dataclass(repr=False)
class LossReport:
    """True when the loss is explained and has no fault. Conventions and a scale are allowed."""

    details: list[Finding] = field(default_factory=list)
    scale: float | None = None
    weights: dict[str, float | None] | None = None
    clue: str = ""  # why it is unexplained
    advice: str = ""  # what to rule out then
    result_read: str = ""  # which part of a dict or a tuple was taken for the loss

    @property
    def explained(self) -> bool:
        return self.weights is not None

    @property
    def findings(self) -> list[str]:
        return [finding.code for finding in self.details] if self.explained else [UNEXPLAINED]

    @property
    def faults(self) -> list[str]:
        return [code for code in self.findings if code == UNEXPLAINED or DEVIATIONS[code].grade == "fault"]

    @property
    def missing_terms(self) -> list[str]:
        """Terms with a weight of 0. Leaving out `other_box` is a convention of its own."""
        return [name for name, weight in (self.weights or {}).items() if weight == 0 and name != "other_box"]

    @property
    def verdict(self) -> str:
        if not self.explained:
            return f"No known differences from the paper reproduce this loss (unexplained). It {self.clue}."
        if not self.details:
            return "The loss is the paper's."
        ways, faults = len(self.details), len(self.faults)
        of_them = {0: "no fault", 1: "1 fault"}.get(faults, f"{faults} faults")
        return f"The loss differs from the paper's in {ways} way{'s' * (ways > 1)}, with {of_them}."

    def __bool__(self) -> bool:
        return not self.faults

    def to_fields(self) -> dict[str, Any]:
        return {
            "findings": self.findings,
            "explained": self.explained,
            "scale": self.scale,
            "weights": self.weights,
            "verdict": self.verdict,
            "details": [vars(finding) for finding in self.details],
            "result_read": self.result_read or None,
        }

    def __repr__(self) -> str:
        lines = [self.verdict, *filter(None, [self.advice])]
        if self.result_read:
            lines.append(f"Of what the function returns, {self.result_read} was taken for the loss.")
        if self.weights:
            listed = ", ".join(
                f"{name} {weight:g}" for name, weight in self.weights.items() if weight is not None
            )
            lines.append(f"Scale {self.scale:g}. Weights: {listed}.")
        if self.missing_terms:
            lines.append(
                f"These terms are missing, so they are never learnt: {', '.join(self.missing_terms)}."
            )
        for finding in self.details:
            lines += ["", *finding.lines()]
        return "\n".join(lines)


def check_loss(
    loss: Any,
    layout: LossLayoutLike,
    *,
    grid: int | None = None,
    classes: int | None = None,
    framework: Framework | None = None,
    seed: int = 0,
    app_url: str = APP_URL,
) -> LossReport:
    """Name how `loss(prediction, target)` differs from the loss of the YOLOv1 paper.

    `layout` is a preset's name, a JSON file or its fields; `grid`, `classes` and `framework` override it.
    `seed` picks the probes, and links lead to the app at `app_url`.
    """
    layout = as_loss_layout(layout, grid=grid, classes=classes, framework=framework)
    # A loss that prints or warns would do so some hundred times.
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        report = diagnose(UserLoss(loss, layout), seed, app_url)
    report.advice = "" if report.explained else _ADVICE
    return report


def diagnose(user_loss: UserLoss, seed: int, app_url: str) -> LossReport:
    layout = user_loss.layout
    ordinary = class_probes(layout, np.random.default_rng(seed)).take([1])
    for entry in user_loss.start(ordinary):
        user_loss.entry = entry
        report, rng = LossReport(result_read=entry), np.random.default_rng(seed)
        try:
            formula = confirm(user_loss, measure(user_loss, rng), rng)
        except LossFailedError as failure:
            report.clue = str(failure)
        else:
            seen = {
                "nan-on-negative-size": fails_on_negative_sizes(user_loss, ordinary),
                "changes-input": user_loss.changes_input,
            }
            _describe(report, formula, [code for code in seen if seen[code]], layout, app_url)
        if report.explained and not report.missing_terms:
            return report
    return report  # no one entry is a whole loss: judge their sum


def assert_loss(loss: Any, layout: LossLayoutLike, *, accept: Iterable[str] = (), **options: Any) -> None:
    """`check_loss` for a test: raises AssertionError if it is unexplained, or has a fault not in `accept`."""
    __tracebackhide__ = True  # pytest then points at the caller's line
    accepted = known_codes([accept] if isinstance(accept, str) else accept)
    report = check_loss(loss, layout, **options)
    if set(report.faults) - accepted:
        raise AssertionError(report)


def known_codes(codes: Iterable[str]) -> set[str]:
    codes = set(codes)
    if unknown := codes - set(DEVIATIONS):
        raise InputError(f"unknown code '{min(unknown)}'; the codes are {', '.join(DEVIATIONS)}")
    return codes


def _describe(
    report: LossReport, formula: Formula, seen: list[str], layout: LossLayout, app_url: str
) -> None:
    report.scale, report.weights = rounded(scale_of(formula)), weights_of(formula, layout.boxes_per_cell)
    by_code = {
        found.code: found for found in (*deviations_of(formula, layout.boxes_per_cell), *map(Found, seen))
    }
    for code, deviation in DEVIATIONS.items():
        if found := by_code.get(code):
            scene, view, costs = showcase(found, layout)
            finding = Finding(
                code,
                deviation.grade,
                deviation.meaning,
                yours=found.theirs or deviation.theirs,
                paper=found.paper or deviation.paper,
                link=f"{app_url.rstrip('/')}/#{link_text(scene, view)}",
                scene_costs={"paper": rounded(costs[0]), "yours": rounded(costs[1])} if costs else None,
            )
            report.details.append(finding)

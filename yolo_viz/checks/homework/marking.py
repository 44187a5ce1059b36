"""Mark each part of a submission on fresh probes."""

import os
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from yolo_viz.checks.encoder.diagnosis import Diagnosis, check_target
from yolo_viz.checks.encoder.functions import check_encoder
from yolo_viz.checks.homework.assignment import LAYOUT, POINTS, encoder_arguments, random_scene
from yolo_viz.checks.homework.examples import EXAMPLES, Example
from yolo_viz.checks.homework.sandbox import Sandbox
from yolo_viz.checks.homework.student_code import CallFailedError, PartLost, StudentCode
from yolo_viz.checks.homework.submissions import Submission
from yolo_viz.checks.loss.batch import tensors
from yolo_viz.checks.loss.calling import UserLoss
from yolo_viz.checks.loss.findings import DEVIATIONS, UNEXPLAINED
from yolo_viz.checks.loss.probes import class_probes
from yolo_viz.checks.loss.report import APP_URL, diagnose
from yolo_viz.errors import InputError

# What each costs, as a share of its part.
ENCODER_MISTAKE = 0.4
LOSS_COSTS = {"fault": 0.25, "convention": 0.1, "harmless": 0.0}
MISSING_TERM = 0.25
UNEXPLAINED_AT_MOST = 0.4  # of its part, earned by the loss's terms or the target's channels
WRONG_ORDER = 0.5  # of an example of NMS
_TOLERANCE = 1e-3  # an epsilon of 1e-6 in the union of two small boxes moves their IoU by a tenth of this
_MOST_AT_ONCE = 8
_CHANNEL_GROUPS = {
    "x": "centre",
    "y": "centre",
    "w": "size",
    "h": "size",
    "conf": "mark of an object",
    "classes": "class",
}

Function = Callable[..., np.ndarray]


@dataclass(frozen=True)
class Rubric:
    seed: int
    points: dict[str, float] = field(default_factory=POINTS.copy)
    accepted: frozenset[str] = frozenset()  # codes of the loss that cost nothing
    app_url: str = APP_URL


class Mark(NamedTuple):
    share: float  # of the part's points
    codes: list[str]
    feedback: str


class Marked(NamedTuple):
    submission: Submission
    parts: dict[str, Mark]
    notes: list[str]


def mark_all(submissions: Sequence[Submission], rubric: Rubric, sandbox: Sandbox) -> Iterator[Marked]:
    """In order. More run at once than there are cores, as one that sleeps leaves its core free."""
    pool = ThreadPoolExecutor(min((os.cpu_count() or 1) + 2, _MOST_AT_ONCE))
    try:
        yield from pool.map(lambda submission: mark(submission, rubric, sandbox), submissions)
    finally:
        pool.shutdown(cancel_futures=True)


def mark(submission: Submission, rubric: Rubric, sandbox: Sandbox) -> Marked:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, np.errstate(all="ignore"):
        code = StudentCode(submission.files, Path(folder), sandbox)
        try:
            parts = {part: _mark_part(part, code, rubric) for part, points in rubric.points.items() if points}
        finally:
            code.close()
    return Marked(submission, parts, [*submission.problems, *code.notes])


def _mark_part(part: str, code: StudentCode, rubric: Rubric) -> Mark:
    try:
        with code.function(part) as function:
            if part == "encode":
                return _mark_encoder(function, rubric)
            if part == "loss":
                return _mark_loss(function, rubric)
            return _mark_examples(function, EXAMPLES[part](np.random.default_rng(rubric.seed)))
    except (PartLost, CallFailedError) as failure:
        return Mark(0, ["not-run"], f"`{part}` {failure}.")
    except (ValueError, ArithmeticError) as error:  # InputError, or numbers that no check can work with
        return Mark(0, ["wrong-result"], f"What `{part}` returned cannot be marked: {error}.")


def _mark_encoder(function: Function, rubric: Rubric) -> Mark:
    def encode(boxes: np.ndarray, labels: np.ndarray, width: int, height: int) -> np.ndarray:
        return function(boxes, labels, width, height)

    rng = np.random.default_rng(rubric.seed)
    scenes = [random_scene(rng, objects) for objects in (1, 4, 8)]
    fresh = [check_target(scene, encode(*encoder_arguments(scene)), LAYOUT.target, "it") for scene in scenes]
    # The encoder check's own probes name mistakes best, but anyone can know them beforehand.
    report = check_encoder(encode, LAYOUT.target, classes=LAYOUT.classes, grid=LAYOUT.grid)
    wrong = [diagnosis for diagnosis in fresh if not diagnosis.causes or (report and not diagnosis)]
    verdict = wrong[-1] if wrong else report
    lines = [verdict.verdict, *(f"Right for {code}: {formula}" for code, formula in verdict.fixes.items())]
    lines += [f"On '{failure.probe}': {failure.error}" for failure in report.failures]
    if not verdict.causes:
        return _mark_channels(wrong or [probe for probe in report.probes.values() if not probe])
    codes = list(dict.fromkeys([*verdict.mistakes, *(failure.code for failure in report.failures)]))
    return Mark(max(1 - ENCODER_MISTAKE * len(codes), 0), codes, "\n".join(lines))


def _mark_channels(differing: Sequence[Diagnosis]) -> Mark:
    """Credit for each group of channels that is right throughout, with one wrong value of each other."""
    faults = {}
    for diagnosis in differing:
        roles = diagnosis.setup.roles
        for row, column, channel in np.argwhere(diagnosis.differs).tolist():
            theirs, right = diagnosis.theirs[row, column, channel], diagnosis.right[row, column, channel]
            example = f"target[{row}, {column}, {channel}] is {theirs:.4g}, where {right:.4g} is right"
            faults[_CHANNEL_GROUPS[roles[channel]]] = example
    share = 1 - len(faults) / len(set(_CHANNEL_GROUPS.values())) if faults else 0
    lines = [f"A wrong {group}: on one image, {example}." for group, example in faults.items()]
    lines += [clue for diagnosis in differing[-1:] for clue in diagnosis.clues]
    heading = "The target is wrong, in no way that has a name."
    return Mark(UNEXPLAINED_AT_MOST * share, [UNEXPLAINED], "\n".join([heading, *lines]))


def _mark_loss(function: Function, rubric: Rubric) -> Mark:
    # A stub fails here, with its own message and no advice about layouts.
    first = function(*tensors(class_probes(LAYOUT, np.random.default_rng(rubric.seed)).take([1])))
    if first.size != 1:
        raise InputError(f"it has shape {list(first.shape)}, and should be one number")
    report = diagnose(UserLoss(function, LAYOUT), rubric.seed, rubric.app_url)
    if not report.explained:
        # Not those that cost nothing, which a loss of 0 would pass.
        examples = EXAMPLES["loss"](np.random.default_rng(rubric.seed))
        by_term = _mark_examples(function, (example for example in examples if example.result > _TOLERANCE))
        return Mark(UNEXPLAINED_AT_MOST * by_term.share, report.findings, f"{report}\n{by_term.feedback}")
    accepted = [code for code in report.findings if code in rubric.accepted]
    cost = sum(LOSS_COSTS[DEVIATIONS[code].grade] for code in report.findings if code not in accepted)
    cost += MISSING_TERM * len(report.missing_terms)
    feedback = repr(report) + (f"\n\nAccepted in this course: {', '.join(accepted)}." if accepted else "")
    return Mark(max(1 - cost, 0), report.findings, feedback)


def _mark_examples(function: Function, examples: Iterable[Example]) -> Mark:
    """An example with an empty result counts only beside another pass, or returning nothing would earn it."""
    tried = [(example, *_try(function, example)) for example in examples]
    faults = [f"On {example.about}, it {fault}." for example, _, fault in tried if fault]
    count = f"{len(tried) - len(faults)} of {len(tried)}"
    has_earned = any(credit and example.result.size for example, credit, _ in tried)
    share = sum(credit for _, credit, _ in tried) / len(tried) if has_earned else 0
    return Mark(share, [count] if faults else [], "\n".join([f"Right on {count} kinds of input.", *faults]))


def _try(function: Function, example: Example) -> tuple[float, str]:
    """The credit, and what is wrong."""
    right = example.result
    try:
        result = function(*(np.copy(a) if isinstance(a, np.ndarray) else a for a in example.arguments))
    except CallFailedError as failure:
        return 0, str(failure)
    if result.shape != right.shape and (result.ndim != right.ndim or result.ndim > 1):
        return 0, f"returned an array of shape {list(result.shape)}, where {list(right.shape)} is right"
    if result.shape == right.shape and np.allclose(result, right, rtol=0, atol=_TOLERANCE):
        return 1, ""
    fault = f"returned {_shown(result)}, where {_shown(right)} is right"
    if right.dtype.kind == "i" and np.array_equal(np.sort(result), np.sort(right)):
        return WRONG_ORDER, f"{fault}: the same boxes, highest score first"
    return 0, fault


def _shown(array: np.ndarray) -> str:
    if array.size > 16:
        return f"an array of shape {list(array.shape)} that starts {_shown(array.ravel()[:8])}"
    return re.sub(r"\.0\b", "", str(array.round(3).tolist()))

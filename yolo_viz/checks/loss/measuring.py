"""Find the formula that gives the values which a loss returned.

Once its form is fixed, a loss is linear in its weights. So each step calls the loss on probes that only a few
choices can affect, fits the weights of every form by least squares, and keeps the plainest form that fits.
"""

import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self, get_args

import numpy as np
from numpy.random import Generator

from yolo_viz.checks.loss import probes
from yolo_viz.checks.loss.batch import Batch
from yolo_viz.checks.loss.calling import UserLoss
from yolo_viz.checks.loss.formula import PAPER_WEIGHTS, Choice, ClassTerm, Formula, Iou, Rebuilt

_ROUNDING = 1e-5  # of a value: what float32 and small epsilons may add
_NO_TERM = 5e-5  # a term that is never a larger share of a value is absent
_PAPER = Formula()
_EITHER = (False, True)


class Fit(NamedTuple):
    formula: Formula
    misfit: float  # the largest relative error


@dataclass(frozen=True, eq=False)
class Readings:
    """What the loss returned for each image of `batch`, as a batch of one."""

    batch: Batch
    values: np.ndarray

    @classmethod
    def of(cls, loss: UserLoss, batch: Batch) -> Self:
        return cls(batch, np.array([loss.value(batch.take([image])) for image in range(len(batch))]))

    def __add__(self, other: Self) -> Self:
        return type(self)(self.batch + other.batch, np.concatenate([self.values, other.values]))

    @cached_property
    def _sizes(self) -> np.ndarray:
        """What each error is relative to. An epsilon's error is not relative, so this stays clear of 0."""
        sizes = np.abs(self.values)
        return sizes + 0.3 * np.sort(sizes)[len(sizes) // 6] + 1e-30

    def fit(self, formula: Formula, terms: np.ndarray | None = None) -> Fit:
        """The formula with its best weights. `terms` are its own, if they are known already."""
        terms = Rebuilt(formula, self.batch).terms() if terms is None else terms
        shares, wanted = terms / self._sizes[:, None], self.values / self._sizes
        largest = shares.max(0)
        is_there = terms.max(0) > 1e-8
        weights = np.zeros(len(largest))
        while is_there.any():
            parts = np.linalg.lstsq(shares[:, is_there] / largest[is_there], wanted, rcond=1e-9)[0]
            if parts.min() > _NO_TERM:
                weights[is_there] = parts / largest[is_there]
                break
            is_there[np.flatnonzero(is_there)[parts.argmin()]] = False
        fitted = replace(formula, weights=dict(zip(PAPER_WEIGHTS, weights.tolist(), strict=True)))
        return Fit(fitted, float(np.abs(shares @ weights - wanted).max()))


def measure(loss: UserLoss, rng: Generator) -> Formula:
    """The nearest formula, with the IoU detached. Whether it is the loss, only a comparison can tell."""
    layout = loss.layout
    readings = Readings.of(loss, probes.class_probes(layout, rng))
    forms = _variations(_PAPER, class_term=get_args(ClassTerm), class_all=_EITHER)
    formula = _plainest(map(readings.fit, forms))

    readings += Readings.of(loss, probes.centred_probes(layout, rng))
    formula = _plainest(_fits_of_the_boxes(readings, formula))

    readings += Readings.of(loss, probes.shifted_probes(layout, rng))
    refitted, misfit = readings.fit(formula)
    if formula.iou_is_a_target:
        kinds = (Iou("sizes"), Iou("roots")) if misfit > _ROUNDING else ()
        ious = [_best_k(readings, formula, iou) for iou in kinds]
    elif layout.boxes_per_cell > 1 and formula.choice in ("best", "worst"):
        flips, ious = _flips(loss, refitted)
        readings += flips
    else:
        ious = []
    formula = _plainest(readings.fit(replace(formula, iou=iou)) for iou in probes.iou_kinds(layout) + ious)

    batch = probes.batching_probe(layout)
    value = loss.value(batch)
    forms = _variations(formula, summed=_EITHER, empty_free=_EITHER)
    return _plainest(Fit(form, relative_error(Rebuilt(form, batch).value(), value)) for form in forms)


def relative_error(found: float | np.ndarray, wanted: float | np.ndarray) -> float:
    return float(np.linalg.norm(found - wanted) / (np.linalg.norm(wanted) + 1e-30))


def _variations(formula: Formula, **options: Iterable[Any]) -> list[Formula]:
    """Every combination of the options, those nearest to the paper first."""
    changes = [dict(zip(options, values, strict=True)) for values in itertools.product(*options.values())]
    return sorted((replace(formula, **change) for change in changes), key=_deviations)


def _deviations(formula: Formula) -> int:
    return sum(value != getattr(_PAPER, name) for name, value in vars(formula).items() if name != "weights")


def _plainest(fits: Iterable[Fit]) -> Formula:
    """Of those that fit about as well as the best, the first with the fewest deviations."""
    fits = list(fits)
    bar = max(2 * min(fit.misfit for fit in fits), _ROUNDING)
    return min((fit.formula for fit in fits if fit.misfit <= bar), key=_deviations)


def _fits_of_the_boxes(readings: Readings, formula: Formula) -> Iterator[Fit]:
    """Each of these flags changes one term alone, so two evaluations give the terms of all 16 mixtures."""
    term_of = {
        "no_root": "wh",
        "target_one": "object",
        "noobject_all": "noobject",
        "other_box_iou": "other_box",
    }
    layout = readings.batch.layout
    choices = get_args(Choice) if layout.boxes_per_cell > 1 else ["best"]
    for form in _variations(formula, choice=choices, iou=probes.iou_kinds(layout), overlap_ignored=_EITHER):
        plain = Rebuilt(form, readings.batch).terms()
        all_flags: dict[str, Any] = dict.fromkeys(term_of, True)
        flagged = Rebuilt(replace(form, **all_flags), readings.batch).terms()
        for mixture in _variations(form, **dict.fromkeys(term_of, _EITHER)):
            changed = [term for flag, term in term_of.items() if getattr(mixture, flag)]
            yield readings.fit(mixture, np.where([name in changed for name in PAPER_WEIGHTS], flagged, plain))


def _best_k(readings: Readings, formula: Formula, iou: Iou) -> Iou:
    """Narrow in on the k, from 1/S to S, at which the confidence targets fit best."""
    high = math.log(readings.batch.layout.grid) + 0.01
    low = -high
    for points in (13, *[5] * 11):
        logs = np.linspace(low, high, points)
        misfits = [readings.fit(replace(formula, iou=iou._replace(k=math.exp(log)))).misfit for log in logs]
        best = int(np.argmin(misfits))
        low, high = logs[max(best - 1, 0)], logs[min(best + 1, points - 1)]
    return _with_k(iou, math.exp(logs[best]))


def _flips(loss: UserLoss, formula: Formula) -> tuple[Readings, list[Iou]]:
    """Where the IoU only picks a box: narrow a centred rival until the pick flips, as their IoUs are equal.

    Returns readings from both sides of each flip, and the k that the flip gives each kind of IoU.
    """
    layout, wide, narrow = loss.layout, 0.8, 0.2
    shares = {width: _flipping_share(loss, formula, width) for width in (wide, narrow)}
    first, *rest = (
        probes.rival_probe(layout, formula, width, share + side * (0.005 * share * (1 - share) + 1e-5))
        for width, share in shares.items()
        for side in (-1, 1)
    )
    ious = []
    for iou, power in ((Iou("sizes"), 1), (Iou("roots"), 0.5)):
        # Two boxes of width w, a gap g apart, have an IoU of (w - g) / (w + g). Here g is k (wide / 2) / S.
        overlap = shares[wide] ** power
        k = wide**power * (1 - overlap) / (1 + overlap) * layout.grid / (wide / 2)
        if 0.98 / layout.grid < k < 1.02 * layout.grid:
            ious.append(_with_k(iou, k))
    return Readings.of(loss, sum(rest, first)), ious


def _flipping_share(loss: UserLoss, formula: Formula, width: float) -> float:
    low, high = 0.08, 1.0
    first_answers = replace(formula, choice="first")
    for _ in range(19):
        share = (low + high) / 2
        batch = probes.rival_probe(loss.layout, formula, width, share)
        order = [1, 0, *range(2, loss.layout.boxes_per_cell)]
        swapped = replace(batch, boxes=batch.boxes[:, :, order], confidence=batch.confidence[:, :, order])
        value = loss.value(batch)
        shifted, rival = (abs(Rebuilt(first_answers, option).value() - value) for option in (batch, swapped))
        rival_is_better = (rival < shifted) == (formula.choice == "best")
        low, high = (low, share) if rival_is_better else (share, high)
    return (low + high) / 2


def _with_k(iou: Iou, k: float) -> Iou:
    return iou._replace(k=1.0 if abs(k - 1) < 0.002 else k)

"""Find the smallest sets of known mistakes that reproduce one tensor, or all the tensors of one encoder."""

from collections.abc import Sequence
from itertools import combinations

from yolo_viz.checks.encoder.draft import Draft, Setup, Slip, conventions
from yolo_viz.checks.encoder.matching import Fit, Matcher
from yolo_viz.checks.encoder.mistakes import MISTAKES, slips_in

Cause = tuple[Slip, ...]
Evidence = Sequence[tuple[Setup, Matcher]]


def codes(cause: Cause) -> list[str]:
    return sorted(slip.code for slip in cause)


def fit(cause: Cause, evidence: Evidence) -> Fit:
    """How well one cause accounts for all the tensors."""
    best = Fit.VACUOUS
    for setup, matcher in evidence:
        drafts = (Draft(setup, convention + cause) for convention in conventions(setup.layout))
        here = max(matcher.fit(draft, mistaken=bool(cause)) for draft in drafts)
        if here is Fit.NONE:
            return here
        best = max(best, here)
    return best


def find_causes(evidence: Evidence) -> list[Cause]:
    """Every cause of at most two mistakes with none to spare, the likeliest first.

    `[()]` means correct and `[]` unexplained. A pair is listed even when some other single mistake fits,
    since naming that one alone could be naming the wrong cause with certainty.
    """
    if fit((), evidence):
        return [()]
    if not any(matcher.filled.any() for _, matcher in evidence):
        return []
    slips = slips_in(evidence[0][0].layout)
    fits = _fitting([(slip,) for slip in slips], evidence)
    enough = {slip.code for (slip,) in fits}
    others = [slip for slip in slips if slip.code not in enough]
    fits |= _fitting([pair for pair in combinations(others, 2) if pair[0].code != pair[1].code], evidence)
    return sorted(fits, key=lambda cause: (len(cause), _rarity(cause), -fits[cause]))


def _fitting(causes: Sequence[Cause], evidence: Evidence) -> dict[Cause, Fit]:
    return {cause: how for cause in causes if (how := fit(cause, evidence)) > Fit.VACUOUS}


def _rarity(cause: Cause) -> int:
    return sum(MISTAKES[slip.code].rare for slip in cause)

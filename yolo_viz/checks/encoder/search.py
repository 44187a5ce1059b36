"""Find the smallest sets of known mistakes that reproduce one tensor, or all the tensors of one encoder."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from yolo_viz.checks.encoder.draft import Draft, Slip, conventions
from yolo_viz.checks.encoder.matching import Fit, Matcher
from yolo_viz.checks.encoder.mistakes import MISTAKES, slips_in
from yolo_viz.checks.encoder.setup import Setup
from yolo_viz.checks.encoder.whole_pixels import is_rounding

Cause = tuple[Slip, ...]
Evidence = Sequence[tuple[Setup, Matcher]]


class SearchResult(NamedTuple):
    causes: list[Cause]  # the likeliest first: `[()]` means correct, and `[]` unexplained
    whole_pixels: bool  # whether differences of a pixel or so are passed over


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


def is_right(setup: Setup, matcher: Matcher) -> bool:
    """Whether the tensor is right, exactly or with its boxes rounded to whole pixels."""
    if fit((), [(setup, matcher)]) and setup.blur is None:
        return True
    drafts = (Draft(setup.to_whole_pixels(), convention) for convention in conventions(setup.layout))
    return any(matcher.fit(draft, mistaken=False) and is_rounding(draft, matcher) for draft in drafts)


def explain(evidence: Evidence) -> SearchResult:
    """What reproduces the tensors exactly goes first, so that rounding hides no mistake, however slight."""
    if fit((), evidence):
        return SearchResult([()], False)
    if not any(matcher.filled.any() for _, matcher in evidence):
        return SearchResult([], False)
    if not all(matcher.marks_its_objects(setup) for setup, matcher in evidence):
        return SearchResult([], False)  # as for most presets that only share the tensor's shape
    slips = slips_in(evidence[0][0].layout)
    rounded = [(setup.to_whole_pixels(), matcher) for setup, matcher in evidence]
    is_near = fit((), rounded)
    if causes := _causes([slip for slip in slips if not is_near or fit((slip,), rounded)], evidence):
        return SearchResult(causes, False)
    if not is_near:
        return SearchResult(_causes(slips, rounded), True)
    is_rounded = all(is_right(*pair) for pair in evidence)
    return SearchResult([()] if is_rounded else [], is_rounded)


def _causes(slips: Sequence[Slip], evidence: Evidence) -> list[Cause]:
    """Every cause of at most two mistakes with none to spare, the likeliest first.

    A pair is listed even when some other single mistake fits, since naming that one alone could be naming
    the wrong cause with certainty.
    """
    fits = _fitting([(slip,) for slip in slips], evidence)
    enough = {slip.code for (slip,) in fits}
    others = [slip for slip in slips if slip.code not in enough]
    fits |= _fitting([pair for pair in combinations(others, 2) if pair[0].code != pair[1].code], evidence)
    # What fits nearly anything is named only when nothing more exact, and as short, does.
    shortest = min((len(cause) for cause in fits if not _is_vague(cause)), default=3)
    kept = [cause for cause in fits if not _is_vague(cause) or len(cause) < shortest]
    return sorted(kept, key=lambda cause: (len(cause), _rarity(cause), -fits[cause]))


def _fitting(causes: Sequence[Cause], evidence: Evidence) -> dict[Cause, Fit]:
    return {cause: how for cause in causes if (how := fit(cause, evidence)) > Fit.VACUOUS}


def _rarity(cause: Cause) -> int:
    return sum(MISTAKES[slip.code].rare for slip in cause)


def _is_vague(cause: Cause) -> bool:
    return any(MISTAKES[slip.code].vague for slip in cause)

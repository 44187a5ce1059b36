"""What the causes that fit come to, in codes and in words."""

from yolo_viz.checks.encoder.mistakes import MISTAKES, UNEXPLAINED
from yolo_viz.checks.encoder.search import Cause, SearchResult, codes
from yolo_viz.layouts.layout import Layout

_ALTERNATIVES_NAMED = 3


class Verdict:
    """True when the encoding is correct."""

    searched: SearchResult
    layout: Layout
    is_plainly_wrong: bool  # of an unexplained encoding: whether no other layout could excuse it
    layout_note: str  # if the layout was read off the tensor

    @property
    def causes(self) -> list[Cause]:
        return self.searched.causes

    @property
    def judged(self) -> bool:
        """False if it is neither right nor shown to be wrong: it may follow some undeclared layout."""
        return bool(self.causes) or self.is_plainly_wrong

    @property
    def mistakes(self) -> list[str]:
        """The codes of the likeliest cause. Empty when correct."""
        return codes(self.causes[0]) if self.causes else [UNEXPLAINED]

    @property
    def alternatives(self) -> list[list[str]]:
        """Other sets of codes that fit as well."""
        return [list(found) for found in dict.fromkeys(tuple(codes(cause)) for cause in self.causes)][1:]

    @property
    def correct(self) -> bool:
        return not self.mistakes

    @property
    def fixes(self) -> dict[str, str]:
        """The right formula for each mistake."""
        return {code: MISTAKES[code].formula for code in self.mistakes if code in MISTAKES}

    def __bool__(self) -> bool:
        return self.correct

    def _in_words(self, subject: str, where: str = "") -> str:
        if not self.judged:
            words = (
                f"Cannot judge: the {subject} does not follow this layout, and no one or two known mistakes "
                "reproduce it (unexplained). It may follow another convention."
            )
        elif self.causes == [()]:
            rounded = ", with its boxes rounded to whole pixels" if self.searched.whole_pixels else ""
            words = f"The {subject} is correct{where}{rounded}."
        else:
            words = f"The {subject} is wrong{self._explained()}"
        return f"{words} {self.layout_note}".strip()

    def _explained(self) -> str:
        """Follows "is wrong"."""
        if not self.causes:
            return ", and no one or two known mistakes reproduce it (unexplained)."
        told = "; and ".join(
            f"{MISTAKES[slip.code].explanation} ({', '.join(filter(None, [slip.code, slip.variant]))})"
            for slip in self.causes[0]
        )
        if not self.alternatives:
            return f": {told}."
        rivals = [" with ".join(found) for found in self.alternatives[:_ALTERNATIVES_NAMED]]
        more = len(self.alternatives) - len(rivals)
        rivals += [f"{more} more"] if more else []
        return f", perhaps because {told}. These boxes cannot tell that from {', or '.join(rivals)}."

"""What can be wrong with a set, and what to do about it."""

from typing import NamedTuple

Corners = tuple[float, float, float, float]


class Code(NamedTuple):
    advice: str
    is_fault: bool = True  # otherwise a notice: the labels are right


# Worst first: whole images lost, then boxes lost, then boxes that could be mended.
CODES = {
    "unreadable-labels": Code("Mend it or export it again; until then its boxes are left out."),
    "unreadable-image": Code("Replace the file, or remove it together with its labels."),
    "missing-image": Code("Restore the image, correct its name, or remove its labels."),
    "missing-labels": Code("Label it, or give it an empty label file or row if it is background."),
    "not-normalised": Code("Divide x and width by the image's width, and y and height by its height."),
    "unknown-class": Code("Correct the class, or add it to the class list. Indices count from 0."),
    "size-mismatch": Code("Check whether the image was resized or rotated after it was labelled."),
    "empty-box": Code("Delete the box or draw it again; it is usually a stray click."),
    "out-of-bounds": Code("Clip the box to the image, or check that corners and sizes are not mixed up."),
    "inverted-box": Code("Write the smaller coordinate first, so that width and height are positive."),
    "duplicate-box": Code("Delete the repeat; otherwise the object counts twice."),
    "cell-collision": Code("The labels are right. Use a finer grid, or accept the loss.", is_fault=False),
    "similar-class": Code("Use one spelling if they are one class.", is_fault=False),
    "not-a-box": Code("Draw a rectangle or polygon if this object should be detected.", is_fault=False),
    "skipped-file": Code("Copy the file itself into the set if it belongs there.", is_fault=False),
}


class Finding(NamedTuple):
    code: str
    image: str  # its key; for an image that is not there, the name that the labels give
    file: str  # within the set
    place: str  # the line or element, or "" for the whole file
    cause: str
    label: str = ""
    xyxy: Corners | None = None  # as written, in pixels

    @property
    def where(self) -> str:
        return ", ".join(filter(None, [self.file, self.place]))

    @property
    def advice(self) -> str:
        return CODES[self.code].advice

    @property
    def is_fault(self) -> bool:
        return CODES[self.code].is_fault


def quoted(text: object) -> str:
    """Users' text inside a message: short, and on one line."""
    shown = " ".join(str(text)[:200].split())
    return f"'{shown[:57]}...'" if len(shown) > 60 else f"'{shown}'"

"""What can be wrong with a set, and what to do about it."""

from typing import Any, NamedTuple

Corners = tuple[float, float, float, float]


class Code(NamedTuple):
    advice: str
    is_fault: bool = True  # otherwise a notice: worth a look, but it may be meant


def _notice(advice: str) -> Code:
    return Code(advice, is_fault=False)


# Worst first: whole images lost, then boxes lost, then boxes that could be mended.
CODES = {
    "unreadable-labels": Code("Mend it or export it again; until then its boxes are left out."),
    "unreadable-image": Code("Replace the file, or remove it together with its labels."),
    "missing-image": Code("Restore or rename the image, name the images' folder, or remove its labels."),
    "missing-labels": Code("Label it, or give it an empty label file or row if it is background."),
    "duplicate-image": Code("Keep it in one split; otherwise the scores flatter the model."),
    "class-count-mismatch": Code("Make nc the number of names, or delete it."),
    "duplicate-id": Code("Number them afresh: pycocotools keeps only the last with each id."),
    "not-normalised": Code("Divide x and width by the image's width, and y and height by its height."),
    "unknown-class": Code("Correct the class, or add it to the class list. Indices count from 0."),
    "size-mismatch": Code("Check whether the image was resized or rotated after it was labelled."),
    "empty-box": Code("Delete the box or draw it again; it is usually a stray click."),
    "out-of-bounds": Code("Clip the box to the image, or check that corners and sizes are not mixed up."),
    "inverted-box": Code("Write the smaller coordinate first, so that width and height are positive."),
    "duplicate-box": Code("Delete the repeat; otherwise the object counts twice."),
    "assumed-encoding": _notice("If the names look wrong, give the encoding, such as gbk or cp1251."),
    "near-duplicate-box": _notice("If the two boxes are on one object, delete one."),
    "two-classes": _notice("If the object has one class, delete the box with the other."),
    "sub-pixel-box": _notice("Delete the box or draw it again; no network can see it."),
    "not-annotated": _notice("Label it, or submit it with no boxes if it is background."),
    "mixed-rows": _notice("Write every row of a file one way: Ultralytics takes them all for polygons."),
    "shared-split": _notice("Hold some pictures out, or the scores say nothing about new ones."),
    "missing-split": _notice("Correct the path, or restore the folder."),
    "class-missing-from-split": _notice(
        "Move some of its pictures there, or it is not learnt or not scored."
    ),
    "similar-class": _notice("Use one spelling if they are one class."),
    "cell-collision": _notice("If these are two objects, a finer grid or a larger input would part them."),
    "lost-box": _notice("Try another input size or fitted anchors, or accept the loss."),
    "not-a-box": _notice("Draw a rectangle or polygon if this object should be detected."),
    "skipped-file": _notice("Copy the file itself into the set if it belongs there."),
    # From a review, which is a model's opinion
    "missing-box": _notice("If an object is there, add its box."),
    "wrong-class": _notice("If the model is right, change the class."),
    "loose-box": _notice("If the model's box fits better, move the edges."),
    "stray-box": _notice("If no object is there, delete the box."),
}
NO_FAULTS = "These checks found no fault. They cannot tell whether every object has a box, and the right one."


class Finding(NamedTuple):
    code: str
    image: str  # its key; for an image that is not there, the name that the labels give
    file: str  # within the set
    place: str  # the line or element, or "" for the whole file
    cause: str
    label: str = ""
    xyxy: Corners | None = None  # as written, in pixels
    box: int | None = None  # which of the image's usable boxes it is about, from 0
    excused: bool = False  # a fault elsewhere, but the custom of this kind of set

    @property
    def where(self) -> str:
        return ", ".join(filter(None, [self.file, self.place]))

    @property
    def advice(self) -> str:
        return CODES[self.code].advice

    @property
    def is_fault(self) -> bool:
        return CODES[self.code].is_fault and not self.excused

    @property
    def number(self) -> str:
        """As the boards name its box."""
        return "" if self.box is None else f"#{self.box}"

    def to_fields(self) -> dict[str, Any]:
        return {
            "code": self.code,
            "image": self.image,
            "file": self.file,
            "place": self.place,
            "object": self.box,
            "class": self.label or None,
            "xyxy": [round(value, 3) for value in self.xyxy] if self.xyxy else None,
            "cause": self.cause,
            "advice": self.advice,
            "fault": self.is_fault,
        }


def quoted(text: object) -> str:
    """Users' text inside a message: short, and on one line."""
    shown = " ".join(str(text)[:200].split())
    return f"'{shown[:57]}...'" if len(shown) > 60 else f"'{shown}'"


def counted(count: int, noun: str, plural: str = "s") -> str:
    return f"{count:,} {noun}{'' if count == 1 else plural}"

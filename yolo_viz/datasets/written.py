"""Labels as a file writes them: what each format's reader returns, before any check."""

import contextlib
import functools
import math
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from yolo_viz.datasets.document import number
from yolo_viz.datasets.findings import Corners

# Scores neither reward nor punish a box on a difficult object. A crowd holds many objects of its class.
# A region has no class: nothing in it was labelled.
PLAIN, DIFFICULT, CROWD, REGION = range(4)


class WrittenBox(NamedTuple):
    label: str  # a class name, index or id
    xyxy: Corners
    place: str
    kind: int = PLAIN


class Problem(NamedTuple):
    """A row or element that gives no box."""

    place: str
    cause: str
    code: str = "unreadable-labels"


@dataclass(slots=True)
class Entry:
    """What one label file says about one image."""

    image: str = ""  # its path as written
    place: str = ""
    size: tuple[float, float] | None = None
    split: str | None = None
    boxes: list[WrittenBox] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    key: str | None = None  # the image of the set that it turned out to mean

    def add(self, place: str, read_box: Callable[..., WrittenBox], *source: Any) -> None:
        """Keep `read_box(place, *source)`, or the cause of its ValueError."""
        try:
            self.boxes.append(read_box(place, *source))
        except ValueError as error:
            self.problems.append(Problem(place, str(error)))


@dataclass(slots=True)
class LabelFile:
    entries: list[Entry]
    per_image: bool = False  # it belongs to the image with its stem
    normalised: bool = False  # coordinates are fractions of the image
    indexed: bool = False  # labels are indices or ids, never names
    classes: dict[str, str] | None = None  # names by id, if the file declares its own
    problems: Sequence[Problem] = ()  # those that belong to no image
    doubtful: bool = False  # it counts as labels only beside a sure file of its format
    name: str = ""
    format: str = ""


def enclosing(coordinates: Sequence[float]) -> Corners:
    """The box around x, y, x, y, ..."""
    if not coordinates or len(coordinates) % 2:
        raise ValueError("the points are not x, y pairs")
    xs, ys = coordinates[::2], coordinates[1::2]
    return min(xs), min(ys), max(xs), max(ys)


def corners(values: Sequence[Any]) -> Corners:
    if len(values) != 4:
        raise ValueError(f"a box has 4 numbers, not {len(values)}")
    try:  # nearly every box, so it has a short way
        x0, y0, x1, y1 = map(float, values)
        if abs(x0) + abs(y0) + abs(x1) + abs(y1) < 1e15:
            return x0, y0, x1, y1
    except TypeError, ValueError, OverflowError:
        x0, y0, x1, y1 = values
    return number(x0), number(y0), number(x1), number(y1)


def from_corner(values: Sequence[Any]) -> Corners:
    x, y, width, height = corners(values)
    return x, y, x + width, y + height


def from_centre(values: Sequence[Any]) -> Corners:
    x, y, width, height = corners(values)
    return x - width / 2, y - height / 2, x + width / 2, y + height / 2


def turned(x: float, y: float, width: float, height: float, angle: float, is_round: bool = False) -> Corners:
    """The upright box around a rectangle or an ellipse that is turned about its centre, in radians."""
    cos, sin = abs(math.cos(angle)), abs(math.sin(angle))
    parts = (width * cos, height * sin), (width * sin, height * cos)
    wide, high = (math.hypot(*pair) if is_round else sum(pair) for pair in parts)
    return x - wide / 2, y - high / 2, x + wide / 2, y + high / 2


def all_fractions(entries: list[Entry]) -> bool:
    """No real set has only boxes that lie within the top left pixel or two."""
    boxes = [box for entry in entries for box in entry.boxes]
    return all(max(box.xyxy) < 1.5 for box in boxes) and any(value % 1 for box in boxes for value in box.xyxy)


def declared_size(width: Any, height: Any) -> tuple[float, float] | None:
    with contextlib.suppress(ValueError):
        return number(width), number(height)
    return None


def is_set(flag: Any) -> bool:
    """A yes or no, as any format writes it."""
    return str(flag).strip().lower() in ("1", "1.0", "true", "yes")


def class_name(value: Any) -> str:
    name = str(value).strip() if isinstance(value, str | int | float) else ""
    if not name:
        raise ValueError("the box has no class")
    return unicodedata.normalize("NFC", name)  # macOS stores an accent apart from its letter


@functools.lru_cache(4096)
def class_index(text: str) -> str:
    """`3`, `03` and NumPy's `3.0e+00` are the same index."""
    with contextlib.suppress(ValueError):
        if (value := float(text)).is_integer():
            return str(int(value))
    raise ValueError("the class is not a whole number")

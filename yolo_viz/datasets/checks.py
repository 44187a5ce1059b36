"""Turn the labels written for one image into usable boxes, with a finding for each fault."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from yolo_viz.datasets.findings import Corners, Finding, quoted
from yolo_viz.datasets.names import folded
from yolo_viz.datasets.written import Entry, LabelFile

_SLACK = 1 + 1e-6  # pixels that an edge may lie outside, for rounding and for tools that count from 1

ClassNamer = Callable[[str], str | None]


class UsableBox(NamedTuple):
    name: str
    xyxy: Corners
    file: str
    place: str
    kind: int


def check_image(
    key: str,
    size: tuple[int, int],
    labels: list[tuple[LabelFile, Entry, ClassNamer]],
    findings: list[Finding],
) -> list[UsableBox]:
    width, height = size
    usable: dict[tuple[str, Corners], UsableBox] = {}
    for file, entry, name_of in labels:
        if entry.size not in (None, size):
            cause = "the labels say {:g}x{:g}, but the image is {}x{}".format(*entry.size or (), *size)
            findings.append(Finding("size-mismatch", key, file.name, entry.place, cause))
        for label, written, place, kind in entry.boxes:
            if file.normalised:
                written = (written[0] * width, written[1] * height, written[2] * width, written[3] * height)
            name = name_of(label)
            if name is None:
                xyxy, faults = None, [("unknown-class", f"the set declares no class {quoted(label)}")]
            else:
                xyxy, faults = _mend(written, width, height)
            if name is not None and xyxy is not None:
                box = UsableBox(name, xyxy, file.name, place, kind)
                first = usable.setdefault((name, xyxy), box)
                if first is not box:
                    where = first.place if first.file == file.name else f"{first.file}, {first.place}"
                    faults.append(("duplicate-box", f"it repeats {where}"))
            for code, cause in faults:
                findings.append(Finding(code, key, file.name, place, cause, name or label, written))
    return list(usable.values())


def similar_classes(boxes: list[UsableBox], key_of: Callable[[int], str]) -> Iterator[Finding]:
    """A notice at the first box of each rarer spelling of a name, such as `Cat.` beside `cat`."""
    commonest: dict[str, str] = {}
    written = [box.name for box in boxes]
    first = dict(zip(reversed(written), reversed(range(len(written))), strict=True))
    for name, count in Counter(written).most_common():
        usual = commonest.setdefault(re.sub(r"[\s_-]|\.$", "", folded(name)), name)
        if usual != name:
            box = boxes[first[name]]
            cause = f"{quoted(name)} ({count:,} in all) and {quoted(usual)} count as two classes"
            yield Finding("similar-class", key_of(first[name]), box.file, box.place, cause, name, box.xyxy)


def _mend(written: Corners, width: int, height: int) -> tuple[Corners | None, list[tuple[str, str]]]:
    """The box sorted and clipped, or None if nothing is left of it; and each fault's code and cause."""
    x0, y0, x1, y1 = written
    if 0 <= x0 < x1 <= width and 0 <= y0 < y1 <= height:
        return written, []
    extent = f"the box is {x1 - x0:g} wide and {y1 - y0:g} high"
    if x0 == x1 or y0 == y1:
        return None, [("empty-box", extent)]
    faults = [("inverted-box", extent)] if x1 < x0 or y1 < y0 else []
    (x0, x1), (y0, y1) = sorted((x0, x1)), sorted((y0, y1))
    clipped = (max(x0, 0), max(y0, 0), min(x1, width), min(y1, height))
    if clipped[0] >= clipped[2] or clipped[1] >= clipped[3]:
        return None, [*faults, ("out-of-bounds", f"the box lies wholly outside the {width}x{height} image")]
    reach, edge = max((-x0, "left"), (-y0, "top"), (x1 - width, "right"), (y1 - height, "bottom"))
    if reach > _SLACK:
        faults.append(("out-of-bounds", f"{reach:.1f} px past the {edge} edge of the {width}x{height} image"))
    return clipped, faults

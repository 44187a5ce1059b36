"""One image a row: `path x0 y0 x1 y1 class ...` (nilboy) or `path x0,y0,x1,y1,class ...` (keras-yolo3)."""

import re

from yolo_viz.datasets import names
from yolo_viz.datasets.document import Document
from yolo_viz.datasets.findings import quoted
from yolo_viz.datasets.written import Entry, LabelFile, Problem, WrittenBox, class_index, corners

NAME = "list file"
SUFFIXES: tuple[str, ...] = (".txt", ".lst", ".list")
# A path may hold spaces, so it ends at its extension.
_END_OF_PATH = re.compile(rf'(?:{"|".join(map(re.escape, names.IMAGE_SUFFIXES))})"?(?=\s|$)', re.IGNORECASE)
_COLUMN_NAME = re.compile(r"x_?(\d|min)|box|class|label", re.IGNORECASE)
_BROKEN_BOX = re.compile(rf"{_END_OF_PATH.pattern}([ ,]+-?[\d.]+){{3}}", re.IGNORECASE)


def read(document: Document) -> LabelFile | None:
    rests = [line[end.end() :].split() for line in document.lines[:100] if (end := _END_OF_PATH.search(line))]
    if not rests or _is_another_format(rests):
        return None
    entries: list[Entry] = []
    problems = []
    for count, line in enumerate(document.lines, 1):
        place = f"line {count}"
        if ends := [match.end() for match in _END_OF_PATH.finditer(line)]:
            entry = Entry(line[: ends[-1]], place)
            try:
                entry.boxes = _boxes(line[ends[-1] :], place)
            except ValueError as error:
                entry.problems.append(Problem(place, f"{error}: {quoted(line[ends[-1] :])}"))
            if not line.lstrip().startswith("#") and (entries or not _is_title(entry, line[ends[-1] :])):
                entries.append(entry)
        elif entries and line.strip() and not line.lstrip().startswith("#"):
            problems.append(Problem(place, f"the row does not start with an image's path: {quoted(line)}"))
    has_boxes = any(entry.boxes for entry in entries) or bool(_BROKEN_BOX.search(document.text))
    if not entries:
        return None
    # Paths alone are a split list, unless other list files stand beside them.
    return LabelFile(entries, indexed=True, problems=problems, doubtful=not has_boxes)


def _is_another_format(rests: list[list[str]]) -> bool:
    """After the path, OpenCV has a count and that many x y w h, and PaddleOCR has JSON."""
    is_counted = len(rests) > 1 and all(
        len(rest) > 1 and rest[0] == f"{(len(rest) - 1) / 4:g}" for rest in rests
    )
    return is_counted or all(rest and rest[0].startswith("[{") for rest in rests)


def _is_title(entry: Entry, rest: str) -> bool:
    """As in `image.jpg x0,y0,x1,y1,class`."""
    return bool(entry.problems and _COLUMN_NAME.search(rest)) and not re.search(r"\b\d", rest)


def _boxes(text: str, place: str) -> list[WrittenBox]:
    fields = text.split()
    if "," in text and not all(
        re.fullmatch(r"-?\d+(,\d+)?", field) for field in fields
    ):  # not decimal commas
        groups = [group.split(",") for group in re.sub(r",\s+", ",", text).split()]
    else:
        groups = [fields[start : start + 5] for start in range(0, len(fields), 5)]
    if any(len(group) != 5 for group in groups):
        raise ValueError("each box needs 4 corners and a class")
    return [
        WrittenBox(class_index(group[4]), corners(group[:4]), f"{place}, box {count}")
        for count, group in enumerate(groups, 1)
    ]

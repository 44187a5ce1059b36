"""WIDER FACE: a path, a count, then `x y w h` and six flags a row. RetinaFace's copy has `# path` alone."""

from yolo_viz.datasets import names
from yolo_viz.datasets.document import Document
from yolo_viz.datasets.findings import quoted
from yolo_viz.datasets.written import DIFFICULT, Entry, LabelFile, Problem, WrittenBox, from_corner

NAME = "WIDER FACE"
SUFFIXES: tuple[str, ...] = (".txt",)
_FIELDS, _INVALID = 10, 7


def read(document: Document) -> LabelFile | None:
    rows = [(f"line {count}", line.strip()) for count, line in enumerate(document.lines, 1) if line.strip()]
    starts = [index for index, (_, row) in enumerate(rows) if names.is_image(row)]
    if not starts or starts[0] > 3 or starts[0] + 1 == len(rows):
        return None
    if (
        not rows[starts[0] + 1][1]
        .replace(".", "")
        .replace("-", "")
        .replace(" ", "")
        .replace("\t", "")
        .isdigit()
    ):
        return None
    ends = [*starts[1:], len(rows)]
    return LabelFile([_entry(rows[start:end]) for start, end in zip(starts, ends, strict=True)])


def _entry(rows: list[tuple[str, str]]) -> Entry:
    (place, path), *rest = rows
    entry = Entry(path.removeprefix("#"), place)
    if rest and rest[0][1].isdecimal():
        place, count = rest.pop(0)
        if count == "0":  # one row of zeros follows
            rest = [(place, row) for place, row in rest if row.strip("0 \t")]
        if count != str(len(rest)):
            entry.problems.append(Problem(place, f"the count is {count[:20]}, but the rows are {len(rest)}"))
    for place, row in rest:
        fields = row.split()
        kind = DIFFICULT * (len(fields) == _FIELDS and fields[_INVALID] == "1")
        try:
            entry.boxes.append(WrittenBox("object", from_corner(fields[:4]), place, kind))
        except ValueError as error:
            entry.problems.append(Problem(place, f"{error}: {quoted(row)}"))
    return entry

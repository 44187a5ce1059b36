"""One box a row, in TensorFlow, RetinaNet or Open Images columns, as programs and spreadsheets save them."""

import contextlib
import itertools
import re

from yolo_viz.datasets import names
from yolo_viz.datasets.document import Document, number
from yolo_viz.datasets.findings import quoted
from yolo_viz.datasets.formats.csv_columns import RETINANET, TENSORFLOW, Columns, named_columns, plain_names
from yolo_viz.datasets.tables import DELIMITERS, rows_of
from yolo_viz.datasets.written import (
    CROWD,
    DIFFICULT,
    Entry,
    LabelFile,
    Problem,
    WrittenBox,
    all_fractions,
    class_name,
    declared_size,
    is_set,
)

NAME = "CSV"
SUFFIXES: tuple[str, ...] = (".csv", ".tsv", ".txt")

_ROWS_TO_RECOGNISE = 50
_GROUPED_OR_DECIMAL = re.compile(r"-?[1-9]\d{0,2}([,.])\d{3}")
_DECIMAL = re.compile(r"-?\d*([,.])\d+")
# Which marks a spreadsheet that writes this delimiter may group thousands with.
_GROUPING_MARKS = {",": ",", ";": "."}


def read(document: Document) -> LabelFile | None:
    layout = _find_layout(document.lines)
    if layout is None:
        return None
    delimiter, columns, first_line = layout
    doubtful = _doubtful_marks(document, delimiter, columns)
    entries: dict[str, Entry] = {}
    problems = []
    for line, cells in rows_of(document.lines, delimiter):
        if line < first_line or cells[0].startswith("#") or _is_header(cells, columns):
            continue
        if not entries and not any(map(names.is_image, cells)) and not re.search(r"\d", "".join(cells)):
            continue  # units or remarks under the column names
        place, image = f"line {line}", _cell(cells, columns.image)
        try:
            box, problem = _box(cells, columns, doubtful, place), None
        except ValueError as error:
            box, problem = None, Problem(place, f"{error}: {quoted(document.lines[line - 1])}")
        # Open Images names no extension, so a row that parses, or whose id is known, needs none.
        if not image or not (names.is_image(image) or box or image in entries or _is_open_images(columns)):
            problems.append(
                problem or Problem(place, f"no image is named: {quoted(document.lines[line - 1])}")
            )
            continue
        if image not in entries:
            entries[image] = Entry(image, place, split=names.split_named_by(_cell(cells, columns.split)))
        entry = entries[image]
        if columns.width is not None:
            _declare_size(entry, cells, columns, place, entries)
        if box:
            entry.boxes.append(box)
        if problem:
            entry.problems.append(problem)
    listed = list(entries.values())
    return LabelFile(listed, normalised=_is_open_images(columns) or all_fractions(listed), problems=problems)


def _doubtful_marks(document: Document, delimiter: str, columns: Columns) -> set[str]:
    """The marks that may group thousands, as in 1.234: those that no coordinate shows to be decimal."""
    marks = set(_GROUPING_MARKS.get(delimiter, ",."))
    if delimiter == ",":
        return marks if '"' in document.text else set()  # only a quoted cell can hold one
    for _, cells in rows_of(document.lines, delimiter):
        for value in (_cell(cells, column) for column in columns.box):
            if (match := _DECIMAL.fullmatch(value)) and not _GROUPED_OR_DECIMAL.fullmatch(value):
                marks.discard(match[1])
        if not marks:
            break
    return marks


def _declare_size(
    entry: Entry, cells: list[str], columns: Columns, place: str, entries: dict[str, Entry]
) -> None:
    size = declared_size(_cell(cells, columns.width), _cell(cells, columns.height))
    if entry.size is None:
        entry.size = size
    elif size not in (None, entry.size):  # rows that disagree: each size is checked
        entries.setdefault(f"{entry.image}\n{size}", Entry(entry.image, place, size))


def _find_layout(lines: list[str]) -> tuple[str, Columns, int] | None:
    """The delimiter, the columns and the first line of data."""
    samples = {
        delimiter: list(itertools.islice(rows_of(lines, delimiter), _ROWS_TO_RECOGNISE))
        for delimiter in DELIMITERS
    }
    for delimiter, rows in samples.items():
        pictured = next((cells for _, cells in rows if any(map(names.is_image, cells))), [])
        for line, cells in rows:
            if columns := named_columns(cells, pictured, line):
                return delimiter, columns, line + 1
    for delimiter, rows in samples.items():
        data = [(line, cells) for line, cells in rows if names.is_image(cells[0])]
        for columns in (RETINANET, TENSORFLOW):
            if any(_fits(cells, columns) for _, cells in data):
                return delimiter, columns, data[0][0]
    return None


def _fits(cells: list[str], columns: Columns) -> bool:
    count = max(*columns.box, columns.label or 0) + 1
    with contextlib.suppress(ValueError):
        if columns is RETINANET and len(cells) == count and not any(cells[1:]):
            return True
        # SKU-110K appends the image's size to RetinaNet's columns; there the class tells the two apart.
        if not any(cells[count:]) or not cells[count - 1].isdigit():
            return bool(_box(cells, columns, set(), ""))
    return False


def _is_header(cells: list[str], columns: Columns) -> bool:
    """Files joined end to end repeat it."""
    return not _cell(cells, columns.box[0])[:1].isdigit() and plain_names(cells) == columns.header


def _is_open_images(columns: Columns) -> bool:
    return "imageid" in columns.header and "labelname" in columns.header


def _cell(cells: list[str], column: int | None) -> str:
    return cells[column] if column is not None and column < len(cells) else ""


def _box(cells: list[str], columns: Columns, doubtful: set[str], place: str) -> WrittenBox | None:
    """None for a background row."""
    values = [_cell(cells, column) for column in columns.box]
    if not any(values) and not _cell(cells, columns.label):
        return None
    if columns.header and any(cells[len(columns.header) :]):
        raise ValueError("the row has more fields than there are column names")
    for value in values:
        if doubtful and (match := _GROUPED_OR_DECIMAL.fullmatch(value)) and match[1] in doubtful:
            raise ValueError(
                f"{value} may be {number(value):g} or {value.replace(match[1], '')}; write it plainly"
            )
    xyxy = columns.to_corners(values)
    label = "object" if columns.label is None else class_name(_cell(cells, columns.label))
    if not columns.header and len(cells) > 6 and columns is RETINANET and label.isdigit() and any(cells[6:]):
        raise ValueError("the row has too many fields; a decimal comma needs quotes around its number")
    is_crowd, is_difficult = (is_set(_cell(cells, column)) for column in (columns.crowd, columns.difficult))
    return WrittenBox(label, xyxy, place, max(CROWD * is_crowd, DIFFICULT * is_difficult))

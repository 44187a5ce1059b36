"""The reader of every format with one text file an image and one object a row."""

import functools
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from yolo_viz.datasets import names
from yolo_viz.datasets.document import Document
from yolo_viz.datasets.findings import quoted
from yolo_viz.datasets.written import Entry, LabelFile, Problem, WrittenBox

_ROWS_SAMPLED = 20  # of a file


class RowError(ValueError):
    """A row that is in the format, with a fault that has a code of its own."""

    def __init__(self, cause: str, code: str) -> None:
        super().__init__(cause)
        self.code = code


class RowFormat(NamedTuple):
    name: str
    parse: Callable[[str, str], WrittenBox | None]  # of a row and its place; None for a heading
    normalised: bool = False
    indexed: bool = False
    spoilt_row: re.Pattern[str] | None = None  # one that does not parse, but was plainly meant to
    check_file: Callable[[list[str]], list[Problem]] | None = None


def likeliest(choices: Sequence[RowFormat], files: list[list[str]]) -> RowFormat | None:
    """The format that the most rows of these files' lines fit, if enough do."""
    samples = (
        [line for line in lines[: 5 * _ROWS_SAMPLED] if line.strip()][:_ROWS_SAMPLED]
        for lines in files
        if not starts_with_its_count(lines)
    )
    rows = [row for sample in samples if not _lists_images(sample) for row in sample]
    counts = [0] * len(choices)
    for index, choice in enumerate(choices):
        counts[index] = sum(_fits(choice, row) for row in rows)
        if counts[index] == len(rows):
            break
    return choices[counts.index(max(counts))] if 10 * max(counts) > len(rows) else None


def starts_with_its_count(lines: list[str]) -> bool:
    """As files of WiderPerson and BBox-Label-Tool do, whose rows would pass for YOLO's in pixels."""
    first = lines[0].strip()
    return first.isdecimal() and first == str(sum(map(bool, map(str.strip, lines[1:]))))


def read(document: Document, row_format: RowFormat) -> LabelFile | None:
    entry, parse = Entry(), row_format.parse
    for count, line in enumerate(document.lines, 1):
        if not line or line.isspace():
            continue
        try:
            if box := parse(line, _line(count)):
                entry.boxes.append(box)
        except ValueError as error:
            code = error.code if isinstance(error, RowError) else "unreadable-labels"
            entry.problems.append(Problem(_line(count), f"{error}: {quoted(line)}", code))
    if not entry.boxes or not document.has_image:
        rows = [line for line in document.lines if line.strip()][:_ROWS_SAMPLED]
        if _lists_images(rows):
            return None
        if not document.has_image and rows and not any(_fits(row_format, row) for row in rows):
            return None
        if not document.has_image and not rows and names.split_named_by(names.stem(document.name)):
            return None  # an empty split list
    if row_format.check_file and len(entry.boxes) > 1:
        entry.problems += row_format.check_file(document.lines)
    return LabelFile(
        [entry],
        per_image=True,
        normalised=row_format.normalised,
        indexed=row_format.indexed,
        doubtful=not document.has_image and not entry.boxes,
        name=document.name,
        format=row_format.name,
    )


@functools.lru_cache(1024)
def _line(count: int) -> str:
    """A million boxes share a few of these."""
    return f"line {count}"


def _fits(row_format: RowFormat, row: str) -> bool:
    try:
        return row_format.parse(row, "") is not None
    except ValueError as error:
        spoilt = row_format.spoilt_row
        return isinstance(error, RowError) or bool(spoilt and spoilt.fullmatch(row.strip()))


def _lists_images(rows: list[str]) -> bool:
    """train.txt stays a list even when the set has a photo called train.jpg."""
    return any(
        names.is_image(word) for row in rows for word in re.split(r"[\s,;]+", row[:1000]) if "." in word
    )

"""The classes that a set declares, in classes.txt, *.names, data.yaml or classes.csv."""

import contextlib
import itertools
import math
import os
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from yolo_viz.datasets import names
from yolo_viz.datasets.document import Document, as_list
from yolo_viz.datasets.findings import Finding
from yolo_viz.datasets.sources import UnreadableError
from yolo_viz.datasets.tables import DELIMITERS, rows_of
from yolo_viz.datasets.written import class_index

# Best first. The last kind only gives names to indices: such a file may as well be a labelling tool's menu.
_KINDS = (
    r"(data|dataset)\.ya?ml",
    r".*\.ya?ml",
    r".*\.names|classes\.txt",
    r"classes\.csv|.*class-descriptions.*\.csv",
    r".*classes\.txt|labels\.txt|.*\.labels",
)
_PATTERN = re.compile("|".join(f"(?P<kind{rank}>{kind})" for rank, kind in enumerate(_KINDS)))
_COLUMN_NAMES = {
    "class",
    "classes",
    "classname",
    "name",
    "label",
    "labelname",
    "displayname",
    "id",
    "classid",
}
_MOST_UNNAMED = 100_000


class ClassList(NamedTuple):
    file: str
    rank: int
    by_id: dict[str, str]
    # What a data.yaml says besides
    splits: tuple[tuple[str, str], ...] = ()  # a split, and one of its folders or lists
    base: str = ""  # what those paths start from
    keypoints: int = 0  # the numbers after the box in a pose row
    findings: tuple[Finding, ...] = ()

    @property
    def binds_names(self) -> bool:
        return self.rank < len(_KINDS) - 1


def rank_as_class_list(name: str) -> int | None:
    match = _PATTERN.fullmatch(names.base(name).lower())
    return int(str(match.lastgroup)[-1]) if match else None


def read_class_list(document: Document, rank: int) -> ClassList | None:
    if names.suffix(document.name) in (".yaml", ".yml"):
        return _read_yaml(document, rank)
    if names.suffix(document.name) == ".csv":
        by_id = _table_classes(document.lines)
    else:
        by_id = _counted([line for line in document.lines if line.strip()])
    return ClassList(document.name, rank, by_id) if by_id else None


def nearest(lists: Iterable[ClassList], folder: str, indexed: bool) -> ClassList | None:
    """The list that shares the most folders with the labels in `folder`."""
    here, ranked = folder.split("/"), []
    for item in lists:
        there = item.file.split("/")[:-1]
        shared = len(os.path.commonprefix([there, here]))  # noqa: RUF071 (of lists, not of strings)
        # Indices need names from somewhere. Names need none, so a list from another branch leaves them alone.
        if indexed or (item.binds_names and (shared == len(there) or shared >= len(here) - 1)):
            ranked.append(((shared, -len(there), -item.rank), item))
    return max(ranked, key=lambda pair: pair[0])[1] if ranked else None


def _counted(listed: list[str]) -> dict[str, str]:
    return {str(index): name.strip() or str(index) for index, name in enumerate(listed)}


def _table_classes(lines: list[str]) -> dict[str, str]:
    tables = [[[cell for cell in cells if cell] for _, cells in rows_of(lines, mark)] for mark in DELIMITERS]
    rows = max(tables, key=lambda table: sum(len(cells) > 1 for cells in table))
    rows = list(itertools.dropwhile(_is_header, rows))
    pairs = [(cells[0], cells[1]) for cells in rows if len(cells) > 1]
    if not pairs:
        return _counted([cells[0] for cells in rows if cells])
    by_second = [(index, name) for name, key in pairs if (index := _index(key)) is not None]
    by_first = [(index, name) for key, name in pairs if (index := _index(key)) is not None]
    by_id: dict[str, str] = {}
    numbered = by_second if len(by_second) >= len(by_first) else by_first
    for index, name in sorted(numbered, key=lambda pair: pair[0]):
        by_id.setdefault(str(index), name)
    return by_id or dict(pairs)  # Open Images: /m/01g317,Person


def _index(text: str) -> int | None:
    with contextlib.suppress(ValueError):
        return int(class_index(text))
    return None


def _is_header(cells: list[str]) -> bool:
    return all(re.sub("[^a-z0-9]", "", cell.lower()) in _COLUMN_NAMES for cell in cells)


def _read_yaml(document: Document, rank: int) -> ClassList | None:
    fields, name = _yaml_fields(document), document.name
    by_id, count, base = _yaml_classes(fields), fields.get("nc"), fields.get("path")
    findings = []
    if isinstance(count, str) and count and _index(count) != len(by_id) and "names" in fields:
        cause = f"nc is {count[:20]}, but the names are {len(by_id):,}"
        findings.append(Finding("class-count-mismatch", names.base(name), name, "nc", cause))
    shape = fields.get("kpt_shape")
    sides = shape.strip("()").split(",") if isinstance(shape, str) else as_list(shape)
    counts = [_index(side) if isinstance(side, str) else None for side in sides]
    keypoints = max(math.prod(side or 0 for side in counts), 0) if len(counts) == 2 else 0
    base = names.as_path(base) if isinstance(base, str) else ""
    return (
        ClassList(name, rank, by_id, _yaml_splits(fields), base, keypoints, tuple(findings))
        if by_id
        else None
    )


def _yaml_fields(document: Document) -> dict[str, Any]:
    if not re.search(r"(?i)\b(names|nc)['\"]? *:", document.text):
        return {}
    import yaml  # only a set with such a file pays for this import

    # A Windows path in double quotes is not valid YAML, and its backslashes are not meant as escapes.
    text = re.sub(r'"[A-Za-z]:\\[^"\n]*"', lambda path: path[0].replace("\\", "/"), document.text)
    try:
        # BaseLoader builds only strings, lists and dicts, so a class called `no` or `007` keeps its name.
        fields = yaml.load(text.replace("\t", "  "), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or "it cannot be parsed"
        raise UnreadableError(f"not valid YAML ({cause})", f"line {mark.line + 1}" if mark else "") from None
    # CVAT names the splits as its user did: Train, Validation.
    return {str(key).lower(): value for key, value in fields.items()} if isinstance(fields, dict) else {}


def _yaml_classes(fields: dict[str, Any]) -> dict[str, str]:
    listed, count = fields.get("names"), fields.get("nc")
    if isinstance(listed, list | dict):
        if not all(
            isinstance(name, str) for name in (listed.values() if isinstance(listed, dict) else listed)
        ):
            raise UnreadableError("each of `names` must be plain text")
        if isinstance(listed, list):
            return _counted(listed)
        return {key: listed[key].strip() or key for key in sorted(listed, key=lambda key: key.zfill(20))}
    if isinstance(listed, str) and rank_as_class_list(listed) is not None:
        return {}  # as in darknet: that file has the names
    if isinstance(count, str) and re.fullmatch("[0-9]{1,9}", count) and {"train", "val"} & set(fields):
        return _counted([""] * min(int(count), _MOST_UNNAMED))
    return {}


def _yaml_splits(fields: dict[str, Any]) -> tuple[tuple[str, str], ...]:
    return tuple(
        (names.words(key)[0], names.as_path(path))
        for key in ("train", "val", "valid", "validation", "test")
        for path in as_list(fields.get(key)) or [fields.get(key)]
        if isinstance(path, str) and path not in ("", "null", "~")
    )

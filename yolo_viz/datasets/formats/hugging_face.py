"""A Hugging Face image folder's metadata.jsonl: one image a line, each box a corner and a size."""

from typing import Any

from yolo_viz.datasets.document import Document, as_dict, as_list, first_of, parse_json
from yolo_viz.datasets.sources import UnreadableError
from yolo_viz.datasets.written import (
    CROWD,
    Entry,
    LabelFile,
    Problem,
    WrittenBox,
    all_fractions,
    class_name,
    declared_size,
    from_corner,
    is_set,
)

NAME = "Hugging Face"
SUFFIXES: tuple[str, ...] = (".jsonl",)
_BOX = ("bbox", "bboxes", "boxes")
_CLASS = ("category_name", "categories", "category", "label", "labels", "category_id", "class", "classes")


def read(document: Document) -> LabelFile | None:
    if 'file_name"' not in document.text or not any(f'"{name}"' in document.text for name in _BOX):
        return None
    entries, problems = [], []
    for count, line in enumerate(document.lines, 1):
        place = f"line {count}"
        try:
            row = as_dict(parse_json(line)) if line.strip() else None
        except UnreadableError as error:
            problems.append(Problem(place, str(error)))
            continue
        paths = [path for name, path in (row or {}).items() if name.endswith("file_name")]
        if row and isinstance(path := row.get("file_name") or next(iter(paths), None), str):
            entries.append(_entry(path, row, place))
        elif row is not None:
            problems.append(Problem(place, "the row has no file_name"))
    return LabelFile(entries, normalised=all_fractions(entries), problems=problems) if entries else None


def _entry(path: str, row: dict[str, Any], place: str) -> Entry:
    entry = Entry(path, place, declared_size(row.get("width"), row.get("height")))
    objects = row.get("objects", row)
    if isinstance(objects, dict):  # a list for each field, where others have a list of objects
        count = len(as_list(first_of(objects, _BOX)))
        if len(as_list(first_of(objects, _CLASS))) not in (0, count):
            entry.problems.append(Problem(place, "the lists of boxes and of classes differ in length"))
            return entry
        columns = {name: values for name, values in objects.items() if len(as_list(values)) == count}
        objects = [{name: values[index] for name, values in columns.items()} for index in range(count)]
    for index, fields in enumerate(as_list(objects), 1):
        entry.add(f"{place}, box {index}", _box, as_dict(fields))
    return entry


def _box(place: str, fields: dict[str, Any]) -> WrittenBox:
    label = first_of(fields, _CLASS)
    xyxy = from_corner(as_list(first_of(fields, _BOX)))
    name = "object" if label is None else class_name(label)
    return WrittenBox(name, xyxy, place, CROWD * is_set(fields.get("iscrowd")))

"""Create ML: a JSON list of images, each box a centre and a size in pixels."""

from typing import Any

from yolo_viz.datasets.document import Document, as_dict, as_list, first_of
from yolo_viz.datasets.written import Entry, LabelFile, Problem, WrittenBox, class_name, from_centre

NAME = "Create ML"
SUFFIXES: tuple[str, ...] = (".json",)
_IMAGE = ("image", "imagefilename", "imageFilename", "filename", "path")
_BOXES = ("annotations", "annotation")


def read(document: Document) -> LabelFile | None:
    items = [as_dict(item) for item in as_list(document.json)]
    listed = [first_of(item, _BOXES) for item in items if isinstance(first_of(item, _IMAGE), str)]
    boxes = [as_dict(box) for own in listed for box in as_list(own)]
    if not any(isinstance(own, list) for own in listed) or (
        boxes and not any("coordinates" in b for b in boxes)
    ):
        return None
    entries, problems = [], []
    for index, item in enumerate(items):
        if not isinstance(image := first_of(item, _IMAGE), str):
            problems.append(Problem(f"[{index}]", "no image is named"))
            continue
        entries.append(entry := Entry(image, f"[{index}]"))
        for count, box in enumerate(as_list(first_of(item, _BOXES))):
            entry.add(f"[{index}].annotations[{count}]", _box, as_dict(box))
    # labelImg writes a list of one for each image.
    return LabelFile(entries, per_image=len(items) == 1 and document.has_image, problems=problems)


def _box(place: str, fields: dict[str, Any]) -> WrittenBox:
    values = [as_dict(fields.get("coordinates")).get(name) for name in ("x", "y", "width", "height")]
    return WrittenBox(class_name(fields.get("label")), from_centre(values), place)

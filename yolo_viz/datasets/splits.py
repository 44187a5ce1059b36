"""Which images a set means for training, validation and testing."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from yolo_viz.datasets import names
from yolo_viz.datasets.class_lists import ClassList
from yolo_viz.datasets.document import Document
from yolo_viz.datasets.matching import ImageIndex
from yolo_viz.datasets.written import LabelFile

Claims = Iterator[tuple[str | None, str | None]]  # an image's key, and a split


def find_splits(
    index: ImageIndex,
    chosen: list[LabelFile],
    others: list[LabelFile],
    lists: list[Document],
    class_lists: list[ClassList],
) -> dict[str, str]:
    """The split of each image that has one: by the first of these sources that names it."""
    declared = {
        posixpath.join(names.folder(item.file), path): split
        for item in class_lists
        for path, split in item.splits.items()
    }
    # A folder that holds everything, such as a zip's `test_set/`, says nothing.
    shared = posixpath.commonpath(
        [*map(names.folder, index.keys), *(names.folder(file.name) for file in chosen)]
    )
    sources = (
        ((entry.key, entry.split) for file in chosen for entry in file.entries),
        _by_declared_folder(index, declared),
        _by_list(index, lists, declared),
        _by_label_file(chosen, shared),
        ((key, names.split_named_by(names.folder(key)[len(shared) :])) for key in index.keys),
        _by_label_file(others, shared),
    )
    splits: dict[str, str] = {}
    for source in sources:
        for key, split in source:
            if key and split and splits.get(key, "trainval") == "trainval":
                splits[key] = split
    return {key: "train" if split == "trainval" else split for key, split in splits.items()}


def _by_label_file(files: Iterable[LabelFile], shared: str) -> Claims:
    for file in files:
        path = names.folder(file.name) if file.per_image else file.name
        split = names.split_named_by(path.removeprefix(shared))
        yield from ((entry.key, split) for entry in file.entries)


def _by_declared_folder(index: ImageIndex, declared: dict[str, str]) -> Claims:
    """A data.yaml's paths are often stale at the front, so the longest ending that fits one split decides."""
    if not declared:
        return
    endings: dict[str, set[str]] = {}
    for path, split in declared.items():
        parts = [part for part in path.lower().split("/") if part not in ("", ".", "..")]
        for start in range(len(parts)):
            endings.setdefault("/".join(parts[start:]), set()).add(split)
    by_folder: dict[str, str | None] = {}
    for folder in set(map(names.folder, index.keys)):
        parts = folder.lower().split("/")
        spans = ["/".join(parts[start:end]) for end in range(len(parts), 0, -1) for start in range(end)]
        fitting = (endings[span] for span in spans if names.words(span) and len(endings.get(span, ())) == 1)
        by_folder[folder] = next((split for splits in fitting for split in splits), None)
    yield from ((key, by_folder[names.folder(key)]) for key in index.keys)


def _by_list(index: ImageIndex, lists: list[Document], declared: dict[str, str]) -> Claims:
    by_name = {names.base(path): split for path, split in declared.items()}
    # VOC's Main lists come before those for its other tasks.
    for document in sorted(lists, key=lambda document: "main/" not in document.name.lower()):
        split = by_name.get(names.base(document.name)) or names.split_named_by(names.stem(document.name))
        beside = re.sub(r"(?i)imagesets/.*", "list", document.name)
        for line in document.lines if split else ():
            path = names.as_path(line)
            yield index.find(names.base(path), beside, path), split

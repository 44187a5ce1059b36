"""Which images a set means for training, validation and testing."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from yolo_viz.datasets import names
from yolo_viz.datasets.class_lists import ClassList
from yolo_viz.datasets.definition import Definition
from yolo_viz.datasets.document import Document
from yolo_viz.datasets.findings import Finding, quoted
from yolo_viz.datasets.matching import ImageIndex
from yolo_viz.datasets.written import LabelFile

SPLITS = ("train", "val", "test")
_ORDER = {"trainval": 0, "train": 1, "val": 2, "test": 3}


class Claim(NamedTuple):
    key: str | None
    split: str | None
    file: str = ""  # that makes it
    scheme: tuple[
        str, ...
    ] = ()  # lists of another fold or task divide the pictures another way, which is no fault


class Splits(NamedTuple):
    by_key: dict[str, str]
    findings: list[Finding]


def defined_splits(definitions: list[Definition]) -> Splits:
    claims = (
        Claim(key, split, definition.declared.file)
        for definition in definitions
        for split, keys in definition.splits.items()
        for key in keys
    )
    return _settled([claims])


def find_splits(
    index: ImageIndex,
    chosen: list[LabelFile],
    others: list[LabelFile],
    lists: list[Document],
    class_lists: list[ClassList],
) -> Splits:
    """The split of each image that has one: by the first of these sources that names it."""
    declared = {
        posixpath.join(names.folder(item.file), path): split
        for item in class_lists
        for split, path in reversed(item.splits)  # many files give train's folder for val too
    }
    # A folder that holds everything, such as a zip's `test_set/`, says nothing.
    shared = posixpath.commonpath(
        [*set(map(names.folder, index.keys)), *{names.folder(file.name) for file in chosen}]
    )
    absent: dict[str, Finding] = {}
    by_key, findings = _settled(
        [
            (
                Claim(entry.key, entry.split, file.name)
                for file in chosen
                for entry in file.entries
                if entry.split
            ),
            _by_declared_folder(index, declared),
            _by_list(index, lists, declared, absent),
            _by_label_file(chosen, shared),
            (Claim(key, names.split_named_by(names.folder(key)[len(shared) :])) for key in index.keys),
            (claim._replace(file="") for claim in _by_label_file(others, shared)),
        ]
    )
    return Splits(by_key, [*findings, *absent.values()])


def _settled(sources: list[Iterable[Claim]]) -> Splits:
    """A picture that one source puts in two splits goes to the later, so that it is not trained on."""
    splits: dict[str, str] = {}
    repeats: dict[str, Finding] = {}
    for source in sources:
        own: dict[str, Claim] = {}
        for claim in source:
            key, split = claim[:2]
            if not key or not split or (first := own.setdefault(key, claim)).split == split:
                continue
            earlier, later = sorted((first, claim), key=lambda one: _ORDER[str(one.split)])
            if earlier.split == "trainval" and later.split != "test":
                own[key] = later
            elif claim.file and earlier.scheme == later.scheme:
                own[key] = later
                where = "" if earlier.file == later.file else f", by {earlier.file}"
                cause = f"it is in {later.split}, and also in {earlier.split}{where}"
                repeats.setdefault(key, Finding("duplicate-image", key, later.file, "", cause))
        for key, claim in own.items():
            if splits.get(key, "trainval") == "trainval":
                splits[key] = str(claim.split)
    by_key = {key: "train" if split == "trainval" else split for key, split in splits.items()}
    return Splits(by_key, list(repeats.values()))


def _by_label_file(files: Iterable[LabelFile], shared: str) -> Iterator[Claim]:
    for file in files:
        path = names.folder(file.name) if file.per_image else file.name
        if split := names.split_named_by(path.removeprefix(shared)):
            yield from (Claim(entry.key, split, file.name) for entry in file.entries if not entry.split)


def _by_declared_folder(index: ImageIndex, declared: dict[str, str]) -> Iterator[Claim]:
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
    yield from (Claim(key, by_folder[names.folder(key)]) for key in index.keys)


def _by_list(
    index: ImageIndex, lists: list[Document], declared: dict[str, str], absent: dict[str, Finding]
) -> Iterator[Claim]:
    by_name = {names.base(path): split for path, split in declared.items()}
    # VOC's Main lists come before those for its other tasks.
    for document in sorted(lists, key=lambda document: "main/" not in document.name.lower()):
        split = by_name.get(names.base(document.name)) or names.split_named_by(names.stem(document.name))
        beside = re.sub(r"(?i)imagesets/.*", "list", document.name)
        scheme = names.words_but_splits(document.name)
        paths = [names.as_path(line) for line in document.lines] if split else []
        keys = [index.find_listed(path, beside) for path in paths]
        yield from (Claim(key, split, document.name, scheme) for key in keys)
        for count, path in enumerate(paths if any(keys) else (), 1):
            name = names.base(path)
            is_id = beside != document.name and len(path.split()) == 1
            if (names.is_image(name) or is_id) and not index.named(name):
                cause = f"the set has no image called {quoted(name)}"
                absent.setdefault(name, Finding("missing-image", name, document.name, f"line {count}", cause))

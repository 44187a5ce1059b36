"""A data.yaml that points at folders which are there defines its set, as it does for Ultralytics."""

import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from yolo_viz.datasets import names
from yolo_viz.datasets.class_lists import ClassList, rank_as_class_list
from yolo_viz.datasets.findings import Finding, quoted
from yolo_viz.datasets.matching import ImageIndex

_LAST_IMAGES_FOLDER = re.compile(r"^(.*/)?images(?=/|$)", re.IGNORECASE)
Lines = Callable[[str], list[str]]  # of one of the set's files


@dataclass
class Definition:
    declared: ClassList
    splits: dict[str, list[str]] = field(default_factory=dict)  # the pictures of each
    folders: list[str] = field(default_factory=list)  # those that it names whole
    findings: list[Finding] = field(default_factory=list)
    staleness: int = 0  # how much of its paths had to be dropped to find them
    labels: dict[str, str | None] = field(default_factory=dict)  # each label file, and its picture

    @property
    def keys(self) -> set[str]:
        return set().union(*self.splits.values())


def find_definitions(
    class_lists: list[ClassList], index: ImageIndex, listed: list[str], lines: Lines, root_name: str
) -> list[Definition]:
    """Those that hold: the best, and its equals that define other pictures."""
    declaring = [item for item in class_lists if item.splits]
    if not declaring:
        return []
    texts = [name for name in listed if names.suffix(name) == ".txt"]
    places = _Places(index, texts, root_name)
    if chosen := _best([_define(item, places, index, lines) for item in declaring], texts):
        return chosen
    # The set's folder may have been renamed. A data.yaml is trusted that far, and so is the only class list.
    places.needs_path = False
    has_rival = len(class_lists) > 1 or any((rank_as_class_list(name) or 0) > 1 for name in listed)
    trusted = [item for item in declaring if not item.rank or not has_rival]
    return _best([_define(item, places, index, lines) for item in trusted], texts)


def _best(found: list[Definition], texts: list[str]) -> list[Definition]:
    chosen: list[Definition] = []
    taken: set[str] = set()
    for definition in sorted(found, key=lambda one: (one.staleness > 0, *_rank(one), one.staleness)):
        keys = definition.keys
        if keys and taken.isdisjoint(keys) and (not chosen or _rank(definition) == _rank(chosen[0])):
            definition.labels = _label_files(definition, texts)
            if any(definition.labels.values()):
                chosen.append(definition)
                taken |= keys
    return chosen


def _rank(definition: Definition) -> tuple[int, int]:
    return definition.declared.rank, definition.declared.file.count("/")


class _Places:
    """The folders that hold pictures, and the text files, by each ending of their paths."""

    def __init__(self, index: ImageIndex, texts: list[str], root_name: str) -> None:
        self.root_name = names.folded(root_name)
        self.needs_path = True
        self.lists = {name for name in texts if not index.named(names.stem(name)) or names.is_split(name)}
        folders = set(map(names.folder, index.keys)) if texts else set()
        above = {"/".join(parts[:end]) for parts in map(_parts, folders) for end in range(len(parts) + 1)}
        self.by_path = {names.folded(path): path for path in above | self.lists}
        self.by_ending: dict[str, list[str]] = {}
        for folded, path in self.by_path.items():
            parts = _parts(folded)
            for start in range(len(parts)):
                self.by_ending.setdefault("/".join(parts[start:]), []).append(path)

    def find(self, here: str, base: str, written: str) -> tuple[str | None, int]:
        """What a YAML file in `here` means by `written` under its `path`, and how many names were stale."""
        whole = names.folded(written if re.match(r"(\w:)?/", written) else posixpath.join(base, written))
        exact = posixpath.normpath(posixpath.join(names.folded(here), whole))
        if (path := self.by_path.get("" if exact == "." else exact)) is not None:
            return path, 0
        parts, own = _parts(whole), len(_parts(written))
        for start in range(len(parts)):
            ending = "/".join(parts[start:])
            is_ours = start == 0 or parts[start - 1] == (names.folded(names.base(here)) or self.root_name)
            beside = (self.by_path.get(posixpath.join(names.folded(top), ending)) for top in (here, ""))
            # `images/train` alone would fit any set, so deeper down its `path` must fit too.
            is_telling = len(parts) - start > own or start == 0 or not self.needs_path
            deeper = self.by_ending.get(ending, []) if is_telling else []
            path = next(filter(None, beside), deeper[0] if len(deeper) == 1 else None)
            if path is not None and (len(parts) - start > 1 or own == 1 or names.words(ending)):
                return path, 0 if is_ours else 1 + (len(parts) - start <= own)
        return None, 0


def _parts(path: str) -> list[str]:
    return [part for part in path.split("/") if part not in ("", ".", "..")]


def _define(declared: ClassList, places: _Places, index: ImageIndex, lines: Lines) -> Definition:
    definition, file = Definition(declared), declared.file
    first_use: dict[str, str] = {}
    absent = []
    for split, written in declared.splits:
        path, staleness = places.find(names.folder(file), declared.base, written)
        definition.staleness = max(definition.staleness, staleness)
        if path is None:
            # Roboflow names a test folder whether or not it writes one.
            absent += [(split, written)] * (split != "test")
        elif first_use.setdefault(path, split) != split:
            cause = f"{split} and {first_use[path]} are both {quoted(written)}"
            definition.findings.append(Finding("shared-split", names.base(file), file, split, cause))
        elif path in places.lists:
            keys = _listed(path, lines(path), index, definition.findings)
            definition.splits.setdefault(split, []).extend(keys)
        else:
            definition.folders.append(path)
            definition.splits.setdefault(split, []).extend(index.under(path))
    for split, written in absent:
        cause = f"the set has no pictures at {quoted(written)}"
        definition.findings.append(Finding("missing-split", names.base(file), file, split, cause))
    return definition


def _listed(name: str, lines: list[str], index: ImageIndex, findings: list[Finding]) -> Iterator[str]:
    for count, path in enumerate(map(names.as_path, lines), 1):
        if not names.is_image(path):
            continue
        if key := index.find_listed(path, name):
            yield key
        else:
            cause = f"the set has no image called {quoted(names.base(path))}"
            findings.append(Finding("missing-image", names.base(path), name, f"line {count}", cause))


def _label_files(definition: Definition, texts: list[str]) -> dict[str, str | None]:
    """A picture's labels lie where its path leads with the last `images` made `labels`, or else beside it."""
    keys = sorted(definition.keys, reverse=True)
    folders = {folder: _labels_folder(folder) for folder in {*map(names.folder, keys), *definition.folders}}
    owners = {(folders[names.folder(key)], names.folded(names.stem(key))): key for key in keys}
    whole = tuple(f"{folders[folder]}/".lstrip("/") for folder in definition.folders)
    labels: dict[str, str | None] = {}
    for name in texts:
        folder = names.folded(names.folder(name))
        key = owners.get((folder, names.folded(names.stem(name))))
        if key or f"{folder}/".startswith(whole):
            labels[name] = key
    if any(labels.values()):
        return labels
    beside = {key.rpartition(".")[0]: key for key in keys}
    return {name: beside[name[:-4]] for name in texts if name[:-4] in beside}


def _labels_folder(folder: str) -> str:
    return _LAST_IMAGES_FOLDER.sub(r"\1labels", names.folded(folder))

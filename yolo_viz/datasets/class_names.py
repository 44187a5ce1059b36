"""Give each written label its class name, by the declaration that applies to its file."""

import contextlib
import itertools

from yolo_viz.datasets import names
from yolo_viz.datasets.checks import ClassNamer
from yolo_viz.datasets.class_lists import ClassList, nearest
from yolo_viz.datasets.written import LabelFile, class_index, class_name


class ClassNames:
    def __init__(self, class_lists: list[ClassList]) -> None:
        self._lists: dict[str, list[ClassList]] = {}  # by folder
        for item in class_lists:
            self._lists.setdefault(names.folder(item.file), []).append(item)
        self._declared: dict[str, None] = {}  # in order
        self.applied: dict[str, ClassList] = {}  # by file
        self._numbers: dict[str, int] = {}
        self._by_folder: dict[tuple[str, bool], ClassNamer] = {}

    def namer(self, file: LabelFile, declared: ClassList | None = None) -> ClassNamer:
        """`declared` is the data.yaml that defines the file's set, which outranks any other list."""
        if declared:
            if (declared.file, file.indexed) not in self._by_folder:
                self.applied[declared.file] = declared
                self._by_folder[declared.file, file.indexed] = self._declare(declared.by_id, file.indexed)
            return self._by_folder[declared.file, file.indexed]
        if file.classes:
            return self._declare(file.classes, file.indexed)
        key = names.folder(file.name), file.indexed
        if key not in self._by_folder:
            # Looking close by first keeps a set with a list in each of its folders from taking square time.
            close = self._lists.get(key[0]) or self._lists.get(names.folder(key[0]), [])
            everywhere = itertools.chain.from_iterable(self._lists.values())
            found = nearest(close, *key) or nearest(everywhere, *key)
            self.applied |= {found.file: found} if found else {}
            undeclared = _unless_negative if file.indexed else str
            self._by_folder[key] = self._declare(found.by_id, file.indexed) if found else undeclared
        return self._by_folder[key]

    def ordered(self, used: set[str]) -> tuple[str, ...]:
        """Declared classes in their order, used or not; then the others, indices by value."""
        others = sorted(
            used - set(self._declared), key=lambda name: name.zfill(20) if name.isdigit() else name
        )
        return (*self._declared, *others)

    def numbers(self, classes: tuple[str, ...]) -> tuple[int, ...] | None:
        """The index or id that the set itself gives each class, if it gives each one of its own."""
        numbers = [self._numbers.get(name, int(name) if _is_index(name) else -1) for name in classes]
        return tuple(numbers) if -1 not in numbers and len(set(numbers)) == len(numbers) else None

    def _declare(self, by_id: dict[str, str], indexed: bool) -> ClassNamer:
        by_id = {key: class_name(name) for key, name in by_id.items() if name.strip()}
        self._declared |= dict.fromkeys(by_id.values())
        for position, (key, name) in enumerate(by_id.items()):
            self._numbers.setdefault(name, int(key) if _is_index(key) else position)
        if indexed:
            return by_id.get
        known = by_id | {name: name for name in by_id.values()}

        def name_of(label: str) -> str | None:
            with contextlib.suppress(ValueError):
                return known.get(label) or known.get(class_index(label))
            return None

        return name_of


def _is_index(text: str) -> bool:
    return text.isdecimal() and len(text) < 10


def _unless_negative(index: str) -> str | None:
    return None if index.startswith("-") else index

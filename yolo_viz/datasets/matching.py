"""Find the image that a label means. Written paths are only compared with listed names, never opened."""

import bisect
import posixpath
from collections import defaultdict
from functools import cached_property

from yolo_viz.datasets import names
from yolo_viz.datasets.written import Entry, LabelFile

Words = tuple[str, ...]


class ImageIndex:
    def __init__(self, keys: list[str]) -> None:
        self.keys = keys  # sorted
        self._by_name: dict[str, list[str]] = defaultdict(list)  # by base name, and by stem
        for key in keys:
            self._by_name[names.folded(names.base(key))].append(key)
            self._by_name[names.folded(names.stem(key))].append(key)
        self._namesakes: dict[str, dict[Words, list[str]]] = {}

    def named(self, name: str) -> list[str]:
        return self._by_name.get(names.folded(name), [])

    def under(self, folder: str) -> list[str]:
        if not folder:
            return self.keys
        return self.keys[bisect.bisect(self.keys, f"{folder}/") : bisect.bisect(self.keys, f"{folder}0")]

    def find(self, name: str, label_file: str, written: str = "") -> str | None:
        """The image called `name` (a base name or a stem); among namesakes, the one the paths point to."""
        candidates = self.named(name)
        if len(candidates) < 2:
            return candidates[0] if candidates else None
        here = names.folder(label_file)
        if names.base(written) == name:
            for path in map(posixpath.normpath, (posixpath.join(here, written), written)):
                if key := self._by_path.get(path) or self._by_path.get(names.folded(path)):
                    return key
        beside, given = names.words(here), names.words(names.folder(written))
        titled = () if names.stem(label_file) == name else names.words(names.stem(label_file))
        endings = self._endings(name)
        # "" marks the start of a path: a whole match beats a match of the last few words.
        clues = [("", *beside, *given), *(given[start:] for start in range(len(given)))]
        clues += [("", *beside, *titled), ("", *beside)]
        clues += [clue[start:] for clue in (beside + titled, beside) for start in range(len(clue))]
        clues += [(word,) for word in (*titled, *beside) if word in names.SPLITS]
        for clue in clues:
            found = endings.get(clue, [])
            if found and (clue[0] == "" or names.folder(found[0]) == names.folder(found[-1])):
                return _best_spelt(found, name, names.base(written), here)
        if names.folder(candidates[0]) == names.folder(candidates[-1]):
            return _best_spelt(candidates, name, names.base(written), here)
        return None

    def find_listed(self, path: str, list_file: str) -> str | None:
        """As `find`, but a list's val/a.jpg is not train/a.jpg when the set has a val folder."""
        key = self.find(names.base(path), list_file, path)
        return None if key and self.contradicts(names.words(names.base(names.folder(path))), key) else key

    def contradicts(self, clues: Words, key: str) -> bool:
        own = names.words(names.folder(key))
        return clues != own and any(word not in own and word in self.folder_words for word in clues)

    def _endings(self, name: str) -> dict[Words, list[str]]:
        """Namesakes by each ending of their folder's words, so a look-up is quick however many there are."""
        name = names.folded(name)
        if name not in self._namesakes:
            endings = self._namesakes[name] = defaultdict(list)
            for key in self._by_name[name]:
                path = ("", *names.words(names.folder(key)))
                splits = {(word,) for word in path if word in names.SPLITS}
                for ending in splits.union(path[start:] for start in range(len(path))):
                    endings[ending].append(key)
        return self._namesakes[name]

    @cached_property
    def _by_path(self) -> dict[str, str]:
        return {names.folded(key): key for key in self.keys} | {key: key for key in self.keys}

    @cached_property
    def by_uploaded_name(self) -> dict[str, str | None]:
        """None for a name that two pictures would get."""
        found: dict[str, str | None] = {}
        for key in self.keys:
            name = names.as_uploaded(names.base(key))
            found[name] = None if name in found else key
        return found

    @cached_property
    def folder_words(self) -> set[str]:
        return {word for folder in set(map(names.folder, self.keys)) for word in names.words(folder)}


def _best_spelt(keys: list[str], name: str, written: str, here: str) -> str:
    return max(
        keys, key=lambda key: (names.folder(key) == here, names.stem(key) == name, names.base(key) == written)
    )


def match_images(label_files: list[LabelFile], index: ImageIndex) -> None:
    """Set each entry's `key`."""
    sure, unsure = set(), []
    for file in label_files:
        for entry in file.entries:
            entry.image = names.as_path(entry.image)
            name = names.stem(file.name) if file.per_image else names.base(entry.image)
            if not (is_there := bool(index.named(name))):
                spelt = names.spellings(name if file.per_image else entry.image)
                path = next((one for one in spelt if index.named(names.base(one))), None)
                if not file.per_image:
                    spellings = list(names.spellings(entry.image))
                    if not path and spellings[-1] != spellings[-2]:
                        path = index.by_uploaded_name.get(names.base(spellings[-1]))
                    entry.image = path or spellings[_is_address(entry.image)]
                name, is_there = names.base(path or name), path is not None
            by_stale_name = file.per_image and not is_there
            entry.key = index.find(names.base(entry.image) if by_stale_name else name, file.name, entry.image)
            if entry.key and (by_stale_name or _points_elsewhere(file, entry, entry.key, index)):
                unsure.append(entry)
            else:
                sure.add(entry.key)
    # labels/val/a.txt may mean images/train/a.jpg, but not when labels/train/a.txt does.
    for entry in unsure:
        if entry.key in sure:
            entry.key = None


def _is_address(path: str) -> bool:
    return "://" in path or "?d=" in path


def _points_elsewhere(file: LabelFile, entry: Entry, key: str, index: ImageIndex) -> bool:
    clues = names.words(names.folder(file.name))
    if not file.per_image:
        clues += (*names.words(names.base(names.folder(entry.image))), names.split_named_by(file.name) or "")
    return index.contradicts(clues, key)


def name_as_written(file: LabelFile, entry: Entry) -> str:
    """What to call an image that was not found."""
    name, stem = names.base(entry.image), names.stem(file.name)
    if not file.per_image:
        return name or names.base(file.name)
    return stem + name[len(names.stem(name)) :] if names.is_image(name) and not names.is_image(stem) else stem

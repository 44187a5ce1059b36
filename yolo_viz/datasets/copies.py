"""Label files that say the same of the same images are copies; the others make one set together."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from yolo_viz.datasets import names
from yolo_viz.datasets.findings import Corners
from yolo_viz.datasets.formats import FORMAT_NAMES
from yolo_viz.datasets.matching import name_as_written
from yolo_viz.datasets.written import LabelFile

_PARTS_NAMED = 3


@dataclass(eq=False)
class Part:
    """One file for many images, or one folder of files for an image each."""

    name: str
    files: list[LabelFile]

    def __post_init__(self) -> None:
        self.format = next((file.format for file in self.files if file.format), "")
        # An absent image is told from its namesakes in other splits, as one that is present would be.
        self.images = {
            entry.key
            or f"{names.split_named_by(names.folder(file.name))}/{names.stem(name_as_written(file, entry))}"
            for file in self.files
            for entry in file.entries
        }

    @cached_property
    def content(self) -> tuple[set[str], set[tuple[str | None, Corners]]]:
        """Its classes, and its boxes."""
        boxes = [(file, entry, box) for file in self.files for entry in file.entries for box in entry.boxes]
        classes = {(file.classes or {}).get(box.label, box.label) for file, _, box in boxes}
        return classes, {(entry.key, box.xyxy) for _, entry, box in boxes}

    def adds_to(self, other: Part) -> bool:
        """Whether two that share images belong together: as two splits, or as cats.json and dogs.json."""
        splits = {names.split_named_by(part.name) for part in (self, other)}
        if len(splits) == 2 and splits <= {"train", "val", "test"}:
            # A folder of predictions, such as runs/val/labels, is no split of labels/test.
            return not self.files[0].per_image or names.words_but_splits(self.name) == names.words_but_splits(
                other.name
            )
        (classes, boxes), (other_classes, other_boxes) = self.content, other.content
        is_renamed = 2 * len(boxes & other_boxes) >= min(len(boxes), len(other_boxes))
        return classes.isdisjoint(other_classes) and not is_renamed


@dataclass
class Copy:
    parts: list[Part] = field(default_factory=list)
    images: set[str] = field(default_factory=set)

    def add(self, part: Part) -> None:
        self.parts.append(part)
        self.images |= part.images

    def has_room_for(self, part: Part) -> bool:
        # Splits may share a few images by mistake. They still make one set, and the repeats are reported.
        if self.parts[0].format != part.format:
            return False
        if 2 * len(part.images & self.images) <= len(part.images):
            return True
        return all(part.adds_to(own) for own in self.parts if not own.images.isdisjoint(part.images))

    @property
    def files(self) -> list[LabelFile]:
        return sorted((file for part in self.parts for file in part.files), key=lambda file: file.name)

    @property
    def formats(self) -> list[str]:
        return list(dict.fromkeys(part.format for part in self.parts if part.format))

    @property
    def name(self) -> str:
        listed = sorted(part.name for part in self.parts if part.images)
        more = f" + {len(listed) - _PARTS_NAMED} more" if len(listed) > _PARTS_NAMED else ""
        return " + ".join(listed[:_PARTS_NAMED]) + more


def find_copies(label_files: list[LabelFile]) -> list[Copy]:
    """Each whole copy of the labels, the fullest first."""
    parts = sorted(_parts(label_files), key=lambda part: (-len(part.images), part.name))
    copies: list[Copy] = []
    for part in parts:
        if fitting := [copy for copy in copies if copy.has_room_for(part)]:
            max(fitting, key=lambda copy: _likeness(copy.parts[0].name, part.name)).add(part)
        elif part.images:
            copies.append(Copy([part], set(part.images)))
    for copy in copies:
        own = set(copy.parts)
        for part in parts:
            if part not in own and part.images.isdisjoint(copy.images):
                copy.add(part)
    ranked = sorted(((_fullness(copy), copy) for copy in copies), key=lambda pair: pair[0], reverse=True)
    distinct: dict[str, Copy] = {}
    for (has_boxes, *_), copy in ranked:
        if has_boxes or not distinct:
            distinct.setdefault(copy.name, copy)
    return list(distinct.values())


def as_one_copy(label_files: list[LabelFile]) -> list[Copy]:
    return [Copy(_parts(label_files))] if label_files else []


def _parts(label_files: list[LabelFile]) -> list[Part]:
    grouped = defaultdict(list)
    for file in label_files:
        pattern = f"{names.folder(file.name)}/*{names.suffix(file.name)}".lstrip("/")
        grouped[pattern if file.per_image else file.name].append(file)
    return [Part(name, files) for name, files in grouped.items()]


def _likeness(first: str, second: str) -> tuple[bool, int]:
    return names.folder(first) == names.folder(second), -len(
        set(names.words(first)) ^ set(names.words(second))
    )


def _fullness(copy: Copy) -> tuple[bool, int, int, int]:
    entries = [entry for part in copy.parts for file in part.files for entry in file.entries]
    boxes = sum(len(entry.boxes) for entry in entries)
    order = [*FORMAT_NAMES, ""].index(copy.parts[0].format)
    return boxes > 0, len({entry.key for entry in entries} - {None}), boxes, -order

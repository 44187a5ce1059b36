"""Label files that cover different images make one set; those that cover the same images are copies."""

from collections import defaultdict
from dataclasses import dataclass, field

from yolo_viz.datasets import names
from yolo_viz.datasets.formats import FORMATS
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


@dataclass
class Copy:
    parts: list[Part] = field(default_factory=list)
    images: set[str] = field(default_factory=set)

    def add(self, part: Part) -> None:
        self.parts.append(part)
        self.images |= part.images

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
        # Splits may share a few images by mistake. They still make one set, and the repeats are reported.
        fitting = [
            copy
            for copy in copies
            if copy.parts[0].format == part.format and 2 * len(part.images & copy.images) <= len(part.images)
        ]
        if fitting:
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
    order = [*(reader.NAME for reader in FORMATS), ""].index(copy.parts[0].format)
    return boxes > 0, len({entry.key for entry in entries} - {None}), boxes, -order

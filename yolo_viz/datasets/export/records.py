"""What goes into an export, and what comes out."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from yolo_viz.datasets.dataset import Dataset
from yolo_viz.datasets.findings import Corners, counted
from yolo_viz.datasets.written import PLAIN

MODEL_LABELLED = "model-labelled"


class Box(NamedTuple):
    label: str
    xyxy: Corners
    kind: int = PLAIN
    is_model_labelled: bool = False

    def __str__(self) -> str:
        return f"{self.label} [{', '.join(f'{round(edge, 2):g}' for edge in self.xyxy)}]"


class Suggestion(NamedTuple):
    """A model's edit to one picture: it adds `now`, removes `was`, or replaces the one with the other."""

    image: str
    was: Box | None
    now: Box | None
    cause: str = ""

    @property
    def action(self) -> str:
        return "replace" if self.was and self.now else "add" if self.now else "remove"


class Change(NamedTuple):
    source: str  # the picture's key in the source, or "" for the whole set
    change: str
    was: str = ""
    now: str = ""
    reason: str = ""
    origin: str = ""  # MODEL_LABELLED for an accepted suggestion


@dataclass
class CleanPicture:
    index: int  # in the source
    key: str
    size: tuple[int, int]
    split: str | None
    boxes: list[Box]
    name: str = ""  # of its file in the export


@dataclass(repr=False)
class CleanSet:
    dataset: Dataset
    format: str
    pictures: list[CleanPicture] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)

    def __repr__(self) -> str:
        return f"<{self.format} export: {self.headline}>"

    @property
    def headline(self) -> str:
        boxes = sum(len(picture.boxes) for picture in self.pictures)
        counts = counted(len(self.pictures), "image"), counted(boxes, "box", "es")
        return ", ".join([*counts, counted(len(self.changes), "change")])

    @property
    def counts(self) -> dict[str, int]:
        """Of each kind of change."""
        return Counter(f"{one.change} ({one.origin})" if one.origin else one.change for one in self.changes)

    @property
    def by_split(self) -> dict[str | None, list[CleanPicture]]:
        grouped: dict[str | None, list[CleanPicture]] = {"train": [], "val": [], "test": [], None: []}
        for picture in self.pictures:
            grouped[picture.split].append(picture)
        return {split: pictures for split, pictures in grouped.items() if pictures}

    def note(
        self, picture: CleanPicture, change: str, was: object = "", now: object = "", why: str = ""
    ) -> None:
        self.changes.append(Change(picture.key, change, str(was), str(now), why))

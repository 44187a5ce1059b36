"""What a family's `targets.py` knows without TensorFlow: which boxes it loses, how to write its tensor."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np
from numpy.random import RandomState
from numpy.typing import ArrayLike

from yolo_viz.families.settings import LossSettings
from yolo_viz.geometry import shape_iou
from yolo_viz.io.stored import Corners, Index, Number, Stored

_NEVER_CERTAIN = 1e-6  # a probability of 0 or 1 has no logit


class Lost(NamedTuple):
    """The boxes that a loss cannot learn, whatever the network predicts."""

    mask: np.ndarray  # [box]
    rivals: np.ndarray | None  # [box]: the box that takes a lost one's place, if that is how it is lost
    label: str  # a word or two, for a tag on the picture
    reason: str  # a sentence
    remedy: str  # a sentence


class Parts(NamedTuple):
    """One scale's raw array, taken apart. These are views, so writing to them writes to it."""

    classes: np.ndarray  # [row, column, slot, class]; the slot axis has length 1 where a cell shares them
    confidence: np.ndarray  # [row, column, slot]; the slot axis has length 0 in a family with none
    box: dict[str, np.ndarray]  # [row, column, slot, ...], by the family's names for them

    def set_box(self, place: Any, centre: np.ndarray, size: np.ndarray) -> None:
        """For a box of four numbers, from two [..., 2] arrays."""
        values = np.moveaxis(np.concatenate([centre, size], axis=-1), -1, 0)
        for part, value in zip(self.box.values(), values, strict=True):
            part[place] = value


class Guess(NamedTuple):
    """One scale's prediction in plain units. Arrays are [row, column, slot, ...]."""

    offset: np.ndarray  # x and y of the centre, in cells from the cell's corner
    size: np.ndarray  # width and height in pixels
    confidence: np.ndarray
    classes: np.ndarray


class Edit(Stored):
    """A change by hand to one predicted box."""

    scale: Index = 0
    row: Index
    column: Index
    box: Index = 0
    xyxy: Corners | None = None
    confidence: Number | None = None
    scores: dict[Index, Number] = {}  # by class index

    @property
    def slot(self) -> tuple[int, int, int]:
        return self.row, self.column, self.box


class Targets(ABC):
    def __init__(self, settings: LossSettings) -> None:
        self.settings, self.grids = settings, settings.family.grids(settings)

    @abstractmethod
    def lost(self, xyxy: np.ndarray, images: ArrayLike = 0) -> Lost:
        """For [box, 4] corners in the settings' pixels. `images` numbers each box's image in a set."""

    @abstractmethod
    def parts(self, raw: np.ndarray) -> Parts: ...

    @abstractmethod
    def write(self, guess: Guess, scale: int, raw: Parts) -> None:
        """Fill `raw` with the numbers that decode to `guess`."""

    @abstractmethod
    def edit(self, edit: Edit, raw: Parts) -> None:
        """Make the change in `raw`, which is the whole of the edit's scale."""

    def channel_names(self, scale: int) -> list[str]:
        """What each value of one cell is, in order."""
        names = np.empty((1, 1, *self.settings.prediction_shapes[scale][2:]), object)
        parts = self.parts(names)
        for slot, index in np.ndindex(parts.classes.shape[2:]):
            shared = parts.classes.shape[2] == 1
            parts.classes[0, 0, slot, index] = self.settings.classes[index] + ("" if shared else f" {slot}")
        for name, part in ({"confidence": parts.confidence} | parts.box).items():
            for place in np.ndindex(part.shape[2:]):  # slot, and perhaps bin
                part[(0, 0, *place)] = f"{name} {place[-1]}"
        return names.ravel().tolist()

    def tame(self, moves: Parts) -> None:  # noqa: B027
        """Shorten a step of descent for any values that are far more sensitive than the rest."""

    def usual_sizes(self, scale: int) -> np.ndarray:
        """[slot, 2]: the width and height that each slot of a cell predicts when it sees nothing."""
        return np.array(self.settings.anchors[scale])

    def anchor_fit(self, sizes: np.ndarray, anchors: np.ndarray) -> np.ndarray:
        """[anchor, box] how well each anchor suits each size by the family's own test: 1 is best."""
        return shape_iou(sizes, anchors)

    @property
    def least_fit(self) -> float:
        """From this `anchor_fit` up, an anchor suits a box."""
        return 0.5

    def background(self, scale: int, noise: float, random: RandomState) -> Guess:
        """Each cell predicts plausible boxes, so that a new true box has something to overlap."""
        shape = self.parts(np.empty(self.settings.prediction_shapes[scale])).classes.shape
        slots = (*shape[:2], self.settings.boxes_in_cell(scale))
        offset = 0.5 + noise * random.uniform(-0.45, 0.45, (*slots, 2))
        size = self.usual_sizes(scale) * np.exp(noise * random.uniform(-0.8, 0.8, (*slots, 2)))
        confidence = noise * 0.6 * random.rand(*slots) ** 3
        classes = 1 + noise * random.uniform(-1, 1, shape)
        return Guess(offset, size, confidence, classes / classes.sum(axis=-1, keepdims=True))

    @abstractmethod
    def find_objects(
        self, guesses: list[Guess], truth: np.ndarray, noise: float, random: RandomState
    ) -> None:
        """Make the slots that answer for `truth`, [object, 5], predict it, give or take `noise`."""

    def find_in_centre_cells(
        self,
        guess: Guess,
        scale: int,
        truth: np.ndarray,
        noise: float,
        random: RandomState,
        enough: float = 2,
    ) -> None:
        """Each cell's first object is found by the slot of its shape, and by any whose fit is `enough`."""
        grid, slots = self.grids[scale], self.settings.boxes_in_cell(scale)
        truth = truth[grid.kept(truth[:, :4])]
        row, column = grid.centre_cells(truth[:, :4])
        offset, size = self.offset_and_size(truth[:, :4], scale, row, column)
        fit = shape_iou(size, self.usual_sizes(scale)).T
        finding = (np.arange(slots) == fit.argmax(axis=-1, keepdims=True)) | (fit >= enough)  # [object, slot]
        jitter = noise * random.uniform(-1, 1, (len(truth), slots, 5))
        offset = offset[:, None] + 0.8 * jitter[..., :2]
        goals = Guess(
            offset=offset.clip(0.05, 0.95) if noise else offset,
            size=size[:, None] * np.exp(0.8 * jitter[..., 2:4]),
            confidence=(1 - 0.8 * noise) ** 2 * (1 + 0.5 * jitter[..., 4]),
            classes=np.arange(len(self.settings.classes)) == truth[:, None, 4:],
        )
        shares = Guess(finding[..., None], finding[..., None], finding, np.array(1 - noise))
        for values, goal, share in zip(guess, goals, shares, strict=True):
            values[row, column] = (1 - share) * values[row, column] + share * goal

    def offset_and_size(
        self, xyxy: ArrayLike, scale: int, row: ArrayLike, column: ArrayLike
    ) -> tuple[np.ndarray, np.ndarray]:
        """Corners, [..., 4], as a `Guess` in that cell holds them."""
        near, far = np.split(np.asarray(xyxy, float), 2, axis=-1)
        return (near + far) / 2 / self.grids[scale].cell_size - np.stack([column, row], axis=-1), far - near


def targets_of(settings: LossSettings) -> Targets:
    return settings.family.part("targets", "TARGETS")(settings)


def log(values: ArrayLike) -> np.ndarray:
    return np.log(np.maximum(values, _NEVER_CERTAIN))


def logit(probability: ArrayLike) -> np.ndarray:
    return log(probability) - log(1 - np.asarray(probability))

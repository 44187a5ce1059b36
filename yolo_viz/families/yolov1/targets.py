"""Which boxes YOLOv1 loses, and how it writes a prediction: as it is, sizes as fractions of the image."""

import math

import numpy as np
from numpy.random import RandomState
from numpy.typing import ArrayLike

from yolo_viz.families.targets import Edit, Guess, Lost, Parts, Targets
from yolo_viz.families.yolov1.spec import split_prediction

_SHAPES_IN_CELLS = ((1.3, 2.3), (2.3, 1.3), (1.7, 1.7))


class V1Targets(Targets):
    def lost(self, xyxy: np.ndarray, images: ArrayLike = 0) -> Lost:
        keepers = self.grids[0].keepers(xyxy, images)
        first_only = self.settings.switch_sides["shared_cell"] == "paper"
        return Lost(
            mask=(keepers != np.arange(len(keepers))) & first_only,
            rivals=keepers,
            label="dropped",
            reason="A cell learns one object, and an earlier box has its centre in the same cell.",
            remedy="A finer grid would part them.",
        )

    def parts(self, raw: np.ndarray) -> Parts:
        scores, confidence, x, y, w, h = split_prediction(raw, self.settings.boxes_per_cell)
        return Parts(scores[..., None, :], confidence, {"x": x, "y": y, "w": w, "h": h})

    def write(self, guess: Guess, scale: int, raw: Parts) -> None:
        raw.classes[:], raw.confidence[:] = guess.classes, guess.confidence
        raw.set_box(..., guess.offset, guess.size / self._image)

    def edit(self, edit: Edit, raw: Parts) -> None:
        if edit.xyxy:
            offset, size = self.offset_and_size(edit.xyxy, 0, edit.row, edit.column)
            raw.set_box(edit.slot, offset, size / self._image)
        if edit.confidence is not None:
            raw.confidence[edit.slot] = edit.confidence
        raw.classes[edit.row, edit.column, 0, list(edit.scores)] = list(edit.scores.values())

    def usual_sizes(self, scale: int) -> np.ndarray:
        shapes = np.resize(_SHAPES_IN_CELLS, (self.settings.boxes_per_cell, 2))
        return shapes * self._image / max(self.settings.grid, 4)

    def find_objects(
        self, guesses: list[Guess], truth: np.ndarray, noise: float, random: RandomState
    ) -> None:
        (guess,) = guesses
        in_cells = np.maximum(truth[:, :4] / (self.grids[0].cell_size * 2), 0).tolist()
        for (left, top, right, bottom), class_index in zip(in_cells[::-1], truth[::-1, 4], strict=True):
            covered = guess.classes[int(top) : math.ceil(bottom), int(left) : math.ceil(right)]
            covered *= noise  # nilboy asks every covered cell for the class
            covered[..., int(class_index)] += 1 - noise
        self.find_in_centre_cells(guess, 0, truth, noise, random)

    @property
    def _image(self) -> np.ndarray:
        return np.array([self.settings.width, self.settings.height])


TARGETS = V1Targets

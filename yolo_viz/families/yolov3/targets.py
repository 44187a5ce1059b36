"""Which boxes YOLOv3 overwrites, and how it encodes a box."""

import numpy as np
from numpy.random import RandomState
from numpy.typing import ArrayLike

from yolo_viz.families.anchored_targets import AnchoredTargets
from yolo_viz.families.targets import Guess, Lost, log
from yolo_viz.geometry import shape_iou

_FINDS_UNASKED = 0.3  # from this shape IoU up, a network's other anchors tend to find an object too


class V3Targets(AnchoredTargets):
    reach = (0, 1)

    def size_logits(self, ratio: np.ndarray) -> np.ndarray:
        return log(ratio)

    def lost(self, xyxy: np.ndarray, images: ArrayLike = 0) -> Lost:
        slots, fit = self._choices(xyxy)
        order = np.arange(len(slots))
        places = np.column_stack([np.broadcast_to(images, len(slots)), slots[order, fit.argmax(axis=1)]])
        place_of_box = np.unique(places, axis=0, return_inverse=True)[1].ravel()
        owners = np.zeros_like(order)
        np.maximum.at(owners, place_of_box, order)
        return Lost(
            mask=owners[place_of_box] != order,
            rivals=owners[place_of_box],
            label="overwritten",
            reason="A slot holds one box, and a later box has the same best anchor in the same cell.",
            remedy="A larger input, or anchors that tell their shapes apart, would part them.",
        )

    def background(self, scale: int, noise: float, random: RandomState) -> Guess:
        """Less sure than usual, as noobject is a plain sum over so many slots that it would hide the rest."""
        guess = super().background(scale, noise, random)
        return guess._replace(confidence=guess.confidence / 8)

    def find_objects(
        self, guesses: list[Guess], truth: np.ndarray, noise: float, random: RandomState
    ) -> None:
        slots, fit = self._choices(truth[:, :4])
        best = np.arange(fit.shape[1]) == fit.argmax(axis=1)[:, None]
        for finding in ((fit >= _FINDS_UNASKED) & (noise > 0), best):
            for scale, guess in enumerate(guesses):
                here = finding & (slots[..., 0] == scale)
                self.find_in_slots(guess, scale, slots[here][:, 1:], truth[here.nonzero()[0]], noise, random)

    def _choices(self, xyxy: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """For each box and each anchor of any scale: its slot, [box, anchor, 4], and its shape IoU."""
        corners = np.asarray(xyxy, np.float32).reshape(-1, 4)
        slots = []
        for scale, grid in enumerate(self.grids):
            row, column = grid.centre_cells(corners)
            anchor = np.arange(self.settings.boxes_in_cell(scale))
            slots.append(np.stack(np.broadcast_arrays(scale, row[:, None], column[:, None], anchor), axis=-1))
        anchors = np.concatenate(self.settings.anchors, dtype=np.float32)
        return np.concatenate(slots, axis=1), shape_iou(corners[:, 2:] - corners[:, :2], anchors).T


TARGETS = V3Targets

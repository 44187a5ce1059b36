"""Which boxes fit none of YOLOv5's anchors, and how it encodes a box."""

import math

import numpy as np
from numpy.random import RandomState
from numpy.typing import ArrayLike

from yolo_viz.families.anchored_targets import AnchoredTargets
from yolo_viz.families.targets import Guess, Lost, logit
from yolo_viz.geometry import cell_index


class V5Targets(AnchoredTargets):
    reach = (-0.5, 1.5)

    def size_logits(self, ratio: np.ndarray) -> np.ndarray:
        return logit(np.minimum(np.sqrt(np.abs(ratio)) / 2, 0.9999))

    def anchor_fit(self, sizes: np.ndarray, anchors: np.ndarray) -> np.ndarray:
        """1 over the side ratio."""
        return (np.minimum(sizes, anchors[:, None]) / np.maximum(sizes, anchors[:, None])).min(axis=-1)

    @property
    def least_fit(self) -> float:
        return math.nextafter(1 / self.settings.anchor_threshold, 1)  # the ratio must be under the threshold

    def lost(self, xyxy: np.ndarray, images: ArrayLike = 0) -> Lost:
        times = f"{self.settings.anchor_threshold:g}"
        return Lost(
            mask=self._fits(xyxy, np.concatenate(self.settings.anchors)).sum(axis=1) == 0,
            rivals=None,
            label="fits no anchor",
            reason=f"Against every anchor, a side of the box is at least {times} times longer or shorter.",
            remedy="Anchors fitted to these boxes, or another input size, would give it one.",
        )

    def find_objects(
        self, guesses: list[Guess], truth: np.ndarray, noise: float, random: RandomState
    ) -> None:
        for scale, guess in enumerate(guesses):
            cells, near = self._neighbours(truth[:, :4], scale)
            matches = near[..., None] & self._fits(truth[:, :4], self.usual_sizes(scale))
            neighbour, box, anchor = matches.nonzero()
            slots = np.column_stack([cells[neighbour, box], anchor])
            self.find_in_slots(guess, scale, slots, truth[box], noise, random)

    def _fits(self, xyxy: ArrayLike, anchors: np.ndarray) -> np.ndarray:
        """[box, anchor], rounded as the loss rounds."""
        corners, anchors = np.asarray(xyxy, np.float32).reshape(-1, 1, 4), anchors.astype(np.float32)
        size, threshold = corners[..., 2:] - corners[..., :2], np.float32(self.settings.anchor_threshold)
        return (np.maximum(size, anchors) < threshold * np.minimum(size, anchors)).all(axis=-1)

    def _neighbours(self, xyxy: np.ndarray, scale: int) -> tuple[np.ndarray, np.ndarray]:
        """[neighbour, box, 2] rows and columns, and which of them count."""
        grid = self.grids[scale]
        centre, cells = grid.centres(xyxy)[:, ::-1], (grid.rows, grid.columns)
        (above, left), (below, right) = (((u > 1) & (u % 1 < 0.5)).T for u in (centre, cells - centre))
        steps = np.array([(0, 0), (0, -0.5), (-0.5, 0), (0, 0.5), (0.5, 0)])[:, None]
        return cell_index(centre + steps, cells), np.array([np.ones_like(left), left, above, right, below])


TARGETS = V5Targets

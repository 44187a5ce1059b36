"""Which boxes YOLOv4-tiny loses, and how it writes a prediction: as logits, sizes relative to anchors."""

import numpy as np
from numpy.random import RandomState
from numpy.typing import ArrayLike

from yolo_viz.families.anchored import split_logits
from yolo_viz.families.targets import Edit, Guess, Lost, Parts, Targets, log, logit


class V4Targets(Targets):
    def lost(self, xyxy: np.ndarray, images: ArrayLike = 0) -> Lost:
        keepers = np.array([grid.keepers(xyxy, images) for grid in self.grids])  # [scale, box]
        return Lost(
            mask=(keepers != np.arange(len(xyxy))).all(axis=0),
            rivals=keepers[np.argmin(self.settings.strides)],
            label="dropped",
            reason="A cell learns one object, and on every scale an earlier box is centred in its cell.",
            remedy="A larger input or a smaller stride would part them.",
        )

    @property
    def least_fit(self) -> float:
        return self.settings.liable_threshold

    def parts(self, raw: np.ndarray) -> Parts:
        classes, confidence, tx, ty, tw, th = split_logits(raw)
        return Parts(classes, confidence, {"tx": tx, "ty": ty, "tw": tw, "th": th})

    def write(self, guess: Guess, scale: int, raw: Parts) -> None:
        raw.classes[:], raw.confidence[:] = log(guess.classes), logit(guess.confidence)
        raw.set_box(..., logit(guess.offset), log(guess.size / self.usual_sizes(scale)))

    def edit(self, edit: Edit, raw: Parts) -> None:
        if edit.xyxy:
            offset, size = self.offset_and_size(edit.xyxy, edit.scale, edit.row, edit.column)
            anchor = self.usual_sizes(edit.scale)[edit.box]
            raw.set_box(edit.slot, logit(offset.clip(0.01, 0.99)), log(size / anchor))
        if edit.confidence is not None:
            raw.confidence[edit.slot] = logit(edit.confidence)
        if edit.scores:
            raw.classes[edit.slot] = _logits_with(raw.classes[edit.slot], edit.scores)

    def find_objects(
        self, guesses: list[Guess], truth: np.ndarray, noise: float, random: RandomState
    ) -> None:
        for scale, guess in enumerate(guesses):  # from a fit of 0.5 up, even a bare anchor would be liable
            self.find_in_centre_cells(guess, scale, truth, noise, random, enough=0.5)


def _logits_with(logits: np.ndarray, wanted: dict[int, float]) -> np.ndarray:
    """Class logits that give the `wanted` probabilities. The other classes share what is left."""
    probabilities = np.exp(logits.astype(float) - logits.max()) + 1e-6
    probabilities[list(wanted)] = 0
    probabilities *= max(0.0, 1 - sum(wanted.values())) / (probabilities.sum() or 1)
    probabilities[list(wanted)] = list(wanted.values())
    return log(probabilities)


TARGETS = V4Targets

"""Writing a prediction for YOLOv3 or YOLOv5, which differ only in how they encode a box."""

from abc import abstractmethod

import numpy as np
from numpy.random import RandomState

from yolo_viz.families.anchored import split_logits
from yolo_viz.families.targets import Edit, Guess, Parts, Targets, logit


class AnchoredTargets(Targets):
    reach: tuple[float, float]  # of a predicted centre, in cells from its cell's corner

    @abstractmethod
    def size_logits(self, ratio: np.ndarray) -> np.ndarray:
        """tw and th, for a box that is `ratio` times its anchor."""

    def parts(self, raw: np.ndarray) -> Parts:
        classes, confidence, tx, ty, tw, th = split_logits(raw)
        return Parts(classes, confidence, {"tx": tx, "ty": ty, "tw": tw, "th": th})

    def write(self, guess: Guess, scale: int, raw: Parts) -> None:
        raw.classes[:], raw.confidence[:] = logit(guess.classes), logit(guess.confidence)
        raw.set_box(
            ..., logit(self._share(guess.offset)), self.size_logits(guess.size / self.usual_sizes(scale))
        )

    def edit(self, edit: Edit, raw: Parts) -> None:
        if edit.xyxy:
            offset, size = self.offset_and_size(edit.xyxy, edit.scale, edit.row, edit.column)
            ratio = size / self.usual_sizes(edit.scale)[edit.box]
            raw.set_box(edit.slot, logit(self._share(offset).clip(0.01, 0.99)), self.size_logits(ratio))
        if edit.confidence is not None:
            raw.confidence[edit.slot] = logit(edit.confidence)
        raw.classes[edit.slot][list(edit.scores)] = logit(list(edit.scores.values()))

    def find_in_slots(
        self,
        guess: Guess,
        scale: int,
        slots: np.ndarray,
        truth: np.ndarray,
        noise: float,
        random: RandomState,
    ) -> None:
        """Each of `slots`, [pair, 3], predicts its row of `truth`. Of two in one slot the later stays."""
        row, column, _ = place = tuple(slots.T)
        offset, size = self.offset_and_size(truth[:, :4], scale, row, column)
        jitter = noise * random.uniform(-1, 1, (len(truth), 5))
        offset = offset + 0.3 * jitter[:, :2] * size / self.grids[scale].cell_size
        wanted = np.arange(len(self.settings.classes)) == truth[:, 4:]
        guess.offset[place] = offset.clip(self.reach[0] + noise / 10, self.reach[1] - noise / 10)
        guess.size[place] = size * np.exp(0.6 * jitter[:, 2:4])
        guess.confidence[place] = (1 - 0.8 * noise) ** 2 * (1 + 0.5 * jitter[:, 4])
        guess.classes[place] = noise * guess.classes[place] + (1 - noise) * wanted

    def _share(self, offset: np.ndarray) -> np.ndarray:
        return (offset - self.reach[0]) / (self.reach[1] - self.reach[0])

"""Which boxes have none of YOLOv8's points in them, and how it encodes a box: as four histograms."""

import math
from typing import Any

import numpy as np
from numpy.random import RandomState
from numpy.typing import ArrayLike

from yolo_viz.families.targets import Edit, Guess, Lost, Parts, Targets, log, logit
from yolo_viz.families.yolov8.spec import SIDES, least_side

_USUAL_CELLS = 4.0  # a trained network finds a box best on the scale where it is about this long
_EDITED_BLUR = 0.2


class V8Targets(Targets):
    def lost(self, xyxy: np.ndarray, images: ArrayLike = 0) -> Lost:
        corners = np.asarray(xyxy, np.float32).reshape(-1, 2, 2)
        centre, reach = corners.mean(axis=1), np.float32(least_side(self.settings) / 2)
        near, far = np.minimum(corners[:, 0], centre - reach), np.maximum(corners[:, 1], centre + reach)
        has_candidate = np.zeros(len(corners), bool)
        for grid, stride in zip(self.grids, self.settings.strides, strict=True):
            first = np.maximum(np.floor(near.astype(float) / stride + 0.5), 0)  # the first point past `near`
            has_candidate |= (((first + 0.5) * stride < far) & (first < (grid.columns, grid.rows))).all(
                axis=1
            )
        grow = 'Set "Small boxes" to grown, or use a larger input or a smaller stride.'
        return Lost(
            mask=~has_candidate,
            rivals=None,
            label="no candidate",
            reason="Only a point inside a box can learn it, and no cell has its middle in this one.",
            remedy="Move the box onto the image." if reach else grow,
        )

    def tame(self, moves: Parts) -> None:
        if self.settings.reg_max == 1:  # a distance itself moves the box, where a bin only tilts a histogram
            for side in moves.box.values():
                side /= 50

    def usual_sizes(self, scale: int) -> np.ndarray:
        return np.full((1, 2), _USUAL_CELLS * self.settings.strides[scale])

    def parts(self, raw: np.ndarray) -> Parts:
        classes = len(self.settings.classes)
        sides = np.split(raw[..., classes:], len(SIDES), axis=-1)
        return Parts(raw[..., :classes], raw[:, :, :0, 0], dict(zip(SIDES, sides, strict=True)))

    def write(self, guess: Guess, scale: int, raw: Parts) -> None:
        raw.classes[:] = logit(guess.confidence[..., None] * guess.classes)
        self._set_box(raw, ..., scale, guess.offset, guess.size, blur=1 - guess.confidence.clip(0, 1))

    def edit(self, edit: Edit, raw: Parts) -> None:
        if edit.xyxy:
            offset, size = self.offset_and_size(edit.xyxy, edit.scale, edit.row, edit.column)
            self._set_box(raw, edit.slot, edit.scale, offset, size, blur=np.array(_EDITED_BLUR))
        raw.classes[edit.slot][list(edit.scores)] = logit(list(edit.scores.values()))

    def find_objects(
        self, guesses: list[Guess], truth: np.ndarray, noise: float, random: RandomState
    ) -> None:
        """As in a trained network: the points in a box find it, and best those near its middle."""
        if not len(truth):
            return
        remoteness = np.concatenate([self._remoteness(truth, scale) for scale in range(len(guesses))], axis=1)
        nearest, remote = remoteness.argmin(axis=0), remoteness.min(axis=0)  # [point]: an object, and how far
        order = np.lexsort((remote, nearest))
        rank = (np.arange(len(order)) - np.searchsorted(nearest[order], nearest[order]))[order.argsort()]
        leading = rank < min(self.settings.topk, self.settings.topk_final or math.inf)
        finding = np.isfinite(remote) & (leading | (noise > 0))
        ends = np.cumsum([guess.confidence.size for guess in guesses])
        for scale, (guess, end) in enumerate(zip(guesses, ends, strict=True)):
            start = end - guess.confidence.size
            point = start + np.flatnonzero(finding[start:end])
            row, column, _ = place = np.unravel_index(point - start, guess.confidence.shape)
            found = truth[nearest[point]]
            offset, size = self.offset_and_size(found[:, :4], scale, row, column)
            jitter = noise * random.uniform(-1, 1, (len(point), 5))
            jitter[:, :4] *= 0.5 + remote[point, None].clip(max=2)
            guess.offset[place] = offset + 0.3 * jitter[:, :2] * size / self.settings.strides[scale]
            guess.size[place] = size * np.exp(0.6 * jitter[:, 2:4])
            sureness = np.where(leading[point], 1, noise * np.exp(-remote[point]))
            guess.confidence[place] = sureness * (1 - 0.5 * noise) ** 2 * (1 + 0.5 * jitter[:, 4])
            wanted = np.arange(len(self.settings.classes)) == found[:, 4:]
            guess.classes[place] = noise * guess.classes[place] + (1 - noise) * wanted

    def _remoteness(self, truth: np.ndarray, scale: int) -> np.ndarray:
        """[object, point]: 0 in the middle of a box that suits the scale, and infinite outside the box."""
        grid = self.grids[scale]
        centre, half = grid.centres(truth[:, :4]), (truth[:, 2:4] - truth[:, :2]) / 2 / grid.cell_size
        x = np.abs(np.arange(grid.columns) + 0.5 - centre[:, :1]) / half[:, :1]
        y = np.abs(np.arange(grid.rows) + 0.5 - centre[:, 1:]) / half[:, 1:]
        x, y = (np.where(along < 1, along**2, np.inf) for along in (x, y))
        unsuited = 0.7 * np.abs(np.log2(2 * half.max(axis=1) / _USUAL_CELLS))
        return (unsuited[:, None, None] + y[:, :, None] + x[:, None]).reshape(len(truth), -1)

    def _set_box(
        self, raw: Parts, place: Any, scale: int, offset: np.ndarray, size: np.ndarray, blur: np.ndarray
    ) -> None:
        half = size / 2 / self.settings.strides[scale]
        distances = np.concatenate([half - (offset - 0.5), half + (offset - 0.5)], axis=-1)
        bins = _bin_logits(distances[..., None], self.settings.reg_max, blur[..., None, None])
        for side, part in enumerate(raw.box.values()):
            part[place] = bins[..., side, :]


def _bin_logits(distance: np.ndarray, bins: int, blur: np.ndarray) -> np.ndarray:
    """Histograms whose mean is `distance`: the two nearest bins, with a share `blur` spread as a binomial."""
    if bins == 1:
        return distance
    last, i = bins - 1, np.arange(bins)
    distance = distance.clip(0, last)
    ways = np.log([float(math.comb(last, chosen)) for chosen in range(bins)])
    spread = np.exp(ways + i * log(distance / last) + (last - i) * log(1 - distance / last))
    return log((1 - blur) * np.maximum(1 - np.abs(i - distance), 0) + blur * spread)


TARGETS = V8Targets

"""What a model saw in a set's pictures."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from yolo_viz.review import limits

SCORE, CLASS, IMAGE = 4, 5, 6


@dataclass(frozen=True, eq=False)
class Predictions:
    rows: np.ndarray  # x0, y0, x1, y1 in the picture's pixels, SCORE, CLASS, IMAGE. By picture, best first
    origin: str  # where they come from, for the reader

    @classmethod
    def of(cls, rows: np.ndarray, sizes: np.ndarray, origin: str) -> Predictions:
        """From rows in any order. Each is cut to its picture, and a picture keeps only its best."""
        rows = np.array(rows, float).reshape(-1, 7)
        rows[:, :4] = rows[:, :4].clip(0, np.tile(sizes[rows[:, IMAGE].astype(int)], 2))
        rows = rows[(rows[:, 2:4] > rows[:, :2]).all(axis=1) & (rows[:, SCORE] > 0)]
        rows = rows[np.lexsort((-rows[:, SCORE], rows[:, IMAGE]))]
        places = np.arange(len(rows)) - rows[:, IMAGE].searchsorted(rows[:, IMAGE])
        return cls(rows[places < limits.PREDICTIONS_A_PICTURE], origin)

    @cached_property
    def images(self) -> list[int]:
        """Those with a prediction. Of the others there is no telling whether the model was shown them."""
        return np.unique(self._images).tolist()

    def of_image(self, index: int) -> np.ndarray:
        start, end = self._images.searchsorted([index, index + 1])
        return self.rows[start:end, :IMAGE]

    @cached_property
    def _images(self) -> np.ndarray:
        return self.rows[:, IMAGE].astype(int)

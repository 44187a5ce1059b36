"""Which predictions learn which object: the one answer that every loss gives."""

from typing import NamedTuple

import numpy as np


class Assignment(NamedTuple):
    """One image's pairs of an object and a slot whose box it trains. An object may have none, or many.

    Every field is [pair].
    """

    object: np.ndarray
    scale: np.ndarray
    row: np.ndarray
    column: np.ndarray
    slot: np.ndarray  # the box or anchor within the cell
    quality: np.ndarray  # how good the slot's box is by the family's own measure: 1 is best

    @property
    def places(self) -> np.ndarray:
        """[pair, 4]: scale, row, column and slot."""
        return np.column_stack([self.scale, self.row, self.column, self.slot])

    def where(self, wanted: np.ndarray) -> Assignment:
        return Assignment(*(field[wanted] for field in self))

    def positives(self, objects: int) -> list[list[list[int]]]:
        """For each object, its distinct places in order."""
        places: list[list[list[int]]] = [[] for _ in range(objects)]
        for index, *place in np.unique(np.column_stack([self.object, self.places]), axis=0).tolist():
            places[index].append(place)
        return places


def joined(parts: list[Assignment]) -> Assignment:
    return Assignment(*map(np.concatenate, zip(*parts, strict=True)))

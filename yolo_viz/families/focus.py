"""Which part of a loss is being looked at."""

from typing import Self

import numpy as np
from pydantic import Field

from yolo_viz.families.settings import LossSettings
from yolo_viz.io.stored import Index, Stored


class Focus(Stored):
    object: Index | None = None  # None: all of them
    scale: Index = 0
    box: Index | None = None  # one of a cell's slots. None: all, as strips
    inputs: bool = False  # also show the predicted confidence and class
    ciou_parts: bool = False  # take the inspected cell's CIoU apart on the picture
    cell: tuple[Index, Index] | None = None  # in the inspector: row, column
    map: str | None = Field(None, max_length=60)  # the one that was clicked, or "total"

    def limited_to(self, settings: LossSettings, objects: int) -> Self:
        """Without whatever is not there, such as an object that was just deleted."""
        grids = settings.grids
        scale = self.scale if self.scale < len(grids) else 0
        has_cell = self.cell and self.cell[0] < grids[scale][0] and self.cell[1] < grids[scale][1]
        return self.model_copy(
            update={
                "scale": scale,
                "object": self.object if self.object in range(objects) else None,
                "box": self.box if self.box in range(settings.boxes_in_cell(scale)) else None,
                "cell": self.cell if has_cell else None,
            }
        )

    def chosen(self, per_object: np.ndarray) -> np.ndarray:
        """[object, ...] values of the chosen object, or of all."""
        return per_object if self.object is None else per_object[self.object : self.object + 1]

    def has_box(self, box: int) -> bool:
        return self.box is None or self.box == box

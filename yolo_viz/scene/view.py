"""Which part of a scene's loss is being looked at. Links store it, beside the scene."""

from typing import Literal, Self

import numpy as np
from pydantic import Field

from yolo_viz.families.settings import Record
from yolo_viz.scene.model import Index, Scene


class View(Record):
    mode: Literal["maps", "gradients", "compare", "overlap", "detect"] = "maps"
    object: Index | None = None  # None: all of them
    scale: Index = 0
    box: Index | None = None  # one of a cell's boxes or anchors. None: all, as strips
    inputs: bool = False  # also show the predicted confidence and class
    ciou_parts: bool = False  # YOLOv4: take the inspected cell's CIoU apart on the picture
    cell: tuple[Index, Index] | None = None  # in the inspector: row, column
    map: str | None = Field(None, max_length=40)  # whose source the inspector shows first
    drawer: Literal["inspector", "boxes", "settings", "families"] = "inspector"
    revealed: Index | None = None  # how many rows of maps a presenter has uncovered. None: not presenting
    # Detect
    stage: Literal["boxes", "threshold", "nms", "matches", "curve"] = "boxes"
    upto: Index | None = None  # how many rounds of NMS, or points of the curve, are shown. None: all
    threshold: float = Field(0.2, ge=0, le=1)  # of the score
    nms: float = Field(0.45, ge=0, le=1)  # the IoU above which the worse box goes
    # Lessons
    lesson: str | None = Field(None, max_length=200)
    step: Index = 0
    choice: Index | None = None  # the answer given to the step's question
    entries: tuple[float | None, ...] = Field((), max_length=20)  # the numbers typed into the step's blanks
    gamma: float = Field(2, ge=0, le=5)  # of the focal loss

    def within(self, scene: Scene) -> Self:
        """Without whatever `scene` does not have, such as an object that was just deleted."""
        scale = self.scale if self.scale < len(scene.grids) else 0
        rows, columns = scene.grids[scale]
        has_cell = self.cell and self.cell[0] < rows and self.cell[1] < columns
        return self.model_copy(
            update={
                "scale": scale,
                "object": self.object if self.object in range(len(scene.boxes)) else None,
                "box": self.box if self.box in range(scene.boxes_in_cell(scale)) else None,
                "cell": self.cell if has_cell else None,
            }
        )

    def chosen(self, per_object: np.ndarray) -> np.ndarray:
        """[object, ...] values of the chosen object, or of all."""
        return per_object if self.object is None else per_object[self.object : self.object + 1]

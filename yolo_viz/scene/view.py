"""What the board shows of a scene. Links store it, beside the scene."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from yolo_viz.families.focus import Focus
from yolo_viz.io.stored import Index, Name
from yolo_viz.scene.model import Scene


class View(Focus):
    mode: Literal["maps", "gradients", "compare", "overlap", "detect", "families"] = "maps"
    compared: tuple[Name, Name] | None = None  # two losses of the family. None: its first two
    drawer: Literal["inspector", "boxes", "settings", "help"] = "inspector"
    revealed: Index | None = None  # how many rows of maps a lecturer has uncovered. None: not presenting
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

    @model_validator(mode="before")
    @classmethod
    def _as_stored(cls, fields: Any) -> Any:
        """Version-1 links may name a drawer that compared the families, which is now a mode."""
        if isinstance(fields, dict) and fields.get("drawer") == "families":
            return (
                fields
                | {"drawer": "inspector"}
                | ({"mode": "families"} if fields.get("mode", "maps") == "maps" else {})
            )
        return fields

    def caption(self, scene: Scene) -> str:
        """What the maps leave out of the total, to follow it in a heading."""
        if self.mode == "detect":
            return f"; all its boxes, at threshold {self.threshold:g} and NMS IoU {self.nms:g}"
        parts = []
        if self.object is not None:
            parts.append(f"#{self.object} {scene.classes[scene.boxes[self.object].class_index]}")
        if self.mode == "families":
            return f"; every family's slots for {parts[0] if parts else 'all objects'}"
        if self.box is not None:
            parts.append(f"{scene.family.slot} {self.box}")
        if len(scene.grids) > 1:
            parts.append(f"stride {scene.strides[self.scale]}")
        return f"; maps of {', '.join(parts)}" if parts else ""

    def within(self, scene: Scene) -> Self:
        """Without whatever `scene` does not have."""
        view = self.limited_to(scene, len(scene.boxes))
        is_of_family = all(loss in scene.family.variants for loss in self.compared or ())
        return view if is_of_family else view.model_copy(update={"compared": None})

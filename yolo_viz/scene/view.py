"""What the board shows of a scene. Links store it, beside the scene."""

from typing import Literal, Self

from pydantic import Field

from yolo_viz.families.focus import Focus
from yolo_viz.io.stored import Index, Name
from yolo_viz.scene.model import Scene


class View(Focus):
    mode: Literal["maps", "gradients", "compare", "overlap"] = "maps"
    compared: tuple[Name, Name] | None = None  # two losses of the family. None: its first two
    drawer: Literal["inspector", "boxes", "settings", "families"] = "inspector"
    revealed: Index | None = None  # how many rows of maps a lecturer has uncovered. None: not presenting
    lesson: str | None = Field(None, max_length=200)
    step: Index = 0
    choice: Index | None = None  # the answer given to the step's question

    def within(self, scene: Scene) -> Self:
        """Without whatever `scene` does not have."""
        view = self.limited_to(scene, len(scene.boxes))
        is_of_family = all(loss in scene.family.variants for loss in self.compared or ())
        return view if is_of_family else view.model_copy(update={"compared": None})

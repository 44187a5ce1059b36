"""What a student may do to a task's scene, and what a written attempt does to it. Free of TensorFlow."""

from typing import Any, NamedTuple, get_args

from pydantic import Field

from yolo_viz.io.stored import Stored
from yolo_viz.lessons.model import Attempt, Part, Step
from yolo_viz.scene.model import Scene
from yolo_viz.scene.view import View

_PART_OF_TOOL: dict[str, Part] = {"loss": "settings", "predicted": "prediction", "descend": "prediction"}
_PART_OF_FIELD: dict[str, Part] = {
    "boxes": "boxes",
    "prediction": "prediction",
    "recipe": "prediction",
    "edits": "prediction",
    "descend": "prediction",
}


class Tried(NamedTuple):
    scene: Scene
    view: View
    descend: int  # steps that are still to be taken


class _Moves(Stored):
    """The fields of an attempt that are not the scene's."""

    view: dict[str, Any] = {}
    descend: int = Field(0, ge=0, le=2000)


def tried(step: Step, attempt: Attempt) -> Tried:
    """As on the board: a generated prediction stays where it is while true boxes move, and edits add up."""
    moves = _Moves(**{name: attempt[name] for name in _Moves.model_fields if name in attempt})
    fields = {name: value for name, value in attempt.items() if name not in _Moves.model_fields}
    opening = step.scene.to_fields()
    if "boxes" in fields:
        opening["recipe"] = {"truth": opening["boxes"]} | opening["recipe"]
    if isinstance(fields.get("edits"), list):
        fields["edits"] = opening["edits"] + fields["edits"]
    return Tried(Scene.model_validate(opening | fields), step.view.replace(**moves.view), moves.descend)


def open_parts(step: Step) -> set[Part]:
    """Unless the task says, it is done by changing what its solution changes, or what its tools do."""
    if step.may_change is not None:
        return set(step.may_change)
    if not step.solution and not step.blanks:
        return set(get_args(Part))
    solved = {_PART_OF_FIELD.get(name, "settings") for name in step.solution if name != "view"}
    return solved | {_PART_OF_TOOL[tool] for tool in step.tools if tool in _PART_OF_TOOL}


def strays(step: Step, scene: Scene) -> bool:
    """Whether something was changed that the task is not about."""
    parts = open_parts(step)
    return any(
        _PART_OF_FIELD.get(name, "settings") not in parts and _value(scene, name) != _value(step.scene, name)
        for name in dict(step.scene)
        if name != "picture"  # the board does not send it
    )


def miscounts(step: Step, scene: Scene) -> bool:
    """Whether a box was added or deleted, where the solution does neither."""
    solved = step.solution.get("boxes")
    return isinstance(solved, list) and len(solved) == len(step.scene.boxes) != len(scene.boxes)


def skips_descent(step: Step, scene: Scene) -> bool:
    return bool(step.solution.get("descend")) and scene.prediction == step.scene.prediction


def _value(scene: Scene, name: str) -> Any:
    # The board pins the recipe's truth at the first move of a box. That changes no predicted number.
    return scene.recipe.model_copy(update={"truth": None}) if name == "recipe" else getattr(scene, name, None)

"""Read lesson files. docs/teaching.md describes the format."""

import functools
from pathlib import Path
from typing import Any, Literal, Self

import yaml
from pydantic import Field, model_validator

from yolo_viz.errors import InputError
from yolo_viz.families.settings import Record
from yolo_viz.io.json_files import read_bytes, validate
from yolo_viz.runtime import launch
from yolo_viz.scene.examples import example_scenes
from yolo_viz.scene.model import Scene, parse_scene
from yolo_viz.scene.view import View


class Step(Record):
    scene: Scene
    view: View = View()
    maps: list[str] = Field(min_length=1)
    tools: list[Literal["loss", "predicted", "descend", "scale"]] = []
    predicted: bool = True  # whether the picture shows predicted boxes
    text: str
    # Either a question, answered before the maps show: each choice, with the condition that makes it right.
    question: str = ""
    choices: dict[str, str | bool] = {}
    # Or a task, done when `check` holds. `solution` is for the tests: scene fields, `view` or `descend`.
    task: str = ""
    check: str = ""
    solution: dict[str, Any] = {}
    after: str = ""  # shown once the question is answered or the task is done

    def controls(self) -> dict[str, Any]:
        """What the board must know before the loss has answered."""
        return {"tools": self.tools, "asks": bool(self.question), "predicted": self.predicted}

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if bool(self.question) != bool(self.choices) or bool(self.task) != bool(self.check):
            raise ValueError("a `question` needs `choices`, and a `task` needs a `check`")
        if self.question and self.task:
            raise ValueError("a step has a `question` or a `task`, not both")
        return self


class Lesson(Record):
    title: str
    steps: list[Step] = Field(min_length=1)


def lesson_paths() -> dict[str, Path]:
    found = (path for folder in launch.lesson_folders() for path in sorted(folder.iterdir()))
    return {
        path.stem: path for path in found if path.suffix.lower() in (".yaml", ".yml") and path.name[0] != "."
    }


def load_lesson(path: Path) -> Lesson:
    """Read again whenever it changes, so that a lesson can be written with the app open."""
    return _load(path, path.stat().st_mtime_ns)


@functools.lru_cache(128)
def _load(path: Path, _changed: int) -> Lesson:
    source = read_bytes(path)
    try:
        fields = yaml.safe_load(source)
    except yaml.YAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if getattr(error, "problem_mark", None) else ""  # type: ignore[attr-defined]
        raise InputError(
            f"{path.name}{line}: not valid YAML ({getattr(error, 'problem', 'save it as UTF-8')})"
        ) from None
    steps = fields.get("steps") if isinstance(fields, dict) else None
    previous: dict[str, Any] = {}
    for step in steps if isinstance(steps, list) else []:
        if isinstance(step, dict):
            step["scene"] = previous = _scene_fields(step, previous, path)
    return validate(Lesson, fields, path.name, source)


def _scene_fields(step: dict[str, Any], previous: dict[str, Any], path: Path) -> dict[str, Any]:
    """A step starts from the scene that it names, or else from the last step's; `change` then sets fields."""
    name, change = step.get("scene"), step.pop("change", {})
    if name is None:
        start = previous
    elif isinstance(name, dict):
        start = name
    elif str(name) in example_scenes():
        start = example_scenes()[name].to_fields()
    elif (file := path.parent / Path(str(name)).name).is_file():
        start = parse_scene(read_bytes(file), file.name).to_fields()
    else:
        raise InputError(f"{path.name}: scene '{name}' is neither an example nor a file beside the lesson")
    if not isinstance(change, dict):
        raise InputError(f"{path.name}: `change` must hold scene fields, such as `grid: 5`")
    return start | change

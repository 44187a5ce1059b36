"""The lessons that this server serves, in their order. Free of TensorFlow."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from yolo_viz.errors import InputError
from yolo_viz.lessons.attempts import open_parts
from yolo_viz.lessons.files import Folder, LessonFile, read_folder
from yolo_viz.lessons.model import Step
from yolo_viz.lessons.yaml_files import Mistake, nearest
from yolo_viz.runtime import launch


@dataclass
class Place:
    lesson: str
    index: int
    file: LessonFile

    @property
    def step(self) -> Step:
        return self.file.steps[self.index]


@dataclass
class Course:
    files: dict[str, LessonFile]  # each could be read whole
    mistakes: list[Mistake]  # the first of each file that was left out

    @property
    def places(self) -> list[Place]:
        return [Place(name, index, file) for name, file in self.files.items() for index in file.steps]

    def place(self, lesson: str | None, index: int) -> Place:
        """The step that is there now, or else the one that formerly was."""
        file = self.files.get(lesson or "")
        if lesson and file and index in file.steps:
            return Place(lesson, index, file)
        for place in self.places:
            if place.step.formerly == f"{lesson}/{index + 1}":
                return place
        raise InputError("this server does not have that lesson step")

    def step(self, lesson: str | None, index: int) -> Step:
        return self.place(lesson, index).step

    def outlines(self) -> dict[str, Any]:
        """What the browser must know before the loss has answered. No answer is among it."""
        return {name: _lesson_outline(file) for name, file in self.files.items()}


@functools.lru_cache(256)
def _lesson_outline(file: LessonFile) -> dict[str, Any]:
    return {"title": file.title, "steps": [_outline(step) for step in file.steps.values()]}


def _outline(step: Step) -> dict[str, Any]:
    return {
        "scene": step.scene.to_fields(),
        "view": {"map": step.maps[0] if step.maps else None}
        | step.view.model_dump(mode="json", exclude_unset=True),
        "kind": step.kind,
        "asks": step.kind == "question",
        "board": step.has_board,
        "total": bool({*(step.maps or ())} & {*step.scene.family.terms}),  # is worth its line
        "fixed": step.kind == "task" and "boxes" not in open_parts(step),  # the true boxes stay put
        "tools": step.tools,
        "predicted": step.predicted,
        "edition": step.edition,
        "formerly": step.formerly,
    }


def served_course() -> Course:
    return course_of(launch.lesson_folders())


def course_of(paths: Sequence[Path]) -> Course:
    """A later folder adds to the earlier ones and replaces namesakes, unless it lists its own choice."""
    known: dict[str, LessonFile] = {}
    order: list[str] = []
    mistakes: list[Mistake] = []
    for path in paths:
        try:
            folder = read_folder(path)
        except InputError as error:
            mistakes.append(Mistake(path.name, 1, str(error)))
            continue
        known |= {name: file for name, file in folder.lessons.items() if not file.mistakes}
        order = folder.order or [*order, *folder.lessons]
        mistakes += [file.mistakes[0] for name, file in folder.lessons.items() if file.mistakes]
        mistakes += listing_mistakes(folder, [*known])
    return Course({name: known[name] for name in order if name in known} or known, mistakes)


def listing_mistakes(folder: Folder, earlier: Sequence[str]) -> list[Mistake]:
    """Those of the folder's course.yaml, which may also name `earlier` lessons."""
    if not folder.course_file:
        return []
    known = dict.fromkeys([*folder.lessons, *earlier])
    return folder.course_file.mistakes + [
        folder.course_file.mistake(
            ["lessons", index], f"no lesson is called '{name}'. {nearest(name, known)}"
        )
        for index, name in enumerate(folder.order or [])
        if name not in known
    ]

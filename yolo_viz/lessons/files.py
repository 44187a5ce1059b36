"""Read a folder of lesson files. A bad file harms only itself. Free of TensorFlow."""

import functools
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field

from yolo_viz.errors import InputError
from yolo_viz.io.json_files import read_bytes
from yolo_viz.io.stored import Stored
from yolo_viz.lessons.model import Step
from yolo_viz.lessons.prose import elements, prose
from yolo_viz.lessons.yaml_files import Location, YamlFile, nearest
from yolo_viz.scene.examples import example_scenes
from yolo_viz.scene.model import Scene, parse_scene

_SUFFIXES = (".yaml", ".yml")


class _Heading(Stored):
    title: str = Field(min_length=1)
    steps: list[Any] = Field(min_length=1)


class _Order(Stored):
    lessons: list[str] = Field(min_length=1)


class LessonFile(YamlFile):
    """`steps` holds those that could be read, by index. It is served only if it has no `mistakes`."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.steps: dict[int, Step] = {}
        heading = None if self.mistakes else self.validated(_Heading, self.fields)
        steps = self.fields.get("steps") if isinstance(self.fields, dict) else None
        self._scene_fields: dict[str, Any] = {}
        for index, fields in enumerate(steps if isinstance(steps, list) else []):
            if step := self._step(fields, ["steps", index]):
                self.steps[index] = step
        self.title = heading.title if heading else ""

    @functools.cached_property
    def pictures(self) -> set[str]:
        texts = [each.text for step in self.steps.values() for each in step.templates if "![" in each.text]
        return {one.attributes["src"] for text in texts for one in elements(prose(text)) if one.tag == "img"}

    def _step(self, fields: Any, location: Location) -> Step | None:
        if not isinstance(fields, dict):
            return self.validated(Step, fields, location)
        scene = self._scene(fields, location)
        rest = {name: value for name, value in fields.items() if name != "change"}
        step = self.validated(Step, rest | {"scene": scene or Scene()}, location)
        return step if scene else None

    def _scene(self, step: dict[str, Any], location: Location) -> Scene | None:
        """A step starts from the scene that it names, or else from the last step's; `change` sets fields."""
        named, change = step.get("scene"), step.get("change", {})
        if not isinstance(change, dict):
            self.note([*location, "change"], "`change` must hold scene fields. Write it as { grid: 5 }")
            return None
        try:
            start = self._scene_fields if named is None else self._named_scene(named)
        except InputError as error:
            self.note([*location, "scene"], str(error))
            return None
        scene = self.validated(Scene, start | change, [*location, "change" if change else "scene"])
        self._scene_fields = start | change if scene else self._scene_fields
        return scene

    def _named_scene(self, named: Any) -> dict[str, Any]:
        if isinstance(named, dict):
            return named
        name = str(named)
        if name in example_scenes():
            return example_scenes()[name].to_fields()
        file = self.path.parent / Path(name).name
        if not os.access(file, os.R_OK) or not file.is_file():  # is_file raises on too long a name
            raise InputError(
                f"scene '{name[:40]}' is neither an example nor a file beside the lesson. "
                f"{nearest(name[:40], example_scenes())}"
            )
        try:
            return parse_scene(read_bytes(file), file.name).to_fields()
        except InputError as error:
            raise InputError(f"{error}. Mend the scene file, or save it again from the board") from None


@dataclass
class Folder:
    lessons: dict[str, LessonFile]  # by file name without its suffix
    course_file: YamlFile | None = None
    order: list[str] | None = None  # the lessons that its course.yaml chooses


def read_folder(folder: Path) -> Folder:
    """Read again whenever a file in it changes, so that a lesson can be written with the app open."""
    try:
        with os.scandir(folder) as entries:
            return _read_folder(folder, tuple(sorted(map(_stamp, entries))))
    except OSError as error:
        raise InputError(f"the folder of lessons cannot be read: {error.strerror}") from None


def _stamp(entry: os.DirEntry[str]) -> tuple[str, int, int]:
    try:
        return entry.name, entry.stat().st_mtime_ns, entry.stat().st_size
    except OSError:  # a link that leads nowhere
        return entry.name, 0, 0


@functools.lru_cache(4)
def _read_folder(path: Path, stamps: tuple[tuple[str, int, int], ...]) -> Folder:
    folder = Folder({})
    for file in (path / name for name, *_ in stamps if not name.startswith(".")):
        if file.suffix.lower() not in _SUFFIXES:
            continue
        if file.stem.lower() == "course" and not _has_steps(listing := YamlFile(file)):
            order = None if listing.mistakes else listing.validated(_Order, listing.fields)
            folder.course_file, folder.order = (
                listing,
                [*map(_without_suffix, order.lessons)] if order else None,
            )
        else:
            folder.lessons[file.stem] = LessonFile(file)
    return folder


def _has_steps(file: YamlFile) -> bool:
    return isinstance(file.fields, dict) and "steps" in file.fields


def _without_suffix(name: str) -> str:
    return Path(name).stem if name.lower().endswith(_SUFFIXES) else name

"""The scenes that ship with the app."""

import functools

from yolo_viz.errors import InputError
from yolo_viz.runtime.paths import ASSETS
from yolo_viz.scene.model import Scene, load_scene


@functools.cache
def example_scenes() -> dict[str, Scene]:
    """By name, in the order of the numbers that their files start with."""
    return {
        path.stem.partition("-")[2]: load_scene(path) for path in sorted((ASSETS / "scenes").glob("*.json"))
    }


def example_scene(name: str = "three-shapes") -> Scene:
    if name not in example_scenes():
        raise InputError(f"no example is called '{name}'; there are {', '.join(example_scenes())}")
    return example_scenes()[name]

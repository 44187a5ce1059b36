"""Pick the scene: an example, the board's, a file, or an image of a data set."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from yolo_viz import limits
from yolo_viz.checks.encoder.probes import revealing_scenes
from yolo_viz.checks.encoder.setup import PAPER_GRID, grid_of
from yolo_viz.datasets import names
from yolo_viz.datasets.scenes import image_scene
from yolo_viz.errors import InputError
from yolo_viz.io.json_files import validate
from yolo_viz.layouts.layout import Layout
from yolo_viz.scene.examples import example_scenes
from yolo_viz.scene.model import Scene, parse_scene
from yolo_viz.ui.board import board_scene
from yolo_viz.ui.dataset_picker import pick_dataset
from yolo_viz.ui.encoder.uploads import kept_upload

_REVEALING = "every-mistake-shows"
_CLASSES = ("bird", "car", "cat", "dog", "horse")
_IMAGES_LISTED = 2000
_KEPT: dict[str, Any] = {"persist_state": "session"}
_COMPACT: dict[str, Any] = {"label_visibility": "collapsed", **_KEPT}


class Picked(NamedTuple):
    scene: Scene
    is_numbered: bool = True  # whether its order of classes is the one that an encoder must use


def pick_scene(bar: DeltaGenerator, below: DeltaGenerator, layout: Layout) -> Picked | None:
    """The controls go in `bar`, and what does not fit there in `below`. None while there is no scene."""
    sources = ["Example", "Board", "File", "Data set"]
    bar.markdown("**Scene**", width="content")
    source = bar.segmented_control(
        "Scene", sources, default="Example", required=True, key="encoder_source", **_COMPACT
    )
    choice = bar.container(horizontal=True, vertical_alignment="center", width="content")
    settings = bar.popover("Grid and classes")
    hint = "as in the scene"
    grid = settings.number_input(
        "Grid",
        1,
        limits.GRID,
        None,
        key="encoder_grid",
        placeholder=hint,
        disabled=bool(layout.strides),
        **_KEPT,
    )
    count = settings.number_input(
        "Number of classes", 1, limits.CLASSES, None, key="encoder_classes", placeholder=hint, **_KEPT
    )
    typed = settings.text_input(
        "Class names in your order, with commas", key="encoder_class_names", placeholder=hint, **_KEPT
    )
    own_names = [name.strip() for name in typed.split(",") if name.strip()]

    is_numbered = True
    if source == "Example":
        with choice:
            scene: Scene | None = _example(grid, own_names or _CLASSES, count, layout)
    elif source == "Board":
        with below:
            scene = board_scene()
    elif source == "File":
        with choice:
            upload = kept_upload("encoder_scene_file", "Scene file", ["json"])
        if upload is None:
            below.info('Upload a scene file: JSON with "width", "height", "classes", "grid" and "boxes".')
        scene = parse_scene(*upload) if upload else None
    else:
        with below:
            scene, is_numbered = _dataset_image(choice) or (None, True)
    if scene is None:
        return None

    if own_names:
        scene = _with_classes(scene, own_names)
    fields = {name: getattr(scene, name) for name in ("width", "height", "boxes", "picture")}
    fields |= {
        "grid": grid or grid_of(scene),
        "classes": _with_count(scene.classes, count),
        "boxes_per_cell": 1,
    }
    scene = validate(Scene, fields, "the scene")
    with settings:
        offer_scene(scene, "Download this scene", "encoder_scene_download")
    return Picked(scene, is_numbered or bool(own_names))


def offer_scene(scene: Scene, label: str, key: str) -> None:
    st.download_button(label, scene.to_json, "scene.json", "application/json", key, on_click="ignore")


def _with_classes(scene: Scene, classes: Sequence[str]) -> Scene:
    """Each box keeps the name of its class."""
    boxes = [{"xyxy": box.xyxy, "class": scene.classes[box.class_index]} for box in scene.boxes]
    if missing := sorted({box["class"] for box in boxes} - set(classes), key=str):
        raise InputError(f"the class names lack '{missing[0]}', which a box of this scene has")
    fields = {"width": scene.width, "height": scene.height, "picture": scene.picture, "grid": grid_of(scene)}
    return validate(
        Scene, fields | {"classes": classes, "boxes": boxes, "boxes_per_cell": 1}, "the class names"
    )


def _with_count(classes: Sequence[str], count: int | None) -> tuple[str, ...]:
    return (*classes, *map(str, range(len(classes), count or 0)))[:count]


def _example(grid: int | None, classes: Sequence[str], count: int | None, layout: Layout) -> Scene:
    examples = {name: scene for name, scene in example_scenes().items() if scene.family.grid_kind == "cells"}
    name = st.selectbox(
        "Example",
        [_REVEALING, *examples],
        format_func=lambda name: name.replace("-", " ").capitalize(),
        key="encoder_example",
        width=200,
        **_COMPACT,
    )
    return examples.get(name) or revealing_scenes(_with_count(classes, count), grid or PAPER_GRID, layout)[0]


def _name_first(key: str) -> str:
    """A long folder would fill the box, and make all the images look alike."""
    return f"{names.base(key)} in {names.folder(key)}" if "/" in key else key


def _dataset_image(choice: DeltaGenerator) -> Picked | None:
    dataset = pick_dataset("encoder_dataset")
    if dataset is None:
        return None
    key = choice.selectbox(
        "Image",
        dataset.keys[:_IMAGES_LISTED],
        accept_new_options=len(dataset.keys) > _IMAGES_LISTED,  # the rest are typed in full
        format_func=_name_first,
        key=f"encoder_image/{dataset.source.name}",
        width=230,
        **_COMPACT,
    )
    if key not in dataset.index_of:
        raise InputError(f"the set has no image '{key}'" if key else "the set has no image that opens")
    # Indices in label files are an encoder's own. Bare names, and ids such as COCO's, leave it a choice.
    numbers, classes = dataset.class_numbers, dataset.classes
    is_numbered = (
        not classes or numbers == tuple(range(len(classes))) or tuple(map(str, numbers or ())) == classes
    )
    scene = image_scene(dataset, dataset.image(dataset.index_of[key]), own_numbers=is_numbered)
    if is_numbered:
        return Picked(scene)
    return Picked(_with_classes(scene, [name[: limits.CLASS_NAME_LENGTH] for name in classes]), False)

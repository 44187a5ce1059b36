"""Put the board on a page. The browser owns its scene; Python only hands one over or asks for it."""

import functools
import hashlib
import secrets
from collections.abc import Sequence
from typing import Any

import streamlit as st

from yolo_viz import limits
from yolo_viz.families import FAMILIES
from yolo_viz.families.glossary import GLOSSARY
from yolo_viz.io.json_files import faults_named
from yolo_viz.io.plain_json import to_json
from yolo_viz.plots import palette
from yolo_viz.plots.panels import Mark, Row
from yolo_viz.runtime.paths import APP_ROOT
from yolo_viz.scene.changes import changed
from yolo_viz.scene.examples import example_scene, example_scenes
from yolo_viz.scene.model import Scene, parse_scene
from yolo_viz.scene.view import View
from yolo_viz.ui.routes import STATIC_URL
from yolo_viz.ui.widgets import input_errors_shown

_TWO_BOXES = "two-boxes"  # the example that compares IoU losses

# Addresses are relative to where the document was loaded from, as Streamlit's own are, so any sub-path works.
_LOADER = f"""
export default function (component) {{
  const loadedFrom = performance.getEntriesByType("navigation")[0].name;
  const module = import(new URL("{STATIC_URL}/main.js", loadedFrom));
  module.then((main) => main.mount(component));
  return () => module.then((main) => main.unmount(component));
}}
"""


def _mount(key: str, kind: str, **data: Any) -> Any:
    component = st.components.v2.component("board", js=_LOADER, isolate_styles=False)
    text = to_json({"kind": kind, "catalogue": _catalogue(), **data}).decode()
    return component(key=key, data=text, on_scene_change=lambda: None, on_leave_change=lambda: None)


def show_main_board(family: str | None = None) -> None:
    """The full board. Its scene lasts through reloads and page switches, and stands in the address.

    With `family`, a visitor who brings no link and has no scene of that family starts on its first example.
    """
    opening = _opening(_first_example(family))
    handed = st.session_state.get("handed_to_board")
    result = _mount("board", "main", family=family, opening=opening, examples=_examples(), handed=handed)
    if result.get("leave"):
        st.switch_page(APP_ROOT / "pages" / "lessons.py")


def show_lesson_board(outlines: dict[str, Any]) -> None:
    _mount("board_lessons", "lesson", lessons=outlines)


def show_overlap_board() -> None:
    """Two draggable boxes under IoU, GIoU, DIoU and CIoU."""
    _mount("board_overlap", "overlap", opening=_overlap())


def show_board(scene: Scene, key: str) -> None:
    """A scene's heatmaps, to look at. A new scene under the same key replaces it in place."""
    fields = scene.for_board()
    _mount(key, "embedded", handed={"scene": fields, "id": hashlib.sha256(to_json(fields)).hexdigest()})


def show_panels(scene: Scene, rows: Sequence[Row], outlines: Sequence[Mark], key: str) -> None:
    """The scene's picture with `outlines` over it, beside any maps."""
    _mount(
        key, "still", handed={"scene": scene.to_fields()}, frame={"rows": list(rows), "marks": list(outlines)}
    )


def open_on_board(scene: Scene, source: str = "", chosen: int | None = None) -> None:
    """Go to the board with this scene. What was there before stays one Undo away.

    `source` names its file. `chosen` is the index of a box to single out, with its cell in the inspector.
    """
    handed = _opening(scene, chosen) | {"source": source, "id": secrets.token_hex(8)}
    st.session_state["handed_to_board"] = handed
    st.switch_page(APP_ROOT / "pages" / "loss.py")


def board_scene(family: str = "v1") -> Scene | None:
    """The scene on this visitor's board, carried to `family` if it is of another.

    None until the browser has answered; then the page runs again.
    """
    text = _mount(f"board_scene_{family}", "reader").get("scene")
    if text is None:
        return None
    if not text:  # they have not been to the board yet
        return _first_example(family)
    with input_errors_shown(), faults_named("the board's scene"):
        scene = parse_scene(str(text).encode(), "the board's scene")
        if scene.family.name == family:
            return scene
        return changed(scene, {"loss": FAMILIES[family].default_loss}).scene
    return None


def _first_example(family: str | None) -> Scene:
    return next(scene for scene in example_scenes().values() if family in (None, scene.family.name))


def _opening(scene: Scene, chosen: int | None = None) -> dict[str, Any]:
    """The inspector starts on an object's centre, and moves to its best cell once the loss has answered."""
    if not scene.boxes:
        return {"scene": scene.for_board(), "view": View()}
    row, column = scene.family.grids(scene)[0].centre_cells(scene.boxes[chosen or 0].xyxy)
    view = View(object=chosen, cell=(row.item(), column.item()))
    return {"scene": scene.for_board(), "view": view, "follow": chosen or 0}


def _overlap() -> dict[str, Any]:
    return {"scene": example_scene(_TWO_BOXES).to_fields(), "view": View(mode="overlap")}


@functools.cache
def _examples() -> list[dict[str, Any]]:
    scenes = {name: scene for name, scene in example_scenes().items() if name != _TWO_BOXES}
    examples = [
        _opening(scene) | {"title": name.removeprefix(f"{scene.family.name}-").replace("-", " ")}
        for name, scene in scenes.items()
    ]
    return [*examples, _overlap() | {"title": "from IoU to CIoU"}]


@functools.cache
def _catalogue() -> dict[str, Any]:
    return {
        "families": {name: family.description() for name, family in FAMILIES.items()},
        "glossary": GLOSSARY,
        "colours": {"classes": palette.CLASS_COLOURS, "negative": palette.NEGATIVE, "fault": palette.FAULT},
        "limits": {"fileBytes": limits.FILE_BYTES},
        "view": View(),
    }

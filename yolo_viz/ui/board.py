"""Put the board on a page. The browser owns its scene; Python only hands one over or asks for it."""

import functools
import hashlib
import secrets
from collections.abc import Sequence
from typing import Any

import streamlit as st

from yolo_viz import limits
from yolo_viz.errors import InputError
from yolo_viz.families.catalogue import LOSSES, V1
from yolo_viz.geometry import Grid
from yolo_viz.io.plain_json import to_json
from yolo_viz.plots import palette
from yolo_viz.plots.panels import Mark, Row
from yolo_viz.runtime.paths import APP_ROOT
from yolo_viz.scene.examples import example_scene, example_scenes
from yolo_viz.scene.model import Scene, parse_scene
from yolo_viz.scene.view import View
from yolo_viz.ui.routes import STATIC_URL
from yolo_viz.ui.widgets import plain

_PAGES = {"v1": "loss", "v4": "anchors"}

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


def show_main_board(family: str) -> None:
    """The full board. Its scene lasts through reloads and page switches, and stands in the address."""
    examples = {
        name: _opening(scene) for name, scene in example_scenes().items() if scene.family.name == family
    }
    handed = st.session_state.get(f"handed_{family}")
    result = _mount(f"board_{family}", "main", family=family, examples=examples, handed=handed)
    if result.get("leave") in _PAGES:
        _switch_to(result["leave"])


def show_lesson_board(outlines: dict[str, Any]) -> None:
    _mount("board_lessons", "lesson", lessons=outlines)


def show_overlap_board() -> None:
    """Two draggable boxes under IoU, GIoU, DIoU and CIoU."""
    _mount("board_overlap", "overlap", handed=_opening(example_scene("two-boxes"), View(mode="overlap")))


def show_board(scene: Scene, key: str) -> None:
    """A scene's heatmaps, to look at. A new scene under the same key replaces it in place."""
    fields = scene.to_fields()
    _mount(key, "embedded", handed={"scene": fields, "id": hashlib.sha256(to_json(fields)).hexdigest()})


def show_panels(scene: Scene, rows: Sequence[Row], outlines: Sequence[Mark], key: str) -> None:
    """The scene's picture with `outlines` over it, beside any maps."""
    _mount(
        key, "still", handed={"scene": scene.to_fields()}, frame={"rows": list(rows), "marks": list(outlines)}
    )


def open_on_board(scene: Scene) -> None:
    """Go to the scene's board. What was there before stays one Undo away."""
    st.session_state[f"handed_{scene.family.name}"] = _opening(scene) | {"id": secrets.token_hex(8)}
    _switch_to(scene.family.name)


def board_scene(family: str = "v1") -> Scene | None:
    """The scene on this visitor's board. None until the browser has answered; then the page runs again."""
    text = _mount(f"board_scene_{family}", "reader", family=family).get("scene")
    if text is None:
        return None
    if not text:  # they have not been to that board yet
        return next(scene for scene in example_scenes().values() if scene.family.name == family)
    try:
        return parse_scene(str(text).encode(), "the board's scene")
    except InputError as error:
        st.error(plain(error))
        return None


def _switch_to(family: str) -> None:
    st.switch_page(APP_ROOT / "pages" / f"{_PAGES[family]}.py")


def _opening(scene: Scene, view: View | None = None) -> dict[str, Any]:
    """With no view given, the first object's cell is in the inspector."""
    return {"scene": scene.to_fields(), "view": view or View(cell=_first_cell(scene))}


def _first_cell(scene: Scene) -> tuple[int, int] | None:
    if not scene.boxes:
        return None
    size = (scene.width, scene.height)
    grid = Grid.v1(scene.grid, size) if scene.family is V1 else Grid.v4(scene.strides[0], size)
    row, column = grid.centre_cells(scene.boxes[0].xyxy)
    return row.item(), column.item()


@functools.cache
def _catalogue() -> dict[str, Any]:
    return {
        "families": {family.name: family.description() for family in LOSSES.values()},
        "colours": {
            "classes": palette.CLASS_COLOURS,
            "terms": palette.TERM_COLOURS,
            "negative": palette.NEGATIVE,
            "fault": palette.FAULT,
        },
        "limits": {
            "fileBytes": limits.FILE_BYTES,
            "grid": limits.GRID,
            "boxesPerCell": limits.BOXES_PER_CELL,
        },
        "view": View(),
    }

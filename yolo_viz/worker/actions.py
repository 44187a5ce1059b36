"""What the board can ask for. These run in the worker, keep no state, and take and give bytes."""

import gc
import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import tensorflow as tf
from pydantic import Field

from yolo_viz.board.evaluation import descend, evaluate
from yolo_viz.board.exports import html_report, tensors_npz
from yolo_viz.board.frame import frame_of
from yolo_viz.board.prediction_layouts import layout_choices
from yolo_viz.errors import InputError
from yolo_viz.families.tensors.compiled import compile_from_now_on
from yolo_viz.io.json_files import faults_named, parse_json, read_bytes, validate
from yolo_viz.io.plain_json import to_json
from yolo_viz.io.stored import Stored
from yolo_viz.layouts.layout import parse_layout
from yolo_viz.layouts.predictions import with_prediction_file
from yolo_viz.lessons.cards import lesson_card, runs_descent, without_verdicts
from yolo_viz.lessons.look_ahead import look_ahead
from yolo_viz.networks.shipped import check_fits
from yolo_viz.plots.heatmaps import heatmap_fields
from yolo_viz.plots.panels import Row, panels_of
from yolo_viz.scene.changes import Changed, changed, with_photo
from yolo_viz.scene.examples import example_scene, example_scenes
from yolo_viz.scene.links import link_text
from yolo_viz.scene.model import Scene, parse_scene
from yolo_viz.scene.view import View
from yolo_viz.worker.lanes import Lane
from yolo_viz.worker.opening import opened

_LIGHT_VALUES = 60_000  # a scene of this weight takes a few milliseconds


class Request(Stored):
    """The first line of a request's body. The rest of the body is an uploaded file, if there is one."""

    scene: Scene = Scene()
    view: View = View()
    steps: int = Field(0, ge=0, le=20)  # of descent, before drawing
    rate: float | None = Field(None, gt=0, le=100)
    change: dict[str, Any] = {}  # of the scene's settings
    ink: str = Field("#000000", pattern="^#[0-9a-f]{6}$")
    file_name: str = Field("upload", max_length=300)
    layout: str = Field("", max_length=20_000)  # the text of a layout file, for a prediction
    image: int = Field(0, ge=0)  # of a prediction's batch
    held: bool = False  # a live class has not revealed the step's answer yet


def answer(
    action: str, line: bytes, lane: Lane = Lane.HEAVY, upload: Path = Path(os.devnull)
) -> bytes | Lane:
    """The reply, or the lane that the work belongs in if that is a slower one than `lane`."""
    fields = parse_json(line, "the board")
    if isinstance(fields, dict) and "scene" in fields:  # apart, so that its errors name the scene's fields
        fields["scene"] = validate(Scene, fields["scene"], "this scene")
    request = validate(Request, fields, "the board")
    if action not in _ACTIONS:
        raise InputError("the board asked for something unknown; reload the page")
    if (needed := _lane_for(action, request)) > lane:
        return needed
    with faults_named("the changed scene"):
        result = _ACTIONS[action](request, upload)
    return result if isinstance(result, bytes) else to_json(result)


def _lane_for(action: str, request: Request) -> Lane:
    scene = request.scene
    if scene.box_cell_values > _LIGHT_VALUES:
        return Lane.HEAVY
    repeats = request.steps or request.view.mode in ("compare", "families") or runs_descent(request.view)
    return Lane.BRISK if action != "frame" or _is_by_model(scene) or repeats else Lane.LIGHT


def _frame(request: Request, _: Path) -> dict[str, Any]:
    scene = request.scene
    if request.steps:
        scene = descend(scene, request.steps, request.rate, packed=True)
    frame = frame_of(scene, request.view)
    reply = {"rows": frame.rows, "marks": frame.marks, "link": link_text(scene, frame.view), **frame.drawing}
    if request.steps:
        reply["prediction"] = scene.prediction
    if frame.view.lesson:
        reply["card"], reply["rows"] = lesson_card(scene, frame, request.held)
        look_ahead(frame.view)
        if reply["card"].choices and not reply["card"].done:
            reply = without_verdicts(reply, frame.view)
    return reply


def _told(change: Changed) -> dict[str, Any]:
    scene, notices = change.scene, list(change.notices)
    if _is_by_model(scene):
        try:
            check_fits(scene)
        except InputError as error:
            scene = scene.replace(recipe=scene.recipe.replace(source="near"))
            notices.append(f"The prediction is now a generated one, because {error}.")
    return {"scene": scene.for_board(), "notices": notices}


def _is_by_model(scene: Scene) -> bool:
    return scene.recipe.source == "model" and scene.prediction is None


def _figure(request: Request, _: Path) -> dict[str, Any]:
    rows = frame_of(request.scene, request.view).rows
    chosen = [panel for panel in panels_of(rows) if panel.name == request.view.map]
    if not chosen:
        raise InputError("that map is no longer shown")
    return heatmap_fields([Row("", [*chosen])], ink=request.ink)


def _open_prediction(request: Request, upload: Path) -> bytes:
    layout = None
    if request.layout:
        given = parse_layout(request.layout.encode(errors="replace"), "the layout", "prediction")
        layout = given.replace(batch_index=request.image)
    return opened(partial(with_prediction_file, request.scene, name=request.file_name, layout=layout), upload)


_ACTIONS: dict[str, Callable[[Request, Path], Any]] = {
    "frame": _frame,
    "figure": _figure,
    "open-scene": lambda request, upload: opened(partial(parse_scene, name=request.file_name), upload),
    "open-photo": lambda request, upload: _told(with_photo(request.scene, upload, request.file_name)),
    "prediction-layouts": lambda request, upload: layout_choices(
        request.scene, read_bytes(upload), request.file_name
    ),
    "open-prediction": _open_prediction,
    "change": lambda request, _: _told(changed(request.scene, request.change)),
    "save-scene": lambda request, _: request.scene.to_json().encode(),
    "tensors": lambda request, _: tensors_npz(evaluate(request.scene)),
    "report": lambda request, _: html_report(evaluate(request.scene)).encode(),
}


def prepare() -> None:
    tf.config.threading.set_intra_op_parallelism_threads(1)  # so that one heavy scene takes one core at most
    sys.setswitchinterval(0.001)  # and so that its Python hands over quickly to a light one's
    compile_from_now_on()
    evaluate(example_scene())
    gc.freeze()  # a full collection over TensorFlow's objects would stall an edit for 100 ms


def warm_up() -> None:
    """Trace the other graphs before anyone needs them."""
    one_of_each = {scene.family: scene for scene in reversed(example_scenes().values())}
    for view in (View(), View(mode="gradients")):
        for scene in reversed(one_of_each.values()):
            frame_of(scene, view)
    frame_of(example_scene("two-boxes"), View(mode="overlap"))
    gc.freeze()

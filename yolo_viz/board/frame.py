"""The stateless heart of the board: from a scene and a view to everything that is drawn."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from yolo_viz.board.comparisons import compare
from yolo_viz.board.detect import detection_of
from yolo_viz.board.detect_view import moves_of, stage_of
from yolo_viz.board.evaluation import evaluate
from yolo_viz.board.inspection import inspection_of
from yolo_viz.board.overlap import Overlap, compare_overlaps
from yolo_viz.board.side_by_side import side_by_side
from yolo_viz.families.tensors.presenter import Presenter, present
from yolo_viz.plots.panels import Mark, Row
from yolo_viz.scene.model import Scene
from yolo_viz.scene.view import View


@dataclass
class Frame:
    view: View
    rows: list[Row]
    marks: list[Mark]
    origin: Presenter | Overlap = field(repr=False)
    drawing: dict[str, Any] = field(default_factory=dict)  # what else the board needs, ready for JSON


def frame_of(scene: Scene, view: View) -> Frame:
    view = view.within(scene)
    if view.mode == "overlap":
        overlap = compare_overlaps(scene)
        return Frame(view, overlap.rows(), overlap.marks(view.map), overlap)
    evaluation = evaluate(scene)
    presenter = inspected = present(evaluation, view)
    told: dict[str, Any] = {}
    if view.mode == "gradients":
        rows, marks = presenter.gradient_rows(), presenter.gradient_arrows()
    elif view.mode == "compare":
        comparison = compare(scene, evaluation.prediction, view)
        rows, marks, inspected = comparison.rows, [], comparison.clicked
    elif view.mode == "families":
        rows, marks = side_by_side(evaluation, view.object), []
    elif view.mode == "detect":
        detection = detection_of(evaluation, view.threshold, view.nms)
        stage = stage_of(detection, view)
        rows, marks = stage.rows, stage.marks
        told["detect"] = {"caption": stage.caption, "moves": moves_of(detection)}
    else:
        rows, marks = presenter.rows(), presenter.marks()
    predicted = presenter.predicted()
    drawing = told | {
        "caption": scene.caption,
        "focus": view.caption(scene),
        "stale": scene.staleness,
        "total": evaluation.total,
        "terms": evaluation.terms,
        "flags": presenter.flags(),
        "places": presenter.best_places(),
        "predicted": predicted.xyxy.round(1),
        "answering": np.argwhere(predicted.answering),
    }
    if view.cell or view.map == "total":
        drawing["inspection"] = inspection_of(inspected, rows, predicted)
    return Frame(view, rows, marks, presenter, drawing)

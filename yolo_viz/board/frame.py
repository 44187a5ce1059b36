"""The stateless heart of the board: from a scene and a view to everything that is drawn."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from yolo_viz.board.comparisons import original_beside_mended
from yolo_viz.board.evaluation import evaluate
from yolo_viz.board.overlap import Overlap, compare_overlaps
from yolo_viz.board.presenters import present
from yolo_viz.families.presenter import Presenter
from yolo_viz.plots.panels import Explanation, Mark, Row
from yolo_viz.scene.model import Scene
from yolo_viz.scene.view import View

_MOST_LINES = 12  # of one term in the inspector


@dataclass
class Source:
    map: str
    place: str  # file and line
    code: str


@dataclass
class Inspection:
    terms: list[Explanation]
    sources: list[Source]
    confidence: np.ndarray  # [box]: the cell's prediction, for editing by hand
    classes: np.ndarray  # [box or 1, class]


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
        return Frame(view, overlap.rows(), overlap.marks(), overlap)
    evaluation = evaluate(scene)
    presenter = present(evaluation, view)
    if view.mode == "gradients":
        rows, marks = presenter.gradient_rows(), presenter.gradient_arrows()
    elif view.mode == "compare":
        rows, marks = original_beside_mended(evaluation, view), []
    else:
        rows, marks = presenter.rows(), presenter.marks()
    predicted = presenter.predicted()
    drawing = {
        "total": evaluation.total,
        "terms": evaluation.terms,
        "flags": presenter.flags(),
        "predicted": predicted.xyxy.round(1),
        "answering": np.argwhere(predicted.answering),
    }
    if view.cell:
        terms = [_shortened(term) for term in presenter.explain(*view.cell)]
        sources = _sources(presenter, view.map)
        drawing["inspection"] = Inspection(
            terms, sources, predicted.confidence[view.cell], predicted.classes[view.cell]
        )
    return Frame(view, rows, marks, presenter, drawing)


def _shortened(term: Explanation) -> Explanation:
    if len(term.lines) > _MOST_LINES:
        term.lines[_MOST_LINES:] = [f"and {len(term.lines) - _MOST_LINES} more"]
    return term


def _sources(presenter: Presenter, first: str | None) -> list[Source]:
    names = dict.fromkeys([first or "", *presenter.scene.family.weights])
    return [_source(name, function) for name in names for function in presenter.sources.get(name, [])]


@functools.cache
def _source(name: str, function: Callable[..., Any]) -> Source:
    lines, start = inspect.getsourcelines(function)
    return Source(name, f"{function.__module__.replace('.', '/')}.py:{start}", "".join(lines))

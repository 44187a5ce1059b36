"""What the inspector says of one cell, and the source of the map that was clicked."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from yolo_viz.families.tensors.presenter import Predicted, Presenter
from yolo_viz.plots.panels import Explanation, Item, Panel, Row, number, panels_of

_MOST_LINES = 12  # of one term


@dataclass
class Source:
    map: str
    place: str  # file and line
    code: str


@dataclass
class Inspection:
    title: str  # whose numbers these are
    sources: list[Source]
    clicked: Explanation | None = None  # the total, or a map that is not a term
    terms: list[Explanation] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)
    confidence: np.ndarray | None = None  # [slot]: the cell's prediction, for editing by hand
    classes: np.ndarray | None = None  # [slot or 1, class]


def inspection_of(presenter: Presenter, rows: list[Row], predicted: Predicted) -> Inspection:
    focus, terms = presenter.focus, presenter.family.terms
    names = dict.fromkeys([focus.map or "", *terms])
    sources = [_source(name, function) for name in names for function in presenter.sources.get(name, [])]
    inspection = Inspection(presenter.settings.caption, sources)
    if focus.map == "total":
        inspection.clicked = _total(presenter)
    if focus.cell is None:
        return inspection
    inspection.terms = [_shortened(term) for term in presenter.explain(*focus.cell)]
    inspection.items = presenter.details(*focus.cell)
    inspection.confidence = None if predicted.confidence is None else predicted.confidence[focus.cell]
    inspection.classes = predicted.classes[focus.cell]
    for panel in panels_of(rows):
        if panel.name == focus.map and panel.name not in terms and panel.scale in (None, focus.scale):
            inspection.clicked = _map_value(presenter, panel, focus.cell)
    return inspection


def _total(presenter: Presenter) -> Explanation:
    result = presenter.result
    line = f"{' + '.join(map(number, result.terms.values()))} = {number(result.total)}"
    return Explanation("total", presenter.formula("total"), [line], result.total)


def _map_value(presenter: Presenter, panel: Panel, cell: tuple[int, int]) -> Explanation:
    values, names = panel.values[cell].tolist(), ["", *(panel.categories or ())]
    texts = [names[int(value)] or "none" if panel.categories else number(value) for value in values]
    lines = (
        [f"{panel.strip} {strip}: {text}" for strip, text in enumerate(texts)] if len(values) > 1 else texts
    )
    formula = presenter.formula(panel.name) if panel.name in presenter.sources else panel.symbol
    return Explanation(panel.name, formula, [*lines, panel.note], max(values, key=abs), panel.colour)


def _shortened(term: Explanation) -> Explanation:
    if len(term.lines) > _MOST_LINES:
        term.lines[_MOST_LINES:] = [f"and {len(term.lines) - _MOST_LINES} more"]
    return term


@functools.cache
def _source(name: str, function: Callable[..., Any]) -> Source:
    lines, start = inspect.getsourcelines(function)
    return Source(name, f"{function.__module__.replace('.', '/')}.py:{start}", "".join(lines))

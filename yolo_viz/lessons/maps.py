"""The maps that a step asks for: the board's own, and a few that only lessons need."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from yolo_viz.board.frame import Frame
from yolo_viz.families.tensors.presenter import Presenter
from yolo_viz.lessons.focal import balance_of
from yolo_viz.lessons.templates import NoValueError
from yolo_viz.lessons.yaml_files import nearest
from yolo_viz.plots import palette
from yolo_viz.plots.panels import Bars, Item, Panel, Row, Table, panels_of
from yolo_viz.scene.view import View

_MOST_CHANNELS = 100


def _vector(presenter: Presenter, view: View) -> list[Item]:
    """The inspected cell's raw output, each value with its meaning."""
    row, column = _inspected(presenter)
    names = presenter.targets.channel_names(view.scale)
    values = presenter.result.prediction[view.scale][row, column].ravel().tolist()
    lines = [
        [str(index), name, f"{value:.2f}".replace("-", "−")]
        for index, (name, value) in enumerate(zip(names, values, strict=True))
    ]
    header = ["channel", f"in row {row}, column {column}", "value"]
    return [Table("One cell's output", header, lines[:_MOST_CHANNELS])]


def _histograms(presenter: Presenter, _: View) -> list[Item]:
    return [item for item in presenter.details(*_inspected(presenter)) if isinstance(item, Bars)]


def _inspected(presenter: Presenter) -> tuple[int, int]:
    return presenter.focus.cell or (0, 0)


def _log_loss(presenter: Presenter, view: View) -> list[Item]:
    costs = balance_of(presenter.predicted(), view.gamma).log.each
    note = "−ln p, where p is the probability that the box gave to the right answer: object, or background."
    return [presenter.panel("log_loss", "Log loss", costs, palette.POSITIVE, note, total=float(costs.sum()))]


def _focal_loss(presenter: Presenter, view: View) -> list[Item]:
    costs = balance_of(presenter.predicted(), view.gamma).focal.each
    note = "The log loss times (1 − p)^γ, so that answers which are nearly right cost almost nothing."
    return [presenter.panel("focal", "Focal loss", costs, palette.POSITIVE, note, total=float(costs.sum()))]


def _balance(presenter: Presenter, view: View) -> list[Item]:
    weight = presenter.settings.term_weights.get("noobject", 1.0)
    log, focal = balance_of(presenter.predicted(), view.gamma)
    ways = {
        "log loss": log,
        f"background × {weight:g}": log._replace(background=weight * log.background),
        f"focal, γ = {view.gamma:g}": focal,
    }
    rows = [
        [name, f"{way.objects:.3f}", f"{way.background:.3f}", f"{way.share:.0%}"]
        for name, way in ways.items()
    ]
    return [Table("Who pays", ["loss", "objects", "background", "its share"], rows)]


_EXTRAS: dict[str, Callable[[Presenter, View], list[Item]]] = {
    "vector": _vector,
    "histograms": _histograms,
    "log_loss": _log_loss,
    "focal": _focal_loss,
    "balance": _balance,
}


def chosen_rows(names: list[str], frame: Frame) -> list[Row]:
    """A heatmap goes by its name, a chart by its kind, and tables as `table`, `table_2` and so on."""
    shown: dict[str, list[Item]] = {}
    for item in (item for row in frame.rows for item in row.items):
        shown.setdefault(item.name if isinstance(item, Panel) else item.kind, []).append(item)
    for number, table in enumerate(shown.pop("table", []), start=1):
        shown["table" if number == 1 else f"table_{number}"] = [table]
    presenter = frame.origin if isinstance(frame.origin, Presenter) else None
    items = []
    for name in names:
        if name in shown:
            items += shown[name]
        elif presenter and name in _EXTRAS:
            items += _EXTRAS[name](presenter, frame.view)
        else:
            known = [*shown, *(_EXTRAS if presenter else ())]
            raise NoValueError(f"no map is called '{name}'. {nearest(name, known)}")
    return _in_rows(items)


def _in_rows(items: list[Item]) -> list[Row]:
    maps = [
        item if isinstance(item, Panel) else replace(item, span=1) for item in items if item.kind != "table"
    ]
    across = 2 if len(maps) == 4 else max(1, min(len(maps), 3))
    rows = [Row("", maps[start : start + across]) for start in range(0, len(maps), across)]
    return rows + [Row("", [replace(item, span=across)]) for item in items if isinstance(item, Table)]


def on_scales_of(opening: list[Row], rows: list[Row]) -> list[Row]:
    """No colour scale shrinks below the opening one, so that a cost which falls is seen to fade."""
    highs = {panel.name: panel.high for panel in panels_of(opening) if panel.values.any()}

    def scaled(item: Item) -> Item:
        if not isinstance(item, Panel):
            return item
        return replace(item, high=max(item.high, highs.get(item.name, 0)))

    return [Row(row.title, [scaled(item) for item in row.items]) for row in rows]


def emptied(rows: list[Row]) -> list[Row]:
    """The same layout with nothing in it, because the maps would give a question's answer away."""

    def empty(item: Item) -> Panel | Table:
        if isinstance(item, Panel):
            return replace(
                item, values=np.zeros_like(item.values), high=1, total=None, classes=None, marks=None
            )
        if isinstance(item, Table):
            return replace(item, rows=[[""] * len(row) for row in item.rows], note="", highlighted=[])
        return Panel(item.kind, item.title, np.zeros((1, 1)), palette.MASK)

    return [Row(row.title, [empty(item) for item in row.items]) for row in rows]

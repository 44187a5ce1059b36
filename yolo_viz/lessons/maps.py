"""The maps that a step asks for: the board's own, and a few that only lessons need."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from yolo_viz.board.frame import Frame
from yolo_viz.families.presenter import Presenter
from yolo_viz.lessons.focal import balance_of
from yolo_viz.lessons.templates import WritingError
from yolo_viz.lessons.yaml_files import nearest
from yolo_viz.plots import palette
from yolo_viz.plots.panels import Panel, Row, Table


def _log_loss(presenter: Presenter) -> Panel:
    costs = balance_of(presenter.predicted(), 0).log
    note = "−ln of the probability that each box gave to the right answer: object, or background."
    return Panel("log_loss", "log loss", costs.each, palette.POSITIVE, note, total=float(costs.each.sum()))


def _focal_loss(presenter: Presenter) -> Panel:
    gamma = presenter.view.gamma
    costs = balance_of(presenter.predicted(), gamma).focal
    note = "The log loss times (1 − p)^γ, where p is the probability given to the right answer."
    return Panel("focal", "focal loss", costs.each, palette.POSITIVE, note, total=float(costs.each.sum()))


def _balance(presenter: Presenter) -> Table:
    gamma, weight = presenter.view.gamma, presenter.scene.term_weights.get("noobject", 1.0)
    log, focal = balance_of(presenter.predicted(), gamma)
    ways = {
        "log loss": log,
        f"background × {weight:g}": log._replace(background=weight * log.background),
        f"focal, γ = {gamma:g}": focal,
    }
    rows = [
        [name, f"{way.objects:.3f}", f"{way.background:.3f}", f"{way.share:.0%}"]
        for name, way in ways.items()
    ]
    return Table("Who pays", ["", "objects", "background", "its share"], rows)


_EXTRAS: dict[str, Callable[[Presenter], Panel | Table]] = {
    "log_loss": _log_loss,
    "focal": _focal_loss,
    "balance": _balance,
}


def chosen_rows(names: list[str], frame: Frame) -> list[Row]:
    shown: dict[str, list[Any]] = {}
    for item in (item for row in frame.rows for item in row.items):
        shown.setdefault("table" if isinstance(item, Table) else item.name, []).append(item)
    extras = _EXTRAS if isinstance(frame.origin, Presenter) else {}
    items = []
    for name in names:
        if name in shown:
            items += shown[name]
        elif name in extras and isinstance(frame.origin, Presenter):
            items.append(extras[name](frame.origin))
        else:
            raise WritingError(f"no map is called '{name}'. {nearest(name, [*shown, *extras])}")
    return _in_rows(items)


def _in_rows(items: list[Any]) -> list[Row]:
    maps = [item for item in items if not isinstance(item, Table)]
    across = max(1, min(len(maps), 2 if len(maps) <= 4 else 4))
    rows = [Row("", maps[start : start + across]) for start in range(0, len(maps), across)]
    return rows + [Row("", [replace(item, span=across)]) for item in items if isinstance(item, Table)]


def emptied(rows: list[Row]) -> list[Row]:
    """The same layout with nothing in it, because the maps would give a question's answer away."""

    def empty(item: Any) -> Panel | Table:
        if isinstance(item, Panel):
            return replace(
                item, values=np.zeros_like(item.values), high=1, total=None, classes=None, marks=None
            )
        if isinstance(item, Table):
            return replace(item, rows=[[""] * len(row) for row in item.rows], note="")
        return Panel(item.name, item.title, np.zeros((1, 1)), palette.MASK)

    return [Row(row.title, [empty(item) for item in row.items]) for row in rows]

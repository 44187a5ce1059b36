"""Panels as one Plotly figure. Built as a plain dict, which is many times quicker than Plotly's objects."""

import html
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from yolo_viz.plots import palette
from yolo_viz.plots.panels import Panel, Row, number, panels_of

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_MOST_LABELLED = 600  # values in one map; beyond this the numbers are too small to read
_STRONGEST_FILL = 0.7  # dark and light text both stay legible on it
_ROW_PIXELS = 330


def heatmap_figure(rows: Sequence[Row], title: str = "") -> Figure:
    from plotly.graph_objects import Figure

    return Figure(heatmap_fields(rows, title))


def heatmap_fields(rows: Sequence[Row], title: str = "", ink: str = "#22262e") -> dict[str, Any]:
    grid = [panels for row in rows if (panels := panels_of([row]))]
    width, height = 1 / max(map(len, grid)), 1 / len(grid)
    layout: dict[str, Any] = {
        "title": {"text": html.escape(title)},
        "height": _ROW_PIXELS * len(grid) + 60,
        "margin": {"l": 40, "r": 20, "t": 50 if title else 10, "b": 10},
        "plot_bgcolor": "rgba(0,0,0,0)",
        "annotations": [],
    }
    traces: list[dict[str, Any]] = []
    for down, panels in enumerate(grid):
        for across, panel in enumerate(panels):
            axis = str(len(traces) + 1) if traces else ""
            x = [across * width + 0.03 * width, (across + 0.76) * width]
            y = [max(0.0, 1 - (down + 0.9) * height), 1 - (down + 0.12) * height]
            traces.append(_trace(panel, x, y, ink) | {"xaxis": f"x{axis}", "yaxis": f"y{axis}"})
            cells_down, cells_across, _ = panel.values.shape
            layout[f"xaxis{axis}"] = _axis(cells_across, x, f"y{axis}") | {
                "range": [-0.5, cells_across - 0.5]
            }
            layout[f"yaxis{axis}"] = _axis(cells_down, y, f"x{axis}") | {"range": [cells_down - 0.5, -0.5]}
            layout["annotations"].append(_heading(panel, x, y))
    return {"data": traces, "layout": layout}


def _trace(panel: Panel, x: list[float], y: list[float], ink: str) -> dict[str, Any]:
    rows, columns, strips = panel.values.shape
    values = panel.values.transpose(0, 2, 1).reshape(rows * strips, columns)
    shown = (values != 0) & np.isfinite(values)
    places = [[f"row {row}" + (f", {panel.strip} {strip}" if strips > 1 else "")] * columns
              for row in range(rows) for strip in range(strips)]  # fmt: skip
    zero_to_high = [[0, palette.tint(panel.colour, 0.06)], [1, palette.tint(panel.colour, _STRONGEST_FILL)]]
    signed = [
        [0, palette.tint(palette.NEGATIVE, _STRONGEST_FILL)],
        [0.5, palette.tint(palette.MASK, 0.06)],
        zero_to_high[1],
    ]
    bar = {"x": x[1], "xpad": 4, "y": y[0], "yanchor": "bottom", "len": y[1] - y[0], "thickness": 8}
    trace = {
        "type": "heatmap",
        "name": panel.name,
        "z": np.ma.masked_array(values, ~shown).tolist(),
        "y0": -0.5 + 0.5 / strips,
        "dy": 1 / strips,
        "zmin": panel.low,
        "zmax": panel.high,
        "colorscale": signed if panel.low < 0 else zero_to_high,
        "colorbar": bar,
        "customdata": places,
        "hoverongaps": False,
        "hovertemplate": "%{customdata}, column %{x}<br>%{z:.5g}<extra></extra>",
    }
    if panel.categories:
        count, colours = len(panel.categories), [palette.tint(c, 1) for c in panel.categories.values()]
        steps = [[(index + end) / count, colour] for index, colour in enumerate(colours) for end in (0, 1)]
        key = {"tickvals": list(range(1, count + 1)), "ticktext": [*panel.categories], "tickangle": 90}
        return trace | {"zmin": 0.5, "zmax": count + 0.5, "colorscale": steps, "colorbar": bar | key}
    if values.size <= _MOST_LABELLED:
        text = [[number(value) if value else "" for value in line] for line in values.tolist()]
        trace |= {"text": text, "texttemplate": "%{text}", "textfont": {"color": ink}}
    return trace


def _axis(cells: int, domain: list[float], anchor: str) -> dict[str, Any]:
    lines = {
        "tickvals": [cell + 0.5 for cell in range(cells)],
        "showgrid": True,
        "gridcolor": palette.tint(palette.MASK, 0.3),
    }
    frame = {
        "showline": True,
        "mirror": True,
        "linecolor": palette.MASK,
        "showgrid": False,
        "zeroline": False,
    }
    return {"domain": domain, "anchor": anchor, "dtick": -(-cells // 14), "minor": lines, **frame}


def _heading(panel: Panel, x: list[float], y: list[float]) -> dict[str, Any]:
    total = "" if panel.total is None else f"  {panel.total:.3f}"
    place = {"xref": "paper", "yref": "paper", "x": x[0], "y": y[1], "xanchor": "left", "yanchor": "bottom"}
    return {
        "text": f"<b>{html.escape(panel.title)}</b> {html.escape(panel.name)}{total}",
        "showarrow": False,
        **place,
    }

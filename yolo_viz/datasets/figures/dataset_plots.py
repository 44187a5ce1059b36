"""Plots of a whole set, as plain Plotly dicts, which are many times quicker to build than its objects."""

from collections.abc import Iterator
from html import escape
from typing import Any

import numpy as np

from yolo_viz.datasets import Dataset
from yolo_viz.datasets.remembering import remembered
from yolo_viz.datasets.targets import (
    INPUT_SIDES,
    STRIDES,
    Target,
    centres_per_cell,
    input_sizes,
    lost_boxes,
)
from yolo_viz.families.settings import LossSettings
from yolo_viz.plots import palette

Plot = dict[str, Any]
_GRIDS = (3, 4, 5, 6, 7, 8, 10, 13, 16, 19, 26, 32)
_MOST_POINTS = 400  # each is an element that the browser must draw
_MOST_BARS = 30
_MOST_NUMBERED_CELLS = 10  # a side
_SCALE_STYLES = ({"dash": "solid", "symbol": "circle"}, {"dash": "dot", "symbol": "diamond"})


def dataset_plots(dataset: Dataset, target: Target) -> Iterator[Plot]:
    yield lost_by_grid(dataset, target)
    yield lost_by_scale(dataset, target)
    yield centres(dataset, target)
    yield sizes(dataset, target)
    yield class_balance(dataset, target)


@remembered(4000)
def _lost_count(dataset: Dataset, target: Target) -> int:
    return int(lost_boxes(dataset, target).sum())


def lost_by_grid(dataset: Dataset, target: Target) -> Plot:
    grids = sorted({*_GRIDS, target.grid})
    lost = [_lost_count(dataset, Target(grid, target.resize)) for grid in grids]
    line = _lost_line(dataset, grids, lost, grids.index(target.grid), "%{x}x%{x}", _SCALE_STYLES[0])
    return _plot("Boxes lost against grid size, YOLOv1", [line], "cells a side", "boxes lost")


def lost_by_scale(dataset: Dataset, target: Target) -> Plot:
    sides, lines = sorted({*INPUT_SIDES, target.side}), []
    for stride, style in zip(STRIDES, _SCALE_STYLES, strict=True):
        scales = [Target(resize=target.resize, side=side, stride=stride) for side in sides]
        lost = [_lost_count(dataset, scale) for scale in scales]
        line = _lost_line(dataset, sides, lost, sides.index(target.side), "%{x} px, %{hovertext}", style)
        lines.append(line | {"name": f"stride {stride}", "hovertext": [scale.title for scale in scales]})
    plot = _plot("Boxes lost at each YOLOv4 scale", lines, "input side, px", "boxes lost")
    plot["layout"]["xaxis"]["tickvals"] = sides
    return plot


def _lost_line(
    dataset: Dataset, xs: list[int], lost: list[int], current: int, name: str, style: dict[str, str]
) -> Plot:
    is_current = [index == current for index in range(len(xs))]
    return {
        "type": "scatter",
        "mode": "lines+markers+text",
        "x": xs,
        "y": lost,
        "text": [f"{lost[current]:,}" if marked else "" for marked in is_current],
        "textposition": "top right",
        "cliponaxis": False,
        "customdata": [count / max(len(dataset.boxes), 1) for count in lost],
        "line": {"color": palette.FAULT, "dash": style["dash"]},
        "marker": {
            "size": [11 if marked else 5 for marked in is_current],
            "symbol": style["symbol"],
            "opacity": 1,
        },
        "hovertemplate": f"{name}: %{{y:,}} lost (%{{customdata:.1%}})<extra></extra>",
    }


def centres(dataset: Dataset, target: Target) -> Plot:
    counts = centres_per_cell(dataset, target).tolist()
    heatmap = {
        "type": "heatmap",
        "z": [[count or None for count in row] for row in counts],
        "zmin": 0,
        "zmax": max(map(max, counts)),
        "colorscale": [[0, palette.tint(palette.MASK, 0.06)], [1, palette.tint(palette.MASK, 0.85)]],
        "colorbar": {"thickness": 8},
        "xgap": 1,
        "ygap": 1,
        "hoverongaps": False,
        "hovertemplate": "row %{y}, column %{x}: %{z:,} centres<extra></extra>",
    }
    traces: list[Plot] = [heatmap]
    if len(counts) <= _MOST_NUMBERED_CELLS:
        # A text trace takes the page's ink; a heatmap's own text would judge the fill without its opacity.
        rows, columns = np.nonzero(counts)
        text = [
            f"{count // 1000}k" if count > 9999 else str(count) for row in counts for count in row if count
        ]
        place = {"x": columns.tolist(), "y": rows.tolist(), "hoverinfo": "skip", "showlegend": False}
        traces.append({"type": "scatter", "mode": "text", "text": text, "textfont": {"size": 11}, **place})
    plot = _plot(f"Centres per cell, {len(counts)}x{len(counts)}", traces, "column", "row")
    edges, bare = (
        [-0.5, len(counts) - 0.5],
        {"showgrid": False, "zeroline": False, "ticks": "", "dtick": -(-len(counts) // 13)},
    )
    plot["layout"]["margin"]["r"] = 70  # for the colour bar
    plot["layout"]["xaxis"] |= bare | {"range": edges}
    plot["layout"]["yaxis"] |= bare | {"range": edges[::-1]}
    return plot


def sizes(dataset: Dataset, target: Target, anchors: LossSettings | None = None) -> Plot:
    """Widths against heights in the input's pixels, with any anchors over them."""
    chosen = np.sort(np.random.default_rng(0).permutation(len(dataset.boxes))[:_MOST_POINTS])
    shown, classes = input_sizes(dataset, target)[chosen].round(1), dataset.box_classes[chosen].tolist()
    traces: list[Plot] = [
        {
            "type": "scatter",
            "mode": "markers",
            "x": shown[:, 0].tolist(),
            "y": shown[:, 1].tolist(),
            "hovertext": [_text(dataset.classes[index]) for index in classes],
            # Numbers on a stepped scale: Plotly checks a list of colour names one by one.
            "marker": {"size": 5, "opacity": 0.55, **_class_colours(classes)},
            "hovertemplate": "%{hovertext}: %{x} x %{y} px<extra></extra>",
            "showlegend": False,
        }
    ]
    if anchors:
        for stride, scale, style in zip(anchors.strides, anchors.anchors, _SCALE_STYLES, strict=True):
            widths, heights = zip(*scale, strict=True)
            marker = {
                "size": 14,
                "symbol": style["symbol"],
                "color": "#22262e",
                "line": {"color": "#fff", "width": 2},
            }
            traces.append(
                {"type": "scatter", "mode": "markers", "x": widths, "y": heights, "marker": marker}
                | {"name": f"stride {stride}", "hovertemplate": "anchor: %{x} x %{y} px<extra></extra>"}
            )
    sampled = f" ({len(chosen):,} of {len(dataset.boxes):,})" if len(chosen) < len(dataset.boxes) else ""
    return _plot(f"Box sizes at {target.side} px{sampled}", traces, "width, px", "height, px")


def _class_colours(classes: list[int]) -> Plot:
    colours = palette.CLASS_COLOURS
    scale = [[index / (len(colours) - 1), colour] for index, colour in enumerate(colours)]
    return {
        "color": np.mod(classes, len(colours)).tolist(),
        "colorscale": scale,
        "cmin": 0,
        "cmax": len(colours) - 1,
    }


def class_balance(dataset: Dataset, target: Target) -> Plot:
    total = np.bincount(dataset.box_classes, minlength=len(dataset.classes))
    lost = np.bincount(dataset.box_classes[lost_boxes(dataset, target)], minlength=len(dataset.classes))
    order, title = np.argsort(-total, kind="stable").tolist(), "Class balance"
    if len(order) > _MOST_BARS:
        half = _MOST_BARS // 2
        order, title = order[:half] + order[-half:], f"{title}: {half} commonest and rarest of {len(order):,}"
    names = [_text(dataset.classes[index]) for index in order]
    shared = {"type": "bar", "x": list(range(len(order))), "hovertext": names, "textposition": "none"}
    colours = [palette.class_colour(index) for index in order]
    bars = [
        shared
        | {
            "y": (total - lost)[order].tolist(),
            "name": "kept",
            "marker": {"color": colours},
            "showlegend": False,
        },
        shared
        | {"y": lost[order].tolist(), "name": "lost", "marker": {"color": palette.FAULT}, "showlegend": True},
    ]
    for bar in bars:
        bar["hovertemplate"] = f"%{{hovertext}}: %{{y:,}} {bar['name']}<extra></extra>"
    plot = _plot(title, bars, "", "boxes")
    plot["layout"]["barmode"] = "stack"
    plot["layout"]["xaxis"] |= {"tickvals": shared["x"], "ticktext": names, "rangemode": "normal"}
    return plot


def _text(name: str) -> str:
    """Plotly reads tags in text, and knows no entity for a quote."""
    return escape(name if len(name) <= 24 else f"{name[:23]}…", quote=False)


def _plot(title: str, traces: list[Plot], x: str, y: str) -> Plot:
    layout = {
        "title": {"text": title, "font": {"size": 15}, "y": 0.96},
        "height": 340,
        # Room enough for usual labels: when a margin has to grow, Plotly draws the whole plot again.
        "margin": {"l": 76, "r": 10, "t": 60, "b": 64},
        "xaxis": {"title": {"text": x}, "automargin": True},
        "yaxis": {"title": {"text": y}, "automargin": True, "rangemode": "tozero"},
        "legend": {"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"},
    }
    return {"data": traces, "layout": layout}

"""A run's curves as ECharts options: plain dicts, cheap enough to build and to draw twice a second."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from yolo_viz.plots import palette
from yolo_viz.training.records import SCORE_BINS, Scores
from yolo_viz.training.runs import Curve
from yolo_viz.training.settings import RunSettings

Chart = dict[str, Any]
History = Mapping[str, Curve]
Along = Literal["steps", "seconds"]
MOST_POINTS = 150
RUN_COLOURS = palette.CLASS_COLOURS
_SHARE = {"min": 0, "max": 1}
_LOGARITHMIC = {"type": "log"}


class Compared(NamedTuple):
    name: str
    colour: str
    history: History
    evaluation: Scores | None
    scored_step: int = 0


def thinned(curve: Curve) -> Curve:
    """Means of neighbouring points, at most MOST_POINTS of them."""
    count = len(curve.steps)
    starts = np.arange(0, count, math.ceil(count / MOST_POINTS))
    ends = np.append(starts[1:], count)
    means = np.add.reduceat(curve.values, starts) / (ends - starts)
    return Curve(curve.steps[ends - 1], curve.seconds[ends - 1], means)


def terms_chart(settings: RunSettings, history: History, stride: int | None = None) -> Chart:
    """The weighted terms of the loss with its total and weight decay, or the terms of one scale."""
    prefix = f"stride{stride}/" if stride else ""
    lines = [(name, prefix + name, term.colour, "solid") for name, term in settings.family.terms.items()]
    if not stride:
        lines = [("total", "total", palette.MASK, "solid"), *lines]
        lines.append(("weight decay", "weight_decay", palette.MASK, "dashed"))
    title = f"Terms at stride {stride}" if stride else "Loss"
    axis = _LOGARITHMIC if history else _LOGARITHMIC | {"min": 0.01, "max": 10}
    return _run_chart(title, settings, history, lines, axis)


def accuracy_chart(settings: RunSettings, history: History) -> Chart:
    lines = [("IoU 0.5", "map50", palette.OVERLAP, "solid"), ("IoU 0.75", "map75", palette.OVERLAP, "dashed")]
    title = "mAP" if settings.data == "scene" else "Held-out mAP"
    return _run_chart(title, settings, history, lines, _SHARE | {"interval": 0.5})


def scale_charts(settings: RunSettings, history: History, stride: int) -> list[Chart]:
    """Whatever the family logs for a scale: its terms, each metric that has parts, and the other metrics."""
    prefix = f"stride{stride}/"
    logged = [name.removeprefix(prefix) for name in history if name.startswith(prefix)]
    metrics = [name for name in logged if name not in settings.family.terms]
    groups = {whole: [name for name in metrics if f"{name}_".startswith(f"{whole}_")] for whole in metrics}
    groups = {whole: names for whole, names in groups.items() if len(names) > 1}
    groups["Metrics"] = [name for name in metrics if not any(name in names for names in groups.values())]
    charts = [terms_chart(settings, history, stride)] if len(metrics) < len(logged) else []
    for title, names in groups.items():
        lines = [
            (name.removeprefix(f"{title}_"), prefix + name, palette.class_colour(index), "solid")
            for index, name in enumerate(names)
        ]
        if lines:
            charts.append(_run_chart(f"{title} at stride {stride}", settings, history, lines, {}))
    return charts


def comparison_chart(runs: Sequence[Compared], name: str, title: str, along: Along) -> Chart:
    axis = _SHARE if name.startswith("map") else {} if name == "rate" else _LOGARITHMIC
    series = [_line(run.name, _points(run.history.get(name), along, axis), run.colour) for run in runs]
    return _chart(title, series, {"name": along}, axis)


def precision_recall_chart(runs: Sequence[Compared], class_name: str | None) -> Chart:
    """Of one class, or the mean over classes, whose area is the mAP."""
    series = []
    for run in runs:
        curves = run.evaluation.curves if run.evaluation else ()
        chosen = [curve.precision for curve in curves if class_name in (None, curve.name)]
        precision = np.mean(chosen, axis=0).round(4).tolist() if chosen else []
        points = [[index / 100, value] for index, value in enumerate(precision)]
        series.append(_line(run.name, points, run.colour))
    return _chart("Precision at IoU 0.5", series, _SHARE | {"name": "recall"}, _SHARE, legend=False)


def confidence_chart(runs: Sequence[Compared], right: bool) -> Chart:
    """A histogram of the scores of the right detections, or of the wrong ones, drawn as an outline."""
    series = []
    for run in runs:
        if run.evaluation:
            counts = run.evaluation.right_scores if right else run.evaluation.wrong_scores
            steps = itertools.zip_longest(range(SCORE_BINS + 1), counts, fillvalue=0)
            points = [[edge / SCORE_BINS, count] for edge, count in steps]
            filled = {"step": "end", "areaStyle": {"opacity": 0.2}, "showSymbol": False}
            series.append(_line(run.name, points, run.colour) | filled)
    title = f"Confidence of {'right' if right else 'wrong'} detections"
    return _chart(title, series, _SHARE, {"minInterval": 1, "splitNumber": 3}, legend=False)


def recall_at(evaluation: Scores, threshold: float) -> float:
    return sum(evaluation.right_scores[round(threshold * SCORE_BINS) :]) / max(evaluation.true_boxes, 1)


def _run_chart(
    title: str,
    settings: RunSettings,
    history: History,
    lines: Sequence[tuple[str, str, str, str]],
    axis: Chart,
) -> Chart:
    """The whole budget is on the axis from the start, so the curves grow across it."""
    along: Along = "steps" if settings.steps else "seconds"
    series = [
        _line(label, _points(history.get(name), along, axis), colour, dash)
        for label, name, colour, dash in lines
    ]
    budget = settings.steps or settings.seconds
    return _chart(title, series, {"name": along, "min": 0, "max": budget}, axis)


def _points(curve: Curve | None, along: Along, axis: Chart) -> list[list[float | None]]:
    if curve is None:
        return []
    # Zero has no place on a logarithmic axis, and a term that dives towards it would flatten the others.
    least = 1e-7 if axis.get("type") == "log" else -math.inf
    pairs = zip(getattr(curve, along).tolist(), curve.values.tolist(), strict=True)
    return [[x, float(f"{y:.4g}") if y > least else None] for x, y in pairs]


def _line(name: str, points: Sequence[Sequence[float | None]], colour: str, dash: str = "solid") -> Chart:
    return {
        "type": "line",
        "name": name,
        "data": points,
        "color": colour,
        "lineStyle": {"type": dash, "width": 2.5 if dash == "solid" else 1.5},
        "showSymbol": len(points) <= 20,
        "symbol": "circle",
        "symbolSize": 6,
        "emphasis": {"disabled": True},
    }


def _chart(title: str, series: list[Chart], x_axis: Chart, y_axis: Chart, legend: bool = True) -> Chart:
    corner, text = {"left": 0, "padding": 0}, {"fontSize": 13}
    across = {"type": "value", "nameLocation": "end", "nameGap": 8, "splitLine": {"show": False}}
    key = {"type": "scroll", "itemWidth": 16, "itemGap": 10, "itemStyle": {"opacity": 0}, "textStyle": text}
    return {
        "animation": False,
        "title": corner | {"text": title, "top": 5, "textStyle": {"fontSize": 15, "fontWeight": 600}},
        "legend": corner | key | {"show": legend, "top": 27},
        "grid": {"left": 2, "right": 60 if "name" in x_axis else 8, "top": 56 if legend else 36, "bottom": 2},
        "tooltip": {"trigger": "axis", "confine": True},
        "xAxis": across | {"axisLabel": text} | x_axis,
        "yAxis": {"type": "value", "axisLabel": text} | y_axis,
        "series": series,
    }

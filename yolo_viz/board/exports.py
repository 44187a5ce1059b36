"""An evaluation in the forms that leave the app: JSON, .npz, a Plotly figure and an HTML report."""

import io
from collections.abc import Iterator
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np

from yolo_viz.board.evaluation import Evaluation
from yolo_viz.errors import InputError
from yolo_viz.families.tensors.presenter import present
from yolo_viz.io.pictures import to_data_url
from yolo_viz.plots import palette
from yolo_viz.plots.boxed_picture import STYLE, Outline, Photo, boxed_picture
from yolo_viz.plots.heatmaps import heatmap_fields, heatmap_figure
from yolo_viz.plots.panels import panels_of
from yolo_viz.scene.model import Scene
from yolo_viz.scene.shapes import scene_picture
from yolo_viz.scene.view import View

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_REPORT_STYLE = """
body { font: 16px system-ui, sans-serif; margin: 2em auto; max-width: 1500px; padding: 0 1em }
h1 { font-size: 1.4em }
.top { display: flex; flex-wrap: wrap; gap: 3em; align-items: start }
.top figure { width: 520px; max-width: 100% }
.top table { max-width: 480px }
td { padding: .15em 1em .15em 0 }
pre { white-space: pre-wrap; word-break: break-all }
"""


def loss_tensors(evaluation: Evaluation) -> dict[str, Any]:
    """The total, the weighted terms, the masks, the IoUs and the gradient, by name."""
    summary = {"loss": evaluation.scene.loss, "total": evaluation.total, "terms": evaluation.terms}
    shared = {
        "positives": evaluation.assignment.positives(len(evaluation.labels)),
        "gradient": evaluation.scene.as_stored(evaluation.gradient),
    }
    return summary | present(evaluation, View()).tensors() | shared


def loss_figure(evaluation: Evaluation, **view: Any) -> Figure:
    """Every map as one Plotly figure. `view` takes `object`, `scale`, `box` and `inputs`."""
    wanted = View(**view)
    if wanted != wanted.within(evaluation.scene):
        raise InputError(f"this scene has no such object, scale or box: {view}")
    return heatmap_figure(
        present(evaluation, wanted).rows(), _equation(evaluation) + wanted.caption(evaluation.scene)
    )


def tensors_npz(evaluation: Evaluation) -> bytes:
    """`loss_tensors` with the labels and the prediction. Nested names are joined by dots."""
    prediction = evaluation.scene.as_stored(evaluation.prediction)
    named = loss_tensors(evaluation) | {"labels": evaluation.scene.labels, "prediction": prediction}
    del named["loss"]  # its name: the file holds numbers only
    named["positives"] = np.column_stack([evaluation.assignment.object, evaluation.assignment.places])
    buffer = io.BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, **dict(_flattened("", named)))
    return buffer.getvalue()


def _flattened(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if not isinstance(value, dict | list):
        yield name, value
        return
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        yield from _flattened(f"{name}.{key}" if name else str(key), inner)


def html_report(evaluation: Evaluation) -> str:
    """One file that needs no network: Plotly is inside it."""
    from plotly.io import to_html

    scene, sections = evaluation.scene, []
    for scale, (rows, columns) in enumerate(scene.grids):
        maps = present(evaluation, View(scale=scale, inputs=True)).rows()
        figure = to_html(heatmap_fields(maps), include_plotlyjs=scale == 0, full_html=False, validate=False)
        notes = _table([[panel.title, panel.name, panel.note] for panel in panels_of(maps)])
        sections.append(f"<h2>{rows}×{columns} grid</h2>{figure}{notes}")
    by_scale = [present(evaluation, View(scale=scale)).flags() for scale in range(len(scene.grids))]
    flags = [min(own, key=lambda flag: flag.lost) for own in zip(*by_scale, strict=True)]  # lost on all
    boxes = [
        [
            f"#{index}",
            scene.classes[box.class_index],
            ", ".join(f"{edge:g}" for edge in box.xyxy),
            flag.reason,
        ]
        for index, (box, flag) in enumerate(zip(scene.boxes, flags, strict=True))
    ]
    picture = _picture(scene, [flag.lost for flag in flags])
    settings = [[f"weight of {term}", f"{weight:g}"] for term, weight in scene.term_weights.items()]
    settings += [[scene.family.switches[name].title, side] for name, side in scene.switch_sides.items()]
    settings += [[name, str(value)] for name, value in scene.options.items()]
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{scene.loss} report</title>'
        f"<style>{STYLE}{_REPORT_STYLE}</style><h1>{escape(_equation(evaluation))}</h1>"
        f"<p>{escape(scene.family.variants[scene.loss].about)}</p>"
        f'<div class="top">{picture}{_table(boxes)}{_table(settings)}</div>{"".join(sections)}'
        f"<details><summary>Scene file</summary><pre>{escape(scene.to_json())}</pre></details></html>"
    )


def _equation(evaluation: Evaluation) -> str:
    terms = " + ".join(f"{name} {value:.3f}" for name, value in evaluation.terms.items())
    return f"{evaluation.scene.caption}: total {evaluation.total:.3f} = {terms}"


def _table(rows: list[list[str]]) -> str:
    lines = ("<tr>" + "".join(f"<td>{escape(cell)}</td>" for cell in row) + "</tr>" for row in rows)
    return f"<table>{''.join(lines)}</table>"


def _picture(scene: Scene, lost: list[bool]) -> str:
    outlines = [
        Outline(
            box.xyxy,
            f"#{index} {scene.classes[box.class_index]}",
            palette.FAULT if lost[index] else palette.class_colour(box.class_index),
        )
        for index, box in enumerate(scene.boxes)
    ]
    photo = Photo(scene.picture or to_data_url(scene_picture(scene, (448, 448))), "The scene")
    size = (scene.width, scene.height)
    return boxed_picture(photo, size, outlines, escape(scene.staleness), scene.cell_sizes[0], centres=True)

"""An evaluation in the forms that leave the app: JSON, .npz, a Plotly figure and an HTML report."""

import io
from collections.abc import Iterator
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np

from yolo_viz.board.evaluation import Evaluation
from yolo_viz.errors import InputError
from yolo_viz.families.tensors.presenter import present
from yolo_viz.plots import palette
from yolo_viz.plots.heatmaps import heatmap_fields, heatmap_figure
from yolo_viz.plots.panels import panels_of
from yolo_viz.scene.model import Scene
from yolo_viz.scene.view import View

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_REPORT_STYLE = """
body { font: 16px system-ui, sans-serif; margin: 2em auto; max-width: 1500px; padding: 0 1em }
h1 { font-size: 1.4em }
.top { display: flex; flex-wrap: wrap; gap: 3em; align-items: start }
.top svg { width: 440px; max-height: 600px }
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


def loss_figure(evaluation: Evaluation, **view: Any) -> "Figure":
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
    flags = present(evaluation, View()).flags()
    boxes = [
        [
            f"#{index}",
            scene.classes[box.class_index],
            ", ".join(f"{edge:g}" for edge in box.xyxy),
            flag.reason,
        ]
        for index, (box, flag) in enumerate(zip(scene.boxes, flags, strict=True))
    ]
    settings = [[f"weight of {term}", f"{weight:g}"] for term, weight in scene.term_weights.items()]
    settings += [[scene.family.switches[name].title, side] for name, side in scene.switch_sides.items()]
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{scene.loss} report</title>'
        f"<style>{_REPORT_STYLE}</style><h1>{escape(_equation(evaluation))}</h1>"
        f"<p>{escape(scene.family.variants[scene.loss].about)}</p>"
        f'<div class="top">{_picture(scene)}{_table(boxes)}{_table(settings)}</div>{"".join(sections)}'
        f"<details><summary>Scene file</summary><pre>{escape(scene.to_json())}</pre></details></html>"
    )


def _equation(evaluation: Evaluation) -> str:
    terms = " + ".join(f"{name} {value:.3f}" for name, value in evaluation.terms.items())
    return f"{evaluation.scene.caption}: total {evaluation.total:.3f} = {terms}"


def _table(rows: list[list[str]]) -> str:
    lines = ("<tr>" + "".join(f"<td>{escape(cell)}</td>" for cell in row) + "</tr>" for row in rows)
    return f"<table>{''.join(lines)}</table>"


def _picture(scene: Scene) -> str:
    size, (cell_w, cell_h) = f'width="{scene.width}" height="{scene.height}"', scene.cell_sizes[0]
    line = 'fill="none" vector-effect="non-scaling-stroke"'
    grid = [f"M{column * cell_w} 0V{scene.height}" for column in range(scene.grids[0][1])]
    grid += [f"M0 {row * cell_h}H{scene.width}" for row in range(scene.grids[0][0])]
    parts = [f'<rect {size} fill="#f1f3f6"/>']
    if scene.picture:
        parts.append(f'<image {size} preserveAspectRatio="none" href="{escape(scene.picture)}"/>')
    parts.append(f'<path d="{"".join(grid)}" stroke="{palette.MASK}" {line}/>')
    for index, box in enumerate(scene.boxes):
        (x0, y0, x1, y1), colour = box.xyxy, palette.class_colour(box.class_index)
        parts.append(f'<path d="M{x0} {y0}H{x1}V{y1}H{x0}Z" stroke="{colour}" stroke-width="3" {line}/>')
        parts.append(
            f'<text x="{x0}" y="{y0}" dx=".3em" dy="1.1em" font-size="{scene.width / 30}">#{index}</text>'
        )
    frame = f'viewBox="0 0 {scene.width} {scene.height}" role="img" aria-label="The scene"'
    return f"<svg {frame}>{''.join(parts)}</svg>"

"""One scene under two variants of its loss."""

from dataclasses import dataclass

import numpy as np

from yolo_viz.board.evaluation import Evaluation, evaluate
from yolo_viz.families.tensors.presenter import Presenter, present
from yolo_viz.families.tensors.result import total_and_gradient
from yolo_viz.plots.panels import Row, Table, number, panels_of
from yolo_viz.scene.model import Scene
from yolo_viz.scene.view import View


@dataclass
class Comparison:
    rows: list[Row]
    clicked: Presenter  # of the map that the view names, or else of the scene's loss. Its focus has no suffix


def compare(scene: Scene, prediction: list[np.ndarray], view: View) -> Comparison:
    """Two variants' terms on shared colour scales, and what each of their differences does by itself."""
    variants = scene.family.variants
    losses = view.compared or (*variants, *variants)[:2]
    scenes = [scene.as_variant(loss) for loss in losses]
    fits = [one.prediction_shapes == scene.prediction_shapes for one in scenes]
    first, second = (
        evaluate(one, prediction if fit else None) for one, fit in zip(scenes, fits, strict=True)
    )

    suffix = f"_{variants[losses[1]].short}"  # keeps the names of the second row's maps apart
    focus = view.model_copy(update={"map": view.map and view.map.removesuffix(suffix)})
    presenters = [present(result, focus) for result in (first, second)]
    rows = [
        Row(
            f"{variants[loss].short} {one.result.total:.3f}{'' if fit else ', with a prediction of its own'}",
            one.rows()[-1].items,
        )
        for loss, one, fit in zip(losses, presenters, fits, strict=True)
    ]
    for left, right in zip(panels_of(rows[:1]), panels_of(rows[1:]), strict=True):
        left.high = right.high = float(max(left.values.max(), right.values.max())) or 1.0
        right.name, right.symbol = right.name + suffix, ""  # the symbol stands just above
    if differences := _each_difference(first, second.scene):
        rows.append(Row("Each switch", [differences]))
    is_second = focus.map != view.map if view.map else scene.loss == losses[1]
    return Comparison(rows, clicked=presenters[is_second])


def _each_difference(start: Evaluation, goal: Scene) -> Table | None:
    scene, family = start.scene, start.scene.family
    changes = [
        (switch.title, switch.sides[side], switch.sides[to], {"switches": {name: to}})
        for name, switch in family.switches.items()
        if (side := scene.switch_sides[name]) != (to := goal.switch_sides[name])
    ] + [
        (name, f"set to {value}", f"set to {to}", {name: to})
        for name, value in scene.options.items()
        if value != (to := goal.options[name])
    ]
    lines = []
    for *words, change in changes:
        turned, effects = scene.model_copy(update=change), ["another shape", ""]
        if turned.prediction_shapes == scene.prediction_shapes:
            total, gradient = total_and_gradient(turned, start.labels, start.prediction)
            moved = max(float(np.abs(a - b).max()) for a, b in zip(gradient, start.gradient, strict=True))
            noise = 1e-6 * max(1.0, start.total)
            effects = [
                number(by) if abs(by) > least else "·"
                for by, least in [(total - start.total, noise), (moved, 1e-6)]
            ]
        lines.append([*words, *effects])
    was, becomes = (family.variants[one.loss].short for one in (scene, goal))
    header = [f"Turn only this to {becomes}", was, becomes, "Δ total", "max Δ gradient"]
    return Table("What each switch changes", header, lines, span=4) if lines else None

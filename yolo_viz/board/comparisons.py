"""One scene under several losses."""

import numpy as np

from yolo_viz.board.evaluation import Evaluation, evaluate
from yolo_viz.board.presenters import present
from yolo_viz.plots.panels import Row, Table, number, panels_of
from yolo_viz.scene.conversions import in_other_family
from yolo_viz.scene.model import Recipe, Scene
from yolo_viz.scene.view import View


def original_beside_mended(evaluation: Evaluation, view: View) -> list[Row]:
    """Both losses' terms on shared colour scales, and what each switch does by itself."""
    family = evaluation.scene.family

    def under(side: str, **switches: str) -> Evaluation:
        changes = {"loss": f"{family.name}-{side}", "switches": switches}
        return evaluate(evaluation.scene.model_copy(update=changes), evaluation.prediction)

    both = {side: under(side) for side in (family.original, family.mended)}
    rows = [
        Row(f"{side} {result.total:.3f}", present(result, view).rows()[-1].items)
        for side, result in both.items()
    ]
    for original, mended in zip(panels_of(rows[:1]), panels_of(rows[1:]), strict=True):
        original.high = mended.high = float(max(original.values.max(), mended.values.max())) or 1.0
        mended.name += f"_{family.mended}"

    start, lines = both[family.original], []
    for name, switch in family.switches.items():
        turned = under(family.original, **{name: family.mended})
        moved = max(float(np.abs(a - b).max()) for a, b in zip(turned.gradient, start.gradient, strict=True))
        changes = [
            number(change) if abs(change) > 1e-6 else "·" for change in (turned.total - start.total, moved)
        ]
        lines.append([switch.title, switch.original, switch.mended, *changes])
    header = [
        f"Turn only this to {family.mended}",
        family.original,
        family.mended,
        "Δ total",
        "max Δ gradient",
    ]
    return [*rows, Row("Each switch", [Table("What each switch changes", header, lines, span=4)])]


def kept_and_lost(scene: Scene) -> Table:
    """Which objects each family keeps. A YOLOv4 object is lost only if every scale drops it."""
    boxes = [box.replace(class_index=0) for box in scene.boxes]  # classes play no part, and cost time
    bare = scene.replace(
        classes=["any"], boxes=boxes, prediction=None, edits=(), switches={}, recipe=Recipe()
    )
    v1_scene, v4_scene = sorted([bare, in_other_family(bare)], key=lambda one: one.loss)
    v4, grid = evaluate(v4_scene), f"{v1_scene.grid}×{v1_scene.grid}"
    results = {
        f"{loss} {grid}": present(evaluate(v1_scene.replace(loss=loss)), View())
        for loss in ("v1-nilboy", "v1-paper")
    }
    for scale, (down, across) in enumerate(v4.scene.grids):
        results[f"v4 scale {scale}, {down}×{across}"] = present(v4, View(scale=scale))
    fates = [presenter.flags() for presenter in results.values()]
    rows = []
    for index, box in enumerate(scene.boxes):
        verdicts = [fate[index] or "kept" for fate in fates]
        in_v4 = "lost" if all(verdict == "dropped" for verdict in verdicts[2:]) else "kept"
        rows.append([f"#{index} {scene.classes[box.class_index]}", *verdicts, in_v4])
    note = "v1-nilboy drops nothing, but objects that share a cell compete for its class scores and boxes."
    return Table("The same scene under v1 and v4", ["object", *results, "v4, any scale"], rows, note=note)

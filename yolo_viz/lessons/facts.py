"""What a lesson's text and conditions can name. All of it is read from the real loss's record."""

import functools
from typing import Any

import numpy as np

from yolo_viz.board.evaluation import descend
from yolo_viz.board.frame import Frame, frame_of
from yolo_viz.board.overlap import Overlap
from yolo_viz.plots.panels import panels_of
from yolo_viz.scene.model import Scene, parse_scene
from yolo_viz.scene.view import View

Facts = dict[str, Any]


def facts_of(scene: Scene, frame: Frame, opening: Scene) -> Facts:
    """`opening` is the scene that the step started from."""

    def under(**changes: Any) -> Facts:
        return facts_at(scene.replace(**changes), frame.view)

    def descended(steps: int, **changes: Any) -> Facts:
        # From the opening scene, so that it is computed once and not at every move of a drag.
        return facts_at(opening.replace(**changes), frame.view, steps)

    sizes = [{"w": x1 - x0, "h": y1 - y0} for x0, y0, x1, y1 in scene.labels[:, :4].tolist()]
    common = {"scene": scene, "under": under, "descended": descended, "box": sizes}
    if isinstance(frame.origin, Overlap):
        overlap = frame.origin
        return common | {
            "iou": overlap.ciou.iou[0],
            "distance": overlap.ciou.distance[0],
            "v": overlap.ciou.v[0],
            "loss": {name: values[0] for name, values in overlap.losses.items()},
            "pull": {name: np.hypot(*gradient[:2]) for name, gradient in overlap.gradients.items()},
        }
    presenter = frame.origin
    (cells, kept), (iou, answering), predicted = presenter.cells(), presenter.matches(), presenter.predicted()
    for index, box in enumerate(sizes):
        row, column = cells[index].tolist()
        box |= {
            "row": row,
            "column": column,
            "kept": bool(kept[index]),
            "iou": iou[index].tolist(),
            "answering": np.flatnonzero(answering[index]).tolist(),
            "confidence": predicted.confidence[row, column].tolist(),
            "scores": predicted.classes[row, column, 0].tolist(),
        }
    return common | {
        "total": presenter.evaluation.total,
        "terms": presenter.evaluation.terms,
        "weights": scene.term_weights,
        "maps": {panel.name: panel.values for panel in panels_of(presenter.rows())},
    }


def facts_at(scene: Scene, view: View, steps: int = 0) -> Facts:
    """The facts of `scene`, after `steps` of descent."""
    plain = View(mode="overlap") if view.mode == "overlap" else View(scale=view.scale, inputs=view.inputs)
    return _remembered(scene.to_json(), plain, steps)


@functools.lru_cache(64)
def _remembered(scene_json: str, view: View, steps: int) -> Facts:
    """A whole class asks the same what-if of the same scene."""
    scene = parse_scene(scene_json.encode(), "the lesson's scene")
    scene = descend(scene, steps) if steps else scene
    return facts_of(scene, frame_of(scene, view), scene)

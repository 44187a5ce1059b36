"""What a lesson's text and conditions can name. All of it is read from the real loss's record, on demand."""

import functools
from functools import cached_property
from typing import Any, cast

import numpy as np
from pydantic import ValidationError

from yolo_viz.board.detect import Detection, detection_of
from yolo_viz.board.evaluation import Evaluation, descend
from yolo_viz.board.frame import Frame, frame_of
from yolo_viz.board.overlap import Overlap
from yolo_viz.families.tensors.presenter import Presenter
from yolo_viz.lessons.focal import Balance, balance_of
from yolo_viz.lessons.model import Step
from yolo_viz.lessons.templates import WritingError
from yolo_viz.lessons.yaml_files import in_plain_words
from yolo_viz.plots.panels import panels_of
from yolo_viz.scene.model import Scene, parse_scene
from yolo_viz.scene.view import View

_VIEW_FIELDS = {"scale", "threshold", "nms", "gamma"}  # that a what-if can change
_SLOT = ("scale", "row", "column", "slot")
_MOST_STEPS = 2000


class Facts:
    """Of one scene. `opening` is the scene and the view that the step started from."""

    def __init__(self, scene: Scene, frame: Frame, opening: tuple[Scene, View]) -> None:
        self.scene, self.view, self.frame, self._opening = scene, frame.view, frame, opening

    @property
    def start(self) -> Facts:
        return facts_at(*self._opening)

    def under(self, **changes: Any) -> Facts:
        return facts_at(*_changed(self.scene, self.view, changes))

    def descended(self, steps: int, **changes: Any) -> Facts:
        if steps not in range(_MOST_STEPS + 1):
            raise WritingError(f"`descended` takes 0 to {_MOST_STEPS} steps. Use fewer")
        # From the opening scene, so that it is computed once and not at every move of a drag.
        return facts_at(*_changed(self._opening[0], self.view, changes), steps)

    @cached_property
    def box(self) -> list[dict[str, Any]]:
        return [
            _measures(*box.xyxy) | {"name": self.scene.classes[box.class_index]} for box in self.scene.boxes
        ]


class OverlapFacts(Facts):
    def __init__(self, scene: Scene, frame: Frame, opening: tuple[Scene, View], overlap: Overlap) -> None:
        super().__init__(scene, frame, opening)
        self.iou, self.distance, self.v = overlap.ciou.iou[0], overlap.ciou.distance[0], overlap.ciou.v[0]
        self.loss = {name: values[0] for name, values in overlap.losses.items()}
        self.pull = {name: np.hypot(*gradient[:2]) for name, gradient in overlap.gradients.items()}


class LossFacts(Facts):
    def __init__(self, scene: Scene, frame: Frame, opening: tuple[Scene, View], presenter: Presenter) -> None:
        super().__init__(scene, frame, opening)
        self._presenter = presenter
        self.total, self.terms = presenter.result.total, presenter.result.terms
        self.weights = scene.term_weights

    @cached_property
    def maps(self) -> dict[str, np.ndarray]:
        panels = panels_of(self.frame.rows) + panels_of(self._presenter.rows())
        return {panel.name: panel.values for panel in panels}

    @cached_property
    def box(self) -> list[dict[str, Any]]:
        presenter = self._presenter
        (cells, kept), (iou, answering) = presenter.cells(), presenter.matches()
        boxes = super().box
        for index, (box, (row, column)) in enumerate(zip(boxes, cells.tolist(), strict=True)):
            pairs = presenter.result.assignment.where(presenter.result.assignment.object == index)
            predicted = self.cell(row, column)
            box |= {
                "row": row,
                "column": column,
                "kept": bool(kept[index]),
                "iou": iou[index].tolist(),
                "answering": np.flatnonzero(answering[index]).tolist(),
                "confidence": [each["confidence"] for each in predicted["box"]],
                "scores": predicted["scores"],
                "slots": [
                    dict(zip(_SLOT, place, strict=True)) for place in np.unique(pairs.places, axis=0).tolist()
                ],
            }
        return boxes

    def cell(self, row: int, column: int) -> dict[str, Any]:
        """What one cell of the chosen scale predicts."""
        result, scale = self._presenter.result, self.view.scale
        decoded, values = result.decoded[scale], result.prediction[scale][row, column].ravel().tolist()
        confidence = decoded.score if decoded.confidence is None else decoded.confidence
        slots = (each[0, row, column].tolist() for each in (decoded.xyxy, confidence, decoded.score))
        return {
            "vector": dict(zip(self._channels, values, strict=True)),
            "scores": decoded.class_scores[0, row, column, 0].tolist(),
            "box": [
                _measures(*xyxy) | {"confidence": confidence, "score": score}
                for xyxy, confidence, score in zip(*slots, strict=True)
            ],
        }

    @cached_property
    def _channels(self) -> list[str]:
        return self._presenter.targets.channel_names(self.view.scale)

    @property
    def cell_size(self) -> dict[str, float]:
        return dict(zip("wh", self.scene.cell_sizes[self.view.scale], strict=True))

    @cached_property
    def detect(self) -> Detection:
        return detection_of(cast(Evaluation, self._presenter.result), self.view.threshold, self.view.nms)

    @cached_property
    def balance(self) -> Balance:
        return balance_of(self._presenter.predicted(), self.view.gamma)


def _measures(x0: float, y0: float, x1: float, y1: float) -> dict[str, Any]:
    corners = {"x0": x0, "y0": y0, "x1": x1, "y1": y1}
    return corners | {"x": (x0 + x1) / 2, "y": (y0 + y1) / 2, "w": x1 - x0, "h": y1 - y0}


def facts_of(scene: Scene, frame: Frame, step: Step | None = None) -> Facts:
    opening = (step.scene, step.view) if step else (scene, frame.view)
    if isinstance(frame.origin, Overlap):
        return OverlapFacts(scene, frame, opening, frame.origin)
    return LossFacts(scene, frame, opening, frame.origin)


def facts_at(scene: Scene, view: View, steps: int = 0) -> Facts:
    """The facts of `scene`, with all its objects and boxes, after `steps` of descent."""
    kept = {name: getattr(view, name) for name in ("mode", "inputs", "stage", "upto", *_VIEW_FIELDS)}
    return _remembered(after_descent(scene, steps).to_json(), View(**kept))


def after_descent(scene: Scene, steps: int) -> Scene:
    return _descended(scene.to_json(), steps) if steps else scene


def _changed(scene: Scene, view: View, changes: dict[str, Any]) -> tuple[Scene, View]:
    of_view = {name: changes.pop(name) for name in _VIEW_FIELDS & changes.keys()}
    try:
        return scene.replace(**changes), view.replace(**of_view)
    except ValidationError as error:
        raise WritingError(in_plain_words(error, Scene)[0][1]) from None


# A whole class asks the same what-if of the same scene. Descents are kept apart, because the
# what-ifs of a drag would soon push them out.
@functools.lru_cache(64)
def _descended(scene_json: str, steps: int) -> Scene:
    return descend(parse_scene(scene_json.encode(), "the lesson's scene"), steps)


@functools.lru_cache(128)
def _remembered(scene_json: str, view: View) -> Facts:
    scene = parse_scene(scene_json.encode(), "the lesson's scene")
    return facts_of(scene, frame_of(scene, view))

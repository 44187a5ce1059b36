"""What a family of losses must say about its record for the board, the CLI and reports to show it."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from yolo_viz.board.evaluation import Evaluation
from yolo_viz.plots import palette
from yolo_viz.plots.arrows import descent_arrows
from yolo_viz.plots.panels import Explanation, Mark, Panel, Row
from yolo_viz.scene.view import View

_MOST_CLASS_STRIPS = 4


@dataclass
class Predicted:
    """One scale's predicted boxes. Arrays are [row, column, box, ...]."""

    xyxy: np.ndarray  # in pixels
    confidence: np.ndarray
    classes: np.ndarray  # scores. The box axis has length 1 where a cell's boxes share them
    answering: np.ndarray  # above 0 for a box that answers for a chosen object


class Presenter(ABC):
    """Picks out and reduces the record's tensors. It computes nothing that the loss computes."""

    box_name: ClassVar[str]  # what the family calls one of a cell's predictors
    box_values: ClassVar[tuple[str, str, str, str]]  # and the four numbers of its box
    arrow_gain: ClassVar[float]  # brings a usual gradient to about 1
    sources: ClassVar[dict[str, list[Callable[..., Any]]]]  # for each map, the functions that made it

    def __init__(self, evaluation: Evaluation, view: View) -> None:
        self.evaluation, self.scene, self.view = evaluation, evaluation.scene, view.within(evaluation.scene)

    @abstractmethod
    def tensors(self) -> dict[str, Any]:
        """What `yolo-viz loss --json` prints besides the total and the terms."""

    @abstractmethod
    def rows(self) -> list[Row]:
        """The maps. The last row is the terms."""

    @abstractmethod
    def predicted(self) -> Predicted: ...

    @abstractmethod
    def cells(self) -> tuple[np.ndarray, np.ndarray]:
        """Each object's [row, column], and whether the loss keeps the object."""

    @abstractmethod
    def matches(self) -> tuple[np.ndarray, np.ndarray]:
        """For the boxes of each object's cell, [object, box]: their IoU, and 1 where they answer for it."""

    @abstractmethod
    def gradient_parts(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The gradient for classes [row, column, class], confidence [.., box] and boxes [.., box, 4]."""

    @abstractmethod
    def explain(self, row: int, column: int) -> list[Explanation]: ...

    def marks(self) -> list[Mark]:
        return []

    def flags(self) -> list[str]:
        """For each object: "dropped", "shares a cell" or nothing."""
        cells, kept = self.cells()
        places = list(map(tuple, cells.tolist()))
        crowded = Counter(places)
        return [
            ("shares a cell" if crowded[place] > 1 else "") if is_kept else "dropped"
            for place, is_kept in zip(places, kept, strict=True)
        ]

    def gradient_rows(self) -> list[Row]:
        """The gradient of the whole total, whichever object is chosen, above the terms."""
        classes, confidence, boxes = self.gradient_parts()
        note = "Descent lowers a value whose gradient is positive (red) and raises a negative one (blue)."

        def signed(name: str, values: np.ndarray) -> Panel:
            return self.panel(f"d_{name}", f"∂L/∂{name}", values, palette.POSITIVE, note)

        if len(self.scene.classes) > _MOST_CLASS_STRIPS:
            classes = np.take_along_axis(classes, np.abs(classes).argmax(axis=-1, keepdims=True), axis=-1)
        title = "∂L/∂class" + (" (steepest)" if classes.shape[-1] < len(self.scene.classes) else "")
        by_class = Panel("d_class", title, classes, palette.POSITIVE, note, strip="class")
        return [
            Row("Scores", [by_class, signed("confidence", confidence)]),
            Row("Boxes", [signed(name, boxes[..., index]) for index, name in enumerate(self.box_values)]),
            self.rows()[-1],
        ]

    def gradient_arrows(self) -> list[Mark]:
        predicted, gradient = self.predicted(), self.gradient_parts()[2]
        reach = max(self.scene.width, self.scene.height) / 8
        colour, answering = palette.TERM_COLOURS["coord"], predicted.answering > 0
        pairs = zip(predicted.xyxy[answering], gradient[answering] * self.arrow_gain, strict=True)
        return [arrow for xyxy, pull in pairs for arrow in descent_arrows(xyxy, pull, reach, colour)]

    def panel(self, name: str, title: str, values: np.ndarray, colour: str, note: str, **rest: Any) -> Panel:
        """A map of [row, column, box] values, cut down to the chosen box if there is one."""
        return Panel(name, title, self._of_box(values), colour, note, strip=self.box_name, **rest)

    def term_panel(self, name: str, costs: np.ndarray, note: str) -> Panel:
        total = float(self._of_box(costs).sum())
        return self.panel(name, name, costs, palette.TERM_COLOURS[name], note, total=total)

    def input_panels(self) -> list[Panel]:
        if not self.view.inputs:
            return []
        predicted = self.predicted()
        confidence, scores = predicted.confidence, predicted.classes.max(axis=-1)
        best = self._of_box(predicted.classes.argmax(axis=-1))
        note = "The largest predicted class score, in its class's colour."
        return [
            self.panel("c", "confidence c", confidence, palette.INPUT, "The predicted confidence.", high=1),
            self.panel("p", "class score p", scores, palette.INPUT, note, high=1, classes=best),
        ]

    def _of_box(self, values: np.ndarray) -> np.ndarray:
        box = self.view.box
        return values if box is None or values.shape[-1] == 1 else values[..., box : box + 1]

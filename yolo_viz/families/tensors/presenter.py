"""What a family's `present.py` says about its record, for the board, the CLI and reports to show."""

import inspect
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from yolo_viz.families.focus import Focus
from yolo_viz.families.targets import Parts, targets_of
from yolo_viz.families.tensors.boxes import box_iou, boxes_from_corners
from yolo_viz.families.tensors.result import Result
from yolo_viz.plots import palette
from yolo_viz.plots.arrows import descent_arrows
from yolo_viz.plots.panels import Explanation, Item, Mark, Panel, Row

_MOST_CLASS_STRIPS = 4


@dataclass
class Predicted:
    """One scale's predicted boxes. Arrays are [row, column, slot, ...]."""

    xyxy: np.ndarray  # in pixels
    confidence: np.ndarray | None
    classes: np.ndarray  # scores. The slot axis has length 1 where a cell's slots share them
    answering: np.ndarray  # True for a slot that is assigned to a chosen object


@dataclass
class Flag:
    """What is wrong with an object. With no label, nothing is."""

    lost: bool = False
    label: str = ""  # a word or two
    reason: str = ""  # why, and what would mend it


class Presenter(ABC):
    """Picks out and reduces the record's tensors. It computes nothing that the loss computes."""

    arrow_gain: ClassVar[float] = 1.0  # brings a usual gradient to about 1
    # For each map, and for "total", the functions that made it. The first's first line is the formula.
    sources: ClassVar[dict[str, list[Callable[..., Any]]]]

    def __init__(self, result: Result, focus: Focus) -> None:
        self.result, self.settings, self.labels = result, result.settings, result.labels
        self.focus = focus.limited_to(self.settings, len(self.labels))
        self.family, self.targets = self.settings.family, targets_of(self.settings)

    @abstractmethod
    def rows(self) -> list[Row]:
        """The maps: which cells, which box, what cost. The last row is the terms."""

    @abstractmethod
    def explain(self, row: int, column: int) -> list[Explanation]:
        """Each term in one cell of the chosen scale, for the chosen object and slot, as its map shows it."""

    def details(self, row: int, column: int) -> list[Item]:
        """What else the inspector draws for a cell."""
        return []

    def tensors(self) -> dict[str, Any]:
        """What `yolo-viz loss --json` prints besides what every family has."""
        return {}

    def marks(self) -> list[Mark]:
        """What to draw on the picture."""
        return []

    def flags(self) -> list[Flag]:
        """For each object. One that no slot learns is lost."""
        lost, assigned = self.targets.lost(self.labels[:, :4]), set(self.result.assignment.object.tolist())
        by_rule = Flag(True, lost.label, f"{lost.reason} {lost.remedy}")
        unassigned = Flag(True, "unassigned", f"With this prediction, no {self.family.slot} learns it.")
        return [
            Flag() if index in assigned else by_rule if lost.mask[index] else unassigned
            for index in range(len(self.labels))
        ]

    def flags_by_centre_cell(self) -> list[Flag]:
        """The flags of a family that gives each object to its centre cell, on the chosen scale."""
        cells, kept = self.cells()
        places = list(map(tuple, cells.tolist()))
        crowded, first = Counter(places), dict(zip(places[::-1], range(len(places))[::-1], strict=True))
        remedy = self.targets.lost(self.labels[:0, :4]).remedy

        def flag(place: tuple[int, ...], is_kept: bool) -> Flag:
            if not is_kept:
                return Flag(
                    True,
                    "dropped",
                    f"Cell {place} of this grid learns only its first object, #{first[place]}. {remedy}",
                )
            shared = f"Cell {place} holds {crowded[place]} centres. {remedy}"
            return Flag(False, "shares a cell", shared) if crowded[place] > 1 else Flag()

        return list(map(flag, places, kept.tolist(), strict=True))

    def cells(self) -> tuple[np.ndarray, np.ndarray]:
        """On the chosen scale: the [row, column] of each object's centre, and whether any slot learns it."""
        pairs, scale = self.result.assignment, self.focus.scale
        learnt = np.zeros(len(self.labels), bool)
        learnt[pairs.object[pairs.scale == scale]] = True
        return np.column_stack(self.targets.grids[scale].centre_cells(self.labels[:, :4])), learnt

    def matches(self) -> tuple[np.ndarray, np.ndarray]:
        """For the slots of each object's centre cell, [object, slot]: their IoU, and which learn it."""
        (row, column), pairs, scale = self.cells()[0].T, self.result.assignment, self.focus.scale
        predicted = np.moveaxis(self.result.decoded[scale].xyxy[0, row, column], -1, 0)
        iou = box_iou(boxes_from_corners(*predicted), boxes_from_corners(*self.labels.T[:4, :, None])).numpy()
        own = pairs.where(pairs.scale == scale)
        own = own.where((own.row == row[own.object]) & (own.column == column[own.object]))
        assigned = np.zeros(iou.shape, bool)
        assigned[own.object, own.slot] = True
        return iou, assigned

    def best_places(self) -> list[list[int]]:
        """For each object, the scale, row and column of its best slot, or else of its centre."""
        pairs, cells = self.result.assignment, self.cells()[0]
        places = np.column_stack([np.full(len(cells), self.focus.scale), cells])
        order = np.argsort(pairs.quality, kind="stable")  # so that the best is written last
        places[pairs.object[order]] = pairs.places[order, :3]
        return places.tolist()

    def predicted(self) -> Predicted:
        decoded, pairs, focus = self.result.decoded[self.focus.scale], self.result.assignment, self.focus
        chosen = pairs.where(
            (pairs.scale == focus.scale) & (focus.object is None or pairs.object == focus.object)
        )
        answering = np.zeros(decoded.score.shape[1:], bool)
        answering[chosen.row, chosen.column, chosen.slot] = True
        confidence = None if decoded.confidence is None else decoded.confidence[0]
        return Predicted(decoded.xyxy[0], confidence, decoded.class_scores[0], answering)

    def formula(self, name: str) -> str:
        """Without its left side, which is the name."""
        return re.sub(r"^\w+ = ", "", (inspect.getdoc(self.sources[name][0]) or "").partition("\n")[0])

    def explanation(self, term: str, lines: list[str], value: float, factor: str = "λ") -> Explanation:
        return Explanation(
            term, f"{factor} · {self.formula(term)}", lines, value, self.family.terms[term].colour
        )

    @cached_property
    def slopes(self) -> Parts:
        """The gradient on the chosen scale."""
        return self.targets.parts(self.result.gradient[self.focus.scale])

    def box_slopes(self) -> dict[str, np.ndarray]:
        """[row, column, slot] gradients for each of the four numbers of a box."""
        return self.slopes.box

    def box_pulls(self) -> np.ndarray:
        """[row, column, slot, 4]: the gradients that move a box's x, y, w and h."""
        return np.stack(list(self.box_slopes().values()), axis=-1)

    def gradient_rows(self) -> list[Row]:
        """The gradient of the whole total, whichever object is chosen, above the terms."""
        note = "Descent lowers a value whose gradient is positive (red) and raises a negative one (blue)."

        def signed(name: str, values: np.ndarray) -> Panel:
            return self.panel(
                f"d_{name}", f"Slope of {name}", values, palette.POSITIVE, note, symbol=f"∂L/∂{name}"
            )

        classes, title = self._of_box(np.moveaxis(self.slopes.classes, 2, -1)).sum(axis=-1), "Slope of class"
        if len(self.settings.classes) > _MOST_CLASS_STRIPS:
            classes = np.take_along_axis(classes, np.abs(classes).argmax(axis=-1, keepdims=True), axis=-1)
            title = "Steepest class slope"
        scores: list[Item] = [
            Panel("d_class", title, classes, palette.POSITIVE, note, strip="class", symbol="∂L/∂class")
        ]
        if self.family.has_confidence:
            scores.append(signed("confidence", self.slopes.confidence))
        boxes: list[Item] = [signed(name, values) for name, values in self.box_slopes().items()]
        return [Row("Scores", scores), Row("Boxes", boxes), self.rows()[-1]]

    def arrowed(self) -> np.ndarray:
        """[row, column, slot]: True for the boxes whose gradients are drawn."""
        return self.predicted().answering

    def gradient_arrows(self) -> list[Mark]:
        predicted, reach = self.predicted(), max(self.settings.width, self.settings.height) / 8
        pulls = self.box_pulls()[arrowed := self.arrowed()] * self.arrow_gain
        pairs = zip(predicted.xyxy[arrowed], pulls, strict=True)
        return [
            arrow for xyxy, pull in pairs for arrow in descent_arrows(xyxy, pull, reach, palette.BOX_TERM)
        ]

    def panel(self, name: str, title: str, values: np.ndarray, colour: str, note: str, **rest: Any) -> Panel:
        """A map of [row, column, slot] values, cut down to the chosen slot if there is one."""
        return Panel(name, title, self._of_box(values), colour, note, strip=self.family.slot, **rest)

    def term_panel(self, name: str, costs: np.ndarray, note: str, **rest: Any) -> Panel:
        term, total = self.family.terms[name], float(self._of_box(costs).sum())
        return self.panel(name, term.title, costs, term.colour, note, total=total, **rest)

    def input_panels(self) -> list[Panel]:
        if not self.focus.inputs:
            return []
        predicted, colour = self.predicted(), palette.INPUT
        scores, best = predicted.classes.max(axis=-1), self._of_box(predicted.classes.argmax(axis=-1))
        note = "The largest predicted class score, in its class's colour."
        panels = [self.panel("p", "Best class score", scores, colour, note, high=1, classes=best, symbol="p̂")]
        if predicted.confidence is not None:
            note = "How sure the network is that the box holds an object."
            panels.insert(
                0, self.panel("c", "Confidence", predicted.confidence, colour, note, high=1, symbol="Ĉ")
            )
        return panels

    def _of_box(self, values: np.ndarray) -> np.ndarray:
        box = self.focus.box
        return values if box is None or values.shape[-1] == 1 else values[..., box : box + 1]


def present(result: Result, focus: Focus) -> Presenter:
    return result.settings.family.part("present", "PRESENTER")(result, focus)

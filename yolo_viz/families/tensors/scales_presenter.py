"""What the presenters of YOLOv3, YOLOv5 and YOLOv8 share.

With three scales and many slots an object, not all can be shown at once. The first row has a map of every
scale, the other rows keep to the chosen scale, and the picture to the chosen object or cell.
"""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from yolo_viz import limits
from yolo_viz.families.assignment import Assignment
from yolo_viz.families.tensors.ciou_marks import ciou_marks
from yolo_viz.families.tensors.complete_iou import CompleteIoU
from yolo_viz.families.tensors.presenter import Predicted, Presenter
from yolo_viz.plots import palette
from yolo_viz.plots.panels import Explanation, Item, Mark, Panel, Row, Table, number

Line = tuple[str, float]  # a formula with its numbers, and what that comes to


class ScalesPresenter(Presenter):
    @abstractmethod
    def scale_terms(self, scale: int) -> dict[str, float]:
        """One scale's share of each term."""

    @property
    def stride(self) -> int:
        return self.settings.strides[self.focus.scale]

    @cached_property
    def inspected(self) -> Assignment:
        """The pairs of the chosen object or cell, best first. With neither chosen there are none."""
        pairs, focus = self.result.assignment, self.focus
        wanted = np.full(len(pairs.object), focus.object is not None or focus.cell is not None)
        if focus.object is not None:
            wanted &= pairs.object == focus.object
        elif focus.cell is not None:
            wanted &= (pairs.places[:, :3] == (focus.scale, *focus.cell)).all(axis=1)
        return pairs.where(np.flatnonzero(wanted)[np.argsort(-pairs.quality[wanted], kind="stable")])

    @cached_property
    def subject(self) -> int | None:
        """The object that tables speak of: the chosen one or cell's, else a lost one, else this scale's."""
        if self.focus.object is not None or not len(self.labels):
            return self.focus.object
        pairs = self.result.assignment
        lost = np.setdiff1d(np.arange(len(self.labels)), pairs.object)
        return int([*self.inspected.object, *lost, *pairs.object[pairs.scale == self.focus.scale], 0][0])

    @cached_property
    def drawn(self) -> Assignment:
        """Those of `inspected` whose boxes are on the picture: the chosen cell's, or else the best."""
        pairs, focus = self.inspected, self.focus
        pairs = pairs.where((pairs.scale == focus.scale) & (focus.box is None or pairs.slot == focus.box))
        if focus.cell is None:
            return pairs.where(np.arange(len(pairs.object)) == 0)
        return pairs.where((pairs.places[:, 1:3] == focus.cell).all(axis=1))

    def predicted(self) -> Predicted:
        predicted = super().predicted()
        predicted.answering = np.zeros_like(predicted.answering)
        predicted.answering[self.drawn.row, self.drawn.column, self.drawn.slot] = True
        return predicted

    def arrowed(self) -> np.ndarray:
        """With nothing chosen, each object's best slot on this scale."""
        pairs, slots = self.result.assignment, self.predicted().answering
        if self.focus.object is None and self.focus.cell is None:
            pairs = pairs.where(np.argsort(-pairs.quality, kind="stable"))
            pairs = pairs.where(pairs.scale == self.focus.scale)
            best = pairs.where(np.unique(pairs.object, return_index=True)[1])
            slots[best.row, best.column, best.slot] = True
        return slots

    def gradient_arrows(self) -> list[Mark]:
        """With the boxes that they pull, where the board does not draw those."""
        predicted = self.predicted()
        boxes = predicted.xyxy[self.arrowed() & ~predicted.answering].tolist()
        return [*(Mark("box", xyxy, palette.MASK) for xyxy in boxes), *super().gradient_arrows()]

    def is_chosen(self, objects: np.ndarray) -> np.ndarray:
        return (objects == self.focus.object) | (self.focus.object is None)

    def colour_of(self, index: int) -> str:
        return palette.class_colour(int(self.labels[index, 4]))

    def cell_marks(self) -> list[Mark]:
        """The cells that learn the inspected objects: filled on the chosen scale, and faint on the others."""
        pairs = self.result.assignment
        pairs = pairs.where(np.isin(pairs.object, self.inspected.object))
        marks = []
        for index, scale, row, column in np.unique(np.column_stack(pairs[:4]), axis=0).tolist():
            xyxy = (np.array([column, row, column + 1, row + 1]) * self.settings.strides[scale]).tolist()
            marks.append(
                Mark("cell", xyxy, self.colour_of(index), alpha=None if scale == self.focus.scale else 0.12)
            )
        return marks

    def ciou_parts(
        self, ciou: CompleteIoU, at: Callable[[int, int, int, int], tuple[int, ...]]
    ) -> list[Mark]:
        """The best drawn box's CIoU taken apart. `at` finds an object, row, column and slot in `ciou`."""
        if not self.focus.ciou_parts or not len(self.drawn.object):
            return []
        index, _, row, column, slot = (int(field[0]) for field in self.drawn[:5])
        here, true = at(index, row, column, slot), self.labels[index, :4]
        box = self.result.decoded[self.focus.scale].xyxy[0, row, column, slot]
        around = np.append(np.minimum(box, true)[:2], np.maximum(box, true)[2:])
        return ciou_marks(box, true, around, ciou.iou[here], ciou.distance[here], ciou.v[here])

    def scale_panels(self, states: Callable[[int], np.ndarray], key: dict[str, str], note: str) -> list[Item]:
        """For each scale, a map of its `states`, which count from 1 along `key`."""
        return [
            Panel(f"slots_{scale}", f"Stride {stride}", states(scale), palette.MASK, note, len(key),
                  strip=self.family.slot, scale=scale, categories=key)
            for scale, stride in enumerate(self.settings.strides)
        ]  # fmt: skip

    def anchor_table(self, title: str, text: Callable[[int, int, int], str], note: str) -> Table:
        """The subject against every anchor. `text` takes an object, a scale and an anchor."""
        index, anchors = self.subject, self.settings.anchors
        most = max(map(len, anchors))
        rows = [
            [str(stride)]
            + [
                f"{w:.3g}×{h:.3g}" + ("" if index is None else f": {text(index, scale, anchor)}")
                for anchor, (w, h) in enumerate(anchors[scale])
            ]
            + [""] * (most - len(anchors[scale]))
            for scale, stride in enumerate(self.settings.strides)
        ]
        pairs = self.result.assignment
        if index is not None:
            x0, y0, x1, y1 = self.labels[index, :4]
            title = f"{title} of #{index}, {x1 - x0:.3g}×{y1 - y0:.3g}"
        header = ["stride", *(f"anchor {anchor}" for anchor in range(most))]
        return Table(
            title, header, rows, note=note, highlighted=np.unique(pairs.scale[pairs.object == index]).tolist()
        )

    def shares_table(self) -> Table:
        shares = [self.scale_terms(scale) for scale in range(len(self.settings.strides))]
        rows = [
            [str(stride), *(f"{share[term]:.3f}" if share[term] else "·" for term in self.family.terms)]
            for stride, share in zip(self.settings.strides, shares, strict=True)
        ]
        note = "Each scale's share of the terms, for all objects. Click a scale's map to see its costs."
        header = ["stride", *self.family.terms]
        return Table("Cost by scale", header, rows, note=note, highlighted=[self.focus.scale])

    def inputs_or(self, item: Item) -> Sequence[Item]:
        """The maps of the prediction itself take `item`'s place when they are asked for."""
        return self.input_panels() or [item]

    def predicted_in(self, row: int, column: int) -> tuple[np.ndarray, np.ndarray]:
        """A cell's confidences, [slot], and class scores, [slot, class]."""
        decoded = self.result.decoded[self.focus.scale]
        confidence = decoded.score if decoded.confidence is None else decoded.confidence
        return confidence[0, row, column], decoded.class_scores[0, row, column]

    def three_rows(
        self, question: str, slots: Sequence[Item], aims: Sequence[Item], terms: Sequence[Item]
    ) -> list[Row]:
        return [
            Row(f"1 {question}", slots),
            Row(f"2 What aim, at stride {self.stride}?", aims),
            Row(f"3 What cost, at stride {self.stride}?", terms),
        ]

    def worked(self, term: str, lines: Sequence[Line], nothing: str, factor: str = "λ") -> Explanation:
        texts = [f"{text} = {number(value)}" for text, value in lines] or [nothing]
        return self.explanation(term, texts, float(sum(value for _, value in lines)), factor)


def worked_bce(probability: float, target: float) -> str:
    p, t = number(probability), number(target)
    if target in (0, 1):
        return f"−ln {p}" if target else f"−ln(1 − {p})"
    return f"−{t} ln {p} − {number(1 - target)} ln(1 − {p})"


def worked_classes(scores: np.ndarray, targets: np.ndarray, most: int = 4) -> str:
    """A sum of cross-entropies: those of the wanted classes and of the highest scores."""
    shown = np.sort(np.lexsort((-scores, -targets))[:most])
    rest = f" and {len(scores) - most} more classes" if len(scores) > most else ""
    return "[" + " ".join(worked_bce(scores[index], targets[index]) for index in shown) + f"{rest}]"


def worked_ciou(ciou: CompleteIoU, here: tuple[int, ...]) -> str:
    iou, distance, alpha, v = (number(part[here]) for part in (ciou.iou, ciou.distance, ciou.alpha, ciou.v))
    return f"(1 − ({iou} − {distance} − {alpha} · {v}))"


def by_scale(*functions: Callable[..., object]) -> dict[str, list[Callable[..., object]]]:
    """The sources of the first row's maps."""
    return {f"slots_{scale}": list(functions) for scale in range(limits.SCALES)}

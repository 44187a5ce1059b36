"""YOLOv5's record as maps and explanations."""

from typing import Any

import numpy as np

from yolo_viz.families.tensors.complete_iou import complete_iou
from yolo_viz.families.tensors.presenter import Flag
from yolo_viz.families.tensors.scales_presenter import (
    Line,
    ScalesPresenter,
    by_scale,
    worked_bce,
    worked_ciou,
    worked_classes,
)
from yolo_viz.families.tensors.slots import bce, last_in_slot
from yolo_viz.families.yolov5 import loss as v5
from yolo_viz.families.yolov5.spec import NEIGHBOURS
from yolo_viz.plots import palette
from yolo_viz.plots.panels import Explanation, Mark, Row, Table, number

_STATES = {"neighbour": palette.MASK, "own cell": palette.BOX_TERM}

Matches = tuple[np.ndarray, ...]  # indices along batch, neighbour, object and anchor


class V5Presenter(ScalesPresenter):
    arrow_gain = 150.0
    sources = by_scale(v5.neighbours, v5.ratio_test) | {
        "matches": [v5.ratio_test, v5.neighbours],
        "ciou": [complete_iou, v5.decode],
        "target": [v5.confidence_target, last_in_slot],
        "box": [v5.box_term],
        "object": [v5.object_term, bce],
        "class": [v5.class_term],
        "total": [v5.v5_loss, v5.scale_loss],
    }

    @property
    def record(self) -> v5.ScaleRecord:
        return self.result.record.scales[self.focus.scale]

    def tensors(self) -> dict[str, Any]:
        return {"ratio": [scale.ratio[0, : len(self.labels)] for scale in self.result.record.scales]}

    def scale_terms(self, scale: int) -> dict[str, float]:
        return {name: float(cost.sum()) for name, cost in self.result.record.scales[scale].costs.items()}

    def rows(self) -> list[Row]:
        record, threshold = self.record, f"{self.settings.anchor_threshold:g}"
        ratios = self.anchor_table(
            "Side ratios",
            self._ratio,
            f"How many times longer or shorter its worse side is. Under {threshold} it fits.",
        )
        note = "The cells in which an anchor that fits learns an object: its centre's, and the two nearest."
        matches = self._matches(self.focus.scale)
        ciou = np.zeros_like(record.target[0])
        ciou[self._slots(record, matches)] = record.ciou.score[matches]
        aims = [
            self.panel("matches", "Matches", self._summed(record.matches), palette.MASK,
                       "How many matches each anchor has. Every one counts in box and class."),
            self.panel("ciou", "Box quality", ciou, palette.OVERLAP,
                       "The CIoU of each slot's last match.", high=1, symbol="CIoU"),
            self.panel("target", "Confidence target", record.target[0] * (self._summed(record.matches) > 0),
                       palette.OVERLAP, "That CIoU, but at least 0.", high=1, symbol="t"),
        ]  # fmt: skip
        terms = [
            self.term_panel("box", self._summed(record.costs["box"]), "Matches' boxes."),
            self.term_panel(
                "object", record.costs["object"][0], "Every slot's confidence, against its target."
            ),
            self.term_panel("class", self._summed(record.costs["class"]), "Matches' class scores."),
        ]
        slots = [*self.scale_panels(self._states, _STATES, note), ratios]
        return self.three_rows(
            "Which slots?",
            slots,
            [*aims, *self.inputs_or(self._neighbours())],
            [*terms, self.shares_table()],
        )

    def flags(self) -> list[Flag]:
        flags, remedy = super().flags(), self.targets.lost(self.labels[:0, :4]).remedy
        anchors, threshold = np.concatenate(self.settings.anchors), self.settings.anchor_threshold
        ratios = np.concatenate([scale.ratio[0] for scale in self.result.record.scales], axis=-1)
        for index in (index for index, flag in enumerate(flags) if flag.lost):
            w, h = anchors[ratios[index].argmin()]
            flags[index].reason = (
                f"Even against the nearest anchor, {w:g}×{h:g}, one side is {ratios[index].min():.3g} times "
                f"longer or shorter, and a match needs under {threshold:g}. {remedy}"
            )
        return flags

    def marks(self) -> list[Mark]:
        def match(index: int, row: int, column: int, anchor: int) -> tuple[int, ...]:
            is_here = (self.record.slot[0, :, index, anchor, 1:3] == (row, column)).all(axis=-1)
            return 0, int(is_here.argmax()), index, anchor

        return [*self.cell_marks(), *self.ciou_parts(self.record.ciou, match)]

    def explain(self, row: int, column: int) -> list[Explanation]:
        record, costs, (confidence, scores) = self.record, self.record.costs, self.predicted_in(row, column)
        weights, classes = self.settings.term_weights, len(self.settings.classes)
        box, each_class = (f"{number(weights[name])}/{record.matches.sum():.0f}" for name in ("box", "class"))
        lines: dict[str, list[Line]] = {name: [] for name in weights}
        matches = np.column_stack(self._matches(self.focus.scale))
        in_cell = (record.slot[tuple(matches.T)][:, 1:3] == (row, column)).all(axis=-1)
        for here in map(tuple, matches[in_cell].tolist()):
            _, neighbour, index, anchor = here
            if not self.focus.has_box(anchor):
                continue
            who = f"#{index} ({NEIGHBOURS[neighbour]}), anchor {anchor}"
            lines["box"].append((f"{who}: {box} · {worked_ciou(record.ciou, here)}", costs["box"][here]))
            if classes > 1:
                wanted = np.arange(classes) == self.labels[index, 4]
                entropies = worked_classes(scores[anchor], wanted.astype(float))
                lines["class"].append((f"{who}: {each_class} · {entropies}/{classes}", costs["class"][here]))
        balance = v5.balance(self.settings.strides)[self.focus.scale]
        each_slot = f"{number(weights['object'])} · {balance:g}/{record.target.size}"
        for anchor in filter(self.focus.has_box, range(len(confidence))):
            here = (0, row, column, anchor)
            entropy = worked_bce(confidence[anchor], record.target[here])
            lines["object"].append((f"anchor {anchor}: {each_slot} · [{entropy}]", costs["object"][here]))
        nothing = {"class": "one class needs no score"} if classes == 1 else {}
        return [self.worked(name, lines[name], nothing.get(name, "no match here")) for name in lines]

    def _matches(self, scale: int) -> Matches:
        """Those of the chosen objects, in order."""
        matches = self.result.record.scales[scale].matches
        return (matches * self.is_chosen(np.arange(matches.shape[2]))[:, None]).nonzero()

    @staticmethod
    def _slots(record: v5.ScaleRecord, matches: Matches) -> tuple[np.ndarray, ...]:
        return tuple(record.slot[matches][:, 1:].T)

    def _summed(self, per_match: np.ndarray) -> np.ndarray:
        grid, matches = np.zeros_like(self.record.target[0]), self._matches(self.focus.scale)
        np.add.at(grid, self._slots(self.record, matches), per_match[matches])
        return grid

    def _states(self, scale: int) -> np.ndarray:
        record, matches = self.result.record.scales[scale], self._matches(scale)
        states = np.zeros(self.settings.grids[scale])
        np.maximum.at(states, self._slots(record, matches)[:2], np.where(matches[1] == 0, 2, 1))
        return states

    def _neighbours(self) -> Table:
        header, index, rows = ["stride", "x in cell", "y in cell", "neighbours"], self.subject, []
        if index is None:
            return Table("Neighbours", header, [])
        for scale, stride in enumerate(self.settings.strides):
            x, y = self.targets.grids[scale].centres(self.labels[index, :4])[0] % 1
            matched = self.result.record.scales[scale].matches[0, :, index].any(axis=-1)
            names = ", ".join(np.array(NEIGHBOURS)[matched][1:]) or "none"
            rows.append([str(stride), f"{x:.2f}", f"{y:.2f}", names if matched[0] else "no anchor fits"])
        note = "Under 0.5 the cell to the left or above learns it too; over 0.5, that to the right or below."
        return Table(f"Neighbours of #{index}", header, rows, note=note, highlighted=[self.focus.scale])

    def _ratio(self, index: int, scale: int, anchor: int) -> str:
        record = self.result.record.scales[scale]
        return f"{record.ratio[0, index, anchor]:.3g}" + (" ✓" if record.fits[0, index, anchor] else "")


PRESENTER = V5Presenter

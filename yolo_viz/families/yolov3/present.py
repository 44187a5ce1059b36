"""YOLOv3's record as maps and explanations."""

from typing import Any

import numpy as np

from yolo_viz.families.tensors.boxes import box_iou
from yolo_viz.families.tensors.presenter import Flag
from yolo_viz.families.tensors.scales_presenter import (
    Line,
    ScalesPresenter,
    by_scale,
    worked_bce,
    worked_classes,
)
from yolo_viz.families.tensors.slots import bce, last_in_slot
from yolo_viz.families.yolov3 import loss as v3
from yolo_viz.plots import palette
from yolo_viz.plots.panels import Explanation, Mark, Row, Table, number

_STATES = {"background": palette.IDLE, "ignored": palette.BACKGROUND_TERM, "owned": palette.BOX_TERM}
_NOTES = {
    "xy": "Owned slots' centres.",
    "wh": "Owned slots' sizes.",
    "object": "Owned slots' confidence, which should be 1.",
    "noobject": "Background slots' confidence, which should be 0.",
    "class": "Owned slots' class scores.",
}


class V3Presenter(ScalesPresenter):
    sources = by_scale(v3.claim_slots, v3.shape_match, last_in_slot, v3.ignored_and_background) | {
        "best_iou": [v3.best_overlap, v3.ignored_and_background, box_iou, v3.decode],
        "xy": [v3.xy_term, v3.size_weight, v3.encode, bce],
        "wh": [v3.wh_term],
        "object": [v3.object_term],
        "noobject": [v3.noobject_term],
        "class": [v3.class_term],
        "total": [v3.v3_loss, v3.scale_loss],
    }

    @property
    def record(self) -> v3.ScaleRecord:
        return self.result.record.scales[self.focus.scale]

    def tensors(self) -> dict[str, Any]:
        record = self.result.record
        return {
            "shape_iou": record.shape_iou[0, : len(self.labels)],
            "ignored": [np.argwhere(scale.ignored[0]) for scale in record.scales],
        }

    def scale_terms(self, scale: int) -> dict[str, float]:
        return {name: float(cost.sum()) for name, cost in self.result.record.scales[scale].costs.items()}

    def rows(self) -> list[Row]:
        threshold = f"{self.settings.ignore_threshold:g}"
        shapes = self.anchor_table(
            "Shape match",
            self._shape_iou,
            "Its IoU with each anchor when they share a centre. It takes the best.",
        )
        note = f"An object owns one slot. Any other with an IoU above {threshold} is ignored."
        best_iou = self.panel(
            "best_iou", "Best overlap", self.record.best_iou[0], palette.OVERLAP,
            f"Each predicted box's largest IoU with an object. Above {threshold} it is not background.",
            high=1, symbol="IoU",
        )  # fmt: skip
        return self.three_rows(
            "Which slot?",
            [*self.scale_panels(self._states, _STATES, note), shapes],
            [best_iou, self._aims(), *self.inputs_or(self.shares_table())],
            [self.term_panel(name, self._costs(name), note) for name, note in _NOTES.items()],
        )

    def flags(self) -> list[Flag]:
        lost = self.targets.lost(self.labels[:, :4])
        flags = super().flags()
        for index in (index for index, flag in enumerate(flags) if flag.lost):
            scale, row, column, anchor = self._claim(index)
            rival = np.asarray(lost.rivals)[index]
            flags[index].reason = (
                f"#{rival}, listed later, also takes anchor {anchor} of cell ({row}, {column}) "
                f"at stride {self.settings.strides[scale]}, and a slot holds one box. {lost.remedy}"
            )
        return flags

    def best_places(self) -> list[list[int]]:
        return [list(self._claim(index)[:3]) for index in range(len(self.labels))]

    def marks(self) -> list[Mark]:
        """The object's cell, and its best anchor laid on it."""
        marks = self.cell_marks()
        for index in self.inspected.object.tolist() if self.focus.object is None else [self.focus.object]:
            scale, _, _, anchor = self._claim(index)
            w, h = self.settings.anchors[scale][anchor]
            x, y = self.labels[index, :4].reshape(2, 2).mean(axis=0).tolist()
            xyxy = [x - w / 2, y - h / 2, x + w / 2, y + h / 2]
            marks.append(Mark("box", xyxy, palette.MASK, f"best anchor {w:g}×{h:g}", dashed=False, width=1.5))
        return marks

    def explain(self, row: int, column: int) -> list[Explanation]:
        record, weights = self.record, {name: number(w) for name, w in self.settings.term_weights.items()}
        confidence, scores = self.predicted_in(row, column)
        lines: dict[str, list[Line]] = {name: [] for name in weights}
        for index in self._owners(self.focus.scale):
            _, *cell, anchor = record.slot[0, index].tolist()
            if cell != [row, column] or not self.focus.has_box(anchor):
                continue
            (x, y, tw, th), wanted = self._predicted_and_wanted(record, index)
            m = number(record.size_weight[0, index])
            texts = {
                "xy": f"{m} · [{worked_bce(x, wanted[0])} {worked_bce(y, wanted[1])}]",
                "wh": f"{m}/2 · [{_squared(tw, wanted[2])} + {_squared(th, wanted[3])}]",
                "object": worked_bce(confidence[anchor], 1),
                "class": worked_classes(scores[anchor], record.targets.classes[0, index]),
            }
            for name, text in texts.items():
                cost = record.costs[name][0, index]
                lines[name].append((f"#{index}, anchor {anchor}: {weights[name]} · {text}", cost))
        for anchor in filter(self.focus.has_box, range(len(confidence))):
            here = (0, row, column, anchor)
            if record.background[here]:
                text = f"anchor {anchor}: {weights['noobject']} · {worked_bce(confidence[anchor], 0)}"
                lines["noobject"].append((text, record.costs["noobject"][here]))
            elif record.ignored[here]:
                why = f"IoU {number(record.best_iou[here])} > {self.settings.ignore_threshold:g}"
                lines["noobject"].append((f"anchor {anchor} is ignored, as {why}: cost", 0.0))
        return [
            self.worked(name, lines[name], f"no {'background' if name == 'noobject' else 'owned'} slot here")
            for name in lines
        ]

    def _owners(self, scale: int) -> np.ndarray:
        """The chosen objects that own a slot on a scale."""
        owners = np.flatnonzero(self.result.record.scales[scale].owns[0])
        return owners[self.is_chosen(owners)]

    def _claim(self, index: int) -> tuple[int, ...]:
        """The scale, row, column and anchor that an object takes, or would if it were not overwritten."""
        scales = self.result.record.scales
        scale = next(number for number, one in enumerate(scales) if one.claims[0, index])
        return scale, *scales[scale].slot[0, index, 1:].tolist()

    def _shape_iou(self, index: int, scale: int, anchor: int) -> str:
        iou = self.result.record.shape_iou[0, index, sum(map(len, self.settings.anchors[:scale])) + anchor]
        return f"{iou:.2f}" + (" ✓" if self._claim(index)[::3] == (scale, anchor) else "")

    def _states(self, scale: int) -> np.ndarray:
        """Other objects' slots are left blank when one object is chosen."""
        record = self.result.record.scales[scale]
        states = record.background[0] + 2 * record.ignored[0]
        states[tuple(record.slot[0, self._owners(scale), 1:].T)] = 3
        return states

    def _costs(self, name: str) -> np.ndarray:
        record, owners = self.record, self._owners(self.focus.scale)
        if name == "noobject":
            return record.costs[name][0]
        grid = np.zeros_like(record.owned[0])
        grid[tuple(record.slot[0, owners, 1:].T)] = record.costs[name][0, owners]
        return grid

    def _aims(self) -> Table:
        header, index = ["", "σ(tx)", "σ(ty)", "tw", "th"], self.subject
        if index is None:
            return Table("Box targets", header, [])
        scale = self._claim(index)[0]
        record = self.result.record.scales[scale]
        predicted, wanted = (
            [f"{value:.2f}".replace("-", "−") for value in side]
            for side in self._predicted_and_wanted(record, index)
        )
        rows = [["wanted" if record.owns[0, index] else "overwritten", *wanted], ["predicted", *predicted]]
        note = "The centre's place in its cell, and the logarithm of the size over the anchor's."
        return Table(
            f"Box targets of #{index}, at stride {self.settings.strides[scale]}", header, rows, note=note
        )

    @staticmethod
    def _predicted_and_wanted(record: v3.ScaleRecord, index: int) -> tuple[list[float], list[float]]:
        t, wanted = record.logits, record.targets
        x, y = (0.5 + 0.5 * np.tanh(logit[0, index] / 2) for logit in (t.tx, t.ty))  # σ, with no overflow
        goals = [goal[0, index] for goal in (wanted.x, wanted.y, wanted.tw, wanted.th)]
        return [x, y, t.tw[0, index], t.th[0, index]], goals


def _squared(predicted: float, wanted: float) -> str:
    return f"({number(predicted)} {'+' if wanted < 0 else '−'} {number(abs(wanted))})²"


PRESENTER = V3Presenter

"""YOLOv8's record as maps and explanations."""

from typing import Any

import numpy as np
import tensorflow as tf

from yolo_viz.families.tensors.complete_iou import complete_iou
from yolo_viz.families.tensors.presenter import Flag
from yolo_viz.families.tensors.scales_presenter import (
    Line,
    ScalesPresenter,
    by_scale,
    worked_ciou,
    worked_classes,
)
from yolo_viz.families.tensors.slots import bce
from yolo_viz.families.yolov8 import assign
from yolo_viz.families.yolov8 import loss as v8
from yolo_viz.families.yolov8.spec import SIDES
from yolo_viz.plots import palette
from yolo_viz.plots.panels import Bars, Explanation, Histograms, Item, Mark, Row, Table, number

_STATES = {"candidate": palette.IDLE, "picked, not kept": palette.FAULT, "positive": palette.BOX_TERM}
_CONTESTS = {"lost": palette.FAULT, "won": palette.BOX_TERM}
_OBJECTS_LISTED = 4
_FINEST_DOTTED = 40  # cells a side. On a finer grid the dots would hide the picture


class V8Presenter(ScalesPresenter):
    arrow_gain = 12.0
    sources = by_scale(assign.assign, assign.inside) | {
        "overlap": [assign.align, complete_iou, v8.decode, v8.expected_distances],
        "alignment": [assign.align],
        "top_k": [assign.top_k],
        "contests": [assign.settle_contests],
        "target": [assign.soft_targets],
        "box": [v8.box_term],
        "class": [v8.class_term, bce],
        "dfl": [v8.dfl_term, v8.distribution_focal, v8.plain_distance, v8.true_distances],
        "total": [v8.v8_loss, assign.assign],
    }

    @property
    def record(self) -> v8.V8Record:
        return self.result.record

    @property
    def assigned(self) -> assign.Assigned:
        return self.record.assigned

    def tensors(self) -> dict[str, Any]:
        candidates = self.assigned.candidates[0, : len(self.labels)].sum(axis=-1)
        return {"candidates": candidates, "target_sum": float(self.record.target_sum)}

    def scale_terms(self, scale: int) -> dict[str, float]:
        costs, here = self.record.costs, self.record.points.scale == scale
        picks = here[self.assigned.picks[0]]
        return {name: float(costs[name][0, here if name == "class" else picks].sum()) for name in costs}

    def rows(self) -> list[Row]:
        assigned, overlap, k = self.assigned, palette.OVERLAP, self.settings.topk
        note = "The points in a box are its candidates. It picks the best of all scales, and trains them."
        contested = assigned.picked.sum(axis=1, keepdims=True) > 1
        contests = contested * np.maximum(assigned.picked, 2 * assigned.won)
        aims = [
            self.panel("overlap", "Box quality", self._of_objects(assigned.overlap), overlap,
                       "The CIoU of each candidate's predicted box with its object.", high=1, symbol="u"),
            self.panel("alignment", "Alignment", self._of_objects(assigned.alignment), overlap,
                       "√score · u⁶, by which an object ranks its candidates.", symbol="a",
                       high=self.focus.chosen(assigned.alignment[0]).max()),
            self.panel("top_k", f"Top {k}", self._of_objects(self._spread(assigned.picked)), palette.MASK,
                       f"The {k} of largest alignment that each object picks, over all scales.", high=1),
            self.panel("contests", "Contests", self._of_objects(self._spread(contests)), palette.MASK,
                       "A point that several picked goes to the largest u.", categories=_CONTESTS),
            self.panel("target", "Soft target", self._of_picks(assigned.target), overlap,
                       "A positive's wanted score, and the weight of its box.", high=1, symbol="t"),
        ]  # fmt: skip
        costs = self.record.costs
        terms = [
            self.term_panel("box", self._of_picks(costs["box"]), "Positives' boxes."),
            self.term_panel(
                "class", self._grid(costs["class"][0]), "Every point's class scores, against t or 0."
            ),
            self.term_panel("dfl", self._of_picks(costs["dfl"]), "Positives' distances to the four sides."),
        ]
        slots = [*self.scale_panels(self._states, _STATES, note), self._funnel()]
        beside = self._sides(*self.focus.cell) if self.focus.cell else self.shares_table()
        return self.three_rows("Which points?", slots, aims, [*terms, *self.inputs_or(beside)])

    def flags(self) -> list[Flag]:
        flags, assigned = super().flags(), self.assigned
        for index, flag in enumerate(flags):
            if not flag.lost or not (count := assigned.candidates[0, index].sum()):
                continue
            picked = assigned.picked[0, index] > 0
            if picked.any() and not assigned.won[0, index].any():
                winners = np.unique(assigned.won[0][:, picked].argmax(axis=0))
                rivals = ", ".join(f"#{winner}" for winner in winners[:_OBJECTS_LISTED])
                flag.label = "outbid"
                flag.reason = (
                    f"Every point that it picked was contested and went to {rivals}, by overlap. "
                    "Remove it if it is a duplicate; if not, a larger top k or input gives it more points."
                )
            elif not assigned.overlap[0, index].any():
                flag.label = "no overlap"
                flag.reason = (
                    f"None of its {count} candidates predicts a box with a CIoU above 0, so it picks none. "
                    "It is learnt as soon as one does: move a candidate's box onto it."
                )
            else:
                flag.label = "no alignment"
                flag.reason = (
                    "Its candidates' alignment, √score · u⁶, is too small to differ from 0. "
                    "Raise a candidate's score for its class, or move that candidate's box onto it."
                )
        return flags

    def marks(self) -> list[Mark]:
        """The inspected object's positives and this scale's candidates, and the chosen point's reach."""
        points, marks = self.record.points, self.cell_marks()
        has_object = self.focus.object is not None or len(self.inspected.object)
        if has_object and max(self.settings.grids[self.focus.scale]) <= _FINEST_DOTTED:
            shown = self.assigned.candidates[0, self.subject] & (points.scale == self.focus.scale)
            centres = np.column_stack([points.x, points.y])[shown].tolist()
            marks += [Mark("dot", centre * 2, palette.MASK) for centre in centres]
        if self.focus.cell and not self.focus.ciou_parts:
            point = self._point(*self.focus.cell)
            x, y = float(points.x[point]), float(points.y[point])
            x0, y0, x1, y1 = self.predicted().xyxy[self.focus.cell][0].tolist()
            ends = [(x0, y), (x, y0), (x1, y), (x, y1)]
            marks += [Mark("arrow", [x, y, *end], palette.INPUT, dashed=False, width=1.5) for end in ends]
        return marks + self.ciou_parts(
            self.record.ciou, lambda _, row, column, __: (0, self._pick(row, column) or 0)
        )

    def explain(self, row: int, column: int) -> list[Explanation]:
        record, pick, weights = self.record, self._pick(row, column), self.settings.term_weights
        T = float(record.target_sum)
        factor = {name: f"{number(weight)}/{number(T)}" for name, weight in weights.items()}
        scores = self.predicted_in(row, column)[1][0]
        wanted = np.zeros_like(scores)
        lines: dict[str, list[Line]] = {name: [] for name in weights}
        if pick is not None:
            index, t = self.assigned.owner[0, pick], self.assigned.target[0, pick]
            wanted[int(self.labels[index, 4])] = t
        if pick is not None and self.is_chosen(index):
            text = f"#{index}: {factor['box']} · {number(t)} · {worked_ciou(record.ciou, (0, pick))}"
            lines["box"].append((text, record.costs["box"][0, pick]))
            for side, cost in enumerate(record.side_costs[0, pick]):
                text = (
                    f"{SIDES[side]}: {factor['dfl']} · {number(t)} · {self._worked_side(row, column, side)}/4"
                )
                lines["dfl"].append((text, weights["dfl"] / T * t * cost / 4))
        cost = record.costs["class"][0, self._point(row, column)]
        lines["class"].append((f"{factor['class']} · {worked_classes(scores, wanted)}", cost))
        return [self.worked(name, lines[name], "this point is not a positive", "λ/T") for name in lines]

    def details(self, row: int, column: int) -> list[Item]:
        sides = self._sides(row, column)
        return [*self._bids(row, column), *(sides.parts if isinstance(sides, Histograms) else [])]

    def box_slopes(self) -> dict[str, np.ndarray]:
        """For each side, the gradient along the way that tilts its histogram outwards."""
        tilt = np.arange(self.settings.reg_max) if self.settings.reg_max > 1 else np.ones(1)
        return {side: bins @ tilt for side, bins in self.slopes.box.items()}

    def box_pulls(self) -> np.ndarray:
        left, top, right, bottom = self.box_slopes().values()
        return np.stack([right - left, bottom - top, left + right, top + bottom], axis=-1)

    def _histograms(self, row: int, column: int) -> np.ndarray:
        logits = self.targets.parts(self.result.prediction[self.focus.scale]).box
        return tf.nn.softmax(np.array([logits[side][row, column, 0] for side in SIDES])).numpy()

    def _worked_side(self, row: int, column: int, side: int) -> str:
        q = self.record.true_distances[0, self._pick(row, column), side]
        if self.settings.reg_max == 1:
            distance = self.record.distances[0, self._point(row, column), side]
            length = (self.settings.width, self.settings.height)[side % 2]
            return f"|{number(distance)} − {number(q)}| · {self.stride}/{length}"
        i, upper = divmod(min(max(float(q), 0), self.settings.reg_max - v8.LAST_BIN_MARGIN), 1)
        low, high = map(number, self._histograms(row, column)[side, int(i) : int(i) + 2])
        return f"[−{number(1 - upper)} ln {low} − {number(upper)} ln {high}]"

    def _sides(self, row: int, column: int) -> Histograms | Table:
        """A point's distance to each side of its box, and the true one if it is a positive."""
        record, pick, last = self.record, self._pick(row, column), self.settings.reg_max - 1
        title = f"Distances from point ({row}, {column}), in cells"
        predicted = record.distances[0, self._point(row, column)].tolist()
        true = [] if pick is None else record.true_distances[0, pick].tolist()
        if not last:
            rows = [
                [name, *map(number, sides)]
                for name, sides in [("predicted", predicted), ("true", true)]
                if sides
            ]
            return Table(title, ["", *SIDES], rows)
        shares = self._histograms(row, column)
        labels, note = list(map(str, range(last + 1))), "The chance of each distance. The box takes the mean."
        parts = [
            Bars(f"{side} {mean:.2f}", labels, values, palette.INPUT, high=float(shares.max()), note=note)
            for side, mean, values in zip(SIDES, predicted, shares.tolist(), strict=True)
        ]
        for bars, q in zip(parts, true, strict=False):
            bars.marker = min(max(q, 0), last)
            bars.marker_label = f"true {q:.2f}" + ("" if bars.marker == q else ", out of reach")
        return Histograms(title, parts, note=note)

    def _bids(self, row: int, column: int) -> list[Item]:
        """Why each object that has this point as a candidate does or does not get it."""
        assigned, point = self.assigned, self._point(row, column)
        picked, won, kept = (
            self._spread(step)[0, :, point] for step in (assigned.picked, assigned.won, assigned.kept)
        )
        score, u, a = (
            values[0, :, point] for values in (assigned.score, assigned.overlap, assigned.alignment)
        )
        bidders = np.flatnonzero(assigned.candidates[0, :, point])
        rows = []
        for index in bidders[np.argsort(-u[bidders], kind="stable")[: 2 * _OBJECTS_LISTED]].tolist():
            rank = 1 + np.flatnonzero(np.argsort(-assigned.alignment[0, index], kind="stable") == point)[0]
            fate = "not picked" if not picked[index] else "lost the contest"
            if won[index]:
                fate = "not kept" if not kept[index] else "positive" if picked[index] else "won, unpicked"
            rows.append(
                [f"#{index}", number(score[index]), number(u[index]), number(a[index]), str(rank), fate]
            )
        header = ["object", "score", "u", "a = √score · u⁶", "rank", ""]
        return [Table("Whose candidate it is", header, rows, span=4)] if rows else []

    def _funnel(self) -> Table:
        """How many points each object has after each step."""
        assigned, subject = self.assigned, self.subject or 0
        listed = range(len(self.labels))[max(0, subject + 1 - _OBJECTS_LISTED) :][:_OBJECTS_LISTED]
        steps = [assigned.candidates, assigned.picked, assigned.picked > assigned.won]
        positives = np.bincount(self.result.assignment.object, minlength=len(self.labels))
        rows = [
            [f"#{index}", *(f"{step[0, index].sum():.0f}" for step in steps), str(positives[index])]
            for index in listed
        ]
        more = f", {len(listed)} of {len(self.labels)}" if len(listed) < len(self.labels) else ""
        return Table(
            f"Points of each object{more}", ["", "candidates", "picked", "outbid", "positives"], rows,
            note="Over all scales. Click a point to see why it was picked, and its histograms.",
            highlighted=[listed.index(subject)] if rows else [],
        )  # fmt: skip

    def _states(self, scale: int) -> np.ndarray:
        assigned = self.assigned
        picks = np.where(assigned.kept * assigned.target[:, None] > 0, 3, 2 * assigned.picked)
        return self._of_objects(np.maximum(assigned.candidates, self._spread(picks)), scale)

    def _spread(self, per_pick: np.ndarray) -> np.ndarray:
        """From [..., pick] to [..., point]."""
        values = np.zeros((*per_pick.shape[:-1], len(self.record.points.x)), np.float32)
        values[..., self.assigned.picks[0]] = per_pick
        return values

    def _grid(self, per_point: np.ndarray, scale: int | None = None) -> np.ndarray:
        scale = self.focus.scale if scale is None else scale
        return per_point[self.record.points.scale == scale].reshape(*self.settings.grids[scale], 1)

    def _of_objects(self, values: np.ndarray, scale: int | None = None) -> np.ndarray:
        """The largest of the chosen objects' [1, object, point] values."""
        return self._grid(self.focus.chosen(values[0]).max(axis=0), scale)

    def _of_picks(self, values: np.ndarray) -> np.ndarray:
        """[1, pick] values, where they belong to a chosen object."""
        return self._grid(self._spread(values[0] * self.is_chosen(self.assigned.owner[0])))

    def _point(self, row: int, column: int) -> int:
        return int(self._grid(np.arange(len(self.record.points.x)))[row, column, 0])

    def _pick(self, row: int, column: int) -> int | None:
        """Where a positive stands among the picks."""
        is_here = (self.assigned.picks[0] == self._point(row, column)) & (self.assigned.target[0] > 0)
        return next(iter(np.flatnonzero(is_here).tolist()), None)


PRESENTER = V8Presenter

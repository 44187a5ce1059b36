"""YOLOv4-tiny's record as maps and explanations."""

from typing import Any

import numpy as np

from yolo_viz.board.overlap import ciou_marks, corners
from yolo_viz.families.presenter import Predicted, Presenter
from yolo_viz.families.tensors import boxes as geometry
from yolo_viz.families.tensors import iou_losses
from yolo_viz.families.tensors.objective import decode
from yolo_viz.families.yolov4 import loss as v4
from yolo_viz.networks.nms import luoyi_detections
from yolo_viz.plots import palette
from yolo_viz.plots.panels import Explanation, Mark, Row, Table, number

_METRIC_NAMES = {
    "mae_boxes": "mae_boxes (cells)",
    "mae_confidence": "mae_confidence",
    "mae_unconfidence": "mae_unconfidence",
    "mae_classes": "mae_classes (accuracy)",
}


class V4Presenter(Presenter):
    box_name = "anchor"
    box_values = ("tx", "ty", "tw", "th")
    arrow_gain = 8.0
    sources = {
        "anchor_iou": [v4.anchors_in, v4.luoyi_anchor_iou],
        "iou": [geometry.box_iou, v4.decode],
        "liable": [v4.liable_mask],
        "non_liable": [v4.background_mask],
        "ciou": [iou_losses.complete_iou, iou_losses.centre_distance, iou_losses.aspect_gap],
        "target": [v4.confidence_target],
        "boxes": [v4.boxes_term],
        "confidence": [v4.confidence_term, v4.surprise],
        "unconfidence": [v4.unconfidence_term],
        "cls": [v4.cls_term],
        "total": [v4.scale_loss],
    }

    @property
    def record(self) -> v4.ScaleRecord:
        return self.evaluation.record.scales[self.view.scale]

    @property
    def stride(self) -> int:
        return self.scene.strides[self.view.scale]

    def as_luoyi(self, switch: str) -> bool:
        return self.scene.switch_sides[switch] == "luoyi"

    def tensors(self) -> dict[str, Any]:
        evaluation = self.evaluation
        decoded = decode(self.scene, [scale[None] for scale in evaluation.prediction])
        return {
            "scales": [_scale_tensors(scale) for scale in evaluation.record.scales],
            "metrics": [
                {name: float(value) for name, value in scale.items()} for scale in evaluation.metrics
            ],
            "detections": luoyi_detections(decoded, 0),
            "gradient": evaluation.gradient,
        }

    def rows(self) -> list[Row]:
        record, on_grid, mask, overlap = self.record, self._on_grid, palette.MASK, palette.OVERLAP
        idle = "in no term" if self.as_luoyi("idle_anchors") else "charged as background"
        target = "the anchor IoU" if self.as_luoyi("confidence_target") else "the predicted IoU"
        anchors = [
            self.panel("anchor_iou", "anchor IoU, with bug", on_grid(record.anchor_iou), overlap,
                       "Each bare anchor's IoU as luoyi computes it, with the wrong bottom edge.", high=1)
            if self.as_luoyi("confidence_target") else
            self.panel("anchor_iou", "anchor IoU", on_grid(record.anchor_fit), overlap,
                       "Each bare anchor's IoU with the true box, before any prediction.", high=1),
            self.panel("iou", "predicted IoU", on_grid(record.ciou.iou), overlap,
                       "Each decoded box's overlap with the true box.", high=1),
            self.panel("liable", "liable", on_grid(record.liable), mask,
                       f"The best predicted IoU, and any from {self.scene.liable_threshold:g} up.", high=1),
            self.panel("non_liable", "non-liable", on_grid(1 - record.liable), mask,
                       f"The other anchors of an object's cell: {idle}.", high=1),
        ]  # fmt: skip
        aims = [
            self.panel("ciou", "CIoU", on_grid(record.ciou.loss), overlap,
                       "1 − IoU + distance + shape. A loss: 0 is best.", high=1),
            self.panel("target", "confidence target", on_grid(record.target * record.liable), overlap,
                       f"What a liable anchor's confidence should be: {target}.", high=1),
        ]  # fmt: skip
        costs = v4.Terms(*map(np.multiply, record.costs, self.evaluation.record.factors))
        terms = [
            self.term_panel("boxes", on_grid(costs.boxes), "Liable anchors' CIoU. This scale's share."),
            self.term_panel(
                "confidence", on_grid(costs.confidence), "Liable anchors' confidence. This scale's share."
            ),
            self.term_panel(
                "unconfidence", costs.unconfidence[0], "Background confidence. This scale's share."
            ),
            self.term_panel("cls", on_grid(costs.cls), "Liable anchors' class. This scale's share."),
        ]
        inputs = self.input_panels()
        return [
            Row("1 Which anchors?", [*anchors, *inputs[:1]]),
            Row("2 What aim?", [*aims, *inputs[1:], self._metrics()]),
            Row("3 What cost, at {}×{}?".format(*self.scene.grids[self.view.scale]), [*terms]),
        ]

    def predicted(self) -> Predicted:
        activated = self.evaluation.activated[self.view.scale]
        xyxy = corners(self.record.everywhere.boxes)[0] * self.stride
        return Predicted(
            xyxy, activated["confidence"][0], activated["classes"][0], self._on_grid(self.record.liable)
        )

    def cells(self) -> tuple[np.ndarray, np.ndarray]:
        count = len(self.scene.boxes)
        return self.record.cell[0, :count, 1:], self.record.kept[0, :count, 0] > 0

    def matches(self) -> tuple[np.ndarray, np.ndarray]:
        count = len(self.scene.boxes)
        return self.record.ciou.iou[0, :count], self.record.liable[0, :count]

    def gradient_parts(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        gradient = self.evaluation.gradient[self.view.scale]
        anchors = gradient if self.view.box is None else gradient[:, :, self.view.box, None]
        return anchors[..., :-5].sum(axis=2), gradient[..., -5], gradient[..., -4:]

    def marks(self) -> list[Mark]:
        """CIoU taken apart, for the best or chosen anchor of the inspected object, or else of the first."""
        inspected = self._object_in(*self.view.cell) if self.view.cell else None
        index = next(iter(self._kept().tolist()), None) if inspected is None else inspected
        if index is None or not self.view.ciou_parts:
            return []
        record = self.record
        anchor = int(record.ciou.iou[0, index].argmax()) if self.view.box is None else self.view.box
        predicted, enclosing = (
            corners(boxes)[0, index, anchor] * self.stride
            for boxes in (record.prediction.boxes, record.ciou.enclosing)
        )
        iou, distance, v = (
            part[0, index, anchor] for part in (record.ciou.iou, record.ciou.distance, record.ciou.v)
        )
        weight = f"2 − area {record.size_weight[0, index, 0]:.2f}"
        return ciou_marks(
            predicted, np.array(self.scene.boxes[index].xyxy), enclosing, iou, distance, v, weight
        )

    def explain(self, row: int, column: int) -> list[Explanation]:
        record, ciou, index = self.record, self.record.ciou, self._object_in(row, column)
        predicted = self.predicted()
        c, p = predicted.confidence[row, column], predicted.classes[row, column]
        factors = self.evaluation.record.factors
        # For each term: the anchors that pay, their costs before weighting, and the numbers of its formula.
        paying: dict[str, list[tuple[int, float, str]]] = {name: [] for name in v4.Terms._fields}
        for a in np.flatnonzero(record.background[0, row, column]).tolist():
            cost = record.costs.unconfidence[0, row, column, a]
            paying["unconfidence"].append((a, cost, f"−ln(1 − {number(c[a])})"))
        for a in [] if index is None else np.flatnonzero(record.liable[0, index]).tolist():
            here = (0, index, a)
            iou, distance, alpha, v, t = (
                number(x[here]) for x in (ciou.iou, ciou.distance, ciou.alpha, ciou.v, record.target)
            )
            weight, wanted = number(record.size_weight[0, index, 0]), record.class_index[0, index]
            entropy = f"−[{t} ln {number(c[a])} + (1 − {t}) ln(1 − {number(c[a])})]"
            paying["boxes"].append(
                (a, record.costs.boxes[here], f"{weight} · (1 − {iou} + {distance} + {alpha} · {v})")
            )
            paying["confidence"].append((a, record.costs.confidence[here], entropy))
            paying["cls"].append((a, record.costs.cls[here], f"−ln {number(p[a, wanted])}"))
        formulas = v4.Terms(
            boxes="λ/scales · 1/N · liable · (2 − area) · (1 − IoU + d²/e² + αv)",
            confidence="λ/scales · 1/N · liable · −[t ln c + (1 − t) ln(1 − c)]",
            unconfidence="λ/scales · 1/(background cells) · background · −ln(1 − c)",
            cls="λ/scales · 1/(N · anchors) · liable · −ln p[class]",
        )
        explanations = []
        for name, formula, factor, divisor in zip(paying, formulas, factors, record.divisors, strict=True):
            scaling = f"{number(float(factor))} · 1/{number(divisor[0])}"
            lines = [
                f"anchor {a}: {scaling} · {text} = {number(factor * cost)}" for a, cost, text in paying[name]
            ]
            nothing = f"no {'background' if name == 'unconfidence' else 'liable'} anchor in this cell"
            value = float(factor * sum(cost for _, cost, _ in paying[name]))
            explanations.append(Explanation(name, formula, lines or [nothing], value))
        return explanations

    def _metrics(self) -> Table:
        scales = self.evaluation.metrics
        rows = [[title, *(f"{scale[name]:.3f}" for scale in scales)] for name, title in _METRIC_NAMES.items()]
        each_corner = [
            " ".join(
                f"{scale[f'mae_boxes_{corner}']:.2f}".removeprefix("0") for corner in ("x0", "y0", "x1", "y1")
            )
            for scale in scales
        ]
        rows.insert(1, ["  x0 y0 x1 y1", *each_corner])
        return Table(
            "Metrics", ["metric", *(f"{rows}×{columns}" for rows, columns in self.scene.grids)], rows
        )

    def _kept(self) -> np.ndarray:
        """The indices of the chosen objects that this scale keeps."""
        kept = np.flatnonzero(self.record.kept[0, :, 0])
        return kept if self.view.object is None else kept[kept == self.view.object]

    def _object_in(self, row: int, column: int) -> int | None:
        kept = self._kept()
        return next(iter(kept[(self.record.cell[0, kept, 1:] == (row, column)).all(axis=-1)].tolist()), None)

    def _on_grid(self, per_object: np.ndarray) -> np.ndarray:
        """[1, object, anchor] values, each put in its object's cell."""
        grid, kept = np.zeros(self.record.background.shape[1:], np.float32), self._kept()
        _, row, column = self.record.cell[0, kept].T
        grid[row, column] = per_object[0, kept]
        return grid


def _scale_tensors(scale: v4.ScaleRecord) -> dict[str, Any]:
    kept = np.flatnonzero(scale.kept[0, :, 0])
    return {
        "kept": kept,
        "cell": scale.cell[0, kept, 1:],
        "anchor_iou": scale.anchor_iou[0, kept],
        "iou": scale.ciou.iou[0, kept],
        "ciou": scale.ciou.loss[0, kept],
        "mask": scale.liable[0, kept],
        "target": scale.target[0, kept],
        "terms": {name: float(scale.terms[name][0]) for name in v4.Terms._fields},
    }

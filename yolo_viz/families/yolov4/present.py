"""YOLOv4-tiny's record as maps and explanations."""

from typing import Any

import numpy as np

from yolo_viz.detection import nms
from yolo_viz.families.tensors import boxes as geometry
from yolo_viz.families.tensors import iou_losses
from yolo_viz.families.tensors.ciou_marks import ciou_marks, corners
from yolo_viz.families.tensors.objective import Decoded, decode
from yolo_viz.families.tensors.presenter import Flag, Presenter
from yolo_viz.families.yolov4 import loss as v4
from yolo_viz.plots import palette
from yolo_viz.plots.panels import Explanation, Mark, Row, Table, number

_METRIC_NAMES = {
    "mae_boxes": "mae_boxes (cells)",
    "mae_confidence": "mae_confidence",
    "mae_unconfidence": "mae_unconfidence",
    "mae_classes": "mae_classes (accuracy)",
}


class V4Presenter(Presenter):
    arrow_gain = 8.0
    sources = {
        "anchor_iou": [v4.anchors_in, v4.luoyi_anchor_iou],
        "iou": [geometry.box_iou, v4.decode],
        "liable": [v4.liable_mask],
        "non_liable": [v4.background_mask],
        "ciou": [iou_losses.complete_iou, iou_losses.centre_distance, iou_losses.aspect_gap],
        "target": [v4.confidence_target],
        "boxes": [v4.boxes_term],
        "confidence": [v4.confidence_term, v4.log_loss],
        "unconfidence": [v4.unconfidence_term],
        "cls": [v4.cls_term],
        "total": [v4.v4_loss, v4.scale_loss],
    }

    @property
    def record(self) -> v4.ScaleRecord:
        return self.result.record.scales[self.focus.scale]

    @property
    def stride(self) -> int:
        return self.settings.strides[self.focus.scale]

    def as_luoyi(self, switch: str) -> bool:
        return self.settings.switch_sides[switch] == "luoyi"

    def tensors(self) -> dict[str, Any]:
        result = self.result
        decoded = decode(self.settings, [scale[None] for scale in result.prediction])
        return {
            "scales": [_scale_tensors(scale) for scale in result.record.scales],
            "metrics": [{name: float(value) for name, value in scale.items()} for scale in result.metrics],
            "detections": luoyi_detections(decoded),
        }

    def rows(self) -> list[Row]:
        record, on_grid, mask, overlap = self.record, self._on_grid, palette.MASK, palette.OVERLAP
        idle = "in no term" if self.as_luoyi("idle_anchors") else "charged as background"
        target = "the anchor IoU" if self.as_luoyi("confidence_target") else "the predicted IoU"
        anchors = [
            self.panel("anchor_iou", "Anchor fit, with bug", on_grid(record.anchor_iou), overlap,
                       "Each bare anchor's IoU as luoyi computes it, with the wrong bottom edge.", high=1)
            if self.as_luoyi("confidence_target") else
            self.panel("anchor_iou", "Anchor fit", on_grid(record.anchor_fit), overlap,
                       "Each bare anchor's IoU with the true box, before any prediction.", high=1),
            self.panel("iou", "Overlap", on_grid(record.ciou.iou), overlap,
                       "Each decoded box's overlap with the true box.", high=1, symbol="IoU"),
            self.panel("liable", "Responsible", on_grid(record.liable), mask,
                       f"The best predicted IoU, and any from {self.settings.liable_threshold:g} up.",
                       high=1, symbol="𝟙ᵒᵇʲ"),
            self.panel("non_liable", "Not responsible", on_grid(1 - record.liable), mask,
                       f"The other anchors of an object's cell: {idle}.", high=1),
        ]  # fmt: skip
        aims = [
            self.panel("ciou", "Box error", on_grid(record.ciou.loss), overlap,
                       "1 − IoU + distance + shape. A loss: 0 is best.", high=1, symbol="CIoU"),
            self.panel("target", "Confidence target", on_grid(record.target * record.liable), overlap,
                       f"What a liable anchor's confidence should be: {target}.", high=1, symbol="t"),
        ]  # fmt: skip
        costs = v4.Terms(*map(np.multiply, record.costs, self.result.record.factors, strict=True))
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
            Row("3 What cost, at {}×{}?".format(*self.settings.grids[self.focus.scale]), [*terms]),
        ]

    def flags(self) -> list[Flag]:
        return self.flags_by_centre_cell()

    def marks(self) -> list[Mark]:
        """CIoU taken apart, for the best or chosen anchor of the inspected object, or else of the first."""
        inspected = self._object_in(*self.focus.cell) if self.focus.cell else None
        index = next(iter(self._kept().tolist()), None) if inspected is None else inspected
        if index is None or not self.focus.ciou_parts:
            return []
        record = self.record
        anchor = int(record.ciou.iou[0, index].argmax()) if self.focus.box is None else self.focus.box
        predicted, enclosing = (
            corners(boxes)[0, index, anchor] * self.stride
            for boxes in (record.prediction.boxes, record.ciou.enclosing)
        )
        iou, distance, v = (
            part[0, index, anchor] for part in (record.ciou.iou, record.ciou.distance, record.ciou.v)
        )
        weight = f"2 − area {record.size_weight[0, index, 0]:.2f}"
        return ciou_marks(predicted, self.labels[index, :4], enclosing, iou, distance, v, weight)

    def explain(self, row: int, column: int) -> list[Explanation]:
        record, ciou, index = self.record, self.record.ciou, self._object_in(row, column)
        decoded = self.result.decoded[self.focus.scale]
        c, p = decoded.score[0, row, column], decoded.class_scores[0, row, column]
        factors = self.result.record.factors
        # For each term: the anchors that pay, their costs before weighting, and the numbers of its formula.
        paying: dict[str, list[tuple[int, float, str]]] = {name: [] for name in v4.Terms._fields}
        for a in self._chosen_anchors(record.background[0, row, column]):
            cost = record.costs.unconfidence[0, row, column, a]
            paying["unconfidence"].append((a, cost, f"−ln(1 − {number(c[a])})"))
        for a in [] if index is None else self._chosen_anchors(record.liable[0, index]):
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
        counts = v4.Terms(boxes="N", confidence="N", unconfidence="(background cells)", cls="(N · anchors)")
        explanations = []
        for name, count, factor, divisor in zip(paying, counts, factors, record.divisors, strict=True):
            scaling = f"{number(float(factor))} · 1/{number(divisor[0])}"
            lines = [
                f"anchor {a}: {scaling} · {text} = {number(factor * cost)}" for a, cost, text in paying[name]
            ]
            nothing = f"no {'background' if name == 'unconfidence' else 'liable'} anchor in this cell"
            value = float(factor * sum(cost for _, cost, _ in paying[name]))
            explanations.append(self.explanation(name, lines or [nothing], value, f"λ/scales · 1/{count}"))
        return explanations

    def _chosen_anchors(self, mask: np.ndarray) -> list[int]:
        return list(filter(self.focus.has_box, np.flatnonzero(mask).tolist()))

    def _metrics(self) -> Table:
        scales = self.result.metrics
        rows = [[title, *(f"{scale[name]:.3f}" for scale in scales)] for name, title in _METRIC_NAMES.items()]
        each_corner = [
            " ".join(
                f"{scale[f'mae_boxes_{corner}']:.2f}".removeprefix("0") for corner in ("x0", "y0", "x1", "y1")
            )
            for scale in scales
        ]
        rows.insert(1, ["  x0 y0 x1 y1", *each_corner])
        return Table(
            "Metrics", ["metric", *(f"{rows}×{columns}" for rows, columns in self.settings.grids)], rows
        )

    def _kept(self) -> np.ndarray:
        """The indices of the chosen objects that this scale keeps."""
        kept = np.flatnonzero(self.record.kept[0, :, 0])
        return kept if self.focus.object is None else kept[kept == self.focus.object]

    def _object_in(self, row: int, column: int) -> int | None:
        kept = self._kept()
        return next(iter(kept[(self.record.cell[0, kept, 1:] == (row, column)).all(axis=-1)].tolist()), None)

    def _on_grid(self, per_object: np.ndarray) -> np.ndarray:
        """[1, object, anchor] values, each put in its object's cell."""
        grid, kept = np.zeros(self.record.background.shape[1:], np.float32), self._kept()
        _, row, column = self.record.cell[0, kept].T
        grid[row, column] = per_object[0, kept]
        return grid


def luoyi_detections(decoded: Decoded) -> np.ndarray:
    """The original's rule: confidence above 0.5, NMS at IoU >= 0.1 whatever the class, left to right."""
    boxes = nms.candidates(decoded.xyxy[0], decoded.score[0], decoded.class_scores[0], 0.5)
    boxes = boxes[nms.winners(boxes, np.nextafter(0.1, 0), per_class=False, most=len(boxes))]
    return boxes[np.argsort(boxes[:, 0], kind="stable")].astype(np.float32)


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


PRESENTER = V4Presenter

"""YOLOv1's record as maps and explanations."""

from collections.abc import Callable
from typing import Any

import numpy as np

from yolo_viz.board.overlap import corners
from yolo_viz.families.presenter import Predicted, Presenter
from yolo_viz.families.tensors import boxes as geometry
from yolo_viz.families.tensors import labels
from yolo_viz.families.yolov1 import loss as v1
from yolo_viz.plots import palette
from yolo_viz.plots.panels import Explanation, Row, number

_MOST_CLASSES_SPELT_OUT = 4


class V1Presenter(Presenter):
    box_name = "box"
    box_values = ("x", "y", "w", "h")
    arrow_gain = 1.0
    sources = {
        "objects": [v1.objects_mask, v1.covered_cells],
        "response": [v1.response_mask, labels.cell_of],
        "iou": [geometry.box_iou, geometry.intersection_area],
        "C": [v1.confidence_target],
        "I": [v1.responsible_mask],
        "no_I": [v1.not_responsible_mask],
        "class": [v1.class_term],
        "object": [v1.object_term],
        "noobject": [v1.noobject_term],
        "coord": [v1.coord_term, v1.size_root],
        "total": [v1.v1_loss],
    }

    @property
    def record(self) -> v1.V1Record:
        return self.evaluation.record

    def as_nilboy(self, switch: str) -> bool:
        return self.scene.switch_sides[switch] == "nilboy"

    def tensors(self) -> dict[str, Any]:
        record, count = self.record, len(self.scene.boxes)
        return {
            "objects": record.objects[0, :count, ..., 0],
            "response": record.response[0, :count, ..., 0],
            "iou": record.iou[0, :count],
            "C": record.C[0, :count],
            "I": record.I[0, :count],
            "no_I": record.no_I[0, : count if self.as_nilboy("noobject_count") else 1],
            "gradient": self.evaluation.gradient[0],
        }

    def rows(self) -> list[Row]:
        record, costs, total, largest = self.record, self.record.costs, self._sum, self._largest
        covered = "covers" if self.as_nilboy("class_cells") else "has its centre in"
        charged = "once for each object" if self.as_nilboy("noobject_count") else "once for the image"
        mask, overlap = palette.MASK, palette.OVERLAP
        cells = [
            self.panel("objects", "objects", total(record.objects), mask,
                       f"Cells that must predict an object's class: those it {covered}.", high=1),
            self.panel("response", "response", total(record.response), mask,
                       "The cell that holds an object's centre.", high=1),
        ]  # fmt: skip
        boxes = [
            self.panel("iou", "IoU", largest(record.iou), overlap,
                       "Each predicted box's overlap with the true box.", high=1),
            self.panel("C", "C", largest(record.C), overlap,
                       "The confidence target: IoU × response.", high=1),
            self.panel("I", "I", total(record.I), mask,
                       "The responsible box: the best IoU in the centre cell.", high=1),
            self.panel("no_I", "no_I", self._charged(record.no_I), mask,
                       f"Boxes that are not responsible, counted {charged}.", high=1),
        ]  # fmt: skip
        terms = [
            self.term_panel("class", total(costs.class_), "Wrong class scores in `objects` cells."),
            self.term_panel("object", total(costs.object), "A responsible box's confidence, against C."),
            self.term_panel("noobject", self._charged(costs.noobject), "Confidence where it should be 0."),
            self.term_panel("coord", total(costs.coord), "A responsible box's centre and root size."),
        ]
        return [
            Row("1 Which cells?", [*cells, *self.input_panels()]),
            Row("2 Which box?", [*boxes]),
            Row("3 What cost?", [*terms]),
        ]

    def predicted(self) -> Predicted:
        xyxy, prediction = corners(self.record.predicted_boxes)[0, 0], self.record.prediction
        classes = prediction.class_scores[0, 0, :, :, None]
        return Predicted(xyxy, prediction.confidence[0, 0], classes, self._sum(self.record.I))

    def cells(self) -> tuple[np.ndarray, np.ndarray]:
        record, count = self.record, len(self.scene.boxes)
        return np.column_stack([record.row[0], record.column[0]])[:count], record.kept[0, :count] > 0

    def matches(self) -> tuple[np.ndarray, np.ndarray]:
        centre = (0, np.arange(len(self.scene.boxes)), *self.cells()[0].T)
        return self.record.iou[centre], self.record.I[centre]

    def gradient_parts(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        parts = v1.split_prediction(self.evaluation.gradient[0][None], self.scene.boxes_per_cell)
        boxes = np.stack([parts.x, parts.y, parts.w, parts.h], axis=-1)
        return parts.class_scores[0, 0], parts.confidence[0, 0], boxes[0, 0]

    def explain(self, row: int, column: int) -> list[Explanation]:
        record = self.record

        def at(tensor: np.ndarray, index: int, box: int) -> str:
            return number(np.broadcast_to(tensor, record.iou.shape)[0, index, row, column, box])

        def class_errors(index: int, _: int) -> str:
            scores, wanted = (
                record.prediction.class_scores[0, 0, row, column],
                self.scene.boxes[index].class_index,
            )
            others = np.argsort(-np.abs(scores), kind="stable").tolist()
            shown = sorted(list(dict.fromkeys([wanted, *others]))[:_MOST_CLASSES_SPELT_OUT])
            errors = [f"({number(scores[k])} − {int(k == wanted)})²" for k in shown]
            return "[" + " + ".join(errors + ["…"] * (len(shown) < len(scores))) + "]"

        def confidence_error(index: int, box: int) -> str:
            return f"({at(record.prediction.confidence, index, box)} − {at(record.C, index, box)})²"

        def confidence(index: int, box: int) -> str:
            return f"({at(record.prediction.confidence, index, box)})²"

        def coordinate_errors(index: int, box: int) -> str:
            pairs = zip(record.predicted_coordinates, record.true_coordinates, strict=True)
            return "[" + " + ".join(f"({at(p, index, box)} − {at(t, index, box)})²" for p, t in pairs) + "]"

        formulas = [
            ("objects · Σ (p − onehot)²", record.objects, class_errors),
            ("I · (c − C)²", record.I, confidence_error),
            ("no_I · c²", record.no_I, confidence),
            ("I · [(x − gx)² + (y − gy)² + (√w − √gw)² + (√h − √gh)²]", record.I, coordinate_errors),
        ]
        return [self._explain_term(term, *formula, row, column) for term, formula in enumerate(formulas)]

    def _explain_term(
        self,
        term: int,
        formula: str,
        mask: np.ndarray,
        spell: Callable[[int, int], str],
        row: int,
        column: int,
    ) -> Explanation:
        name, weight = list(self.scene.term_weights.items())[term]
        half = "½ · " if self.as_nilboy("half_factor") else ""
        mask, costs = mask[0, :, row, column].copy(), self.record.costs[term][0, :, row, column]
        if self.view.object is not None and (name != "noobject" or self.as_nilboy("noobject_count")):
            mask[np.arange(len(mask)) != self.view.object] = 0
        costs = costs * mask
        if name == "noobject":  # each object charges the same amount, so one line serves them all
            mask, costs = mask.sum(axis=0, keepdims=True), costs.sum(axis=0, keepdims=True)
        lines = []
        for index, box in np.argwhere(mask).tolist():
            who = {"class": f"#{index}", "noobject": f"box {box}"}.get(name, f"#{index}, box {box}")
            product = f"{number(weight)} · {half}{mask[index, box]:g} · {spell(index, box)}"
            lines.append(f"{who}: {product} = {number(costs[index, box])}")
        nothing = f"{formula.partition(' ')[0]} is 0 in this cell"
        return Explanation(name, f"λ · {half}{formula}", lines or [nothing], float(costs.sum()))

    def _sum(self, tensor: np.ndarray) -> np.ndarray:
        return self.view.chosen(tensor[0]).sum(axis=0)

    def _largest(self, tensor: np.ndarray) -> np.ndarray:
        return self.view.chosen(tensor[0, : len(self.scene.boxes)]).max(axis=0, initial=0)

    def _charged(self, tensor: np.ndarray) -> np.ndarray:
        """A mask that is charged once for the image belongs to no one object, so it is always shown whole."""
        return self._sum(tensor) if self.as_nilboy("noobject_count") else tensor[0, 0]

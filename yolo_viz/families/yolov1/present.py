"""YOLOv1's record as maps and explanations."""

from collections.abc import Callable
from typing import Any

import numpy as np

from yolo_viz.families.tensors import boxes as geometry
from yolo_viz.families.tensors import labels
from yolo_viz.families.tensors.presenter import Flag, Presenter
from yolo_viz.families.yolov1 import loss as v1
from yolo_viz.plots import palette
from yolo_viz.plots.panels import Explanation, Row, number

_MOST_CLASSES_SPELT_OUT = 4


class V1Presenter(Presenter):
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
        "coord": [v1.coord_term, v1.true_coordinates, v1.root, v1.nilboy_root],
        "total": [v1.v1_loss],
    }

    @property
    def record(self) -> v1.V1Record:
        return self.result.record

    def as_nilboy(self, switch: str) -> bool:
        return self.settings.switch_sides[switch] == "nilboy"

    def tensors(self) -> dict[str, Any]:
        record, count = self.record, len(self.labels)
        return {
            "objects": record.objects[0, :count, ..., 0],
            "response": record.response[0, :count, ..., 0],
            "iou": record.iou[0, :count],
            "C": record.C[0, :count],
            "I": record.I[0, :count],
            "no_I": record.no_I[0, : count if self.as_nilboy("noobject_count") else 1],
        }

    def rows(self) -> list[Row]:
        record, costs, total, largest = self.record, self.record.costs, self._sum, self._largest
        covered = "covers" if self.as_nilboy("class_cells") else "has its centre in"
        charged = "once for each object" if self.as_nilboy("noobject_count") else "once for the image"
        mask, overlap = palette.MASK, palette.OVERLAP
        cells = [
            self.panel("objects", "Class cells", total(record.objects), mask,
                       f"Cells that must predict an object's class: those it {covered}.",
                       high=1, symbol="𝟙ᵢᵒᵇʲ"),
            self.panel("response", "Centre cell", total(record.response), mask,
                       "The cell that holds an object's centre.", high=1),
        ]  # fmt: skip
        boxes = [
            self.panel("iou", "Overlap", largest(record.iou), overlap,
                       "Each predicted box's overlap with the true box.", high=1, symbol="IoU"),
            self.panel("C", "Confidence target", largest(record.C), overlap,
                       "The confidence target: IoU × response.", high=1, symbol="Cᵢ"),
            self.panel("I", "Responsible box", total(record.I), mask,
                       "The responsible box: the best IoU in the centre cell.", high=1, symbol="𝟙ᵢⱼᵒᵇʲ"),
            self.panel("no_I", "Background", self._charged(record.no_I), mask,
                       f"Boxes that are not responsible, counted {charged}.", high=1, symbol="𝟙ᵢⱼⁿᵒᵒᵇʲ"),
        ]  # fmt: skip
        terms = [
            self.term_panel(
                "class", total(costs.class_), "Wrong class scores in `objects` cells.", symbol="(p − p̂)²"
            ),
            self.term_panel(
                "object", total(costs.object), "A responsible box's confidence, against C.", symbol="(C − Ĉ)²"
            ),
            self.term_panel(
                "noobject", self._charged(costs.noobject), "Confidence where it should be 0.", symbol="λnoobj"
            ),
            self.term_panel(
                "coord", total(costs.coord), "A responsible box's centre and root size.", symbol="λcoord"
            ),
        ]
        return [
            Row("1 Which cells?", [*cells, *self.input_panels()]),
            Row("2 Which box?", [*boxes]),
            Row("3 What cost?", [*terms]),
        ]

    def flags(self) -> list[Flag]:
        return self.flags_by_centre_cell()

    def explain(self, row: int, column: int) -> list[Explanation]:
        record = self.record

        def at(tensor: np.ndarray, index: int, box: int) -> str:
            place = zip((0, index, row, column, box), tensor.shape, strict=True)
            return number(tensor[tuple(at if length > 1 else 0 for at, length in place)])

        def class_errors(index: int, _: int) -> str:
            scores, wanted = (
                record.prediction.class_scores[0, 0, row, column],
                int(self.labels[index, 4]),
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

        costs = record.costs
        return [
            self._explain_term("class", record.objects, costs.class_, class_errors, (row, column)),
            self._explain_term("object", record.I, costs.object, confidence_error, (row, column)),
            self._explain_term("noobject", record.no_I, costs.noobject, confidence, (row, column)),
            self._explain_term("coord", record.I, costs.coord, coordinate_errors, (row, column)),
        ]

    def _explain_term(
        self,
        name: str,
        mask: np.ndarray,
        costs: np.ndarray,
        spell: Callable[[int, int], str],
        cell: tuple[int, int],
    ) -> Explanation:
        weight, half = self.settings.term_weights[name], " · ½" if self.as_nilboy("half_factor") else ""
        mask, costs = mask[0, :, *cell].copy(), costs[0, :, *cell]  # [object, box]
        if self.focus.object is not None and (name != "noobject" or self.as_nilboy("noobject_count")):
            mask[np.arange(len(mask)) != self.focus.object] = 0
        if self.focus.box is not None and name != "class":  # a cell's boxes share its class scores
            mask[:, np.arange(mask.shape[1]) != self.focus.box] = 0
        costs = costs * mask
        if name == "noobject":  # each object charges the same amount, so one line serves them all
            mask, costs = mask.sum(axis=0, keepdims=True), costs.sum(axis=0, keepdims=True)
        lines = []
        for index, box in np.argwhere(mask).tolist():
            who = {"class": f"#{index}", "noobject": f"box {box}"}.get(name, f"#{index}, box {box}")
            product = f"{number(weight)}{half} · {mask[index, box]:g} · {spell(index, box)}"
            lines.append(f"{who}: {product} = {number(costs[index, box])}")
        nothing = f"{self.formula(name).partition(' ')[0]} is 0 in this cell"
        return self.explanation(name, lines or [nothing], float(costs.sum()), f"λ{half}")

    def _sum(self, tensor: np.ndarray) -> np.ndarray:
        return self.focus.chosen(tensor[0]).sum(axis=0)

    def _largest(self, tensor: np.ndarray) -> np.ndarray:
        return self.focus.chosen(tensor[0, : len(self.labels)]).max(axis=0, initial=0)

    def _charged(self, tensor: np.ndarray) -> np.ndarray:
        """A mask that is charged once for the image belongs to no one object, so it is always shown whole."""
        return self._sum(tensor) if self.as_nilboy("noobject_count") else tensor[0, 0]


PRESENTER = V1Presenter

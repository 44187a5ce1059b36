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
        "iou": [geometry.box_iou, geometry.intersection_area, v1.decode_boxes],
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
                       "The cell that holds an object's centre.", high=1, symbol="𝟙ᵢᵒᵇʲ"),
        ]  # fmt: skip
        boxes = [
            self.panel("iou", "Overlap", largest(record.iou), overlap,
                       "Each predicted box's overlap with the true box.", high=1, symbol="IoU"),
            self.panel("C", "Confidence target", largest(record.C), overlap,
                       "The confidence target: IoU × response.", high=1, symbol="Cᵢ"),
            self.panel("I", "Responsible box", total(record.I), mask,
                       "The responsible box: the best IoU in the centre cell.", high=1, symbol="𝟙ᵢⱼᵒᵇʲ"),
            self.panel("no_I", "Background", self._charged(), mask,
                       f"Boxes that are not responsible, counted {charged}.", high=1, symbol="𝟙ᵢⱼⁿᵒᵒᵇʲ"),
        ]  # fmt: skip
        terms = [
            self.term_panel(
                "class", total(costs.class_), "Wrong class scores in `objects` cells.", symbol="(p − p̂)²"
            ),
            self.term_panel(
                "object",
                self._in_centre_cells(costs.object),
                "A responsible box's confidence, against C.",
                symbol="(C − Ĉ)²",
            ),
            self.term_panel(
                "noobject", self._noobject_costs(), "Confidence where it should be 0.", symbol="(0 − Ĉ)²"
            ),
            self.term_panel(
                "coord",
                self._in_centre_cells(costs.coord),
                "A responsible box's centre and root size.",
                symbol="(b − b̂)²",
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

        costs, cell = record.costs, (row, column)
        objects, I = (self._chosen(mask[0, :, row, column]) for mask in (record.objects, record.I))
        no_I, noobject = self._charged()[cell][None], self._noobject_costs()[cell][None]
        return [
            self._explain_term("class", objects, costs.class_[0, :, row, column], class_errors),
            self._explain_term("object", I, costs.object[0, :, 0, 0], confidence_error),
            self._explain_term("noobject", no_I, noobject, confidence),
            self._explain_term("coord", I, costs.coord[0, :, 0, 0], coordinate_errors),
        ]

    def _explain_term(
        self, name: str, mask: np.ndarray, costs: np.ndarray, spell: Callable[[int, int], str]
    ) -> Explanation:
        """`mask` and `costs` are [object, box]."""
        weight, half = self.settings.term_weights[name], " · ½" if self.as_nilboy("half_factor") else ""
        paying = [
            pair for pair in np.argwhere(mask).tolist() if name == "class" or self.focus.has_box(pair[1])
        ]
        lines = []
        for index, box in paying:
            who = {"class": f"#{index}", "noobject": f"box {box}"}.get(name, f"#{index}, box {box}")
            product = f"{number(weight)}{half} · {mask[index, box]:g} · {spell(index, box)}"
            lines.append(f"{who}: {product} = {number(costs[index, box])}")
        value = float(sum(costs[index, box] for index, box in paying))
        nothing = f"{self.formula(name).partition(' ')[0]} is 0 in this cell"
        return self.explanation(name, lines or [nothing], value, f"λ{half}")

    def _sum(self, tensor: np.ndarray) -> np.ndarray:
        return self.focus.chosen(tensor[0]).sum(axis=0)

    def _largest(self, tensor: np.ndarray) -> np.ndarray:
        return self.focus.chosen(tensor[0, : len(self.labels)]).max(axis=0, initial=0)

    def _chosen(self, mask: np.ndarray) -> np.ndarray:
        """[object, box], with zeros for the objects that are not chosen."""
        return (
            mask if self.focus.object is None else mask * (np.arange(len(mask)) == self.focus.object)[:, None]
        )

    def _in_centre_cells(self, costs: np.ndarray) -> np.ndarray:
        grid = np.zeros(self.record.background.shape[2:], np.float32)
        np.add.at(grid, (self.record.row[0], self.record.column[0]), self._chosen(costs[0, :, 0, 0]))
        return grid

    def _charged(self) -> np.ndarray:
        """A `no_I` that is charged once for the image belongs to no one object, so it is shown whole."""
        is_one_objects = self.as_nilboy("noobject_count") and self.focus.object is not None
        return self._sum(self.record.no_I) if is_one_objects else self.record.background[0, 0]

    def _noobject_costs(self) -> np.ndarray:
        """Every charge on a box costs the same."""
        return (
            self.record.costs.noobject[0, 0] * self._charged() / np.maximum(self.record.background[0, 0], 1)
        )


PRESENTER = V1Presenter

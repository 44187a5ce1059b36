"""A set's findings, joined by the boxes that a grid or a loss loses."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from yolo_viz.datasets import limits
from yolo_viz.datasets.baseline import Baseline
from yolo_viz.datasets.dataset import Dataset
from yolo_viz.datasets.findings import CODES, Finding, counted, quoted
from yolo_viz.datasets.loss_setup import LossSetup
from yolo_viz.datasets.lost_boxes import lost_boxes
from yolo_viz.datasets.written import CROWD, DIFFICULT
from yolo_viz.errors import InputError
from yolo_viz.geometry import Grid
from yolo_viz.io.spreadsheets import csv_bytes

COLUMNS = ("code", "image", "file", "place", "class", "box", "cause", "advice", "object")
_IGNORED_AS = {CROWD: "crowd", DIFFICULT: "difficult"}


class PicturedFinding(Finding):
    """A finding that knows its set, so that a notebook shows it on its picture."""

    dataset: Dataset

    @classmethod
    def of(cls, finding: Finding, dataset: Dataset) -> PicturedFinding:
        pictured = cls(*finding)
        pictured.dataset = dataset
        return pictured

    def _repr_html_(self) -> str:
        from yolo_viz.datasets.figures.audit_report import finding_html

        return finding_html(self.dataset, self)


class Audit:
    def __init__(
        self,
        dataset: Dataset,
        setup: LossSetup,
        ignored: frozenset[str] = frozenset(),
        baseline: Baseline | None = None,
    ) -> None:
        self.dataset, self.setup, self.ignored, self.baseline = dataset, setup, ignored, baseline
        self.grid = setup.grid
        self.lost, self._rivals, self.lost_reason = lost_boxes(dataset, setup)  # `lost` is a [box] mask
        self.lost_boxes = int(self.lost.sum())
        self.lost_code = "lost-box" if self._rivals is None else "cell-collision"

    def __repr__(self) -> str:
        return f"<Audit: {self.headline}>"

    def _repr_html_(self) -> str:
        from yolo_viz.datasets.figures.audit_report import audit_html

        return audit_html(self)

    @cached_property
    def findings(self) -> list[Finding]:
        """Worst first, with one for each lost box."""
        return [PicturedFinding.of(finding, self.dataset) for finding in self.select(self.counts)]

    @cached_property
    def new_findings(self) -> list[Finding]:
        """Those that the baseline does not have."""
        return [finding for finding, is_new in zip(self.findings, self._are_new, strict=True) if is_new]

    @cached_property
    def counts(self) -> dict[str, int]:
        """How many findings each code has, worst first."""
        counts = {code: len(own) for code, own in self._by_code.items()} | {self.lost_code: self.lost_boxes}
        codes = [code for code in CODES if counts.get(code) and code not in self.ignored]
        return {code: counts[code] for code in sorted(codes, key=lambda code: not self.is_fault(code))}

    def is_fault(self, code: str) -> bool:
        return any(finding.is_fault for finding in self._by_code.get(code, [])[:1])  # a code's are all alike

    @cached_property
    def faults(self) -> int:
        return sum(finding.is_fault and finding.code not in self.ignored for finding in self.dataset.findings)

    @property
    def new_faults(self) -> int:
        return sum(finding.is_fault for finding in self.new_findings) if self.baseline else self.faults

    @property
    def headline(self) -> str:
        images, boxes = len(self.dataset.keys), len(self.dataset.boxes)
        new = f" ({self.new_faults:,} new)" if self.baseline else ""
        return (
            f"{counted(images, 'image')}, {counted(boxes, 'usable box', 'es')}, "
            f"{counted(self.faults, 'fault')}{new}, {self.lost_boxes:,} lost {self.setup.title}"
        )

    def select(self, codes: Collection[str]) -> Iterator[Finding]:
        """The findings with these codes, worst first, made only as they are asked for."""
        for code in (code for code in self.counts if code in codes):
            yield from (
                self._losses(np.flatnonzero(self.lost)) if code == self.lost_code else self._by_code[code]
            )

    def of_image(self, index: int) -> list[Finding]:
        start, end = self.dataset.starts[index : index + 2]
        own = self._by_image.get(self.dataset.keys[index], [])
        found = [*own, *self._losses(start + np.flatnonzero(self.lost[start:end]))]
        return [finding for finding in found if finding.code not in self.ignored]

    def images_with(self, codes: Collection[str]) -> list[int]:
        """The images that have such a finding: the worst faults first, then the most boxes lost."""
        index_of = self.dataset.index_of
        keys = (finding.image for finding in self.select(set(codes) - {self.lost_code}))
        indices = [index_of[key] for key in keys if key in index_of]
        if self.lost_code in codes and self.lost_code in self.counts:
            indices += self.dataset.images_holding(self.lost)
        return list(dict.fromkeys(indices))

    def to_fields(self) -> dict[str, Any]:
        """What `yolo-viz audit --json` prints."""
        dataset, setup = self.dataset, self.setup
        findings = [finding.to_fields() for finding in self.select(self.counts)]
        fields = {
            "format": dataset.format,
            "copy": dataset.copy,
            "copies": dataset.copies,
            "classes": dataset.classes,
            "grid": self.grid,
            "loss": setup.loss,
            "size": None if setup.is_bare_grid else setup.side,
            "resize": setup.resize,
            "switches": dict(setup.switches),
            "lost_boxes": self.lost_boxes,
            "faults": self.faults,
            "unread": dataset.unrecognised,
            "images": _image_fields(dataset),
            "findings": findings,
        }
        if self.baseline:
            fields["new_faults"] = self.new_faults
            for finding, is_new in zip(findings, self._are_new, strict=True):
                finding["new"] = is_new
        return fields

    @cached_property
    def _are_new(self) -> list[bool]:
        return list(self.baseline.are_new(self.findings)) if self.baseline else [True] * len(self.findings)

    @cached_property
    def _by_code(self) -> dict[str, list[Finding]]:
        return _grouped(self.dataset.findings, "code")

    @cached_property
    def _by_image(self) -> dict[str, list[Finding]]:
        return _grouped(self.dataset.findings, "image")

    @cached_property
    def _centre_cells(self) -> tuple[np.ndarray, np.ndarray]:
        return Grid.stretched(self.grid or 1, self.dataset.box_image_sizes).centre_cells(self.dataset.boxes)

    def _losses(self, lost: np.ndarray) -> Iterator[Finding]:
        dataset = self.dataset
        for box in lost.tolist():
            if self._rivals is None:
                width, height = dataset.boxes[box, 2:] - dataset.boxes[box, :2]
                across, down = self.setup.resize_of(dataset.box_image_sizes[box]).scale
                cause = f"it is {width * across:.1f} x {height * down:.1f} px in the input"
            elif self.setup.is_bare_grid:
                row, column = (cells[box] for cells in self._centre_cells)
                keeper = dataset.box_named(self._rivals[box])
                cause = f"the cell at row {row}, column {column} already holds {keeper}"
            else:
                cause = f"{dataset.box_named(self._rivals[box])} takes its place"
            yield dataset.finding(self.lost_code, box, cause)

    def advice(self, code: str) -> str:
        """For a lost box, the family's own reason and remedy."""
        return (code == self.lost_code and self.lost_reason) or CODES[code].advice


def audit_dataset(
    dataset: Dataset,
    grid: int | None = None,
    ignore: Collection[str] = (),
    *,
    loss: str | None = None,
    size: int | None = None,
    resize: str | None = None,
    switches: Mapping[str, str] | None = None,
    baseline: str | Path | None = None,
) -> Audit:
    """What is wrong with the labels; and which boxes `loss` loses at `size`, or else a bare grid (7x7)."""
    setup = chosen_setup(grid, loss, size, resize, switches)
    return Audit(dataset, setup, known_codes(ignore), Baseline(baseline) if baseline else None)


def chosen_setup(
    grid: int | None,
    loss: str | None,
    size: int | None,
    resize: str | None,
    switches: Mapping[str, str] | None,
) -> LossSetup:
    if grid is not None and not 1 <= grid <= limits.LARGEST_GRID:
        raise InputError(f"the grid must have 1 to {limits.LARGEST_GRID} cells a side, not {grid}")
    if loss:
        return LossSetup.of(loss, size, resize, grid, switches)
    if size is not None or resize or switches:
        raise InputError("a size, a resize or a switch needs a loss, such as v8")
    return LossSetup(grid=grid) if grid else LossSetup()


def known_codes(typed: Collection[str]) -> frozenset[str]:
    """Codes as people type them: one or several to an item, in any case."""
    text = typed if isinstance(typed, str) else ",".join(typed)
    codes = frozenset(text.lower().replace("_", "-").replace(",", " ").split())
    for code in sorted(codes - set(CODES)):
        raise InputError(f"{quoted(code)} is not a finding code. The codes are {', '.join(CODES)}")
    return codes


def table_row(finding: Finding) -> tuple[str, ...]:
    """The finding under COLUMNS."""
    box = ", ".join(f"{round(value, 1):g}" for value in finding.xyxy or ())
    code, image, file, place, cause, label = finding[:6]
    return code, image, file, place, label, box, cause, finding.advice, finding.number


def to_csv(findings: Iterable[Finding]) -> bytes:
    return csv_bytes([COLUMNS, *map(table_row, findings)])


def _grouped(findings: list[Finding], field: str) -> dict[str, list[Finding]]:
    grouped: dict[str, list[Finding]] = {}
    for finding in findings:
        grouped.setdefault(getattr(finding, field), []).append(finding)
    return grouped


def _image_fields(dataset: Dataset) -> dict[str, Any]:
    rows = zip(dataset.box_classes.tolist(), dataset.boxes.round(3).tolist(), strict=True)
    boxes = [{"class": dataset.classes[index], "xyxy": xyxy} for index, xyxy in rows]
    for box in np.flatnonzero(dataset.box_kinds):
        boxes[box]["ignored"] = _IGNORED_AS[dataset.box_kinds[box]]
    sizes, starts = dataset.sizes.tolist(), dataset.starts.tolist()
    images: dict[str, Any] = {
        key: {"width": width, "height": height, "split": split, "boxes": boxes[start:end]}
        for key, (width, height), split, start, end in zip(
            dataset.keys, sizes, dataset.splits, starts, starts[1:], strict=False
        )
    }
    for image, xyxy in zip(dataset.region_images, dataset.regions.round(3).tolist(), strict=True):
        images[dataset.keys[image]].setdefault("ignored_regions", []).append(xyxy)
    return images

"""A set's findings, joined by the boxes that a grid loses."""

import csv
import io
from collections import Counter
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from yolo_viz.datasets.dataset import Dataset
from yolo_viz.datasets.findings import CODES, Finding, quoted
from yolo_viz.errors import InputError
from yolo_viz.geometry import Grid

LARGEST_GRID = 4096
COLUMNS = ("code", "image", "file", "place", "class", "box", "cause", "advice")


class Audit:
    def __init__(self, dataset: Dataset, grid: int, ignored: frozenset[str]) -> None:
        self.dataset, self.grid, self.ignored = dataset, grid, ignored
        self._cells = Grid.v1(grid, dataset.box_image_sizes)
        self._keepers = self._cells.keepers(dataset.boxes, dataset.box_images)
        self.lost = self._keepers != np.arange(len(self._keepers))  # [box]
        self.lost_boxes = int(self.lost.sum())

    def __repr__(self) -> str:
        return f"<Audit: {self.headline}>"

    @cached_property
    def findings(self) -> list[Finding]:
        """Worst first. Each lost box is one `cell-collision`."""
        return list(self.select(self.counts))

    @cached_property
    def counts(self) -> dict[str, int]:
        """How many findings each code has, worst first."""
        counts = Counter(finding.code for finding in self.dataset.findings)
        counts["cell-collision"] = self.lost_boxes
        return {code: counts[code] for code in CODES if counts[code] and code not in self.ignored}

    @property
    def faults(self) -> int:
        return sum(finding.is_fault and finding.code not in self.ignored for finding in self.dataset.findings)

    @property
    def headline(self) -> str:
        images, boxes = len(self.dataset.keys), len(self.dataset.boxes)
        return (
            f"{counted(images, 'image')}, {counted(boxes, 'usable box', 'es')}, "
            f"{counted(self.faults, 'fault')}, {self.lost_boxes:,} lost on a {self.grid}x{self.grid} grid"
        )

    def select(self, codes: Collection[str]) -> Iterator[Finding]:
        """The findings with these codes, worst first, made only as they are asked for."""
        for code in self.counts:
            if code == "cell-collision" and code in codes:
                yield from self._collisions(np.flatnonzero(self.lost))
            elif code in codes:
                yield from (finding for finding in self.dataset.findings if finding.code == code)

    def of_image(self, index: int) -> list[Finding]:
        start, end = self.dataset.starts[index : index + 2]
        own = self._by_image.get(self.dataset.keys[index], [])
        found = [*own, *self._collisions(start + np.flatnonzero(self.lost[start:end]))]
        return [finding for finding in found if finding.code not in self.ignored]

    def images_with(self, codes: Collection[str]) -> list[int]:
        """The images that have such a finding: the worst faults first, then the most boxes lost."""
        index_of = self.dataset.index_of
        keys = (finding.image for finding in self.select(set(codes) - {"cell-collision"}))
        indices = [index_of[key] for key in keys if key in index_of]
        if "cell-collision" in codes and "cell-collision" in self.counts:
            indices += self.dataset.images_holding(self.lost)
        return list(dict.fromkeys(indices))

    def to_fields(self) -> dict[str, Any]:
        """What `yolo-viz audit --json` prints."""
        dataset = self.dataset
        boxes = [
            {"class": dataset.classes[index], "xyxy": xyxy}
            for index, xyxy in zip(dataset.box_classes.tolist(), dataset.boxes.round(3).tolist(), strict=True)
        ]
        sizes, starts = dataset.sizes.tolist(), dataset.starts.tolist()
        images = {
            key: {"width": width, "height": height, "split": split, "boxes": boxes[start:end]}
            for key, (width, height), split, start, end in zip(
                dataset.keys, sizes, dataset.splits, starts, starts[1:], strict=False
            )
        }
        return {
            "format": dataset.format,
            "copy": dataset.copy,
            "copies": dataset.copies,
            "classes": dataset.classes,
            "grid": self.grid,
            "lost_boxes": self.lost_boxes,
            "faults": self.faults,
            "images": images,
            "findings": [_fields(finding) for finding in self.findings],
        }

    @cached_property
    def _by_image(self) -> dict[str, list[Finding]]:
        grouped: dict[str, list[Finding]] = {}
        for finding in self.dataset.findings:
            grouped.setdefault(finding.image, []).append(finding)
        return grouped

    @cached_property
    def _centre_cells(self) -> tuple[np.ndarray, np.ndarray]:
        return self._cells.centre_cells(self.dataset.boxes)

    def _collisions(self, lost: np.ndarray) -> Iterator[Finding]:
        dataset, (rows, columns) = self.dataset, self._centre_cells
        for box in lost.tolist():
            keeper = self._keepers[box]
            cause = (
                f"the cell at row {rows[box]}, column {columns[box]} already holds "
                f"{quoted(dataset.classes[dataset.box_classes[keeper]])} ({dataset.box_places[keeper]})"
            )
            yield Finding(
                "cell-collision",
                dataset.keys[dataset.box_images[box]],
                dataset.box_files[box],
                dataset.box_places[box],
                cause,
                dataset.classes[dataset.box_classes[box]],
                tuple(dataset.boxes[box].tolist()),
            )


def audit_dataset(dataset: Dataset, grid: int = 7, ignore: Collection[str] = ()) -> Audit:
    """What is wrong with the labels, and which boxes a `grid` x `grid` target loses."""
    if not 1 <= grid <= LARGEST_GRID:
        raise InputError(f"the grid must have 1 to {LARGEST_GRID} cells a side, not {grid}")
    return Audit(dataset, grid, known_codes(ignore))


def known_codes(typed: Collection[str]) -> frozenset[str]:
    """Codes as people type them: one or several to an item, in any case."""
    text = typed if isinstance(typed, str) else ",".join(typed)
    codes = frozenset(text.lower().replace("_", "-").replace(",", " ").split())
    for code in sorted(codes - set(CODES)):
        raise InputError(f"{quoted(code)} is not a finding code. The codes are {', '.join(CODES)}")
    return codes


def counted(count: int, noun: str, plural: str = "s") -> str:
    return f"{count:,} {noun}{'' if count == 1 else plural}"


def table_row(finding: Finding) -> tuple[str, ...]:
    """The finding under COLUMNS."""
    box = ", ".join(f"{round(value, 1):g}" for value in finding.xyxy or ())
    code, image, file, place, cause, label = finding[:6]
    return code, image, file, place, label, box, cause, finding.advice


def to_csv(findings: Iterator[Finding] | list[Finding]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(COLUMNS)
    for finding in findings:
        # A spreadsheet runs a cell that starts like a formula; the apostrophe keeps it text.
        writer.writerow(
            f"'{cell}" if cell.lstrip().startswith(tuple("=+-@")) else cell for cell in table_row(finding)
        )
    return text.getvalue().encode("utf-8-sig")  # Excel needs the BOM to take it as UTF-8


def _fields(finding: Finding) -> dict[str, Any]:
    return {
        "code": finding.code,
        "image": finding.image,
        "file": finding.file,
        "place": finding.place,
        "class": finding.label or None,
        "xyxy": [round(value, 3) for value in finding.xyxy] if finding.xyxy else None,
        "cause": finding.cause,
        "advice": finding.advice,
        "fault": finding.is_fault,
    }

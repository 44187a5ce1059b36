"""A set's images with their boxes and findings."""

from html import escape

import numpy as np

from yolo_viz.datasets import Audit, Dataset, Finding
from yolo_viz.datasets.findings import counted
from yolo_viz.datasets.remembering import remembered
from yolo_viz.errors import InputError
from yolo_viz.geometry import Grid
from yolo_viz.io import pictures
from yolo_viz.plots.boxed_picture import MOST_DRAWN, Outline, Photo, boxed_picture
from yolo_viz.plots.palette import FAULT, MASK, class_colour

THUMBNAIL, LARGE = 400, 800
_MOST_NAMED = 8  # with more boxes than this, a name shows only under the pointer
_CODES_LISTED = 3
_LOST_CODES = ("cell-collision", "lost-box")

STYLE = f"""
.yvs-mark {{ display: inline-block; width: 9px; height: 9px; margin-right: 5px; border-radius: 50%;
  border: 2px solid {FAULT}; box-sizing: border-box }}
.yvs-mark.yvs-fault {{ background: {FAULT} }}
"""


def marked_image(audit: Audit, index: int) -> str:
    """The image with its usable boxes in their classes' colours, and its findings in red."""
    dataset, findings = audit.dataset, audit.of_image(index)
    marks = [_mark(finding, len(findings) <= _MOST_NAMED) for finding in findings if finding.xyxy]
    lost = {finding.box for finding in findings if finding.code == audit.lost_code}
    labels = [one for box, one in enumerate(label_outlines(dataset, index, not findings)) if box not in lost]
    codes = [code for code in audit.counts if any(finding.code == code for finding in findings)]
    notes = " ".join(f"{code_mark(audit.is_fault(code))}{code}" for code in codes[:_CODES_LISTED])
    count = counted(int(dataset.starts[index + 1] - dataset.starts[index]), "box", "es")
    caption = f"<b>{escape(dataset.keys[index])}</b><br>{notes or count}"
    cell = _cell(audit, index) if lost else None
    return boxed_picture(
        photo_of(dataset, index, THUMBNAIL), _size(dataset, index), [*labels, *marks], caption, cell
    )


def singled_out(dataset: Dataset, finding: Finding, audit: Audit | None = None) -> str:
    """One finding's box on its image, with the others faint. Empty if the set has no such image."""
    if (index := dataset.index_of.get(finding.image)) is None:
        return ""
    outlines = label_outlines(dataset, index, named=not finding.xyxy)
    if finding.xyxy:
        others = [one._replace(line="faint") for box, one in enumerate(outlines) if box != finding.box]
        outlines = [*others, _mark(finding, True)]
    cell = _cell(audit, index) if audit and finding.code == audit.lost_code else None
    caption = f"<b>{escape(finding.image)}</b>"
    return boxed_picture(photo_of(dataset, index, LARGE), _size(dataset, index), outlines, caption, cell)


def round_trip_pair(audit: Audit, index: int, grid: Grid) -> str:
    """The labels, beside the network's input with the boxes that the loss keeps, decoded back from `grid`."""
    dataset, image, side = audit.dataset, audit.dataset.image(index), audit.setup.side
    size, resize = _size(dataset, index), audit.setup.resize_of(_size(dataset, index))
    lost = audit.lost[dataset.starts[index] : dataset.starts[index + 1]]
    written, resized = label_outlines(dataset, index), resize.apply(image.boxes)
    for box in np.flatnonzero(lost):
        written[box] = Outline(
            written[box].xyxy, f"lost: {written[box].text}", FAULT, "dashed", lost.sum() <= _MOST_NAMED
        )
    kept = np.flatnonzero(~lost & ~image.crowd)
    read = [
        written[int(box)]._replace(xyxy=xyxy, named=False)
        for *xyxy, box in _there_and_back(np.column_stack([resized[kept], kept])[:MOST_DRAWN], grid)
    ]
    read += [written[box]._replace(xyxy=resized[box].tolist(), named=False) for box in np.flatnonzero(lost)]
    photo = photo_of(dataset, index, LARGE)
    left = f"<b>Labels:</b> {counted(len(lost), 'box', 'es')}, {image.width}x{image.height} px"
    right = f"<b>Decoded from the target:</b> {counted(len(kept), 'box', 'es')}, {lost.sum():,} lost"
    in_input = photo._replace(xyxy=resize.apply((0, 0, *size))[0].tolist())
    return (
        f'<div class="yvs-pair">{boxed_picture(photo, size, written, left)}'
        f"{boxed_picture(in_input, (side, side), read, right, grid.cell_size, centres=True)}</div>"
    )


def label_outlines(dataset: Dataset, index: int, named: bool = True) -> list[Outline]:
    """The image's boxes in order, then its ignored regions."""
    image = dataset.image(index)
    named &= len(image.boxes) <= _MOST_NAMED
    rows = enumerate(zip(image.boxes.tolist(), image.classes.tolist(), image.crowd.tolist(), strict=True))
    return [
        Outline(xyxy, f"#{box} {dataset.classes[own]}{' (crowd)' * is_crowd}", class_colour(own), named=named)
        for box, (xyxy, own, is_crowd) in rows
    ] + [Outline(xyxy, "ignored", MASK, "faint", named) for xyxy in image.regions.tolist()]


def code_mark(is_fault: bool) -> str:
    """A full dot for a fault, and a ring for a notice."""
    return f'<span class="yvs-mark{" yvs-fault" * is_fault}"></span>'


@remembered(300)
def photo_of(dataset: Dataset, index: int, side: int) -> Photo:
    try:
        return Photo(
            pictures.to_data_url(dataset.open_image(dataset.image(index), side)), dataset.keys[index]
        )
    except InputError as error:  # it has changed since the set was read
        return Photo("", str(error))


def _there_and_back(labels: np.ndarray, grid: Grid) -> list[list[float]]:
    """A loss may keep several boxes of one cell, so they take turns."""
    decoded = []
    while len(labels):
        decoded += grid.decode(grid.encode(labels)).tolist()
        labels = labels[~grid.kept(labels[:, :4])]
    return decoded


def _mark(finding: Finding, named: bool) -> Outline:
    is_lost = finding.code in _LOST_CODES
    text = f"{'lost' if is_lost else finding.code}: {finding.number} {finding.label}".replace("  ", " ", 1)
    return Outline(finding.xyxy or (), text, FAULT, "dashed" if is_lost else "bold", named)


def _size(dataset: Dataset, index: int) -> tuple[int, int]:
    width, height = dataset.sizes[index].tolist()
    return width, height


def _cell(audit: Audit, index: int) -> tuple[float, float] | None:
    """Only a stretched grid lies on the picture itself."""
    if audit.grid and audit.setup.resize == "stretch":
        return Grid.stretched(audit.grid, audit.dataset.sizes[index]).cell_size
    return None

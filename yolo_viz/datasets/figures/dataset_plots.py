"""Plots of a whole set."""

from dataclasses import replace

import numpy as np

from yolo_viz.datasets import Dataset, limits
from yolo_viz.datasets.loss_setup import LossSetup
from yolo_viz.datasets.lost_boxes import input_sizes, lost_among, lost_boxes, smallest_side
from yolo_viz.datasets.remembering import remembered
from yolo_viz.families import FAMILIES
from yolo_viz.families.settings import LossSettings
from yolo_viz.geometry import Grid
from yolo_viz.plots import palette
from yolo_viz.plots.charts import Axis, Chart, bar_chart, short

INPUT_SIDES = (64, 96, 128, 160, 224, 320, 416, 448, 512, 640, 800, 1024, 1280)
_GRIDS = (3, 4, 5, 6, 7, 8, 10, 13, 16, 19, 26, 32)
_MOST_COUNTED = 25_000  # boxes: the curves of a larger set are estimated from some of its pictures
_MOST_POINTS = 2000
_MOST_BARS, _MOST_CLASSES_KEYED = 12, 8
_MOST_NUMBERED_CELLS, _MOST_CELLS = 10, 40  # a side


def dataset_plots(dataset: Dataset, setup: LossSetup) -> str:
    plots = (lost_by_size, lost_by_grid, centres, box_sizes, class_balance)
    return f'<div class="yvs-charts">{"".join(plot(dataset, setup) for plot in plots)}</div>'


@remembered(32)
def lost_by_size(dataset: Dataset, setup: LossSetup) -> str:
    """The chosen loss as it is set up, and each other family by its own custom."""
    own = setup.settings.family
    setups = [setup if family is own else LossSetup.of(name) for name, family in FAMILIES.items()]
    sides = sorted({*INPUT_SIDES, setup.side})
    curves = [[_lost_count(dataset, one if one.grid else one.at(side)) for side in sides] for one in setups]
    across = Axis("input side, px", sides[0], sides[-1], (64, 128, 224, 416, 640, 1280), is_log=True)
    chart = Chart("Boxes lost against input size", across, _lost_axis(dataset, max(map(max, curves))))
    for number, (one, counts) in enumerate(zip(setups, curves, strict=True)):
        colour, name = palette.class_colour(number), one.settings.family.title
        chart.line(sides, counts, colour, 3 if one is setup else 1.5)
        for side, count in zip(sides, counts, strict=True):
            is_current = one is setup and side == setup.side
            chart.point(side, count, colour, f"{name} at {side} px: {count:,} lost", 15 if is_current else 9)
        chart.key(f"{name}: {smallest_words(dataset, one)}", colour)
    return chart.html()


def smallest_words(dataset: Dataset, setup: LossSetup) -> str:
    if setup.grid:
        lost = int(lost_boxes(dataset, setup).mask.sum())
        return f"loses {lost or 'none'} on {setup.grid}x{setup.grid}, at any size"
    side = smallest_side(dataset, setup.at(setup.side if setup.anchors else INPUT_SIDES[0]))
    if side is None:
        return f"loses some at every size up to {limits.LARGEST_INPUT_TRIED:,} px"
    return f"{side:,} px is the smallest size that loses none"


@remembered(32)
def lost_by_grid(dataset: Dataset, setup: LossSetup) -> str:
    setup = setup if setup.grid else LossSetup()
    grids = sorted({*_GRIDS, setup.grid or 1})
    counts = [_lost_count(dataset, replace(setup, grid=grid)) for grid in grids]
    title = f"Boxes lost against grid size, {setup.settings.family.title}"
    chart = Chart(title, Axis.from_zero("cells a side", grids[-1]), _lost_axis(dataset, max(counts)))
    chart.line(grids, counts, palette.FAULT)
    for grid, count in zip(grids, counts, strict=True):
        chart.point(
            grid, count, palette.FAULT, f"{grid}x{grid}: {count:,} lost", 15 if grid == setup.grid else 9
        )
    enough = next((grid for grid, count in zip(grids, counts, strict=True) if not count), None)
    if enough and len(dataset.boxes) <= _MOST_COUNTED:
        chart.key(f"{enough}x{enough} loses none", palette.FAULT)
    return chart.html()


def _lost_axis(dataset: Dataset, most: int) -> Axis:
    sampled = ", estimated from a sample" * (len(dataset.boxes) > _MOST_COUNTED)
    return Axis.by_tens(f"boxes lost, of {len(dataset.boxes):,}{sampled}", most)


@remembered(4000)
def _lost_count(dataset: Dataset, setup: LossSetup) -> int:
    boxes, share = _sample(dataset)
    return round(int(lost_among(dataset, setup, boxes).mask.sum()) / share)


@remembered(8)
def _sample(dataset: Dataset) -> tuple[np.ndarray, float]:
    """The boxes of some whole pictures, and their share of all."""
    chosen = np.random.default_rng(0).random(len(dataset.keys)) <= _MOST_COUNTED / len(dataset.boxes)
    chosen[dataset.box_images[0]] = True
    boxes = chosen[dataset.box_images]
    return np.flatnonzero(boxes & ~dataset.box_crowd), float(boxes.mean())


@remembered(32)
def centres(dataset: Dataset, setup: LossSetup) -> str:
    """On the loss's coarsest grid."""
    cells = min(*(rows for rows, _ in setup.settings.grids), _MOST_CELLS)
    grid = Grid.stretched(cells, (setup.side, setup.side))
    row, column = grid.centre_cells(setup.resize_of(dataset.box_image_sizes).apply(dataset.boxes))
    counts = np.bincount(row * cells + column, minlength=cells**2).reshape(cells, cells)
    ticks, most = range(0, cells, -(-cells // 10)), int(counts.max())
    axes = Axis("column", -0.5, cells - 0.5, ticks), Axis("row", cells - 0.5, -0.5, ticks)
    chart = Chart(f"Centres per cell, {cells}x{cells}", *axes, ruled=False)
    for y, x in np.argwhere(counts).tolist():
        chart.cell(x, y, palette.tint(palette.MASK, round(0.08 + 0.72 * counts[y, x] / most, 2)))
        if cells <= _MOST_NUMBERED_CELLS:
            chart.text(x, y, short(int(counts[y, x])))
    chart.key(f"the fullest cell has {most:,}", palette.MASK)
    return chart.html()


@remembered(32)
def box_sizes(dataset: Dataset, setup: LossSetup) -> str:
    """Widths against heights in the input's pixels, with any fitted anchors over them."""
    chosen = np.sort(np.random.default_rng(0).permutation(len(dataset.boxes))[:_MOST_POINTS])
    sizes, classes = input_sizes(dataset, setup)[chosen], dataset.box_classes[chosen]
    widest, highest = np.vstack([sizes, *(setup.anchors or ())]).max(axis=0)
    sampled = f" ({len(chosen):,} of {len(dataset.boxes):,})" * (len(chosen) < len(dataset.boxes))
    axes = Axis.from_zero("width, px", widest), Axis.from_zero("height, px", highest)
    chart = Chart(f"Box sizes at {setup.side} px{sampled}", *axes)
    present = np.unique(classes).tolist()
    for index in present:
        chart.cloud(sizes[classes == index].tolist(), palette.class_colour(index))
        if len(present) <= _MOST_CLASSES_KEYED:
            chart.key(dataset.classes[index][:40], palette.class_colour(index))
    if setup.anchors:
        _add_anchors(chart, setup.settings)
    return chart.html()


def _add_anchors(chart: Chart, settings: LossSettings) -> None:
    for stride, anchors in zip(settings.strides, settings.anchors, strict=True):
        for width, height in anchors:
            chart.point(width, height, "currentColor", f"stride {stride}: {width:g} x {height:g} px", 16)
    chart.key("anchor", "currentColor")


@remembered(32)
def class_balance(dataset: Dataset, setup: LossSetup) -> str:
    total = np.bincount(dataset.box_classes, minlength=len(dataset.classes))
    lost = np.bincount(dataset.box_classes[lost_boxes(dataset, setup).mask], minlength=len(dataset.classes))
    order, title = np.argsort(-total, kind="stable").tolist(), "Class balance"
    if len(order) > _MOST_BARS:
        half = _MOST_BARS // 2
        order, title = order[:half] + order[-half:], f"{title}: {half} commonest and rarest of {len(order):,}"
    rows = [
        (
            dataset.classes[index][:100],
            [
                (int(total[index] - lost[index]), palette.class_colour(index)),
                (int(lost[index]), palette.FAULT),
            ],
            f"{total[index]:,}" + f", {lost[index]:,} lost" * bool(lost[index]),
        )
        for index in order
    ]
    return bar_chart(title, rows, {f"lost {setup.title}": palette.FAULT})

"""One scene under every family: which slots each trains for each object, as its own loss reports it."""

from collections import Counter

import numpy as np

from yolo_viz.board.evaluation import Evaluation, evaluate
from yolo_viz.families import FAMILIES
from yolo_viz.families.targets import targets_of
from yolo_viz.plots import palette
from yolo_viz.plots.panels import Item, Mark, Picture, Row, Table
from yolo_viz.scene.changes import bare_under
from yolo_viz.scene.model import Scene

_ACROSS = 3
_MOST_OBJECTS_LISTED = 6
_NOTE = "A square is a cell that learns the object; each of its slots that does makes it bolder."


def side_by_side(own: Evaluation, chosen: int | None) -> list[Row]:
    """The scene's own family is as on its maps. The others have their defaults, and a near prediction."""
    scene = own.scene
    results = [
        own if family is scene.family else evaluate(bare_under(family.default_loss, scene))
        for family in FAMILIES.values()
    ]
    table = _counts(scene, results) if chosen is None else _scales(results, chosen)
    items: list[Item] = [*(_picture(scene, result, chosen) for result in results), table]
    return [Row("", items[start : start + _ACROSS]) for start in range(0, len(items), _ACROSS)]


def _picture(scene: Scene, result: Evaluation, chosen: int | None) -> Picture:
    pairs, grids, family = result.assignment, targets_of(result.scene).grids, result.scene.family
    objects = range(len(scene.boxes)) if chosen is None else [chosen]
    zoom = np.divide((scene.width, scene.height), (result.scene.width, result.scene.height))
    cell_sizes = [zoom * grid.cell_size for grid in grids]
    positives = pairs.positives(len(scene.boxes))
    slots_in_cell = Counter((index, *place[:3]) for index in objects for place in positives[index])
    marks = []
    for (index, scale, row, column), slots in sorted(
        slots_in_cell.items(), key=lambda one: -grids[one[0][1]].cell_size[0]
    ):
        corner, colour = (
            cell_sizes[scale] * (column, row),
            palette.class_colour(scene.boxes[index].class_index),
        )
        xyxy = np.round([*corner, *(corner + cell_sizes[scale])], 1).tolist()
        marks.append(Mark("area", xyxy, colour, alpha=round(1 - 0.7**slots, 2)))
        marks.append(Mark("box", xyxy, colour, dashed=False, width=0.75))
    marks += [
        Mark("cross", list(scene.boxes[index].xyxy), dashed=False)
        for index in objects
        if not positives[index]
    ]
    count = sum(slots_in_cell.values())
    loss = result.scene.loss
    title = family.title if loss == family.default_loss else family.variants[loss].title
    coarsest = min(range(len(grids)), key=lambda scale: grids[scale].rows)
    cell_width, cell_height = cell_sizes[coarsest].tolist()
    return Picture(
        f"{title}: {count} {'slot' if count == 1 else 'slots'}",
        marks,
        (grids[coarsest].rows, grids[coarsest].columns, cell_width, cell_height),
        note=f"{family.about} Here {result.scene.caption}, at {result.scene.width}×{result.scene.height} px.",
    )


def _counts(scene: Scene, results: list[Evaluation]) -> Table:
    positives = [result.assignment.positives(len(scene.boxes)) for result in results]
    rows = [
        [f"#{index}", *(str(len(places[index]) or "lost") for places in positives)]
        for index in range(len(scene.boxes))
    ]
    if len(rows) > _MOST_OBJECTS_LISTED:  # the ones that some family loses are the ones to see
        rows = sorted(rows, key=lambda row: "lost" not in row)[:_MOST_OBJECTS_LISTED]
    title = "Slots that learn each object" + (
        f" ({len(rows)} of {len(scene.boxes)})" if len(rows) < len(scene.boxes) else ""
    )
    return Table(title, ["", *FAMILIES], rows, span=1, note=_NOTE)


def _scales(results: list[Evaluation], chosen: int) -> Table:
    def by_grid(result: Evaluation) -> str:
        places = result.assignment.positives(len(result.labels))[chosen]
        counts = Counter(result.scene.grids[place[0]] for place in places)
        return (
            ", ".join(f"{count} on {rows}×{columns}" for (rows, columns), count in counts.items()) or "lost"
        )

    rows = [[name, by_grid(result)] for name, result in zip(FAMILIES, results, strict=True)]
    return Table(f"Slots that learn #{chosen}", ["", "by grid"], rows, span=1, note=_NOTE)

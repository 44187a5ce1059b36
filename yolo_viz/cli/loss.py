"""`yolo-viz loss`: a scene file's loss, as a table or as JSON."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from yolo_viz.errors import InputError

if TYPE_CHECKING:
    from rich.console import Console

    from yolo_viz.board.evaluation import Evaluation


def loss(
    scenes: Annotated[list[Path], typer.Argument(metavar="SCENE.json...", help="Scene files.")],
    json: Annotated[
        bool, typer.Option("--json", help="One line of JSON a scene, with every tensor.")
    ] = False,
) -> None:
    """Compute the loss of scene files."""
    from yolo_viz.scene.model import load_scene

    loaded = [load_scene(path) for path in scenes]  # first, so that a bad file does not wait for TensorFlow

    from yolo_viz.runtime.tensorflow_start import start_on_cpu

    start_on_cpu()
    from yolo_viz.board.evaluation import evaluate
    from yolo_viz.board.exports import loss_tensors
    from yolo_viz.io.plain_json import to_json

    for path, scene in zip(scenes, loaded, strict=True):
        try:
            evaluation = evaluate(scene)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        if json:
            sys.stdout.buffer.write(to_json({"scene": str(path)} | loss_tensors(evaluation)) + b"\n")
        else:
            _print_tables(path, evaluation)


def _print_tables(path: Path, evaluation: Evaluation) -> None:
    from rich.box import SIMPLE
    from rich.console import Console
    from rich.table import Column, Table

    scene, console = evaluation.scene, Console(markup=False, highlight=False, emoji=False)
    console.print(f"{path}: {scene.caption}, {scene.width}x{scene.height} px", style="bold", soft_wrap=True)
    if scene.staleness:
        console.print(scene.staleness)
    terms = Table("term", Column("weight", justify="right"), Column("loss", justify="right"), box=SIMPLE)
    for name, value in evaluation.terms.items():
        terms.add_row(name, f"{scene.term_weights[name]:g}", f"{value:.4f}")
    terms.add_row("total", "", f"{evaluation.total:.4f}", style="bold")
    console.print(terms)
    if scene.boxes:
        _print_objects(evaluation, console)


def _print_objects(evaluation: Evaluation, console: Console) -> None:
    """A line for each scale that learns an object or drops it, and why each lost object is lost."""
    from rich.box import SIMPLE
    from rich.table import Table

    from yolo_viz.families.tensors.presenter import present
    from yolo_viz.scene.view import View

    scene, pairs = evaluation.scene, evaluation.assignment
    flags = [present(evaluation, View(scale=scale)).flags() for scale in range(len(scene.grids))]
    table = Table("object", "grid", "cell", "answered by", "best fit", "", box=SIMPLE)
    reasons = []
    for index, box in enumerate(scene.boxes):
        name = f"#{index} {scene.classes[box.class_index]}"
        if index not in pairs.object:
            table.add_row(name, "", "", "nothing", "", flags[0][index].label)
            reasons.append(f"#{index}: {flags[0][index].reason}")
            continue
        for scale, (rows, columns) in enumerate(scene.grids):
            own, flag = pairs.where((pairs.object == index) & (pairs.scale == scale)), flags[scale][index]
            cells = list(dict.fromkeys(zip(own.row.tolist(), own.column.tolist(), strict=True)))
            if cells:
                slots = f"{scene.family.slot} {', '.join(map(str, sorted(set(own.slot.tolist()))))}"
                place = str(cells[0]) if len(cells) == 1 else f"{len(cells)} cells"
                table.add_row(name, f"{rows}x{columns}", place, slots, f"{own.quality.max():.3f}", flag.label)
            elif flag.lost:
                table.add_row(name, f"{rows}x{columns}", "", "nothing", "", flag.label)
    console.print(table, *reasons, sep="\n")

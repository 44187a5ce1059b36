"""`yolo-viz loss`: a scene file's loss, as a table or as JSON."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from yolo_viz.errors import InputError

if TYPE_CHECKING:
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


def _print_tables(path: Path, evaluation: "Evaluation") -> None:
    from rich.box import SIMPLE
    from rich.console import Console
    from rich.table import Column, Table

    from yolo_viz.families.tensors.presenter import present
    from yolo_viz.scene.view import View

    scene, console = evaluation.scene, Console(markup=False, highlight=False, emoji=False)
    console.print(f"{path}: {scene.caption}, {scene.width}x{scene.height} px", style="bold", soft_wrap=True)
    if scene.staleness:
        console.print(scene.staleness)
    terms = Table("term", Column("weight", justify="right"), Column("loss", justify="right"), box=SIMPLE)
    for name, value in evaluation.terms.items():
        terms.add_row(name, f"{scene.term_weights[name]:g}", f"{value:.4f}")
    terms.add_row("total", "", f"{evaluation.total:.4f}", style="bold")
    console.print(terms)
    objects = Table("object", "class", "grid", "cell", "answered by", "best fit", "", box=SIMPLE)
    pairs, reasons = evaluation.assignment, []
    for scale, (rows, columns) in enumerate(scene.grids):
        presenter = present(evaluation, View(scale=scale))
        for index, (centre, flag) in enumerate(zip(presenter.cells()[0], presenter.flags(), strict=True)):
            own = pairs.where((pairs.object == index) & (pairs.scale == scale))
            cells = sorted(set(zip(own.row.tolist(), own.column.tolist(), strict=True)))
            slots = ", ".join(map(str, sorted(set(own.slot.tolist()))))
            if cells or flag.label:
                objects.add_row(
                    f"#{index}",
                    scene.classes[scene.boxes[index].class_index],
                    f"{rows}x{columns}",
                    " ".join(map(str, cells or [tuple(centre.tolist())])),
                    f"{scene.family.slot} {slots}" if cells else "",
                    f"{own.quality.max():.3f}" if cells else "",
                    flag.label,
                )
            reasons += [f"#{index}: {flag.reason}"] * flag.lost
    if scene.boxes:
        console.print(objects, *dict.fromkeys(reasons), sep="\n")

"""`yolo-viz lessons check`: play a folder of lessons before a class does."""

from pathlib import Path
from typing import Annotated

import typer

from yolo_viz.errors import InputError

lessons = typer.Typer(no_args_is_help=True, help="Work on your own lessons.")


@lessons.command()
def check(
    folder: Annotated[Path, typer.Argument(metavar="DIR", exists=True, file_okay=False, help="The lessons.")],
) -> None:
    """Play every step, and report each mistake with its file, line and remedy. Exits 1 if there is one."""
    from yolo_viz.lessons.files import read_folder

    found = read_folder(folder)
    if not found.lessons and not found.course_file:
        raise InputError(f"{folder}: holds no lesson. A lesson is a file whose name ends in .yaml")

    from yolo_viz.runtime.tensorflow_start import start_on_cpu

    start_on_cpu()
    from yolo_viz.lessons.checking import mistakes_in

    mistakes = mistakes_in(found)
    for mistake in mistakes:
        print(mistake)
    steps = sum(len(file.steps) for file in found.lessons.values())
    print(f"Lessons: {len(found.lessons)}. Steps played: {steps}. Mistakes: {len(mistakes)}.")
    if mistakes:
        raise typer.Exit(1)

"""`yolo-viz homework`: write the folder that students get."""

from pathlib import Path
from typing import Annotated

import typer


def homework(folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")]) -> None:
    """Write a handout, stubs for the encoder, IoU, loss and NMS, and a self-test that needs only NumPy."""
    from yolo_viz.checks.homework.handout import write_handout

    write_handout(folder)
    print(f"Give {folder} to your students. Mark the homework.py files that come back with `yolo-viz grade`.")

"""`yolo-viz check-loss`: name how someone's loss function differs from the paper's."""

import json
from typing import Annotated, Any

import typer

AppUrl = Annotated[str, typer.Option(help="Where the app runs, for the links to its board.")]


def check_loss(
    function: Annotated[
        str,
        typer.Argument(
            metavar="FILE.py:NAME", help="Your loss. The file is run. NAME may also be a call or a lambda."
        ),
    ],
    layout: Annotated[str, typer.Option(help="A preset such as cs444, or a JSON file.")],
    grid: Annotated[int | None, typer.Option(help="S, if it is not the layout's.")] = None,
    classes: Annotated[int | None, typer.Option(help="C, if it is not the layout's.")] = None,
    framework: Annotated[
        str | None, typer.Option(help="numpy, tensorflow or torch. Found by trying, unless given.")
    ] = None,
    app_url: AppUrl = "http://localhost:8501/",
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Name how a YOLOv1 loss differs from the paper's. Exits 1 on a fault, or if it is unexplained."""
    from yolo_viz.checks.loss import report
    from yolo_viz.checks.loss.layout import as_loss_layout
    from yolo_viz.checks.loss.loading import load_function

    changes: dict[str, Any] = {"grid": grid, "classes": classes, "framework": framework}
    loss_layout = as_loss_layout(layout, **changes)  # first, as the user's file may take seconds to load
    found = report.check_loss(load_function(function), loss_layout, app_url=app_url)
    print(json.dumps(found.to_fields()) if as_json else found)
    raise typer.Exit(0 if found else 1)

"""`yolo-viz app`: start the app, for one person or for a room."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer


def app(
    context: typer.Context,
    data: Annotated[
        list[Path] | None,
        typer.Option(
            exists=True, file_okay=False, help="A folder whose data sets visitors may open. Repeatable."
        ),
    ] = None,
    runs: Annotated[Path | None, typer.Option(file_okay=False, help="Where training runs are kept.")] = None,
    lessons: Annotated[
        Path | None, typer.Option(exists=True, file_okay=False, help="A folder of your own lessons.")
    ] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="8501 unless taken.")] = None,
    room: Annotated[bool, typer.Option("--room", help="Let in everyone who can reach this machine.")] = False,
    base_path: Annotated[
        str, typer.Option(help="Serve under this sub-path, behind a proxy that keeps it.")
    ] = "",
) -> None:
    """Start the app. Other options go to `streamlit run`."""
    from streamlit.web import cli as streamlit_cli

    from yolo_viz.runtime import launch
    from yolo_viz.runtime.addresses import own_addresses
    from yolo_viz.runtime.paths import APP_ROOT

    folders = {
        launch.DATA_VARIABLE: data,
        launch.RUNS_VARIABLE: runs and [runs],
        launch.LESSONS_VARIABLE: lessons and [lessons],
    }
    for variable, paths in folders.items():
        if paths:
            os.environ[variable] = os.pathsep.join(str(path.resolve()) for path in paths)
    flags = {"port": port, "baseUrlPath": base_path.strip("/"), "address": room and "0.0.0.0"}
    options = [f"--server.{name}={value}" for name, value in flags.items() if value]
    if room:
        # Left to find the address itself, Streamlit would ask a service on the internet.
        first, *others = own_addresses() or ["localhost"]
        options.append(f"--browser.serverAddress={first}")
        if others:
            print(f"If the room cannot reach the address below, this machine is also {', '.join(others)}.")
    sys.argv = ["streamlit", "run", str(APP_ROOT / "app.py"), *options, *context.args]
    streamlit_cli.main(prog_name="streamlit")

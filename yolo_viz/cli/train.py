"""`yolo-viz train`: train a detector into a folder, or carry on a stopped run."""

import contextlib
import json
import shlex
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from yolo_viz.errors import InputError

if TYPE_CHECKING:
    from yolo_viz.training.records import Status

_SECONDS_BETWEEN_LOG_LINES = 2
_INTERRUPTED = 130


def train(
    data: Annotated[
        str | None,
        Option(help="shapes (the default), captchas, a scene file to overfit, or a data set's path."),
    ] = None,
    out: Annotated[Path | None, Option(metavar="RUN", help="A new folder. Default: runs/DATE-TIME.")] = None,
    network: Annotated[
        str | None, Option(help="small (the default), small-fc, resnet18, nilboy or csp.")
    ] = None,
    loss: Annotated[
        str | None, Option(help="v1-paper (the default), v1-nilboy, v3, v4-tiny, v5, v8 or any other loss.")
    ] = None,
    steps: Annotated[int | None, Option(help="The budget in steps. Default: what suits the data.")] = None,
    seconds: Annotated[float | None, Option(help="The budget in seconds, without start-up.")] = None,
    seed: Annotated[int | None, Option(help="Default: 0.")] = None,
    switch: Annotated[
        list[str] | None, Option(metavar="NAME=SIDE", help="Turn one switch of the loss. May be repeated.")
    ] = None,
    weight: Annotated[
        list[str] | None, Option(metavar="TERM=NUMBER", help="Change one term's weight. May be repeated.")
    ] = None,
    anchors: Annotated[
        str | None,
        Option(metavar="JSON", help="A list of (w, h) pairs for each scale, in pixels of 224 x 224."),
    ] = None,
    optimiser: Annotated[str | None, Option(help="adam, momentum or muon. Default: the network's.")] = None,
    rate: Annotated[float | None, Option(help="The peak learning rate. Default: the network's.")] = None,
    weight_decay: Annotated[float | None, Option(help="Default: the network's.")] = None,
    batch: Annotated[int | None, Option(help="Pictures a step. Default: the network's.")] = None,
    backbone: Annotated[
        Path | None, Option(metavar="DIR", help="Use resnet18, with model.safetensors from this folder.")
    ] = None,
    copy: Annotated[
        str | None, Option(metavar="NAME", help="Which copy of the labels, if the set has several.")
    ] = None,
    encoding: Annotated[str | None, Option(help="Of the set's label files, if not UTF-8.")] = None,
    images: Annotated[
        Path | None, Option(metavar="DIR", help="The set's pictures, if apart from its labels.")
    ] = None,
    resume: Annotated[
        Path | None, Option(metavar="RUN", help="Carry on a stopped run, with its own settings.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="End with one line of JSON.")] = False,
) -> None:
    """Train a detector, and score it on held-out pictures. Ctrl-C stops it with a checkpoint.

    Exits 0 when the budget is spent, 1 when the run fails, 2 on bad input and 130 when it is stopped.
    """
    from yolo_viz.io.json_files import parse_json
    from yolo_viz.training import api

    given = {
        "data": data, "network": network, "loss": loss, "steps": steps, "seconds": seconds, "seed": seed,
        "switches": _pairs(switch), "weights": _pairs(weight), "optimiser": optimiser, "rate": rate,
        "weight_decay": weight_decay, "batch": batch, "backbone": backbone, "label_copy": copy,
        "label_encoding": encoding, "images_folder": images,
        "anchors": anchors and parse_json(anchors.encode(), "--anchors"),
    }  # fmt: skip
    settings: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    if resume and (settings or out):
        raise InputError("--resume carries on with the run's own settings and folder; give no others")
    folder = resume or out or Path("runs", time.strftime("%Y%m%d-%H%M%S"))
    try:
        with status_shown() as show:
            run = api.resume(folder, show) if resume else api.train(folder, on_status=show, **settings)
    except api.TrainingError as error:
        print(f"error: {error}", file=sys.stderr)
        raise typer.Exit(1) from None

    status = run.status()
    if as_json:
        fields = {
            "state",
            "step",
            "seconds",
            "images_per_second",
            "map50",
            "map50_step",
            "device",
            "left_out",
        }
        print(json.dumps({"run": str(folder), **status.model_dump(include=fields)}))
    elif status.state == "finished":
        print(f"mAP@0.5 {status.map50:.3f} after {status.step:,} steps. The model is {run.model_file}")
    if status.state == "stopped":
        command = f"yolo-viz train --resume {_for_any_shell(folder)}"
        print(f"Stopped at step {status.step:,}. Carry on with: {command}", file=sys.stderr)
        raise typer.Exit(_INTERRUPTED)


def _for_any_shell(folder: Path) -> str:
    """Forward slashes and double quotes mean the same to sh, cmd and PowerShell."""
    text = folder.as_posix()
    quoted = shlex.quote(text)
    return quoted if quoted == text or set(text) & set('"$`\\!') else f'"{text}"'


def _pairs(options: list[str] | None) -> dict[str, str] | None:
    for option in options or ():
        if "=" not in option:
            raise InputError(f"'{option}' needs the form NAME=VALUE")
    return dict(option.split("=", 1) for option in options) if options else None


@contextlib.contextmanager
def status_shown() -> Iterator[Callable[[Status], None]]:
    """On stderr: a bar in a terminal, and a line every few seconds in a log."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    console = Console(file=sys.__stderr__, markup=False, highlight=False, soft_wrap=True)
    has_bar = console.is_terminal and sys.__stderr__ is not None and sys.__stderr__.isatty()
    say = console.print if has_bar else partial(print, file=sys.stderr)
    columns = BarColumn(20), TextColumn("{task.description}", markup=False)
    said: set[str] = set()
    logged = 0.0

    def show(status: Status) -> None:
        nonlocal logged
        for news in (status.device and f"Device: {status.device}", status.device_advice, status.left_out):
            if news and news not in said:
                said.add(news)
                say(news)
        bar.update(task, completed=status.progress, description=_described(status))
        if not has_bar and time.monotonic() - logged >= _SECONDS_BETWEEN_LOG_LINES:
            logged = time.monotonic()
            say(_described(status))

    with Progress(*columns, console=console, disable=not has_bar, refresh_per_second=4) as bar:
        task = bar.add_task("", total=1)
        yield show


def _described(status: Status) -> str:
    if status.message or status.seconds_left is None:
        return status.message or f"step {status.step:,}"
    return (
        f"step {status.step:,} ({status.progress:.0%}), {status.seconds_left:,.0f} s left, "
        f"{status.images_per_second:,.0f} images/s, "
        f"mAP@0.5 {status.map50 or 0:.3f} at step {status.map50_step or 0:,}"
    )

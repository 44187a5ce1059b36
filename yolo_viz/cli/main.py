"""The list of subcommands, and the one place where bad input becomes exit status 2."""

import gc
import sys

import typer

from yolo_viz.cli import app, loss
from yolo_viz.cli.audit import audit
from yolo_viz.cli.check import check
from yolo_viz.cli.check_loss import check_loss
from yolo_viz.cli.detect import detect
from yolo_viz.cli.export import export
from yolo_viz.cli.grade import grade
from yolo_viz.cli.homework import homework
from yolo_viz.cli.lessons import lessons
from yolo_viz.cli.predict import predict
from yolo_viz.cli.review import review
from yolo_viz.cli.streams import make_streams_safe
from yolo_viz.cli.train import train
from yolo_viz.errors import InputError

cli = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
cli.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(app.app)
cli.command()(loss.loss)


@cli.callback()
def describe() -> None:
    """See and touch the YOLO loss and its label encoding."""


cli.command()(detect)
cli.add_typer(lessons, name="lessons")
cli.command()(audit)
cli.command()(review)
cli.command()(export)
cli.command()(check)
cli.command()(check_loss)
cli.command()(homework)
cli.command()(grade)
cli.command()(train)
cli.command()(predict)


def main() -> None:
    gc.set_threshold(50_000)  # imports make many objects and no garbage
    make_streams_safe()
    try:
        try:
            cli(prog_name="yolo-viz")
        finally:
            sys.stdout.flush()
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)

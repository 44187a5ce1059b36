"""`yolo-viz audit`: what is wrong with a labelled set, and what the grid loses."""

import contextlib
import gc
import itertools
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from yolo_viz.errors import InputError

if TYPE_CHECKING:
    from yolo_viz.datasets import Audit
    from yolo_viz.datasets.reading import Progress

_FAULTS_LISTED, _NOTICES_LISTED = 20, 5  # of each code
_SECONDS_BEFORE_PROGRESS = 0.7


def audit(
    path: Annotated[Path, typer.Argument(help="A folder, a zip or a label file.")],
    grid: Annotated[int, typer.Option(help="Cells a side, for the boxes lost to shared cells.")] = 7,
    ignore: Annotated[
        list[str] | None, typer.Option(metavar="CODE", help="Leave out a finding code. May be repeated.")
    ] = None,
    copy: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which copy of the labels, if the set has several.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every image and finding as JSON.")] = False,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a report with pictures.")
    ] = None,
) -> None:
    """Find faulty labels, and the boxes that a YOLO grid loses.

    Exits 0 when there is no fault, 1 when there are faults, and 2 when nothing could be read.
    """
    from yolo_viz.datasets import audit_dataset, read_dataset
    from yolo_viz.datasets.audit import known_codes

    ignored = known_codes(ignore or ())
    if html and html.is_file() and html.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{html}: exists and is not an HTML file, so the report is not written over it")
    with _without_collection(), _progress_shown() as progress:
        result = audit_dataset(read_dataset(path, copy, progress), grid, ignored)
    if html:
        _write_report(result, html)
    if as_json:
        import orjson

        typer.echo(orjson.dumps(result.to_fields()))
    else:
        text = "\n".join(_printable(line) for line in _summary(result))
        typer.echo(text.encode(sys.stdout.encoding or "utf-8", "backslashreplace"))
    raise typer.Exit(1 if result.faults else 0)


def _summary(result: "Audit") -> Iterator[str]:
    from yolo_viz.datasets.audit import table_row
    from yolo_viz.datasets.findings import CODES

    dataset = result.dataset
    yield dataset.description
    if others := [name for name in dataset.copies if name != dataset.copy]:
        yield f"Other copies of the labels, for --copy: {'; '.join(others)}"
    if dataset.unrecognised:
        yield dataset.unrecognised_note
    for code, count in result.counts.items():
        advice, is_fault = CODES[code]
        yield ""
        yield f"{code} ({count:,}{'' if is_fault else ', a notice'}): {advice}"
        listed = _FAULTS_LISTED if is_fault else _NOTICES_LISTED
        for finding in itertools.islice(result.select([code]), listed):
            _, image, file, _, label, box, cause, _ = table_row(finding)
            where = finding.where + ("" if image == file else f" ({image})")
            yield f"  {where}: {f'{label} [{box}]: ' if box else ''}{cause}"
        if count > listed:
            yield f"  ... and {count - listed:,} more; --json lists them all"
    yield ""
    yield result.headline


def _printable(line: str) -> str:
    """A name from a label file must not steer the terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)


def _write_report(result: "Audit", path: Path) -> None:
    from yolo_viz.datasets.figures.audit_report import audit_report

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(audit_report(result), encoding="utf-8")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


@contextlib.contextmanager
def _without_collection() -> Iterator[None]:
    """Reading makes millions of small objects and no cycles, so collecting garbage only costs time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()  # or the next collection would walk them all
        gc.enable()


@contextlib.contextmanager
def _progress_shown() -> Iterator["Progress"]:
    """A line on the terminal, once the wait is long enough to need one."""
    due = time.monotonic() + _SECONDS_BEFORE_PROGRESS if sys.stderr.isatty() else float("inf")
    width = 0

    def show(stage: str, done: int, total: int) -> None:
        nonlocal due, width
        if time.monotonic() >= due:
            line = f"{stage}: {done:,} of {total:,}"
            print(line.ljust(width), end="\r", file=sys.stderr, flush=True)
            due, width = time.monotonic() + 0.1, max(width, len(line))

    try:
        yield show
    finally:
        print(f"{' ' * width}\r" if width else "", end="", file=sys.stderr)

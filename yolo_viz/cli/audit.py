"""`yolo-viz audit`: what is wrong with a labelled set, and what a grid or a loss loses."""

import contextlib
import gc
import itertools
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from yolo_viz.errors import InputError

if TYPE_CHECKING:
    from yolo_viz.datasets import Audit, Dataset
    from yolo_viz.datasets.reading import Progress

_FAULTS_LISTED, _NOTICES_LISTED = 20, 10  # of each code
_SECONDS_BEFORE_PROGRESS = 0.7

# For every command that reads a set.
SetPath = Annotated[Path, typer.Argument(help="A folder, an archive, a data.yaml or a label file.")]
Copy = Annotated[
    str | None, typer.Option(metavar="NAME", help="Which copy of the labels, if the set has several.")
]
Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="Of text and names that are not Unicode, such as gbk.")
]
Images = Annotated[
    Path | None, typer.Option(metavar="FOLDER", help="Where the pictures are, if apart from the labels.")
]


def audit(
    path: SetPath,
    loss: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Count the boxes that this loss cannot learn, such as v8."),
    ] = None,
    size: Annotated[
        int | None, typer.Option(metavar="N", help="The side of that loss's input, in px.")
    ] = None,
    resize: Annotated[
        str | None, typer.Option(metavar="letterbox|stretch", help="By default, as that loss's family does.")
    ] = None,
    switch: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=SIDE", help="Turn a switch of that loss. May be repeated."),
    ] = None,
    grid: Annotated[
        int | None, typer.Option(help="Cells a side, for the boxes lost to shared cells.", show_default="7")
    ] = None,
    ignore: Annotated[
        list[str] | None, typer.Option(metavar="CODE", help="Leave out a finding code. May be repeated.")
    ] = None,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="An earlier audit's JSON. Only new faults then fail.")
    ] = None,
    copy: Copy = None,
    encoding: Encoding = None,
    images: Images = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every image and finding as JSON.")] = False,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a report with pictures.")
    ] = None,
) -> None:
    """Find faulty labels, and the boxes that a YOLO loss cannot learn.

    Exits 0 when there is no fault, 1 when there are faults, and 2 when nothing could be read.
    """
    # Imports are half the time of a usual audit. Starting BLAS's threads, which it never uses, is a part.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with _without_collection():
        from yolo_viz.datasets.audit import Audit, chosen_setup, known_codes
        from yolo_viz.datasets.baseline import Baseline

    setup = chosen_setup(grid, loss, size, resize, dict(map(_switch_and_side, switch or ())))
    ignored, known = known_codes(ignore or ()), Baseline(baseline) if baseline else None
    result = Audit(read_with_progress(path, copy, encoding, images), setup, ignored, known)
    if html:
        _write_report(result, html)
    if as_json:
        import orjson

        with _without_collection():
            sys.stdout.buffer.write(orjson.dumps(result.to_fields()) + b"\n")
    else:
        print("\n".join(line.replace("\n", " ") for line in _summary(result)))
    raise typer.Exit(1 if result.new_faults else 0)


def read_with_progress(path: Path, copy: str | None, encoding: str | None, images: Path | None) -> Dataset:
    from yolo_viz.datasets import read_dataset

    with _without_collection(), progress_shown() as progress:
        return read_dataset(path, copy, progress, encoding=encoding, images=images)


def _switch_and_side(typed: str) -> tuple[str, str]:
    name, _, side = (part.strip() for part in typed.lower().partition("="))
    if not name or not side:
        raise InputError(f"--switch {typed}: write NAME=SIDE, as in small_boxes=plain")
    return name.replace("-", "_"), side


def _summary(result: Audit) -> Iterator[str]:
    from yolo_viz.datasets.audit import table_row
    from yolo_viz.datasets.findings import NO_FAULTS

    dataset = result.dataset
    yield dataset.description
    if others := [name for name in dataset.copies if name != dataset.copy]:
        yield f"Other copies of the labels, for --copy: {'; '.join(others)}"
    if dataset.unrecognised:
        yield dataset.unrecognised_note
    for code, count in result.counts.items():
        findings, is_fault, notes = result.select([code]), result.is_fault(code), [f"{count:,}"]
        if result.baseline:
            new = [finding for finding in result.new_findings if finding.code == code]
            findings, count = iter(new), len(new)
            notes.append(f"{count:,} new")
        yield ""
        yield f"{code} ({', '.join(notes + ['a notice'] * (not is_fault))}): {result.advice(code)}"
        listed = _FAULTS_LISTED if is_fault else _NOTICES_LISTED
        for finding in itertools.islice(findings, listed):
            _, image, file, _, label, box, cause, *_ = table_row(finding)
            where = finding.where + ("" if file.endswith(image) else f" ({image})")
            yield f"  {where}: {f'{label} [{box}]: ' if box else ''}{cause}"
        if count > listed:
            yield f"  ... and {count - listed:,} more; --json lists them all"
    yield ""
    if not result.faults:
        yield NO_FAULTS
    yield result.headline


def _write_report(result: Audit, path: Path) -> None:
    from yolo_viz.datasets.figures.audit_report import REPORT_MARK, audit_report
    from yolo_viz.io.writing import write_output

    with contextlib.suppress(OSError):  # the write then fails, and says why
        path.parent.mkdir(parents=True, exist_ok=True)
    write_output(path, audit_report(result).encode(errors="replace"), REPORT_MARK)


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
def progress_shown() -> Iterator[Progress]:
    """A line on the terminal, once the wait is long enough to need one."""
    terminal = sys.__stderr__
    due = time.monotonic() + _SECONDS_BEFORE_PROGRESS if terminal and terminal.isatty() else float("inf")
    width = 0

    def show(stage: str, done: int, total: int) -> None:
        nonlocal due, width
        if time.monotonic() >= due:
            line = f"{stage}: {done:,} of {total:,}"
            print(line.ljust(width), end="\r", file=terminal, flush=True)
            due, width = time.monotonic() + 0.1, max(width, len(line))

    try:
        yield show
    finally:
        print(f"{' ' * width}\r" if width else "", end="", file=terminal)

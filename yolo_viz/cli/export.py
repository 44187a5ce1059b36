"""`yolo-viz export`: write a clean copy of a labelled set."""

from pathlib import Path
from typing import Annotated

import typer

from yolo_viz.cli.audit import Copy, Encoding, Images, SetPath, progress_shown, read_with_progress
from yolo_viz.errors import InputError


def export(
    path: SetPath,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder, outside the set.")],
    format: Annotated[str, typer.Option(metavar="yolo|coco|voc", help="The format to write.")] = "yolo",
    review: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help='From `review --json`. Those with "accepted": true are applied.'),
    ] = None,
    accept: Annotated[
        str, typer.Option(metavar="RANKS", help="Also apply these of the review, such as 1-20,25 or all.")
    ] = "",
    copy: Copy = None,
    encoding: Encoding = None,
    images: Images = None,
) -> None:
    """Write the usable boxes as a new set, with a list of every change. The source is only read."""
    from yolo_viz.datasets.export.formats import known_format
    from yolo_viz.datasets.export.writing import CHANGES_FILE, export_dataset

    format, accepted = known_format(format), []
    if review:
        from yolo_viz.review.accepted import read_accepted

        accepted = read_accepted(review, accept)
    elif accept:
        raise InputError("--accept picks from a review; give its JSON with --review")
    dataset = read_with_progress(path, copy, encoding, images)
    with progress_shown() as progress:
        clean = export_dataset(dataset, out, format, accepted, progress)
    for change, count in clean.counts.items():
        print(f"{count:>9,}  {change}")
    print(f"Wrote {clean.headline}. {out / CHANGES_FILE} lists them.")

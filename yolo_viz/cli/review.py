"""`yolo-viz review`: rank the labels that a model doubts."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from yolo_viz.cli.audit import Copy, Encoding, Images, SetPath, read_with_progress
from yolo_viz.cli.train import status_shown

if TYPE_CHECKING:
    from yolo_viz.review.ranking import Review

_LISTED = 30


def review(
    path: SetPath,
    predictions: Annotated[
        Path | None,
        typer.Option(
            metavar="PATH",
            help="Your model's: COCO results, or a folder of Ultralytics text. Default: train ours.",
        ),
    ] = None,
    steps: Annotated[
        int | None, typer.Option(metavar="N", help="Train each of our models this long. More sees more.")
    ] = None,
    seed: Annotated[int, typer.Option(help="Of the folds and the trainings.")] = 0,
    copy: Copy = None,
    encoding: Encoding = None,
    images: Images = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print every suspect as JSON, for `export`.")
    ] = False,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write each suspect beside what the model saw.")
    ] = None,
) -> None:
    """Rank likely missing boxes, wrong classes and loose boxes, worst first."""
    import orjson

    from yolo_viz.review.api import review_dataset

    dataset = read_with_progress(path, copy, encoding, images)
    if predictions:
        result = review_dataset(dataset, predictions, steps=steps)
    else:
        from yolo_viz.training.api import TrainingError

        try:
            with status_shown() as show:
                result = review_dataset(dataset, steps=steps, seed=seed, on_status=show)
        except TrainingError as error:
            print(f"error: {error}", file=sys.stderr)
            raise typer.Exit(1) from None
    if as_json:  # with a line for each field, since people edit it
        sys.stdout.buffer.write(orjson.dumps(result.to_fields(), option=orjson.OPT_INDENT_2) + b"\n")
    else:
        print("\n".join(line.replace("\n", " ") for line in _summary(result)))
    if html:  # last, so that a name that is taken does not cost the trainings
        from yolo_viz.io.writing import write_output
        from yolo_viz.review.figures import REPORT_MARK, review_report

        write_output(html, review_report(result).encode(errors="replace"), REPORT_MARK)


def _summary(result: Review) -> Iterator[str]:
    from yolo_viz.review.ranking import CAVEAT

    yield from (result.dataset.description, result.basis, "")
    for rank, score, finding, (_, was, now, _), _ in result.suspects[:_LISTED]:
        where = f"{finding.image} ({finding.where})" if finding.place else finding.image
        yield f"{rank:>3}  {score:.2f}  {finding.code:<11}  {where}: {was or now}: {finding.cause}"
    if len(result.suspects) > _LISTED:
        yield f"  ... and {len(result.suspects) - _LISTED:,} more; --json lists them all"
    counts = ", ".join(f"{count:,} {code}" for code, count in result.counts.items())
    yield from ("", CAVEAT, f"{result.headline}: {counts}" if counts else result.headline)

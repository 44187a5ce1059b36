"""`yolo-viz predict`: find objects in pictures with a trained run."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from yolo_viz.errors import InputError


def predict(
    run: Annotated[Path, typer.Argument(help="The folder of a training run, or a downloaded detector file.")],
    images: Annotated[list[str], typer.Argument(metavar="IMAGE...", help="Pictures, or folders of them.")],
    threshold: Annotated[float, typer.Option(min=0, max=1, help="The lowest score to report.")] = 0.2,
    nms_iou: Annotated[
        float, typer.Option(min=0, max=1, help="Of two boxes of a class that overlap more, the worse goes.")
    ] = 0.45,
    as_json: Annotated[bool, typer.Option("--json", help="Print one line of JSON an image.")] = False,
) -> None:
    """Find objects in pictures. Boxes are in each picture's own pixels.

    A picture that cannot be read is reported, the others go on, and the exit status is 2.
    """
    from yolo_viz.training.prediction import Detector, pictures_at

    detector = Detector(run)
    faults: list[InputError] = []

    @contextmanager
    def reported() -> Iterator[None]:
        try:
            yield
        except InputError as error:
            print(f"error: {error}", file=sys.stderr)
            faults.append(error)

    for path in images:
        files = []
        with reported():
            files = pictures_at(path)
        for file in files:
            result = None
            with reported():
                result = detector.predict(file, threshold, nms_iou)
            if result:
                print(json.dumps(result) if as_json else _listed(result), flush=True)
    if faults:
        raise typer.Exit(2)


def _listed(result: dict[str, Any]) -> str:
    lines = [f"{result['image']}: {len(result['boxes'])} found"]
    for box in result["boxes"]:
        corners = " ".join(f"{edge:7.1f}" for edge in box["xyxy"])
        lines.append(f"  {box['score']:.2f} {corners}  {box['class']}")
    return "\n".join(lines)

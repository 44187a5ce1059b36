"""`yolo-viz predict`: find objects in pictures with a trained run."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from yolo_viz.errors import InputError


def predict(
    run: Annotated[Path, typer.Argument(help="The folder of a training run.")],
    images: Annotated[list[str], typer.Argument(metavar="IMAGE...")],
    threshold: Annotated[float, typer.Option(min=0, max=1, help="The lowest score to report.")] = 0.2,
    nms_iou: Annotated[
        float, typer.Option(min=0, max=1, help="Of two boxes of a class that overlap more, the worse goes.")
    ] = 0.45,
    as_json: Annotated[bool, typer.Option("--json", help="Print one line of JSON an image.")] = False,
) -> None:
    """Find objects in pictures. Boxes are in each picture's own pixels.

    A picture that cannot be read is reported, the others go on, and the exit status is 2.
    """
    from yolo_viz.training.prediction import Detector

    detector = Detector(run)
    unread = False
    for image in images:
        try:
            result = detector.predict(image, threshold, nms_iou)
        except InputError as error:
            print(f"error: {error}", file=sys.stderr)
            unread = True
            continue
        if as_json:
            print(json.dumps(result), flush=True)
            continue
        print(f"{image}: {len(result['boxes'])} found")
        for box in result["boxes"]:
            corners = " ".join(f"{edge:7.1f}" for edge in box["xyxy"])
            print(f"  {box['score']:.2f} {corners}  {box['class']}", flush=True)
    if unread:
        raise typer.Exit(2)

"""`yolo-viz detect`: a scene's prediction as detections, and their mAP."""

import json
from pathlib import Path
from typing import Annotated

import typer

from yolo_viz.errors import InputError


def detect(
    path: Annotated[Path, typer.Argument(metavar="SCENE.json", help="A scene file.")],
    threshold: Annotated[float, typer.Option(min=0, max=1, help="Keep boxes that score above this.")] = 0.2,
    nms: Annotated[
        float,
        typer.Option(
            "--nms", "--nms-iou", min=0, max=1, help="Of two boxes of a class that overlap more, one goes."
        ),
    ] = 0.45,
    as_json: Annotated[bool, typer.Option("--json", help="Print one line of JSON.")] = False,
) -> None:
    """Decode a scene's prediction, suppress its duplicates, and score it against the true boxes."""
    from yolo_viz.scene.model import load_scene

    scene = load_scene(path)  # first, so that a bad file does not wait for TensorFlow

    from yolo_viz.runtime.tensorflow_start import start_on_cpu

    start_on_cpu()
    from yolo_viz.board import detect as detecting

    try:
        result = detecting.detect(scene, threshold, nms)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if as_json:
        print(json.dumps({"scene": str(path)} | result))
        return
    boxes, right = result["boxes"], sum(box["true_positive"] for box in result["boxes"])
    print(f"{path}: {scene.loss}, score above {threshold:g}, NMS at IoU {nms:g}")
    for box in boxes:
        corners = " ".join(f"{edge:7.1f}" for edge in box["xyxy"])
        print(
            f"  {box['score']:.2f} {corners}  {'true ' if box['true_positive'] else 'false'}  {box['class']}"
        )
    counts = f"{right} true, {len(boxes) - right} false, {len(scene.boxes) - right} missed"
    print(f"{counts}; mAP@0.5 {result['map50']:.3f}")

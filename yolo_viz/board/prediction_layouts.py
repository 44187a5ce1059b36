"""What the board asks before it opens someone's prediction: which layout is it in?"""

import math
from typing import Any, get_args

import numpy as np

from yolo_viz.board.evaluation import evaluate
from yolo_viz.io.arrays import parse_arrays
from yolo_viz.layouts import predictions
from yolo_viz.layouts.layout import CentreUnit, Layout, SizeUnit
from yolo_viz.scene.model import Scene


def layout_choices(scene: Scene, data: bytes, name: str) -> dict[str, Any]:
    """Each layout of the file's shape with its loss, the lowest first. None if there is no doubt."""
    arrays = parse_arrays(data, name)
    if predictions.saved_here(arrays):
        return {"choices": None}
    units = {"xy": get_args(CentreUnit), "wh": [unit for unit in get_args(SizeUnit) if unit != "log-anchor"]}
    has_units = predictions.has_units(scene)
    choices: list[dict[str, Any]] = []
    for layout, users in predictions.layouts_of_that_shape(scene, arrays, name).items():
        with np.errstate(over="ignore", invalid="ignore"):
            read = predictions.read_prediction(scene, arrays, layout.replace(batch_index=0), name)
            total = float(evaluate(scene, [scale.astype(np.float32) for scale in read]).total)
        about = str(layout) if has_units else _order_of(layout)
        finite = total if math.isfinite(total) else None
        choices.append({"users": users, "about": about, "layout": layout.to_fields(), "total": finite})
    choices.sort(key=lambda choice: math.inf if choice["total"] is None else choice["total"])
    return {
        "choices": choices,
        "images": predictions.batch_length(scene, arrays),
        "units": units if has_units else {},
    }


def _order_of(layout: Layout) -> str:
    return " ".join(layout.channels) + "; channels first" * layout.channels_first

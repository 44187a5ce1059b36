"""What the homework asks for, and its answers. assets/homework/README.md says the same to students."""

import numpy as np
from numpy.random import Generator

from yolo_viz.checks.loss.layout import LossLayout
from yolo_viz.detection.nms import winners
from yolo_viz.layouts.layout import Layout
from yolo_viz.scene.model import Scene

FILE = "homework.py"
POINTS = {"encode": 25.0, "iou": 15.0, "loss": 40.0, "nms": 20.0}  # by the function's name
LAYOUT = LossLayout(
    prediction=Layout(channels=(*("x", "y", "w", "h", "conf") * 2, "classes"), xy="cell", wh="image"),
    target=Layout(channels=("x", "y", "w", "h", "conf", "classes"), xy="cell", wh="image"),
    grid=7,
    classes=20,
    framework="numpy",
)


def right_nms(boxes: np.ndarray, scores: np.ndarray, labels: np.ndarray, threshold: float) -> np.ndarray:
    order = np.argsort(-scores)
    return order[winners(np.column_stack([boxes, scores, labels])[order], threshold, most=len(order))]


def random_scene(rng: Generator, objects: int) -> Scene:
    """An image that is not square. Objects have whole pixels and cells of their own, and avoid the lines."""
    size = rng.permutation([rng.integers(330, 420), rng.integers(480, 700)])
    cells = np.column_stack(np.divmod(rng.choice(LAYOUT.grid**2, objects, replace=False), LAYOUT.grid))
    centres = (cells + rng.uniform(0.2, 0.8, cells.shape)) / LAYOUT.grid * size
    halves = np.minimum(centres, size - centres) * rng.uniform(0.5, 0.9, cells.shape)
    corners = np.hstack([centres - halves, centres + halves]).round().tolist()
    return Scene.model_validate(
        {
            "width": int(size[0]),
            "height": int(size[1]),
            "grid": LAYOUT.grid,
            "classes": [str(index) for index in range(LAYOUT.classes)],
            "boxes": [{"xyxy": xyxy, "class": int(rng.integers(1, LAYOUT.classes - 1))} for xyxy in corners],
        }
    )


def encoder_arguments(scene: Scene) -> tuple[np.ndarray, np.ndarray, int, int]:
    rows = scene.labels
    return rows[:, :4].astype(float), rows[:, 4].astype(np.int64), scene.width, scene.height

"""Find objects in photos with a saved run."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from yolo_viz.datasets.names import is_image
from yolo_viz.detection.nms import NMS_IOU, THRESHOLD
from yolo_viz.errors import InputError
from yolo_viz.geometry import RESIZES
from yolo_viz.io.json_files import parse_model, read_bytes
from yolo_viz.io.pictures import load_photo
from yolo_viz.runtime.tensorflow_start import start_for_networks
from yolo_viz.training.detector_file import detector_folder
from yolo_viz.training.framing import bar_colour, fitted_area, framed
from yolo_viz.training.records import Plan
from yolo_viz.training.runs import MODEL_FILE, PLAN_FILE, Run


class Detector:
    """The model of a run, or of a downloaded detector file, loaded once for any number of pictures."""

    def __init__(self, run: Run | str | Path) -> None:
        source = run.folder if isinstance(run, Run) else Path(run).expanduser()
        with detector_folder(source) as folder:
            self.plan = parse_model(Plan, read_bytes(folder / PLAN_FILE), str(source / PLAN_FILE))
            start_for_networks()
            import tensorflow as tf

            from yolo_viz.networks.build import forward
            from yolo_viz.networks.loading import load_model
            from yolo_viz.training.devices import usable_cards

            usable_cards()  # before TensorFlow touches one, and takes all its memory
            model = load_model(folder / MODEL_FILE, source / MODEL_FILE)
        shapes = [tuple(tensor.shape[1:]) for tensor in (*model.inputs, *model.outputs)]
        if shapes != [(*self.plan.input_size[::-1], 3), *self.plan.loss.prediction_shapes]:
            raise InputError(f"{source}: its {MODEL_FILE} and its {PLAN_FILE} are from different runs")
        self._network = tf.function(lambda x: forward(model, [x], training=False), autograph=False)

    def predict(
        self, image: str | Path, threshold: float = THRESHOLD, nms_iou: float = NMS_IOU
    ) -> dict[str, Any]:
        """{"image", "boxes": [{"xyxy", "class", "score"}]}: best first, in the upright picture's pixels."""
        if not isinstance(image, str | os.PathLike):
            raise InputError(f"an image is given as the path of its file, not as {type(image).__name__}")
        found = self.find(*load_photo(image, 4 * max(self.plan.input_size)), threshold, nms_iou)
        boxes = [
            {
                "xyxy": [round(edge, 2) for edge in xyxy],
                "class": self.plan.loss.classes[int(index)],
                "score": round(score, 5),
            }
            for *xyxy, score, index in found.tolist()
        ]
        return {"image": str(image), "boxes": boxes}

    def find(self, photo: Image.Image, size: tuple[int, int], threshold: float, nms_iou: float) -> np.ndarray:
        """Rows of x0, y0, x1, y1, score, class. They are measured in `size`, the photo's full one."""
        from yolo_viz.training.scoring import detect

        frame = (self.plan.loss.width, self.plan.loss.height)
        area = fitted_area(RESIZES[self.plan.resize](size, frame), size, frame)
        canvas, area = framed(photo, area, self.plan.input_size, bar_colour(photo))
        predictions = self._network(np.asarray(canvas, np.float32)[None])
        [rows] = detect(self.plan.loss, predictions, threshold, nms_iou)
        fractions = (rows[:, :4] / (frame * 2) - np.tile(area[:2], 2)) / np.tile(area[2:] - area[:2], 2)
        rows[:, :4] = fractions.clip(0, 1) * (size * 2)
        return rows[(rows[:, 2:4].round(2) > rows[:, :2].round(2)).all(axis=1)]  # not wholly on a bar


def predict(
    run: Run | str | Path,
    images: str | Path | Iterable[str | Path],
    threshold: float = THRESHOLD,
    nms_iou: float = NMS_IOU,
) -> list[dict[str, Any]]:
    """One result of `Detector.predict` for each picture file. A folder stands for the pictures in it."""
    detector = Detector(run)
    given = [images] if isinstance(images, str | Path) else images
    return [detector.predict(file, threshold, nms_iou) for path in given for file in pictures_at(path)]


def pictures_at(path: str | Path) -> list[str | Path]:
    """The path itself, or if it is a folder, its pictures at any depth and in order, but for hidden ones."""
    if not isinstance(path, str | os.PathLike) or not os.path.isdir(path):  # noqa: PTH112 (never raises)
        return [path]
    found: list[str | Path] = []
    for parent, folders, names in os.walk(path):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        found += [Path(parent, name) for name in sorted(names) if is_image(name) and not name.startswith(".")]
    if not found:
        raise InputError(f"{path}: this folder holds no pictures")
    return found

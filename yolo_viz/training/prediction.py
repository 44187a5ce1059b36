"""Find objects in photos with a saved run."""

import os
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from yolo_viz.errors import InputError
from yolo_viz.geometry import RESIZES
from yolo_viz.io.pictures import load_photo
from yolo_viz.runtime.tensorflow_start import start_for_networks
from yolo_viz.training.framing import bar_colour, fitted_area, framed
from yolo_viz.training.runs import Run
from yolo_viz.training.settings import NMS_IOU, THRESHOLD


class Detector:
    """A run's model, loaded once for any number of pictures."""

    def __init__(self, run: Run | str | Path) -> None:
        run = run if isinstance(run, Run) else Run(run)
        plan = run.plan()
        if plan is None or not run.model_file.exists():
            raise InputError(f"{run.folder}: has no model; the run did not get as far as a checkpoint")
        self.plan = plan
        start_for_networks()
        import keras
        import tensorflow as tf

        from yolo_viz.networks.build import forward

        try:
            model = keras.saving.load_model(run.model_file, compile=False)
        except (ValueError, OSError, KeyError, TypeError, zipfile.BadZipFile):
            raise InputError(f"{run.model_file}: is damaged, or is not a Keras model") from None
        self._network = tf.function(
            lambda pictures: forward(model, [pictures], training=False), autograph=False
        )

    def predict(
        self, image: str | Path, threshold: float = THRESHOLD, nms_iou: float = NMS_IOU
    ) -> dict[str, Any]:
        """{"image", "boxes": [{"xyxy", "class", "score"}]}: best first, in the upright picture's pixels."""
        from yolo_viz.training.scoring import detect

        if not isinstance(image, str | os.PathLike):
            raise InputError(f"an image is given as the path of its file, not as {type(image).__name__}")
        loss, size = self.plan.loss, self.plan.input_size
        frame = (loss.width, loss.height)
        photo, own_size = load_photo(image, 4 * max(size))
        area = fitted_area(RESIZES[self.plan.resize](own_size, frame), own_size, frame)
        canvas, area = framed(photo, area, size, bar_colour(photo))
        [rows] = detect(loss, self._network(np.asarray(canvas, np.float32)[None]), threshold, nms_iou)
        fractions = (rows[:, :4] / (frame * 2) - np.tile(area[:2], 2)) / np.tile(area[2:] - area[:2], 2)
        corners = (fractions.clip(0, 1) * (own_size * 2)).round(2).tolist()
        boxes = [
            {"xyxy": xyxy, "class": loss.classes[int(index)], "score": round(score, 5)}
            for xyxy, (score, index) in zip(corners, rows[:, 4:].tolist(), strict=True)
            if xyxy[0] < xyxy[2] and xyxy[1] < xyxy[3]  # not wholly on a bar
        ]
        return {"image": str(image), "boxes": boxes}


def predict(
    run: Run | str | Path,
    images: str | Path | Iterable[str | Path],
    threshold: float = THRESHOLD,
    nms_iou: float = NMS_IOU,
) -> list[dict[str, Any]]:
    """One result of `Detector.predict` for each image file."""
    detector = Detector(run)
    paths = [images] if isinstance(images, str | Path) else images
    return [detector.predict(path, threshold, nms_iou) for path in paths]

"""What our short trainings are, and their predictions. Free of TensorFlow."""

import math

from yolo_viz.datasets import Dataset
from yolo_viz.errors import InputError
from yolo_viz.review.predictions import Predictions
from yolo_viz.training.dataset import dataset_data, pictures_digest
from yolo_viz.training.folds import out_of_fold
from yolo_viz.training.runs import Run
from yolo_viz.training.settings import RunSettings, run_settings

FOLDS = 2
_LOSS, _BATCH = "v8", 8  # its edges are far truer than YOLOv1's, and a loose box is judged by them
# A model gets the same work whatever the input's size. The loss costs as much as so many pixels of input.
_PIXELS_A_MODEL, _PIXELS_A_LOSS = 220_000_000, 25_000
_STEPS_A_PICTURE = 10


def training_settings(dataset: Dataset, steps: int | None = None, seed: int = 0) -> RunSettings:
    settings = run_settings(
        dataset=str(dataset.source),
        label_copy=dataset.copy,
        label_encoding=dataset.encoding,
        images_folder=dataset.images_folder and str(dataset.images_folder),
        folds=FOLDS,
        loss=_LOSS,
        batch=_BATCH,
        seed=seed,
        steps=steps,
    )
    if steps is not None:
        return settings
    pixels = _PIXELS_A_LOSS + math.prod(dataset_data(settings, dataset).input_size(settings.network))
    few = _STEPS_A_PICTURE * max(len(dataset.keys), 20)  # more would only learn a small set by heart
    return settings.replace(steps=min(_PIXELS_A_MODEL // (_BATCH * pixels), few))


def predictions_of_run(run: Run, dataset: Dataset) -> Predictions:
    """The run reads the set for itself, and names pictures and classes by their place in it."""
    plan = run.plan()
    if not plan or (plan.loss.classes, plan.pictures_digest) != (dataset.classes, pictures_digest(dataset)):
        raise InputError(f"{dataset.source.name}: has changed since it was read; read it again")
    origin = "short trainings that never saw the pictures they scored"
    return Predictions.of(out_of_fold(run), dataset.sizes, origin)

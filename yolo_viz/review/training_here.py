"""Run a review's trainings in the caller's own process, which loads TensorFlow."""

import tempfile
from collections.abc import Callable

from yolo_viz.datasets import Dataset
from yolo_viz.errors import InputError
from yolo_viz.review.predictions import Predictions
from yolo_viz.review.trainings import predictions_of_run, training_settings
from yolo_viz.training.api import TrainingError
from yolo_viz.training.execution import execute
from yolo_viz.training.records import Status
from yolo_viz.training.runs import Run


def train_and_predict(
    dataset: Dataset, steps: int | None, seed: int, on_status: Callable[[Status], None] | None
) -> Predictions:
    with tempfile.TemporaryDirectory() as folder:
        run = Run.create(folder, training_settings(dataset, steps, seed))
        status = execute(run, on_status)
        if status.fault:
            raise (InputError if status.fault == "input" else TrainingError)(status.message)
        if status.state != "finished":
            raise KeyboardInterrupt  # which the run took, in order to stop
        return predictions_of_run(run, dataset)

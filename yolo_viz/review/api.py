"""A review from Python. The command line goes through here too."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from yolo_viz.datasets import Dataset
from yolo_viz.errors import InputError
from yolo_viz.review.prediction_files import read_predictions
from yolo_viz.review.ranking import Review

if TYPE_CHECKING:
    from yolo_viz.training.records import Status


def review_dataset(
    dataset: Dataset,
    predictions: str | Path | None = None,
    *,
    steps: int | None = None,
    seed: int = 0,
    on_status: Callable[[Status], None] | None = None,
) -> Review:
    """Rank the labels that a model doubts: the one that wrote `predictions`, or else ours."""
    if predictions is None:
        from yolo_viz.review.training_here import train_and_predict

        return Review(dataset, train_and_predict(dataset, steps, seed, on_status))
    if steps is not None:
        raise InputError("steps are for a review that trains, and with predictions it does not")
    return Review(dataset, read_predictions(predictions, dataset))

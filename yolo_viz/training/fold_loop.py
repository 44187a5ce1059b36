"""A run with `folds`: a short training for each, which then looks at the pictures that it held out."""

import contextlib
import math
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import tensorflow as tf

from yolo_viz.datasets import Dataset
from yolo_viz.detection.fusion import fused
from yolo_viz.errors import InputError
from yolo_viz.geometry import Resize
from yolo_viz.io.writing import replacing
from yolo_viz.networks.build import forward
from yolo_viz.training.dataset import dataset_data, labels_digest
from yolo_viz.training.devices import choose_placement
from yolo_viz.training.folds import deal, fold_file, holding_out
from yolo_viz.training.framing import bar_colour, fitted_area, framed
from yolo_viz.training.recorder import Recorder
from yolo_viz.training.runs import write_record
from yolo_viz.training.scoring import detect
from yolo_viz.training.session import Session
from yolo_viz.training.sources import read_run_dataset
from yolo_viz.training.symmetries import symmetries_of, with_symmetries

# Zoom, and shift in shares of the frame. An object falls on other cells in each, so their errors cancel.
_VIEWS = ((1, 0, 0), (0.93, -0.035, -0.035), (0.93, 0.035, 0.035), (0.88, -0.05, 0.02), (0.88, 0.02, -0.05))
_LOWEST_SCORE = 0.03
_PICTURES_AT_ONCE = 8
_SHARE_OF_TRAINING = 0.92  # of a fold's time


def train_folds(recorder: Recorder, should_stop: Callable[[], bool]) -> bool:
    """As `train_run`. A resume keeps the finished folds, and carries on in the one that was stopped."""
    run, settings = recorder.run, recorder.run.settings
    placement = choose_placement(settings.batch, heavy=False)
    recorder.report(message="Reading the pictures", device=placement.description)
    dataset = read_run_dataset(settings)
    folds = deal(dataset, settings.folds or 0, settings.seed)
    for number, fold in enumerate(folds):
        if fold_file(run, number).exists():
            continue
        data = dataset_data(settings, holding_out(dataset, fold))
        others = [index for other in folds if other is not fold for index in other]
        data = replace(data, draw=with_symmetries(data.draw, symmetries_of(dataset, others)))
        with contextlib.closing(Session(settings, data, placement)) as session:
            plan = session.plan.replace(labels_digest=labels_digest(dataset))
            begun = run.plan() or plan
            if (plan.labels_digest, plan.pictures_digest) != (begun.labels_digest, begun.pictures_digest):
                raise InputError("the data has changed since this run began, so it cannot be resumed")
            write_record(run.plan_file, plan)
            if not _Fold(session, recorder, number, should_stop).run(dataset, fold):
                return False
    recorder.report(progress=1)
    return True


class _Fold:
    def __init__(
        self, session: Session, recorder: Recorder, number: int, should_stop: Callable[[], bool]
    ) -> None:
        self.session, self.recorder, self.number, self.should_stop = session, recorder, number, should_stop
        self.settings, self.files = session.settings, recorder.run
        self.step, self.seconds = 0, 0.0
        self.checkpoint_file = self.files.folder / f"fold-{number}-checkpoint.npz"
        self.found_file = self.files.folder / f"fold-{number}-so-far.npz"
        self.found, self.looked_at = [np.empty((0, 7), np.float32)], 0

    def run(self, dataset: Dataset, pictures: list[int]) -> bool:
        """The queue stops a long run to give others a turn, so a stop must lose nothing."""
        if self.checkpoint_file.exists():
            self.step, self.seconds = self.session.restore_checkpoint(self.checkpoint_file)
        if self.found_file.exists():
            with np.load(self.found_file) as saved:
                self.found, self.looked_at = [saved["rows"]], int(saved["looked_at"])
        self._train()
        self._look_at(dataset, pictures)
        if self.looked_at < len(pictures):
            self.session.save_checkpoint(self.checkpoint_file, self.step, self.seconds)
            with replacing(self.found_file) as partial:
                np.savez(partial, rows=np.concatenate(self.found), looked_at=self.looked_at)
            return False
        with replacing(fold_file(self.files, self.number)) as partial:
            np.save(partial, np.concatenate(self.found))
        for file in (self.checkpoint_file, self.found_file):
            file.unlink(missing_ok=True)
        return True

    def _train(self) -> None:
        began = time.monotonic() - self.seconds
        while (progress := self.settings.progress(self.step, self.seconds)) < 1 and not self.should_stop():
            if not math.isfinite(self.session.step(self.step, progress)["total"]):
                raise FloatingPointError(f"The loss became NaN or infinite at step {self.step}.")
            self.step, self.seconds = self.step + 1, time.monotonic() - began
            self._report("Training", _SHARE_OF_TRAINING * progress)

    def _look_at(self, dataset: Dataset, pictures: list[int]) -> None:
        model = self.session.model
        network = tf.function(lambda x: forward(model, [x], training=False), autograph=False)
        while (
            indices := pictures[self.looked_at : self.looked_at + _PICTURES_AT_ONCE]
        ) and not self.should_stop():
            views = [view for index in indices for view in self._views(dataset, index)]
            seen = detect(self.session.data.loss, network(np.stack([x for x, _ in views])), _LOWEST_SCORE)
            shares = [self._in_picture(rows, area) for rows, (_, area) in zip(seen, views, strict=True)]
            for place, index in enumerate(indices):
                rows = fused(shares[place * len(_VIEWS) :][: len(_VIEWS)])
                rows[:, :4] *= np.tile(dataset.sizes[index], 2)
                self.found.append(np.column_stack([rows, np.full(len(rows), index)]).astype(np.float32))
            self.looked_at += len(indices)
            self._report(
                "Scoring with", _SHARE_OF_TRAINING + (1 - _SHARE_OF_TRAINING) * self.looked_at / len(pictures)
            )

    def _views(self, dataset: Dataset, index: int) -> list[tuple[np.ndarray, np.ndarray]]:
        """Each as the network takes it, and where in the frame the picture lies."""
        image, loss, size = dataset.image(index), self.session.data.loss, self.session.size
        own, frame = (image.width, image.height), (loss.width, loss.height)
        photo = dataset.open_image(image, 2 * max(size))
        area, bars = fitted_area(Resize.letterbox(own, frame), own, frame), bar_colour(photo)
        views = (framed(photo, (area - 0.5) * zoom + 0.5 + shift * 2, size, bars) for zoom, *shift in _VIEWS)
        return [(np.asarray(canvas, np.float32), place) for canvas, place in views]

    def _in_picture(self, rows: np.ndarray, area: np.ndarray) -> np.ndarray:
        loss = self.session.data.loss
        corners = rows[:, :4] / ((loss.width, loss.height) * 2) - np.tile(area[:2], 2)
        rows[:, :4] = (corners / np.tile(area[2:] - area[:2], 2)).clip(0, 1)
        return rows[(rows[:, 2:4] > rows[:, :2]).all(axis=1)]

    def _report(self, doing: str, share: float) -> None:
        if self.recorder.report_is_due or self.recorder.status.state == "starting":
            folds = self.settings.folds or 1
            message = f"{doing} model {self.number + 1} of {folds}: {share:.0%}"
            self.recorder.report(state="training", message=message, progress=(self.number + share) / folds)

"""One visitor's review of one set, kept on disk so that it outlasts a reload and a restart.

RUNS/reviews/VISITOR-SET/run               the name of the training run, while there is one
RUNS/reviews/VISITOR-SET/predictions.npz   from that run, or from an upload
RUNS/reviews/VISITOR-SET/accepted/         an empty file for each accepted suggestion
"""

import contextlib
import hashlib
import json
import pickle
import shutil
import tempfile
import threading
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from cachetools import LRUCache, cached

from yolo_viz.datasets import Dataset, names
from yolo_viz.datasets.remembering import remembered
from yolo_viz.errors import InputError
from yolo_viz.io.writing import replacing
from yolo_viz.review import limits
from yolo_viz.review.prediction_files import read_predictions
from yolo_viz.review.predictions import Predictions
from yolo_viz.review.ranking import Review, Suspect
from yolo_viz.review.trainings import predictions_of_run, training_settings
from yolo_viz.runtime import low_priority
from yolo_viz.training.dataset import pictures_digest
from yolo_viz.training.queue import TrainingQueue
from yolo_viz.training.runs import Run

_READING_SECONDS = 120
_LEAST_CHARGE = 2**18  # so that the number of reviews is bounded too
_changing = threading.RLock()


class Desk:
    """A review belongs to the pictures, not the labels: mend those, and the same predictions judge them."""

    def __init__(self, runs_folder: Path, queue: TrainingQueue, visitor: str, dataset: Dataset) -> None:
        self.queue, self.dataset, self._visitor = queue, dataset, visitor
        self._trainee = f"{visitor}_review"  # apart from the runs of the Train page
        self._folder = runs_folder / "reviews" / f"{visitor}-{_identity(dataset)}"
        self._run_file = self._folder / "run"
        self._predictions_file = self._folder / "predictions.npz"
        self._accepted_folder = self._folder / "accepted"

    def review(self) -> Review | None:
        """Once there are predictions. Those of a run that has finished are taken over here."""
        with self._writing():
            if (run := self.run()) and run.status().state == "finished":
                try:
                    self._keep(predictions_of_run(run, self.dataset))
                finally:
                    self.queue.delete(run)
        try:
            return _review(self.dataset, self._predictions_file, self._predictions_file.stat().st_mtime_ns)
        except FileNotFoundError:
            return None

    def run(self) -> Run | None:
        return self._run_in(self._folder, self._trainee)

    def train(self, copy_data: bool) -> None:
        """`copy_data` is for a set that will not last, like an upload."""
        self._check_size()
        settings = training_settings(self.dataset)
        with self._writing():
            if not self.run() and not self._predictions_file.exists():  # or another tab was quicker
                self._make_room()
                [run] = self.queue.submit(self._trainee, settings, copy_data=copy_data, dataset=self.dataset)
                self._run_file.write_text(run.folder.name)

    def upload(self, files: Sequence[tuple[str, bytes]]) -> None:
        self._check_size()
        if sum(len(data) for _, data in files) > limits.UPLOAD_BYTES:
            raise InputError(f"The predictions are larger than the app's {limits.UPLOAD_BYTES >> 20} MB.")
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary, "your upload")
            with self._writing():
                folder.mkdir()
                paths = [folder / _file_name(name) for name, _ in files]
                for path, (_, data) in zip(paths, files, strict=True):
                    path.write_bytes(data)
            source = paths[0] if len(paths) == 1 else folder
            try:
                job = partial(read_predictions, source, self.dataset, limits.UPLOAD_BYTES)
                predictions = pickle.loads(low_priority.call(job, _READING_SECONDS))
            except low_priority.TooHeavyError:
                raise InputError(
                    "These predictions are too much for the app. Use `yolo-viz review`."
                ) from None
            except InputError as error:
                raise InputError(str(error).replace(str(source), source.name)) from None
        with self._writing():
            self._make_room()
            self._keep(predictions)

    def accepted(self, review: Review) -> list[Suspect]:
        marks = {path.name for path in self._accepted_folder.glob("*")}
        return [suspect for suspect in review.suspects if marks and _mark(suspect) in marks]

    def accept(self, suspects: Iterable[Suspect], is_accepted: bool = True) -> None:
        with self._writing():
            self._accepted_folder.mkdir(parents=True, exist_ok=True)
            for path in (self._accepted_folder / _mark(suspect) for suspect in suspects):
                path.touch() if is_accepted else path.unlink(missing_ok=True)

    def discard(self) -> None:
        """The training, the predictions and what was accepted."""
        with self._writing():
            self._remove(self._folder)

    def _keep(self, predictions: Predictions) -> None:
        with replacing(self._predictions_file) as path:
            np.savez(path, rows=predictions.rows, origin=predictions.origin)

    def _check_size(self) -> None:
        if len(self.dataset.keys) > limits.PICTURES:
            raise InputError(f"The app reviews up to {limits.PICTURES:,} pictures. Use `yolo-viz review`.")

    def _make_room(self) -> None:
        """Reviews in which nothing was accepted give way, oldest first. Nobody's decisions are deleted."""
        self._folder.parent.mkdir(parents=True, exist_ok=True)
        others = sorted(
            set(self._folder.parent.iterdir()) - {self._folder}, key=lambda one: -one.stat().st_mtime
        )
        own = [folder for folder in others if folder.name.startswith(f"{self._visitor}-")]
        if not self._trimmed(dict.fromkeys(own, 1), limits.REVIEWS_A_VISITOR - 1):
            raise InputError(
                f"You have {limits.REVIEWS_A_VISITOR} reviews with accepted suggestions. "
                "Open the set of one, and discard its review."
            )
        if not self._trimmed({one: _charge(one) for one in others if one.exists()}, limits.ALL_REVIEWS_BYTES):
            raise InputError("This server has no room for another review. Use `yolo-viz review`.")
        self._folder.mkdir(exist_ok=True)

    def _trimmed(self, newest_first: dict[Path, int], room: int) -> bool:
        total = sum(newest_first.values())
        for folder, charge in reversed(newest_first.items()):
            if total > room and not any(folder.glob("accepted/*")):
                self._remove(folder)
                total -= charge
        return total <= room

    def _remove(self, folder: Path) -> None:
        if run := self._run_in(folder, f"{folder.name.partition('-')[0]}_review"):
            self.queue.delete(run)
        shutil.rmtree(folder, ignore_errors=True)

    def _run_in(self, folder: Path, trainee: str) -> Run | None:
        try:
            name = (folder / "run").read_text()
        except FileNotFoundError:
            return None
        return next((run for run in self.queue.runs(trainee) if run.folder.name == name), None)

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            with _changing:
                yield
        except OSError as error:  # without its file name, which is a path on the server
            raise InputError(f"The server cannot save this review: {error.strerror}.") from None


@remembered(100)
def _identity(dataset: Dataset) -> str:
    return _digest([pictures_digest(dataset), dataset.classes])


@cached(LRUCache(4), lock=threading.Lock())  # few, because a review keeps its set in memory
def _review(dataset: Dataset, file: Path, changed: int) -> Review:
    with np.load(file) as saved:
        return Review(dataset, Predictions(saved["rows"], str(saved["origin"])))


def _mark(suspect: Suspect) -> str:
    return _digest(suspect.suggestion[:3])


def _digest(fields: object) -> str:
    return hashlib.sha256(json.dumps(fields).encode()).hexdigest()[:32]


def _charge(folder: Path) -> int:
    return max(sum(path.stat().st_size for path in folder.glob("*.npz")), _LEAST_CHARGE)


def _file_name(uploaded: str) -> str:
    """A browser sends any text as a name."""
    return (
        names.base(names.as_path(uploaded)).replace(":", "_").replace("\0", "_").lstrip(".") or "predictions"
    )

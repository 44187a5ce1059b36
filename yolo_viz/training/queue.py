"""Visitors' runs, and the bounded queue in which they wait for a process. Free of TensorFlow.

    with TrainingQueue(runs_folder()) as queue:          # trains whatever is in the line, until it is closed
        (run,) = queue.submit("ada", RunSettings())      # or raises QueueFull
        queue.place(run), queue.status(run)

A queue that is never started only fills the line, for the servers that share its folder to train.
"""

import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from yolo_viz.datasets import Dataset
from yolo_viz.errors import InputError
from yolo_viz.io.writing import replacing
from yolo_viz.training.memory import check_memory
from yolo_viz.training.queue_dispatch import TRAINER, Dispatcher
from yolo_viz.training.queue_limits import DATA_FOLDER, QueueFull, QueueLimits, most_bytes, room_to_grow
from yolo_viz.training.queue_line import Line
from yolo_viz.training.records import Status
from yolo_viz.training.runs import Run
from yolo_viz.training.settings import RunSettings
from yolo_viz.training.sources import load_data

_RUN_NAME = re.compile(r"\d+-[0-9a-f]+")


def run_number(run: Run) -> int:
    """What its visitor knows it by. The rest of its folder's name is random, so no name comes back."""
    return int(run.folder.name.partition("-")[0])


def _create_with_data(folder: Path, settings: RunSettings) -> Run:
    source = Path(str(settings.dataset))
    copy = folder / DATA_FOLDER / source.name
    if settings.images_folder and Path(settings.images_folder).is_relative_to(source):
        settings = settings.replace(
            images_folder=str(copy / Path(settings.images_folder).relative_to(source))
        )
    run = Run.create(folder, settings.replace(dataset=str(copy)))
    copy.parent.mkdir()
    if source.is_dir():
        shutil.copytree(source, copy)
    else:
        shutil.copyfile(source, copy)
    return run


class TrainingQueue:
    def __init__(self, folder: str | Path, limits: QueueLimits | None = None, trainer: str = TRAINER) -> None:
        self.limits = limits or QueueLimits()
        self._line = Line(Path(folder).resolve())
        self._deleted_folder = Path(folder).resolve() / "deleted"
        self._dispatcher = Dispatcher(self._line, self.limits, trainer)

    def start(self) -> Self:
        self._dispatcher.start()
        return self

    def close(self) -> None:
        """Runs in training save and stop. Waiting ones keep their place for the next server."""
        self._dispatcher.close()

    __enter__ = start

    def __exit__(self, *error: object) -> None:
        self.close()

    def warm_up(self) -> None:
        """Someone may be about to start a run: import TensorFlow for it now."""
        self._dispatcher.warm_up()

    def runs(self, visitor: str) -> list[Run]:
        """Newest first."""
        runs = []
        for folder in self._folder_of(visitor).glob("*-*"):
            with suppress(InputError):
                if _RUN_NAME.fullmatch(folder.name):
                    runs.append(Run(folder))
        return sorted(runs, key=run_number, reverse=True)

    def queued(self, visitor: str) -> dict[str, int]:
        """The place of each of the visitor's runs in the line, by folder name: 0 in training, 1 next."""
        places = enumerate(self._line.tickets(), start=1 - self.limits.trainers)
        return {ticket.run: max(place, 0) for place, ticket in places if ticket.visitor == visitor}

    def place(self, run: Run) -> int | None:
        return self.queued(run.folder.parent.name).get(run.folder.name)

    def status(self, run: Run) -> Status:
        """The run's own, except that it is waiting exactly when it is in the line and has no process."""
        status = run.status()
        if status.state in ("waiting", "stopped"):
            return status.replace(state="stopped" if self.place(run) is None else "waiting")
        return status

    def submit(
        self, visitor: str, *settings: RunSettings, copy_data: bool = False, dataset: Dataset | None = None
    ) -> list[Run]:
        """Queue all of these, or none. `copy_data` is for a set that will not last, like an upload.

        A run that could not train raises InputError. `dataset` spares reading the runs' set again for that.
        """
        for each in settings:
            check_memory(each, load_data(each, dataset), self.limits.memory_each)
        with self._changing():
            saved = self.runs(visitor)
            self.limits.check_saved(len(settings), len(saved))
            self._check_room(visitor, len(settings), sum(most_bytes(each, copy_data) for each in settings))
            first = 1 + max([self._highest_deleted(visitor), *map(run_number, saved)])
            names = [f"{first + index}-{secrets.token_hex(4)}" for index in range(len(settings))]
            folders = [self._folder_of(visitor) / name for name in names]
            try:
                runs = list(
                    map(_create_with_data if copy_data else Run.create, folders, settings, strict=True)
                )
                for folder in folders:
                    self._line.join(folder)
            except (InputError, OSError) as error:
                for folder in folders:
                    self._remove(folder)
                raise QueueFull("The server cannot write this run's files. Its disk may be full.") from error
            return runs

    def stop(self, run: Run) -> None:
        with self._changing():
            self._line.leave(run.folder)
            run.request_stop()

    def resume(self, run: Run) -> None:
        """At the back of the line."""
        with self._changing():
            if self.place(run) is None:
                self._check_room(run.folder.parent.name, 1, room_to_grow(run))
            elif not run.status().is_over:  # otherwise its ticket is a leftover, as after a restart
                return
            if run.status().state != "waiting":
                run.resume()
            self._line.join(run.folder)

    def delete(self, run: Run) -> None:
        """Its process, if it has one, is killed."""
        with self._changing():
            self._remove(run.folder)
            visitor = run.folder.parent.name
            self._deleted_folder.mkdir(exist_ok=True)
            with replacing(self._deleted_folder / visitor) as partial:
                partial.write_text(str(max(self._highest_deleted(visitor), run_number(run))))

    def _highest_deleted(self, visitor: str) -> int:
        """So that no number, and so no download's name, is used twice."""
        try:
            return int((self._deleted_folder / visitor).read_text())
        except FileNotFoundError, ValueError:
            return 0

    def _remove(self, folder: Path) -> None:
        self._line.leave(folder)
        shutil.rmtree(folder, ignore_errors=True)

    def _check_room(self, visitor: str, runs: int, size: int) -> None:
        tickets = self._line.tickets()
        # A ticket outlasts its run's end by the moment that the process takes to exit.
        own = [run for run in self.runs(visitor) if any(ticket.run == run.folder.name for ticket in tickets)]
        self.limits.check_line(runs, sum(not self.status(run).is_over for run in own), len(tickets))
        self._line.visitors_folder.mkdir(exist_ok=True)
        self.limits.check_disk(size, self._folder_of(visitor), tickets)

    def _folder_of(self, visitor: str) -> Path:
        if not re.fullmatch(r"[a-z0-9_]{1,64}", visitor):
            raise InputError("a visitor's name is up to 64 small letters, digits and underscores")
        return self._line.visitors_folder / visitor

    @contextmanager
    def _changing(self) -> Iterator[None]:
        try:
            with self._line.locked():
                yield
        except OSError as error:  # without its file name, which is a path on the server
            raise QueueFull(f"The server cannot save this run: {error.strerror}.") from error
        finally:
            self._dispatcher.wake.set()

"""The waiting line: one empty file for each run that wants training, so that servers can share it.

RUNS/line/TIME-VISITOR-RUN     a ticket, kept until the run's process ends or its visitor stops it
RUNS/visitors/VISITOR/RUN/     the run
"""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock


class Ticket(NamedTuple):
    time: str
    visitor: str
    run: str


class Line:
    def __init__(self, folder: Path) -> None:
        self.visitors_folder = folder / "visitors"
        self._folder = folder / "line"
        self._between_threads = threading.Lock()  # threads queue here, and need not poll the file lock
        self._between_servers = FileLock(folder / "line.lock")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold this from reading the line until changing it."""
        with self._between_threads, self._between_servers:
            yield

    def tickets(self) -> list[Ticket]:
        """Oldest first, so the runs in training are at the front."""
        try:
            names = sorted(os.listdir(self._folder))  # noqa: PTH208 (every waiting page asks, and Path is slow)
        except FileNotFoundError:
            return []
        fields = (name.split("-", 2) for name in names)
        return [Ticket(*parts) for parts in fields if len(parts) == 3 and parts[0].isdigit()]

    def index(self, run_folder: Path) -> int | None:
        wanted = (run_folder.parent.name, run_folder.name)
        return next((index for index, ticket in enumerate(self.tickets()) if ticket[1:] == wanted), None)

    def run_folder(self, ticket: Ticket) -> Path:
        return self.visitors_folder / ticket.visitor / ticket.run

    def join(self, run_folder: Path) -> None:
        """Put the run at the back, even if the clock has been set back."""
        self.leave(run_folder)
        moment = max([time.time_ns(), *(int(ticket.time) + 1 for ticket in self.tickets()[-1:])])
        self._folder.mkdir(exist_ok=True)
        (self._folder / f"{moment:020}-{run_folder.parent.name}-{run_folder.name}").touch()

    def leave(self, run_folder: Path) -> None:
        if (index := self.index(run_folder)) is not None:
            (self._folder / "-".join(self.tickets()[index])).unlink()

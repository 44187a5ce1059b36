"""How much training a server takes on, for each visitor and in all."""

import os
import shutil
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import psutil

from yolo_viz.errors import InputError
from yolo_viz.networks.catalogue import NETWORKS
from yolo_viz.training.memory import GIGABYTE
from yolo_viz.training.queue_line import Ticket
from yolo_viz.training.runs import Run
from yolo_viz.training.settings import RunSettings

DATA_FOLDER = "data"  # in a run that has its own copy of its data set
_LEAST_CHARGE = 2**22  # so that the number of runs is bounded too, however small they are


class QueueFull(InputError):
    """There is no room now. The message says what to wait for, or what to delete."""


@dataclass(frozen=True)
class QueueLimits:
    # Runs in training at once: each wants four cores and up to 4 GB to itself.
    trainers: int = max(1, min((os.cpu_count() or 1) // 4, psutil.virtual_memory().total // (4 * GIGABYTE)))
    memory_each: int = 4 * GIGABYTE
    queued: int = 64  # waiting or in training
    queued_each: int = 2
    saved_each: int = 50
    disk: int = 20 * GIGABYTE
    disk_each: int = 4 * GIGABYTE
    disk_left_free: int = GIGABYTE
    turn_seconds: float = 120  # of training, after which a run lets other visitors' runs go first
    stop_seconds: float = 60  # to save and exit, before its process is killed
    warm_seconds: float = 600  # for which an idle process waits with TensorFlow imported

    def check_line(self, wanted: int, own: int, total: int) -> None:
        if own + wanted > self.queued_each:
            raise QueueFull(
                f"You can have {self.queued_each} runs waiting or training at once, and you have {own}. "
                "Wait for one to end, or stop it."
            )
        if total + wanted > self.queued:
            raise QueueFull(f"The queue is full, with {total} runs. Please wait a minute and try again.")

    def check_saved(self, wanted: int, saved: int) -> None:
        if saved + wanted > self.saved_each:
            raise QueueFull(f"You have {saved} saved runs; the limit is {self.saved_each}. Delete one first.")

    def check_disk(self, wanted: int, own_folder: Path, tickets: Collection[Ticket]) -> None:
        """Runs in the line count as the most that they can grow to."""
        own = total = promised = 0
        growing = {(ticket.visitor, ticket.run) for ticket in tickets}
        for visitor in os.scandir(own_folder.parent):
            for entry in os.scandir(visitor) if visitor.is_dir() else ():
                size, growth = _sizes(entry.path, entry.stat().st_mtime_ns)
                growth *= (visitor.name, entry.name) in growing
                charge = max(size + growth, _LEAST_CHARGE)
                own += charge * (visitor.name == own_folder.name)
                total += charge
                promised += growth
        need = f"This needs up to {_gigabytes(wanted)} of disk"
        if own + wanted > self.disk_each:
            used = f"{_gigabytes(own)} of your {_gigabytes(self.disk_each)}"
            raise QueueFull(f"{need}, and your runs take {used}. Delete one first.")
        if total + wanted > self.disk:
            used = f"{_gigabytes(total)} of its {_gigabytes(self.disk)}"
            raise QueueFull(
                f"{need}, and the runs on this server take {used}. Delete some, or ask its owner to."
            )
        if shutil.disk_usage(own_folder.parent).free - promised - wanted < self.disk_left_free:
            raise QueueFull(
                f"{need}, and the server's disk is nearly full. Delete a run, or free some space."
            )


def most_bytes(settings: RunSettings, with_data: bool) -> int:
    """About the most that a run can take, with its own copy of its data set or without."""
    paths = (
        [Path(settings.dataset), *Path(settings.dataset).rglob("*")] if settings.dataset and with_data else []
    )
    return NETWORKS[settings.network].disk_bytes + sum(path.stat().st_size for path in paths)


def room_to_grow(run: Run) -> int:
    return max(most_bytes(run.settings, (run.folder / DATA_FOLDER).exists()) - run.size_on_disk(), 0)


@lru_cache(8192)
def _sizes(folder: str, changed: int) -> tuple[int, int]:
    """A run's size and its room to grow. `changed` is the folder's time, which moves with its status."""
    try:
        run = Run(folder)
    except InputError:
        return 0, 0
    try:
        return run.size_on_disk(), room_to_grow(run)
    except InputError:  # from a later release, or damaged
        return run.size_on_disk(), 0


def _gigabytes(size: int) -> str:
    return f"{size / GIGABYTE:.2g} GB" if size < 10 * GIGABYTE else f"{size / GIGABYTE:.0f} GB"

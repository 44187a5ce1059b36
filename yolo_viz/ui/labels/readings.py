"""The sets that this server has read or is reading. Visitors who ask for the same one share the work."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from dataclasses import dataclass, field

from yolo_viz.datasets import Dataset, limits
from yolo_viz.datasets.reader_process import Request, read_in_process
from yolo_viz.datasets.reading import Progress
from yolo_viz.errors import InputError

_ABANDONED_SECONDS = 60
_SMALLEST_WEIGHT = limits.RESULT_BYTES_KEPT // 200  # bounds the number of sets, and so of open zips


@dataclass
class Reading:
    result: Future[Dataset] = field(default_factory=Future)
    started: float = float("inf")  # while it waits its turn, it will be fresh enough for anyone
    wanted: float = 0
    earlier: Reading | None = None  # serves those who chose the set before, until this one is done
    progress: tuple[str, int, int] = ("Waiting for other sets to be read", 0, 0)
    weight: int = _SMALLEST_WEIGHT


class Readings:
    def __init__(
        self, read: Callable[[Request, int, Progress], tuple[Dataset, int]] = read_in_process
    ) -> None:
        self._read = read
        self._readings: dict[Request, Reading] = {}
        self._lock = threading.Lock()
        self._turns = threading.Semaphore(limits.READERS_AT_ONCE)

    def get(self, request: Request, most_bytes: int, not_before: float) -> Reading:
        """Ask until a reading is done that started after `not_before`: it sees what was mended by then."""
        with self._lock:
            reading = self._readings.get(request)
            if reading is None or (reading.result.done() and reading.started < not_before):
                if (
                    sum(not other.result.done() for other in self._readings.values())
                    >= limits.READINGS_WAITING
                ):
                    raise InputError("The server is reading too many sets. Try again in a minute.")
                reading = self._readings[request] = Reading(wanted=time.monotonic(), earlier=reading)
                threading.Thread(target=self._run, args=(reading, request, most_bytes), daemon=True).start()
            reading.wanted = time.monotonic()
            earlier = reading.earlier
            return earlier if earlier and earlier.started >= not_before else reading

    def _run(self, reading: Reading, request: Request, most_bytes: int) -> None:
        def progress(stage: str, done: int, total: int) -> None:
            if time.monotonic() - reading.wanted > _ABANDONED_SECONDS:
                raise CancelledError
            reading.progress = stage, done, total

        with self._turns:
            reading.started = time.monotonic()
            try:
                progress("Listing files", 0, 0)
                dataset, size = self._read(request, most_bytes, progress)
                reading.weight = max(size, _SMALLEST_WEIGHT)
                reading.result.set_result(dataset)
            except CancelledError:
                with self._lock:
                    self._readings = {
                        key: other for key, other in self._readings.items() if other is not reading
                    }
            except Exception as error:
                reading.result.set_exception(error)
        reading.earlier = None
        self._forget_oldest()

    def _forget_oldest(self) -> None:
        with self._lock:
            finished = [item for item in self._readings.items() if item[1].result.done()]
            total = 0
            for key, reading in sorted(finished, key=lambda item: -item[1].wanted):
                if total and total + reading.weight > limits.RESULT_BYTES_KEPT:
                    del self._readings[key]
                else:
                    total += reading.weight

"""Write a run's status, history and snapshots while others read them. Free of TensorFlow."""

import contextlib
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import orjson

from yolo_viz.io.writing import replacing
from yolo_viz.scene.model import Scene
from yolo_viz.training.records import Scores, Status
from yolo_viz.training.runs import Run, write_record

REPORT_SECONDS = 0.2
_DENSE_STEPS = 300  # every step up to here is kept, then every second, and so on: rows grow as a logarithm
_RESERVE_BYTES = 64 * 1024  # given up at the end, so that a full disk can be told


class Recorder:
    def __init__(self, run: Run, status: Status, on_status: Callable[[Status], None] | None) -> None:
        self.run, self.status, self._on_status = run, status, on_status
        self._rows: list[dict[str, float]] = []
        self._reported = 0.0
        self._reserve = run.folder / "reserve"

    def begin(self) -> None:
        self.report(state="starting", fault=None, message="Loading TensorFlow")
        self._reserve.write_bytes(bytes(_RESERVE_BYTES))

    def end(self, **changes: Any) -> None:
        self._reserve.unlink(missing_ok=True)
        self.status = self.status.replace(seconds_left=None, **changes)
        with contextlib.suppress(OSError):  # then readers find a run without a process, and say that it died
            write_record(self.run.status_file, self.status)
            self._write_rows()

    def report(self, **changes: Any) -> None:
        self.status, self._reported = self.status.replace(**changes), time.monotonic()
        self._write_rows()
        write_record(self.run.status_file, self.status)
        if self._on_status:
            self._on_status(self.status)

    @property
    def report_is_due(self) -> bool:
        return time.monotonic() - self._reported >= REPORT_SECONDS

    def add_step(self, step: int, seconds: float, values: dict[str, float], is_last: bool) -> None:
        if is_last or step % (1 + step // _DENSE_STEPS) == 0:
            self._add_row(step, seconds, values)

    def add_examples(self, scenes: Sequence[Scene]) -> None:
        self.run.examples_folder.mkdir(exist_ok=True)
        for index, scene in enumerate(scenes):
            with replacing(self.run.examples_folder / f"{index}.json") as partial:
                partial.write_bytes(scene.to_json().encode())

    def add_snapshot(
        self, step: int, seconds: float, evaluation: Scores, predictions: Sequence[np.ndarray]
    ) -> None:
        self.run.snapshots_folder.mkdir(exist_ok=True)
        path = self.run.snapshots_folder / f"{step}.npz"
        with replacing(path) as partial, partial.open("wb") as file:
            np.savez(file, *predictions)
        write_record(path.with_suffix(".json"), evaluation)  # last, as readers list these
        self._add_row(step, seconds, {"map50": evaluation.map50, "map75": evaluation.map75})
        self.report(map50=evaluation.map50, map50_step=step)

    def rewind(self, step: int) -> None:
        """Forget what an earlier process wrote after its last checkpoint: those steps will be taken again."""
        kept = [row for row in self.run.history_rows() if 0 < step >= row["step"]]
        with replacing(self.run.history_file) as partial:
            partial.write_bytes(_as_lines(kept))
        for later in (each for each in self.run.snapshot_steps() if each > step):
            for suffix in ("json", "npz"):
                (self.run.snapshots_folder / f"{later}.{suffix}").unlink(missing_ok=True)
        last_score = next((row for row in reversed(kept) if "map50" in row), {})
        self.report(map50=last_score.get("map50"), map50_step=last_score.get("step"))

    def _add_row(self, step: int, seconds: float, values: dict[str, float]) -> None:
        rounded = {name: float(f"{value:.6g}") for name, value in values.items()}
        self._rows.append({"step": step, "seconds": round(seconds, 3), **rounded})

    def _write_rows(self) -> None:
        rows, self._rows = self._rows, []
        if rows:
            with self.run.history_file.open("ab") as file:
                file.write(_as_lines(rows))


def _as_lines(rows: list[dict[str, float]]) -> bytes:
    return b"".join(orjson.dumps(row) + b"\n" for row in rows)

"""A saved run: one folder, written by one process and read by any. Free of TensorFlow.

    run = Run.create(folder, RunSettings())          # waiting
    python -m yolo_viz.training.process FOLDER       # starts it, or carries on from its checkpoint
    run.status(), run.history(), run.snapshot(step)  # at any moment
    run.request_stop(); ...; run.resume()            # waiting again: start another process

Other files may be kept in the folder.
"""

import os
import threading
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import orjson
from filelock import FileLock, Timeout

from yolo_viz.errors import InputError
from yolo_viz.io.arrays import parse_arrays
from yolo_viz.io.json_files import parse_model, read_bytes
from yolo_viz.io.stored import Stored
from yolo_viz.io.writing import replacing
from yolo_viz.scene.model import Scene, load_scene
from yolo_viz.training.records import Fault, Plan, Scores, Status
from yolo_viz.training.settings import RunSettings

PLAN_FILE, MODEL_FILE = "plan.json", "model.keras"
KILLED = "The training process was killed: by hand, by a restart, or by the system for lack of memory."
_probing = threading.Lock()  # or one reader's probe of a run's lock would look like a trainer to another


class Curve(NamedTuple):
    steps: np.ndarray
    seconds: np.ndarray
    values: np.ndarray


@dataclass(frozen=True)
class Snapshot:
    """The network at one step."""

    step: int
    evaluation: Scores
    predictions: list[np.ndarray]  # raw, one [example, *prediction_shape] a scale, for `Run.examples()`


class Run:
    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder).absolute()  # a notebook may change its working directory
        self.settings_file = self.folder / "settings.json"
        self.status_file = self.folder / "status.json"
        self.plan_file = self.folder / PLAN_FILE
        self.history_file = self.folder / "history.jsonl"
        self.checkpoint_file = self.folder / "checkpoint.npz"
        self.model_file = self.folder / MODEL_FILE  # whole whenever it exists; as of the last checkpoint
        self.examples_folder = self.folder / "examples"
        self.snapshots_folder = self.folder / "snapshots"
        self.tensorboard_folder = self.folder / "tensorboard"
        self.stop_file = self.folder / "stop"
        self.lock_file = self.folder / "lock"
        if not self.settings_file.is_file():
            raise InputError(f"{folder}: not a training run (it has no settings.json)")

    @classmethod
    def create(cls, folder: str | Path, settings: RunSettings) -> Self:
        """A waiting run in a new or empty folder."""
        folder = Path(folder)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            if any(folder.iterdir()):
                raise InputError(f"{folder}: is not empty; choose a new folder, or resume the run in it")
            write_record(folder / "settings.json", settings)
        except OSError as error:
            raise InputError(f"{folder}: {error.strerror}") from None
        return cls(folder)

    @cached_property
    def settings(self) -> RunSettings:
        return _read_record(RunSettings, self.settings_file)

    def plan(self) -> Plan | None:
        """None until the data has been read."""
        return _read_record(Plan, self.plan_file) if self.plan_file.exists() else None

    def status(self) -> Status:
        status = self.written_status()
        if status.state == "waiting" and self.stop_file.exists():
            return status.replace(state="stopped")
        if status.state in ("starting", "training") and not self._has_process():
            status = self.written_status()  # it may have ended properly since the first reading
            if status.state in ("starting", "training"):
                return status.replace(state="failed", fault="killed", message=KILLED, seconds_left=None)
        return status

    def history(self) -> dict[str, Curve]:
        """Every curve so far, by name. Long runs are thinned: a curve has at most a few thousand points.

        "total" (without weight decay), each weighted term of the loss, "weight_decay", "rate", "map50" and
        "map75". A family may add curves for each scale, such as YOLOv4's "stride32/mae_boxes".
        """
        points: dict[str, list[tuple[float, float, float]]] = {}
        for row in self.history_rows():
            step, seconds = row.pop("step"), row.pop("seconds")
            for name, value in row.items():
                points.setdefault(name, []).append((step, seconds, value))
        tables = {name: np.array(rows, float).T for name, rows in points.items()}
        return {name: Curve(table[0].astype(int), table[1], table[2]) for name, table in tables.items()}

    def history_rows(self) -> list[dict[str, float]]:
        text = self.history_file.read_bytes() if self.history_file.exists() else b""
        try:
            return [orjson.loads(line) for line in text.split(b"\n")[:-1]]  # the last may be half written
        except orjson.JSONDecodeError:
            raise InputError(f"{self.history_file.name}: is damaged") from None

    def examples(self) -> list[Scene]:
        """The few held-out pictures that snapshots follow, with their true boxes and no prediction."""
        return [load_scene(path) for path in sorted(self.examples_folder.glob("*.json"))]

    def snapshot_steps(self) -> list[int]:
        """About ten over a whole run, from step 0."""
        return sorted(int(path.stem) for path in self.snapshots_folder.glob("*.json"))

    def snapshot(self, step: int) -> Snapshot:
        arrays = self.snapshots_folder / f"{step}.npz"
        predictions = list(parse_arrays(read_bytes(arrays), arrays.name).values())
        return Snapshot(step, _read_record(Scores, arrays.with_suffix(".json")), predictions)

    def snapshot_scene(self, step: int, example: int = 0) -> Scene:
        """One example with its picture and the exact prediction at that step, ready for the board."""
        scene = load_scene(self.examples_folder / f"{example}.json")
        return scene.with_prediction([scale[example] for scale in self.snapshot(step).predictions])

    def size_on_disk(self) -> int:
        return sum(_size(Path(parent, name)) for parent, _, names in os.walk(self.folder) for name in names)

    def request_stop(self) -> None:
        """Returns at once. A waiting run is stopped there and then; a training one after this step."""
        self.stop_file.touch()

    def can_resume(self) -> bool:
        """The same seed would only repeat a NaN, and a finished run has spent its budget."""
        status = self.status()
        return status.state in ("stopped", "failed") and status.fault != "nan"

    def resume(self) -> None:
        """Make the run wait for a process again. That will carry on from the last whole checkpoint."""
        status = self.status()
        if not self.can_resume():
            reason = status.message if status.fault else f"It is {status.state}."
            raise InputError(f"{self.folder.name}: this run cannot be resumed. {reason}")
        write_record(self.status_file, status.replace(state="waiting", fault=None, message=""))
        self.stop_file.unlink(missing_ok=True)

    def fail(self, fault: Fault, message: str) -> None:
        """For whoever started a process that died before it could take the run over."""
        write_record(self.status_file, self.status().replace(state="failed", fault=fault, message=message))

    def written_status(self) -> Status:
        """As the last writer left it, who may since have died."""
        status = _read_record(Status, self.status_file) if self.status_file.exists() else Status()
        if status.map50 is not None and status.map50_step is None:  # the first release did not write it
            return status.replace(map50_step=max(self.snapshot_steps(), default=None))
        return status

    def _has_process(self) -> bool:
        """A trainer holds the lock, and the system frees it however the trainer ends."""
        try:
            with _probing, FileLock(self.lock_file, blocking=False):
                return False
        except Timeout:
            return True


def write_record(path: Path, record: Stored) -> None:
    with replacing(path) as partial:
        partial.write_bytes(record.model_dump_json(indent=1).encode())


def _read_record[Model: Stored](model: type[Model], path: Path) -> Model:
    return parse_model(model, read_bytes(path), path.name)


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:  # a partial file, renamed since the listing
        return 0

"""The server's queue, and what the page reads of runs, cached so that a refresh reads only what is new."""

from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from yolo_viz.detection.nms import LOWEST_SCORE
from yolo_viz.errors import InputError
from yolo_viz.runtime.launch import runs_folder
from yolo_viz.training.curves import History, thinned
from yolo_viz.training.differences import data_name
from yolo_viz.training.gallery import Gallery, run_gallery
from yolo_viz.training.queue import TrainingQueue, run_number
from yolo_viz.training.runs import Run
from yolo_viz.ui import worker


@cache
def training_queue() -> TrainingQueue:
    """Started with the server, and never closed: however that ends, its trainers notice, save and exit."""
    return TrainingQueue(runs_folder()).start()


def title(run: Run) -> str:
    return f"Run {run_number(run)}: {', '.join(_summary(run.folder)) or 'unreadable'}"


def has_scales(run: Run) -> bool:
    with suppress(InputError):  # a damaged run can still be chosen
        return any(name.startswith("stride") for name in history(run))
    return False


def history(run: Run) -> History:
    return _history(run.folder, _changed(run.history_file)) if run.history_file.exists() else {}


def gallery(run: Run) -> Gallery:
    return _gallery(run.folder)


def detections(run: Run, step: int, confidence: float, nms_iou: float) -> list[np.ndarray]:
    """NMS takes the best boxes first, so cutting its result at a confidence equals cutting before it."""
    found = _detections(run.folder, step, nms_iou, _changed(run.snapshots_folder / f"{step}.npz"))
    return [rows[rows[:, 4] > confidence] for rows in found]


@lru_cache(4096)
def _summary(folder: Path) -> tuple[str, ...]:
    """The loss, network and data; or nothing, so that a damaged run can still be chosen and deleted."""
    try:
        settings = Run(folder).settings
    except InputError:
        return ()
    return settings.loss, settings.network, data_name(settings)


@lru_cache(128)
def _history(folder: Path, changed: tuple[int, int]) -> History:
    return {name: thinned(curve) for name, curve in Run(folder).history().items()}


@lru_cache(64)
def _gallery(folder: Path) -> Gallery:
    return run_gallery(Run(folder))


@lru_cache(256)
def _detections(folder: Path, step: int, nms_iou: float, changed: tuple[int, int]) -> list[np.ndarray]:
    run = Run(folder)
    plan = run.plan()
    assert plan  # written before the first snapshot
    function = "yolo_viz.training.scoring:detect"
    return worker.call(function, plan.loss, run.snapshot(step).predictions, LOWEST_SCORE, nms_iou)


def _changed(path: Path) -> tuple[int, int]:
    stat = path.stat()
    return stat.st_mtime_ns, stat.st_size

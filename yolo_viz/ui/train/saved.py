"""The server's queue, and what the page reads of runs, cached so that a refresh reads only what is new."""

from functools import lru_cache
from pathlib import Path

import numpy as np
import streamlit as st

from yolo_viz.errors import InputError
from yolo_viz.families.catalogue import LOSSES, V4
from yolo_viz.runtime.launch import runs_folder
from yolo_viz.training.curves import History, thinned
from yolo_viz.training.gallery import Gallery, run_gallery
from yolo_viz.training.queue import TrainingQueue, run_number
from yolo_viz.training.runs import Run
from yolo_viz.training.settings import RunSettings
from yolo_viz.ui import worker

LEAST_CONFIDENCE = 0.01


@st.cache_resource(show_spinner=False)
def training_queue() -> TrainingQueue:
    """Never closed: when the server ends, however it ends, its trainers notice, save and exit."""
    return TrainingQueue(runs_folder()).start()


def title(run: Run) -> str:
    return f"Run {run_number(run)}: {', '.join(_summary(run.folder)) or 'unreadable'}"


def has_scales(run: Run) -> bool:
    return any(LOSSES[loss] is V4 for loss in _summary(run.folder)[:1])


def data_name(settings: RunSettings) -> str:
    return Path(settings.dataset).name if settings.dataset else settings.data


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
    return worker.call(function, plan.loss, run.snapshot(step).predictions, LEAST_CONFIDENCE, nms_iou)


def _changed(path: Path) -> tuple[int, int]:
    stat = path.stat()
    return stat.st_mtime_ns, stat.st_size

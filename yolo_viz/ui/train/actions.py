"""Stop, resume, download or delete the visitor's runs.

Buttons are read, and have no callbacks: after a restart, Streamlit knows none for the first click.
"""

import io
import zipfile
from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from yolo_viz.training.detector_file import packed_detector
from yolo_viz.training.queue import run_number
from yolo_viz.training.runs import Run
from yolo_viz.ui.train.saved import training_queue
from yolo_viz.ui.train.starting import refusals_shown


def show_stop_or_resume(runs: Sequence[Run]) -> None:
    """For all the runs that are shown."""
    queue = training_queue()
    statuses = [(run, queue.status(run)) for run in runs]
    if going := [run for run, status in statuses if not status.is_over]:
        if st.button("Stop"):
            _act(queue.stop, going[::-1])  # or a waiting one would begin as the one before it ends
    elif halted := [run for run, status in statuses if status.state == "stopped" or run.can_resume()]:  # noqa: SIM102
        if st.button("Resume"):
            _act(queue.resume, halted)


def show_downloads(run: Run) -> None:
    if not run.model_file.exists():
        return
    name = f"run-{run_number(run)}"
    download = partial(st.download_button, on_click="ignore", width="stretch")
    with st.popover("Download"):
        download("Detector, for yolo-viz predict", partial(packed_detector, run), f"{name}-detector.zip")
        download("Keras model", run.model_file.read_bytes, f"{name}.keras")
        download("TensorBoard scalars", partial(_scalars, run), f"{name}-tensorboard.zip")


def show_delete(run: Run) -> None:
    with st.popover("Delete", key=f"train_delete/{run.folder.name}"):
        if st.button(f"Delete run {run_number(run)} for good", type="primary"):
            _act(training_queue().delete, [run])


def _act(action: Callable[[Run], None], runs: Sequence[Run]) -> None:
    with refusals_shown():
        for run in runs:
            action(run)
        st.rerun()


def _scalars(run: Run) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(run.tensorboard_folder.glob("*")):
            archive.write(path, f"run-{run_number(run)}/{path.name}")
    return buffer.getvalue()

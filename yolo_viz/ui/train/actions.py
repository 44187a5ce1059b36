"""Stop, resume, download or delete one of the visitor's runs."""

import io
import zipfile
from collections.abc import Callable

import streamlit as st

from yolo_viz.training.queue import run_number
from yolo_viz.training.runs import Run
from yolo_viz.ui.train.saved import training_queue
from yolo_viz.ui.train.starting import refusals_shown


def show_stop_or_resume(run: Run) -> None:
    queue = training_queue()
    status = queue.status(run)
    if not status.is_over:
        st.button("Stop", on_click=_act, args=(queue.stop, run))
    elif status.state == "stopped" or run.can_resume():
        st.button("Resume", on_click=_act, args=(queue.resume, run))


def show_downloads(run: Run) -> None:
    if not run.model_file.exists():
        return
    name = f"run-{run_number(run)}"
    with st.popover("Download"):
        st.download_button(
            "Keras model", run.model_file.read_bytes, f"{name}.keras", on_click="ignore", width="stretch"
        )
        st.download_button(
            "TensorBoard scalars",
            lambda: _scalars(run),
            f"{name}-tensorboard.zip",
            on_click="ignore",
            width="stretch",
        )


def show_delete(run: Run) -> None:
    with st.popover("Delete", key=f"train_delete/{run.folder.name}"):
        label = f"Delete run {run_number(run)} for good"
        st.button(label, type="primary", on_click=_act, args=(training_queue().delete, run))


def _act(action: Callable[[Run], None], run: Run) -> None:
    with refusals_shown():
        action(run)


def _scalars(run: Run) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(run.tensorboard_folder.glob("*")):
            archive.write(path, f"run-{run_number(run)}/{path.name}")
    return buffer.getvalue()

"""The one way to pick a data set: the built-in example, an upload, or a folder given at launch."""

import concurrent.futures
import time
from pathlib import Path

import streamlit as st

from yolo_viz.datasets import Dataset, limits
from yolo_viz.datasets.example import example_dataset
from yolo_viz.errors import InputError
from yolo_viz.runtime import launch
from yolo_viz.ui.labels.folders import offered_sets
from yolo_viz.ui.labels.readings import Readings
from yolo_viz.ui.labels.uploads import Uploads
from yolo_viz.ui.upload_memory import release_uploaded_files
from yolo_viz.ui.visitor import visitor_id
from yolo_viz.ui.widgets import input_errors_shown, plain

EXAMPLE, UPLOAD, FOLDER = "Example", "Upload", "Folder"
_ONE_ROW_UPLOADER = """<style>[class*="st-key-dataset_picker_"] [data-testid="stFileUploaderDropzone"] {
  flex-direction: row; align-items: center; padding: 0; min-height: 0; height: auto }</style>"""
_readings, _uploads = Readings(), Uploads()


def pick_dataset(key: str) -> Dataset | None:
    """Show the picker and return the chosen set; or None, having said why. The choice holds on every page."""
    state = st.session_state
    st.html(_ONE_ROW_UPLOADER)
    row = st.container(horizontal=True, vertical_alignment="center", key=f"dataset_picker_{key}")
    sources = [EXAMPLE, UPLOAD, FOLDER] if launch.data_folders() else [EXAMPLE, UPLOAD]
    source = row.segmented_control(
        "Data set",
        sources,
        default=EXAMPLE,
        required=True,
        key="dataset_source",
        persist_state="session",
        label_visibility="collapsed",
        on_change=_read_afresh,
    )
    # Always present, so that what follows on the page keeps its place whatever is shown here.
    below = st.empty()
    if source == EXAMPLE:
        row.caption("Generated shapes, labelled with the faults that real sets have.")
        return example_dataset()
    with row:
        path = _pick_upload() if source == UPLOAD else _pick_folder()
    with below, input_errors_shown():
        if error := state.pop("dataset_upload_error", None):
            raise InputError(error)
        if path is None:
            st.info(
                "Bring a set in Pascal VOC, YOLO, COCO, LabelMe, CVAT, CSV or list-file format, "
                "with its images. Its files are only read, never changed."
            )
            return None
        chosen_path, copy = state.get("dataset_copy", (None, None))
        not_before = state.setdefault("dataset_asked", time.monotonic()) if source == FOLDER else 0
        most_bytes = limits.RESULT_BYTES if source == FOLDER else limits.UPLOAD_RESULT_BYTES
        with row:
            dataset = _wait_for(path, copy if chosen_path == path else None, most_bytes, not_before)
            if len(dataset.copies) > 1:
                _pick_copy(dataset, path)
        return dataset
    return None


def _read_afresh() -> None:
    st.session_state.update(dataset_asked=time.monotonic(), dataset_copy=(None, None))


def _pick_upload() -> Path | None:
    key = f"dataset_upload_{st.session_state.get('dataset_uploads', 0)}"
    st.file_uploader(
        "A zip, or the images and label files themselves",
        accept_multiple_files=True,
        max_upload_size=limits.UPLOAD_BYTES // 2**20,
        key=key,
        on_change=_save_upload,
        args=(key,),
        label_visibility="collapsed",
        width=380,
    )
    path = _uploads.use(visitor_id(), st.session_state.get("dataset_path"))
    st.caption(
        plain(path.name) if path else "A zip, or the images and label files themselves.", width="content"
    )
    return path


def _save_upload(key: str) -> None:
    files = st.session_state[key]
    if not files:
        return
    # A new key makes a new, empty picker.
    st.session_state["dataset_uploads"] = st.session_state.get("dataset_uploads", 0) + 1
    try:
        named = [(file.name, file.getvalue()) for file in files]
        st.session_state["dataset_path"] = _uploads.save(visitor_id(), named)
    except InputError as error:
        st.session_state["dataset_upload_error"] = str(error)
    release_uploaded_files(files)


@st.cache_resource(ttl=5, show_spinner=False)
def _offered(roots: tuple[Path, ...]) -> dict[str, Path]:
    return offered_sets(list(roots))


def _pick_folder() -> Path | None:
    offered = _offered(tuple(launch.data_folders()))
    name = st.selectbox(
        "Folder",
        list(offered),
        index=0 if len(offered) == 1 else None,
        placeholder="Choose a folder or zip",
        key="dataset_folder",
        persist_state="session",
        label_visibility="collapsed",
        on_change=_read_afresh,
        width=340,
    )
    if name in offered:
        st.button(
            "Read again",
            icon=":material/refresh:",
            help="After you have mended the files",
            on_click=lambda: st.session_state.update(dataset_asked=time.monotonic()),
        )
    return offered.get(name or "")


def _pick_copy(dataset: Dataset, path: Path) -> None:
    key = f"dataset_copy_{dataset.copies.index(dataset.copy)}"
    st.selectbox(
        "Copy of the labels",
        dataset.copies,
        index=dataset.copies.index(dataset.copy),
        format_func=lambda name: f"Labels: {name}",
        key=key,
        on_change=lambda: st.session_state.update(dataset_copy=(path, st.session_state[key])),
        label_visibility="collapsed",
        width=380,
    )
    st.caption(f"One of {len(dataset.copies)} copies", width="content")


def _wait_for(path: Path, copy: str | None, most_bytes: int, not_before: float) -> Dataset:
    bar = st.empty()
    while True:
        reading = _readings.get(path, copy, most_bytes, not_before)
        if concurrent.futures.wait([reading.result], timeout=0.1).done and reading.started >= not_before:
            bar.empty()
            if isinstance(error := reading.result.exception(), InputError):
                raise InputError(str(error))  # a new one: the stored one would gather every rerun's traceback
            return reading.result.result()
        stage, done, total = reading.progress
        text = f"{stage}: {done:,} of {total:,}" if total else f"{stage}..."
        bar.progress(done / max(total, 1), text, width=380)

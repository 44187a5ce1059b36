"""The one way to pick a data set: the built-in example, an upload, or a folder given at launch."""

import concurrent.futures
import time
from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from yolo_viz.datasets import Dataset, limits
from yolo_viz.datasets.example import example_dataset
from yolo_viz.datasets.findings import counted
from yolo_viz.datasets.formats import FORMAT_NAMES
from yolo_viz.datasets.reader_process import Request
from yolo_viz.errors import InputError
from yolo_viz.runtime import launch
from yolo_viz.ui.labels.folders import offered_sets
from yolo_viz.ui.labels.readings import Readings
from yolo_viz.ui.labels.uploads import Upload, Uploads
from yolo_viz.ui.upload_memory import release_uploaded_files
from yolo_viz.ui.visitor import visitor_id
from yolo_viz.ui.widgets import input_errors_shown, plain

EXAMPLE, UPLOAD, FOLDER = "Example", "Upload", "Folder"
_ENCODINGS = ("gbk", "big5", "shift_jis", "euc_kr", "cp1250", "cp1251", "cp1252", "cp1254", "cp1256", "cp866")
_ONE_ROW_UPLOADER = """<style>[class*="st-key-dataset_picker_"] [data-testid="stFileUploaderDropzone"] {
  flex-direction: row; align-items: center; padding: 0; min-height: 0; height: auto }</style>"""
_UPLOAD_ENCODING = "dataset_encoding/"
_readings, _uploads = Readings(), Uploads()


def pick_dataset(key: str) -> Dataset | None:
    """Show the picker and return the chosen set; or None, having said why. The choice holds on every page."""
    state = st.session_state
    st.html(_ONE_ROW_UPLOADER)
    row = st.container(horizontal=True, vertical_alignment="center", key=f"dataset_picker_{key}")
    source = row.segmented_control(
        "Data set",
        [EXAMPLE, UPLOAD, FOLDER] if launch.data_folders() else [EXAMPLE, UPLOAD],
        default=EXAMPLE,
        required=True,
        key="dataset_source",
        persist_state="session",
        label_visibility="collapsed",
        on_change=_read_afresh,
    )
    # Always present, so that what follows on the page keeps its place whatever is shown here.
    below = st.empty().container()
    if source == EXAMPLE:
        row.caption("Generated shapes, labelled with the faults that real sets have.")
        return example_dataset()
    with row:
        path = _pick_upload() if source == UPLOAD else _pick_folder()
        request = _with_options(path, source == FOLDER) if path else None
    if error := state.pop("dataset_upload_error", None):
        below.error(plain(error))
    if request is None:
        below.info(
            f"Bring a set with its pictures, in any of these formats: {', '.join(FORMAT_NAMES)}. "
            "Its files are only read, never changed."
        )
        return None
    not_before = state.setdefault("dataset_asked", time.monotonic()) if source == FOLDER else 0
    most_bytes = limits.RESULT_BYTES if source == FOLDER else limits.UPLOAD_RESULT_BYTES
    chosen_path, copy = state.get("dataset_copy", (None, None))
    with below, input_errors_shown(), row:
        try:
            dataset = _wait_for(
                request._replace(copy=copy if chosen_path == path else None), most_bytes, not_before
            )
        except InputError:
            if chosen_path != path:
                raise
            dataset = _wait_for(request, most_bytes, not_before)
            state["dataset_copy"] = None, None
            below.warning(plain(f"{copy} can no longer be read, so these labels are from {dataset.copy}."))
        if len(dataset.copies) > 1:
            _pick_copy(dataset, request.path)
        return dataset
    return None


def _read_afresh() -> None:
    st.session_state.update(dataset_asked=time.monotonic(), dataset_copy=(None, None))


def _with_options(path: Path, is_folder: bool) -> Request:
    """They belong to one set, and are forgotten for the next."""
    offered = _offered(tuple(launch.data_folders()), True) if is_folder else {}
    own = st.session_state.get("dataset_folder") if is_folder else ""
    chosen = [st.session_state.get(f"dataset_{name}/{own}") for name in ("encoding", "images")]
    label = plain(", ".join(filter(None, chosen))[:40]) or "Reading"  # says what is folded away
    with st.popover(label, icon=":material/tune:", key="dataset_options"):
        encoding = st.selectbox(
            "Encoding",
            _ENCODINGS,
            None,
            key=f"dataset_encoding/{own}",
            help="Of text and names that are not Unicode. Type any other.",
            placeholder="Unicode",
            accept_new_options=True,
            persist_state="session",
            width=300,
        )
        if not is_folder:
            return Request(path, encoding=encoding)
        images = st.selectbox(
            "Pictures' folder",
            list(offered),
            None,
            key=f"dataset_images/{own}",
            placeholder="With the labels",
            persist_state="session",
            width=300,
        )
    return Request(path, encoding=encoding, images=offered.get(images or ""))


def _current_upload() -> Upload | None:
    """A new session, as after a reload, takes up the visitor's latest."""
    return _uploads.use(visitor_id(), st.session_state.get("dataset_path"))


def _pick_upload() -> Path | None:
    key = f"dataset_upload_{st.session_state.get('dataset_uploads', 0)}"
    st.file_uploader(
        "A zip, or the pictures and label files themselves",
        accept_multiple_files=True,
        max_upload_size=limits.UPLOAD_BYTES // 2**20,
        key=key,
        on_change=_save_upload,
        args=(key,),
        label_visibility="collapsed",
        width=300,
    )
    if not (upload := _current_upload()):
        st.caption("A zip, or the pictures and label files themselves.", width="content")
        return None
    st.session_state["dataset_path"] = upload.path
    held = upload.path.name if upload.path != upload.folder else counted(len(upload.sizes), "file")
    st.caption(plain(held) + ("" if upload.stands_alone else ". Further files are added."), width="content")
    st.button("Clear", type="tertiary", icon=":material/close:", on_click=_forget_upload)
    return upload.path


def _forget_upload() -> None:
    _uploads.set_aside(visitor_id())
    del st.session_state["dataset_path"]
    st.session_state[_UPLOAD_ENCODING] = None


def _save_upload(key: str) -> None:
    state = st.session_state
    # A run that starts while this one is saving is told of the same files, by then released.
    files = [file for file in state.get(key) or () if isinstance(file, UploadedFile)]
    if not files:
        return
    changes: dict[str, object] = {"dataset_uploads": state.get("dataset_uploads", 0) + 1}  # an empty picker
    try:
        named = [(file.name, file.getvalue()) for file in files]
        earlier = _current_upload()
        upload = _uploads.save(visitor_id(), named, earlier)
        changes["dataset_path"] = upload.path
        if not earlier or not earlier.sizes.keys() <= upload.sizes.keys():  # another set
            changes[_UPLOAD_ENCODING] = None
    except InputError as error:
        changes["dataset_upload_error"] = str(error)
    state.update(changes)
    release_uploaded_files(files)


@st.cache_resource(ttl=5, show_spinner=False)
def _offered(roots: tuple[Path, ...], with_parts: bool = False) -> dict[str, Path]:
    return offered_sets(list(roots), with_parts)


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
    key = f"dataset_copy_{hash((dataset.copies, dataset.copy))}"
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


def _wait_for(request: Request, most_bytes: int, not_before: float) -> Dataset:
    bar = st.empty()
    while True:
        reading = _readings.get(request, most_bytes, not_before)
        if concurrent.futures.wait([reading.result], timeout=0.1).done and reading.started >= not_before:
            bar.empty()
            if isinstance(error := reading.result.exception(), InputError):
                raise InputError(str(error))  # a new one: the stored one would gather every rerun's traceback
            return reading.result.result()
        stage, done, total = reading.progress
        text = f"{stage}: {done:,} of {total:,}" if total else f"{stage}..."
        bar.progress(done / max(total, 1), text, width=380)

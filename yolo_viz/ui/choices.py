"""A visitor's choices on the Train, Labels and Encoder pages outlast a reload, which starts a new session."""

import contextlib
import threading
from collections.abc import Iterator
from typing import Any

import streamlit as st
from cachetools import TTLCache

from yolo_viz.ui.visitor import visitor_id

# Keys of the session state, up to any "/". Buttons and file pickers cannot be set, so they are never here.
_KEPT = {
    *("dataset_source", "dataset_folder", "dataset_copy", "dataset_encoding", "dataset_images"),
    *("labels_view", "labels_grid", "labels_resize", "labels_side"),
    *("labels_family", "labels_switch", "labels_fit_anchors"),
    *("labels_review_code", "labels_review_page", "labels_export_format"),
    *("encoder_source", "encoder_example", "encoder_image", "encoder_grid", "encoder_classes"),
    *("encoder_layout", "encoder_tensor", "encoder_scene_file", "encoder_class_names", "encoder_job"),
    *("encoder_batch_index", "encoder_arrays", "encoder_fit"),
    *("encoder_round", "encoder_planted", "encoder_guess", "encoder_revealed"),
    *("train_data", "train_network", "train_loss", "train_unit", "train_steps", "train_seconds"),
    *("train_optimiser", "train_rate", "train_weight_decay", "train_batch", "train_seed"),
    *("train_weight", "train_switch", "train_fit_anchors", "train_anchors_for", "train_notice"),
    *("train_first_view", "train_view", "train_run", "train_compared", "train_curve", "train_along"),
    *("train_class", "train_confidence", "train_nms", "train_snapshot", "train_picture"),
}
_MOST_VISITORS, _KEPT_SECONDS = 2000, 4 * 3600

_latest: TTLCache[str, dict[str, Any]] = TTLCache(_MOST_VISITORS, _KEPT_SECONDS)
_lock = threading.Lock()


@contextlib.contextmanager
def choices_kept() -> Iterator[None]:
    """A new session starts from the visitor's latest choices. From then on, each tab has its own."""
    state, visitor = st.session_state, visitor_id()
    if "choices" not in state:
        with _lock:
            state["choices"] = _latest.get(visitor, {})
    # At every run: Streamlit forgets the widgets of a page that is left by the first click after a restart.
    state.update({key: value for key, value in state["choices"].items() if key not in state})
    try:
        yield
    finally:
        remember_choices()


def remember_choices() -> None:
    """Happens after every run of a page. A fragment with choices in it calls this itself."""
    state, visitor = st.session_state, visitor_id()
    before = state.get("choices", {})
    now = {key: state[key] for key in map(str, state) if key.partition("/")[0] in _KEPT}
    if now != before:
        state["choices"] = now
        with _lock:  # only what this tab changed, so that it undoes nothing chosen in another
            others = {
                key: value
                for key, value in _latest.get(visitor, {}).items()
                if key in now or key not in before
            }
            _latest[visitor] = (
                now | others | {key: now[key] for key in now if key not in before or now[key] != before[key]}
            )

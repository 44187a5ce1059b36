"""The top of the Labels page: what was read, the headline figures, and what to do with the set."""

import functools

import streamlit as st

from yolo_viz import limits
from yolo_viz.datasets import Audit, Dataset, audit_dataset
from yolo_viz.datasets.figures.audit_report import audit_report
from yolo_viz.runtime.paths import APP_ROOT
from yolo_viz.ui.widgets import plain

LOST = (
    "Lost when a cell holds one object, the first listed, as in v1-paper and YOLOv4. "
    "v1-nilboy drops nothing, but makes the objects in a cell compete for its boxes."
)
_audit = functools.lru_cache(2)(audit_dataset)  # few, because an audit keeps its set in memory


def show_header(dataset: Dataset) -> Audit:
    figures, actions = st.columns([3, 2], vertical_alignment="center")
    with actions, st.container(horizontal=True, horizontal_alignment="right", vertical_alignment="bottom"):
        grid = st.number_input(
            "Grid", 1, limits.GRID, 7, key="labels_grid", persist_state="session", width=130
        )
        audit = _audit(dataset, grid)
        st.download_button(
            "Report",
            lambda: audit_report(audit),
            "labels-report.html",
            "text/html",
            icon=":material/download:",
            on_click="ignore",
        )
        if st.button("Train on this set", type="primary", disabled=not len(dataset.boxes)):
            st.session_state["train_data"] = "dataset"
            st.switch_page(APP_ROOT / "pages" / "train.py")
    share = audit.lost_boxes / max(len(dataset.boxes), 1)
    with figures, st.container(horizontal=True, gap="medium"):
        st.metric("Images", f"{len(dataset.keys):,}", width="content")
        st.metric("Usable boxes", f"{len(dataset.boxes):,}", width="content")
        st.metric("Classes", f"{len(dataset.classes):,}", width="content")
        st.metric("Faults", f"{audit.faults:,}", width="content")
        st.metric(f"Lost on {grid}x{grid}", f"{audit.lost_boxes:,} ({share:.1%})", help=LOST, width="content")
    return audit


def show_what_was_read(dataset: Dataset) -> None:
    st.caption(plain(dataset.description))
    if dataset.unrecognised:
        st.caption(plain(dataset.unrecognised_note))

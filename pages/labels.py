"""Open a data set, see what is wrong with its labels, and what the grid does to them."""

import streamlit as st

from yolo_viz.datasets.figures.audit_report import STYLE
from yolo_viz.ui.dataset_picker import pick_dataset
from yolo_viz.ui.labels import encoding_views, finding_views
from yolo_viz.ui.labels.header import show_header

VIEWS = {
    "Summary": finding_views.show_summary,
    "Findings": finding_views.show_findings,
    "Gallery": finding_views.show_gallery,
    "Round trip": encoding_views.show_round_trip,
    "Plots": encoding_views.show_plots,
    "Anchors": encoding_views.show_anchors,
}

st.html(f"<style>{STYLE}</style>")
dataset = pick_dataset("labels")
if dataset is not None:
    audit = show_header(dataset)
    if "labels_view" in st.session_state:  # the tabs' own state is lost on another page
        st.session_state.setdefault("labels_tab", st.session_state["labels_view"])
    tabs = st.tabs(list(VIEWS), key="labels_tab", on_change="rerun")
    for tab, (name, show) in zip(tabs, VIEWS.items(), strict=True):
        if tab.open:
            st.session_state["labels_view"] = name
            with tab:
                show(audit)

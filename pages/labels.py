"""Open a data set, see what is wrong with its labels, and what a loss makes of them."""

import streamlit as st

from yolo_viz.datasets.figures.audit_report import STYLE
from yolo_viz.ui.dataset_picker import pick_dataset
from yolo_viz.ui.labels import export_view, finding_views, loss_views, review_view
from yolo_viz.ui.labels.header import show_header

# Each tab's name in the visitor's choices, its title, and what shows an Audit in it.
VIEWS = {
    "summary": ("Summary", finding_views.show_summary),
    "findings": ("Findings", finding_views.show_findings),
    "gallery": ("Gallery", finding_views.show_gallery),
    "round-trip": ("Round trip", loss_views.show_round_trip),
    "plots": ("Plots", loss_views.show_plots),
    "anchors": ("Anchors", loss_views.show_anchors),
    "review": ("Review", review_view.show_review),
    "export": ("Export", export_view.show_export),
}

st.html(f"<style>{STYLE}</style>")
dataset = pick_dataset("labels")
if dataset is not None:
    audit = show_header(dataset)
    if st.session_state.get("labels_view") in VIEWS:  # the tabs' own state is lost on another page
        st.session_state.setdefault("labels_tab", VIEWS[st.session_state["labels_view"]][0])
    tabs = st.tabs([title for title, _ in VIEWS.values()], key="labels_tab", on_change="rerun")
    for tab, (name, (_, show)) in zip(tabs, VIEWS.items(), strict=True):
        if tab.open:
            st.session_state["labels_view"] = name
            with tab:
                show(audit)

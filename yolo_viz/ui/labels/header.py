"""The top of the Labels page: the loss that every tab speaks of, the headline figures, and actions."""

import threading
from dataclasses import replace
from typing import Any

import streamlit as st
from cachetools import LRUCache, cached

from yolo_viz import limits
from yolo_viz.datasets import Audit, Dataset
from yolo_viz.datasets.anchors import FittedAnchors, fit_anchors
from yolo_viz.datasets.figures.audit_report import audit_report
from yolo_viz.datasets.figures.dataset_plots import INPUT_SIDES
from yolo_viz.datasets.loss_setup import LossSetup
from yolo_viz.datasets.remembering import remembered
from yolo_viz.families import FAMILIES
from yolo_viz.geometry import RESIZES
from yolo_viz.runtime.paths import APP_ROOT
from yolo_viz.ui.labels.downloads import download_button

_BARE_GRID = "A cell learns one object, the first listed. Later boxes with their centres in it are lost."
_ON_A_PHONE = """<style>@media (max-width: 640px) { .st-key-labels_figures { gap: 0 12px }
  .st-key-labels_figures [data-testid="stMetricValue"] { font-size: 1.25rem }
  .st-key-labels_figures [data-testid="stMetricLabel"] p { font-size: 12px } }</style>"""
_KEPT: dict[str, Any] = {"persist_state": "session"}
_audit = cached(LRUCache(4), lock=threading.Lock())(Audit)  # few, because an audit keeps its set in memory
_fit = remembered(100)(fit_anchors)


def show_header(dataset: Dataset) -> Audit:
    st.html(_ON_A_PHONE)
    row = st.container(horizontal=True, vertical_alignment="bottom", horizontal_alignment="distribute")
    figures = row.container(horizontal=True, gap="medium", width="content", key="labels_figures")
    with row.container(horizontal=True, vertical_alignment="bottom", width="content"):
        audit = _audit(dataset, _choose_setup(dataset))
        download_button(
            "Report", lambda: audit_report(audit).encode(), "labels-report.html", "text/html", "labels_report"
        )
        if st.button("Train on this set", type="primary", disabled=not len(dataset.boxes)):
            st.session_state["train_data"] = "dataset"
            if not audit.setup.is_bare_grid:
                st.session_state["train_loss_asked"] = audit.setup.loss
            st.switch_page(APP_ROOT / "pages" / "train.py")
    setup, share = audit.setup, audit.lost_boxes / max(len(dataset.boxes), 1)
    figures.metric("Images", f"{len(dataset.keys):,}", width="content")
    figures.metric("Usable boxes", f"{len(dataset.boxes):,}", width="content")
    figures.metric("Classes", f"{len(dataset.classes):,}", width="content")
    figures.metric("Faults", f"{audit.faults:,}", width="content")
    figures.metric(
        f"Lost on {setup.grid}x{setup.grid}" if setup.grid else f"Lost at {setup.side} px",
        f"{audit.lost_boxes:,} ({share:.1%})",
        help=f"Lost {setup.title}. " + (audit.lost_reason or _BARE_GRID) * bool(audit.lost_boxes),
        width="content",
    )
    return audit


def fitted_anchors(dataset: Dataset, setup: LossSetup) -> FittedAnchors:
    with st.spinner("Fitting anchors"):
        return _fit(dataset, setup.side, setup.resize, None, setup.loss)


def chosen_setup(family: str) -> LossSetup:
    """What the visitor last chose for this family, whether or not it is the one that the page shows."""
    state, usual = st.session_state, LossSetup.of(family)
    sides = {
        name: state.get(f"labels_switch/{family}/{name}", side)
        for name, side in usual.settings.switch_sides.items()
    }
    grid = state.get("labels_grid", usual.grid) if usual.grid else None
    return LossSetup.of(
        family, state.get(f"labels_side/{family}"), state.get(f"labels_resize/{family}"), grid, sides
    )


def _choose_setup(dataset: Dataset) -> LossSetup:
    name = st.selectbox(
        "Loss",
        list(FAMILIES),
        format_func=lambda name: FAMILIES[name].title,
        key="labels_family",
        width=170,
        **_KEPT,
    )
    family, usual = FAMILIES[name], LossSetup.of(name)
    if usual.grid:
        st.number_input("Grid", 1, limits.GRID, usual.grid, key="labels_grid", width=130, **_KEPT)
    else:
        sides = sorted({*INPUT_SIDES, usual.side})
        st.selectbox(
            "Input, px", sides, sides.index(usual.side), key=f"labels_side/{name}", width=130, **_KEPT
        )
    setup = chosen_setup(name)
    can_fit = family.has_anchors and not dataset.box_crowd.all()
    if can_fit and st.session_state.get("labels_fit_anchors"):
        setup = replace(setup, anchors=fitted_anchors(dataset, setup).settings.anchors)
    # Its label says what is folded away, since that changes which boxes are lost.
    changes = [
        setup.resize.capitalize(),
        *(side for _, side in setup.switches),
        *["fitted"] * bool(setup.anchors),
    ]
    with st.popover(", ".join(changes), key="labels_more"):
        st.segmented_control(
            "Resize",
            list(RESIZES),
            default=usual.resize,
            required=True,
            format_func=str.capitalize,
            key=f"labels_resize/{name}",
            **_KEPT,
        )
        if can_fit:
            st.toggle("Anchors fitted to this set", key="labels_fit_anchors", **_KEPT)
        for switch, side in usual.settings.switch_sides.items():
            title, choices = family.switches[switch].title, family.switches[switch].sides
            texts = {one: f"{one}: {does}" for one, does in choices.items()}
            key = f"labels_switch/{name}/{switch}"
            st.selectbox(title, list(texts), list(texts).index(side), texts.__getitem__, key, **_KEPT)
    return setup

"""The tabs about what a loss makes of a set: the round trip, the plots, and fitted anchors."""

from dataclasses import replace

import streamlit as st

from yolo_viz.datasets import Audit, Dataset
from yolo_viz.datasets.anchors import DEFAULT_LOSS, FittedAnchors
from yolo_viz.datasets.figures.dataset_pictures import round_trip_pair
from yolo_viz.datasets.figures.dataset_plots import box_sizes, dataset_plots
from yolo_viz.datasets.findings import counted
from yolo_viz.datasets.loss_setup import LossSetup
from yolo_viz.datasets.lost_boxes import lost_boxes
from yolo_viz.datasets.remembering import remembered
from yolo_viz.families import LOSSES
from yolo_viz.ui.labels.controls import board_button, open_image, turn_pages
from yolo_viz.ui.labels.header import chosen_setup, fitted_anchors
from yolo_viz.ui.widgets import plain


def show_round_trip(audit: Audit) -> None:
    dataset, settings = audit.dataset, audit.setup.settings
    if not _has_boxes(dataset):
        return
    grids, (order, losing) = settings.family.grids(settings), _most_lost_first(dataset, audit.setup)
    with st.container(horizontal=True, vertical_alignment="center"):
        shown = turn_pages(dataset, order, 1, "labels_trip")
        scale = len(grids) > 1 and st.selectbox(
            "Scale",
            range(len(grids)),
            format_func=lambda scale: f"Stride {settings.strides[scale]}",
            key=f"labels_scale/{settings.loss}",
            persist_state="session",
            label_visibility="collapsed",
            width=140,
        )
    for index in shown:
        st.html(round_trip_pair(audit, index, grids[scale]))
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(plain(dataset.keys[index]), width="content")
            board_button(audit, index, "labels_trip_board")
    where = f", in {counted(losing, 'image')}, which come first. {audit.lost_reason}" if losing else "."
    st.caption(f"Dots are centres. {counted(audit.lost_boxes, 'box', 'es')} lost {audit.setup.title}{where}")


@remembered(16)
def _most_lost_first(dataset: Dataset, setup: LossSetup) -> tuple[list[int], int]:
    """Every image, in that order; and how many lose any box."""
    losing = dataset.images_holding(lost_boxes(dataset, setup).mask)
    return list(dict.fromkeys([*losing, *range(len(dataset.keys))])), len(losing)


def show_plots(audit: Audit) -> None:
    if _has_boxes(audit.dataset):
        with st.spinner("Counting"):
            plots = dataset_plots(audit.dataset, audit.setup)
        st.html(plots)


def show_anchors(audit: Audit) -> None:
    dataset, setup, chosen = audit.dataset, audit.setup, audit.setup.settings.family
    if not _has_boxes(dataset):
        return
    if not chosen.has_anchors:
        setup = chosen_setup(LOSSES[DEFAULT_LOSS].name)
    fitted = fitted_anchors(dataset, setup)
    setup, family = replace(setup, anchors=fitted.settings.anchors), fitted.settings.family
    plot, words = st.columns([6, 5], gap="large")
    plot.html(f'<div class="yvs-tall">{box_sizes(dataset, setup)}</div>')
    with words:
        if family is not chosen:
            st.caption(f"{chosen.title} has no anchors, so these are for {family.title}.")
        _show_scores(fitted, setup)
        uses = "Counts lost boxes with them, and opens them on the board. Training fits its own to this set."
        choices = {"labels_family": family.name, "labels_fit_anchors": True, "train_anchors_for": setup.loss}
        if st.button(
            "Use these anchors", type="primary", help=uses, on_click=st.session_state.update, args=[choices]
        ):
            open_image(dataset, int(dataset.box_images[0]), setup)


def _show_scores(fitted: FittedAnchors, setup: LossSetup) -> None:
    settings, score, default = fitted
    with st.container(horizontal=True, gap="medium"):
        st.metric(
            "Best possible recall",
            f"{score.best_possible_recall:.1%}",
            f"{default.best_possible_recall:.1%} with the default anchors",
            delta_color="off",
            delta_arrow="off",
            help=f"The share of boxes that some anchor fits, by the test of {settings.family.title}. "
            "Boxes lost to shared cells come on top of this.",
        )
        st.metric(
            "Mean IoU with the best anchor",
            f"{score.mean_iou:.2f}",
            f"{default.mean_iou:.2f} with the default anchors",
            delta_color="off",
            delta_arrow="off",
        )
    lines = [
        f"stride {stride}: " + ",  ".join(f"{width:g},{height:g}" for width, height in scale)
        for stride, scale in zip(settings.strides, settings.anchors, strict=True)
    ]
    st.code("\n".join(lines), language=None)
    st.caption(f"Width and height in pixels of a {setup.side} px input ({setup.resize}), by k-means.")


def _has_boxes(dataset: Dataset) -> bool:
    if dataset.box_crowd.all():
        st.info("This set has no usable boxes. The findings say why.")
    return not dataset.box_crowd.all()

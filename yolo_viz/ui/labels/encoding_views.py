"""The tabs about what encoding does to a set: the round trip, the plots, and fitted anchors."""

import streamlit as st

from yolo_viz.datasets import Audit, Dataset
from yolo_viz.datasets.anchors import FittedAnchors, fit_anchors
from yolo_viz.datasets.audit import counted
from yolo_viz.datasets.figures.dataset_pictures import round_trip_pair
from yolo_viz.datasets.figures.dataset_plots import dataset_plots, sizes
from yolo_viz.datasets.remembering import remembered
from yolo_viz.datasets.scenes import v4_scene
from yolo_viz.datasets.targets import INPUT_SIDES, STRIDES, Target, lost_boxes
from yolo_viz.families.catalogue import V4
from yolo_viz.geometry import RESIZES
from yolo_viz.ui.board import open_on_board
from yolo_viz.ui.labels.controls import accept_anchors, board_buttons, current_target, turn_pages
from yolo_viz.ui.labels.header import LOST
from yolo_viz.ui.widgets import input_errors_shown, plain, show_figure

_fitted = remembered(100)(fit_anchors)


def show_round_trip(audit: Audit) -> None:
    dataset = audit.dataset
    if not _has_boxes(dataset):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        target = _choose_input(audit)
        scale = st.selectbox(
            "Target",
            (0, *STRIDES),
            format_func=lambda stride: f"YOLOv4 stride {stride}" if stride else "YOLOv1",
            key="labels_scale",
            persist_state="session",
            label_visibility="collapsed",
            width=180,
        )
        target = target._replace(stride=scale or None)
        lost, order, losing = _most_lost_first(dataset, target)
        shown = turn_pages(dataset, order, 1, "labels_trip")
    for index in shown:
        st.html(round_trip_pair(dataset, index, target))
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(plain(dataset.keys[index]), width="content")
            board_buttons(audit, index, "labels_trip")
    st.caption(
        f"{target.title}: {counted(lost, 'box', 'es')} lost in {counted(losing, 'image')}, which come first. "
        f"Dots are centres. {LOST}"
    )


@remembered(16)
def _most_lost_first(dataset: Dataset, target: Target) -> tuple[int, list[int], int]:
    """How many boxes are lost; every image, in that order; and how many images lose any."""
    lost = lost_boxes(dataset, target)
    losing = dataset.images_holding(lost)
    return int(lost.sum()), list(dict.fromkeys([*losing, *range(len(dataset.keys))])), len(losing)


def show_plots(audit: Audit) -> None:
    if not _has_boxes(audit.dataset):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        target = _choose_input(audit)
    plots = dataset_plots(audit.dataset, target)
    for number, column in enumerate([*st.columns(3), *st.columns([1, 2])]):
        with column:
            with st.spinner("Counting"):
                plot = next(plots)
            show_figure(plot, f"labels_plot_{number}")


def show_anchors(audit: Audit) -> None:
    dataset = audit.dataset
    if not _has_boxes(dataset):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        target = _choose_input(audit)
    with st.spinner("Fitting anchors"):
        fitted = _fitted(dataset, target.side, target.resize)
    plot, words = st.columns([6, 5], gap="large")
    with plot:
        show_figure(sizes(dataset, target, fitted.settings), "labels_anchors")
    with words:
        _show_scores(fitted)
        uses = "Opens them on the Anchors board. The next training fits them again, to its own input size."
        if st.button("Use these anchors", type="primary", help=uses):
            accept_anchors(dataset, target, fitted.settings)
            with input_errors_shown():
                image = dataset.image(int(dataset.box_images[0]))
                open_on_board(v4_scene(dataset, image, target, fitted.settings))


def _show_scores(fitted: FittedAnchors) -> None:
    settings, score, default = fitted
    with st.container(horizontal=True, gap="medium"):
        st.metric(
            "Best possible recall",
            f"{score.best_possible_recall:.1%}",
            f"{default.best_possible_recall:.1%} with the default anchors",
            delta_color="off",
            delta_arrow="off",
            help=f"The share of boxes that an anchor overlaps with IoU {settings.liable_threshold} or more, "
            "centre on centre. Boxes lost to shared cells come on top of this.",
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
    st.caption(f"Width and height in pixels of a {settings.width} px input, by k-means on IoU.")


def _choose_input(audit: Audit) -> Target:
    st.segmented_control(
        "Resize",
        list(RESIZES),
        default="stretch",
        required=True,
        format_func=str.capitalize,
        key="labels_resize",
        persist_state="session",
        label_visibility="collapsed",
    )
    st.selectbox(
        "Input side",
        INPUT_SIDES,
        index=INPUT_SIDES.index(V4.side),
        format_func=lambda side: f"to {side} px",
        key="labels_side",
        persist_state="session",
        label_visibility="collapsed",
        width=130,
    )
    return current_target(audit)


def _has_boxes(dataset: Dataset) -> bool:
    if not len(dataset.boxes):
        st.info("This set has no usable boxes. The findings say why.")
    return bool(len(dataset.boxes))

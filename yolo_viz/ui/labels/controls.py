"""Controls that several tabs of the Labels page share."""

import math
from collections.abc import Sequence

import streamlit as st

from yolo_viz.datasets import Audit, Dataset
from yolo_viz.datasets.audit import counted
from yolo_viz.datasets.scenes import v1_scene, v4_scene
from yolo_viz.datasets.targets import Target
from yolo_viz.families.catalogue import V4
from yolo_viz.families.settings import LossSettings
from yolo_viz.ui.board import open_on_board
from yolo_viz.ui.widgets import input_errors_shown


def current_target(audit: Audit) -> Target:
    state = st.session_state
    return Target(audit.grid, state.get("labels_resize") or "stretch", state.get("labels_side") or V4.side)


def accept_anchors(dataset: Dataset, target: Target, anchors: LossSettings) -> None:
    """They go with this set's images at this input. The Train page fits its own, for its own input."""
    st.session_state.update(
        labels_fitted=(_input_of(dataset, target), anchors), train_anchors_for=anchors.loss
    )


def _input_of(dataset: Dataset, target: Target) -> tuple[object, ...]:
    return dataset.source, dataset.copy, target.side, target.resize


def board_buttons(audit: Audit, index: int, key: str) -> None:
    with st.container(horizontal=True, gap="small"):
        pressed = [
            st.button(f"{name} board", key=f"{key}_{name}", type="tertiary", icon=":material/open_in_new:")
            for name in ("Loss", "Anchors")
        ]
    if any(pressed):
        dataset, image, target = audit.dataset, audit.dataset.image(index), current_target(audit)
        fitted_to, fitted = st.session_state.get("labels_fitted", (None, None))
        anchors = fitted if fitted_to == _input_of(dataset, target) else None
        with input_errors_shown():
            open_on_board(
                v1_scene(dataset, image, target) if pressed[0] else v4_scene(dataset, image, target, anchors)
            )


def search(placeholder: str, key: str) -> str:
    typed = st.text_input(
        placeholder,
        placeholder=placeholder,
        key=key,
        persist_state="session",
        label_visibility="collapsed",
        width=240,
    )
    return typed.strip().lower()


def turn_pages(dataset: Dataset, images: Sequence[int], on_a_page: int, key: str) -> Sequence[int]:
    """A search by file name and a pager; returns the images on the current page."""
    if text := search("Search by file name", "labels_image_search"):
        images = [index for index in images if text in dataset.keys[index].lower()]
    st.caption(counted(len(images), "image"))
    pages = max(math.ceil(len(images) / on_a_page), 1)
    page = st.pagination(pages, key=f"{key}_{hash((text, pages))}", persist_state="session", width=360)
    return images[(page - 1) * on_a_page : page * on_a_page]

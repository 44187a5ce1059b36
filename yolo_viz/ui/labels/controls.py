"""Controls that several tabs of the Labels page share."""

import math
from collections.abc import Sequence

import streamlit as st

from yolo_viz.datasets import Audit, Dataset
from yolo_viz.datasets.findings import counted
from yolo_viz.datasets.loss_setup import LossSetup
from yolo_viz.datasets.scenes import image_scene
from yolo_viz.ui.board import open_on_board
from yolo_viz.ui.widgets import input_errors_shown


def board_button(audit: Audit, index: int, key: str, box: int | None = None) -> None:
    """Opens the image under the page's loss, at `box` or else at its first lost box."""
    if st.button("Open on the board", key=key, type="tertiary", icon=":material/open_in_new:"):
        lost = audit.lost[audit.dataset.starts[index] : audit.dataset.starts[index + 1]]
        open_image(
            audit.dataset, index, audit.setup, int(lost.argmax()) if box is None and lost.any() else box
        )


def open_image(dataset: Dataset, index: int, setup: LossSetup, box: int | None = None) -> None:
    image = dataset.image(index)
    chosen = None if box is None or image.crowd[box] else box - int(image.crowd[:box].sum())
    with input_errors_shown():
        open_on_board(image_scene(dataset, image, setup), source=image.key, chosen=chosen)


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

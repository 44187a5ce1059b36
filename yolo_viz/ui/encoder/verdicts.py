"""Show a diagnosis: the verdict, and the maps beside the picture."""

from collections.abc import Callable
from itertools import islice

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from yolo_viz.checks.encoder.diagnosis import Diagnosis
from yolo_viz.checks.encoder.differences import channel_pages, comparison_rows, decoded_marks
from yolo_viz.ui.board import show_panels
from yolo_viz.ui.encoder.scenes import offer_scene
from yolo_viz.ui.widgets import plain

_CELLS_LISTED = 200


def show_verdict(
    diagnosis: Diagnosis, opening: str = "", alert: Callable[[str], object] | None = None
) -> None:
    sentences = [diagnosis.verdict, *diagnosis.clues]
    if diagnosis.unseen:
        sentences.append(f"This scene cannot show {', '.join(diagnosis.unseen)}.")
    fixes = [f"  \nRight for {code}: `{formula}`" for code, formula in diagnosis.fixes.items()]
    alert = alert or (st.success if diagnosis.correct else st.error)
    with st.container(horizontal=True, vertical_alignment="center"):
        alert(opening + plain(" ".join(sentences)) + "".join(fixes))
        if diagnosis.better_scene:
            offer_scene(diagnosis.better_scene, "Download a scene that can", "encoder_better_scene")


def show_comparison(diagnosis: Diagnosis, whose: str, bar: DeltaGenerator) -> None:
    pages = channel_pages(diagnosis)
    page = bar.selectbox(
        "Channels",
        [None, *range(len(pages))],
        format_func=lambda page: "Channels: overview" if page is None else pages[page],
        placeholder="Channels: overview",
        label_visibility="collapsed",
        width=200,
    )
    rows = comparison_rows(diagnosis, whose, page)
    show_panels(diagnosis.setup.scene, rows, decoded_marks(diagnosis), "encoder_maps")
    st.caption(
        "Solid boxes are the scene's. Dashed boxes are decoded from the tensor, in red where they are wrong."
    )
    if diagnosis.differs.any():
        listing = st.expander("The values that differ", key="encoder_values", on_change="rerun")
        if listing.open:
            listing.dataframe(_differences(diagnosis), hide_index=True, width="content")


def _differences(diagnosis: Diagnosis) -> list[dict[str, object]]:
    return [
        {"row": cell["row"], "column": cell["column"], "channel": name, "found": float(found), "right": right}
        for cell in islice(diagnosis.differing_cells, _CELLS_LISTED)
        for name, found, right in zip(cell["channels"], cell["found"], cell["expected"], strict=True)
    ]

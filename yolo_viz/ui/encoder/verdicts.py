"""Show a diagnosis: the verdict, and the maps beside the picture."""

from collections.abc import Callable
from itertools import islice

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from yolo_viz.checks.encoder.diagnosis import PLACE, Diagnosis
from yolo_viz.checks.encoder.differences import (
    channel_pages,
    comparison_rows,
    decoded_marks,
    differences_by_scale,
    picture_of,
)
from yolo_viz.plots.panels import Row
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
    alert = alert or (st.success if diagnosis.correct else st.error if diagnosis.judged else st.warning)
    with st.container(horizontal=True, vertical_alignment="center"):
        alert(opening + plain(" ".join(sentences)) + "".join(fixes))
        if diagnosis.better_scene:
            offer_scene(diagnosis.better_scene, "Download a scene that can", "encoder_better_scene")


def show_comparison(diagnosis: Diagnosis, whose: str | None) -> None:
    """With no `whose`, the tensor is our own and there is nothing to compare it with."""
    maps, bar = st.container(), st.container(horizontal=True, vertical_alignment="center")
    scale = _pick_scale(diagnosis, bar)
    pages = channel_pages(diagnosis)
    page = bar.selectbox(
        "Channels",
        [None, *range(len(pages))],
        format_func=lambda page: "Channels: overview" if page is None else pages[page],
        placeholder="Channels: overview",
        label_visibility="collapsed",
        width=200,
    )
    rows = comparison_rows(diagnosis, whose or "", page, scale)
    scene, lines = picture_of(diagnosis, scale)
    marks = lines + decoded_marks(diagnosis) if whose else lines
    with maps.container(key="encoder_lined" if lines else None):
        show_panels(scene, rows if whose else _in_two_rows(rows[1]), marks, "encoder_maps")
    if whose:
        bar.caption(
            "Solid boxes are the scene's. Dashed ones are decoded from the tensor, in red where wrong."
        )
    if diagnosis.differs.any():
        listing = st.expander("The values that differ", key="encoder_values", on_change="rerun")
        if listing.open:
            listing.dataframe(_differences(diagnosis), hide_index=True, width="content")


def _in_two_rows(row: Row) -> list[Row]:
    half = (len(row.items) + 1) // 2
    return [Row(row.title, row.items[:half]), Row("", row.items[half:])]


def _pick_scale(diagnosis: Diagnosis, bar: DeltaGenerator) -> int:
    """It opens on the scale with the most differences."""
    counts, strides = differences_by_scale(diagnosis), diagnosis.layout.strides
    if len(counts) == 1:
        return 0
    labels = [f"Stride {stride}" + " ≠" * bool(count) for stride, count in zip(strides, counts, strict=True)]
    return bar.selectbox(
        "Scale",
        range(len(counts)),
        counts.index(max(counts)),
        labels.__getitem__,
        label_visibility="collapsed",
        width=140,
    )


def _differences(diagnosis: Diagnosis) -> list[dict[str, object]]:
    return [
        {axis: cell[axis] for axis in PLACE if axis in cell}
        | {"channel": name, "found": float(found), "right": right}
        for cell in islice(diagnosis.differing_cells, _CELLS_LISTED)
        for name, found, right in zip(cell["channels"], cell["found"], cell["expected"], strict=True)
    ]

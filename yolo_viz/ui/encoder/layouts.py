"""Pick a preset, declare a layout, or take one that fits the tensor."""

import json
import re
from itertools import cycle
from typing import Any, get_args

import streamlit as st

from yolo_viz import limits
from yolo_viz.checks.encoder.fitting import LayoutFit
from yolo_viz.layouts.layout import PRESETS, Block, CentreUnit, Layout, SizeUnit, as_layout
from yolo_viz.ui.widgets import input_errors_shown, plain

_OWN = "My own layout"
_FORM_WIDTH = 640
_UNITS = {
    "cell": "cell: in cells, x and y within the cell",
    "image": "image: a fraction of the image",
    "pixels": "pixels",
    "offset-image": "offset-image: within the cell, over the image size",
    "grid": "grid: in cells, from the image's corner",
    "sqrt-image": "sqrt-image: the root of that fraction",
    "log-anchor": "log-anchor: ln(size / anchor)",
}
_FRAMINGS = {False: "Stretched", True: "Letterboxed, centred", "top-left": "Letterboxed, at the top left"}
_SWITCHES = {
    "columns_first": "Indexed [column, row]",
    "channels_first": "Channels come before the grid's axes",
    "shared_slots": "A second box may hold a second object",
    "one_based": "Corners may be counted from 1",
}


def pick_layout() -> Layout:
    if "encoder_layout" not in st.session_state:
        _use(*next(iter(PRESETS.items())))
    name, layout = st.session_state["encoder_layout"]
    st.session_state["encoder_preset"] = name
    st.markdown("**Layout**", width="content")
    st.selectbox(
        "Layout",
        [*PRESETS, *([_OWN] if name == _OWN else [])],
        key="encoder_preset",
        on_change=_use_preset,
        label_visibility="collapsed",
        width=250,
    )
    with st.popover("Edit layout"):
        _layout_form(layout)
        st.caption("As a file for `yolo-viz check --layout`:")
        st.code(json.dumps(layout.to_fields()), "json", wrap_lines=True, width=_FORM_WIDTH)
    return layout


def offer_layouts(fits: list[LayoutFit]) -> None:
    if not fits:
        st.caption("No layout fits this tensor and scene, and no preset does with known mistakes.")
    for index, found in enumerate(fits):
        with st.container(horizontal=True, vertical_alignment="center"):
            layout = found.layout.replace(batch_index=None)
            preset = found.preset if found.preset and PRESETS[found.preset] == layout else _OWN
            st.button("Use", f"encoder_use_{index}", on_click=_use, args=(preset, layout))
            st.markdown(plain(found))


def _use(name: str, layout: Layout) -> None:
    st.session_state["encoder_layout"] = name, layout


def _use_preset() -> None:
    if (name := st.session_state["encoder_preset"]) in PRESETS:
        _use(name, PRESETS[name])


def _scales_text(layout: Layout) -> str:
    anchors = [" ".join(f"{w:g},{h:g}" for w, h in scale) for scale in layout.anchors] or [""]
    return "\n".join(f"{stride}: {sizes}" for stride, sizes in zip(layout.strides, anchors, strict=False))


def _scales_from(text: str) -> dict[str, Any]:
    lines = [words for line in text.splitlines() if (words := re.findall(r"[^\s,:;()\[\]]+", line))]
    anchors = [[line[start : start + 2] for start in range(1, len(line), 2)] for line in lines]
    return {"strides": [line[0] for line in lines], "anchors": anchors if any(anchors) else []}


def _layout_form(layout: Layout) -> None:
    with st.form("encoder_layout_form", border=False, width=_FORM_WIDTH):
        blocks = ", ".join(get_args(Block))
        channels = st.text_input(f"Channels in order: {blocks}", " ".join(layout.channels), 2000)
        fields: dict[str, Any] = layout.to_fields() | {"channels": channels.replace(",", " ").split()}
        left, right = st.columns(2)
        for column, field, label, unit in (
            (left, "xy", "x and y", CentreUnit),
            (right, "wh", "w and h", SizeUnit),
        ):
            units = get_args(unit)
            fields[field] = column.selectbox(
                label, units, units.index(getattr(layout, field)), lambda unit: _UNITS.get(unit, unit)
            )
        width, height = layout.input_size or (None, None)
        sides = [
            column.number_input(f"Input {label}", 1, limits.IMAGE_SIDE, side, placeholder="not resized")
            for column, label, side in ((left, "width", width), (right, "height", height))
        ]
        fields["input_size"] = [side or max(filter(None, sides)) for side in sides] if any(sides) else None
        framings = list(_FRAMINGS)
        fields["letterbox"] = left.selectbox(
            "The image is", framings, framings.index(layout.letterbox), _FRAMINGS.__getitem__
        )
        scales = right.text_area(
            "A line a scale: its stride, then its anchors in pixels",
            _scales_text(layout),
            max_chars=2000,
            placeholder="none: one S x S grid",
        )
        fields |= _scales_from(scales)
        for column, (field, label) in zip(cycle([left, right]), _SWITCHES.items()):
            fields[field] = column.checkbox(label, getattr(layout, field))
        if st.form_submit_button("Apply", type="primary"):
            with input_errors_shown():
                _use(_OWN, as_layout(fields))
                st.rerun()

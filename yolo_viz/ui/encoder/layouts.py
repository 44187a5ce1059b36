"""Pick a preset, declare a layout, or take one that fits the tensor."""

import json
from typing import Any, get_args

import streamlit as st

from yolo_viz import limits
from yolo_viz.encoding.fitting import fit_layouts
from yolo_viz.encoding.layout import PRESETS, Block, CentreUnit, Layout, SizeUnit, as_layout
from yolo_viz.scene import Scene
from yolo_viz.ui.widgets import input_errors_shown, plain

_OWN = "My own layout"
_UNITS = {
    "cell": "cell: counted in cells (x, y from the cell's corner)",
    "image": "image: a fraction of the image",
    "pixels": "pixels",
    "offset-image": "offset-image: from the cell's corner, as a fraction of the image",
    "sqrt-image": "sqrt-image: the root of a fraction of the image",
}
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
    st.selectbox(
        "Layout",
        [*PRESETS, *([_OWN] if name == _OWN else [])],
        key="encoder_preset",
        on_change=_use_preset,
        label_visibility="collapsed",
        width=230,
    )
    with st.popover("Edit layout"):
        _layout_form(layout)
        st.caption("As a file for `yolo-viz check --layout`:")
        st.code(json.dumps(layout.to_fields()), "json", wrap_lines=True, width=460)
    return layout


def offer_fitting_layouts(scene: Scene, tensor: Any, name: str, batch_index: int | None) -> None:
    with st.spinner("Trying layouts..."):
        fits = fit_layouts(scene, tensor, name, batch_index)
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


def _layout_form(layout: Layout) -> None:
    with st.form("encoder_layout_form", border=False, width=460):
        blocks = ", ".join(get_args(Block))
        channels = st.text_input(f"Channels in order: {blocks}", " ".join(layout.channels), 2000)
        fields = layout.to_fields() | {"channels": channels.replace(",", " ").split()}
        for field, label, unit in (("xy", "x and y", CentreUnit), ("wh", "w and h", SizeUnit)):
            units = get_args(unit)
            fields[field] = st.selectbox(label, units, units.index(fields[field]), _UNITS.__getitem__)
        sides = [
            column.number_input(
                f"Pixels of a resized {label}", 1, limits.IMAGE_SIDE, side, placeholder="not resized"
            )
            for column, label, side in zip(
                st.columns(2), ("width", "height"), layout.input_size or (None, None), strict=True
            )
        ]
        fields["input_size"] = [side or max(filter(None, sides)) for side in sides] if any(sides) else None
        fields |= {field: st.checkbox(label, getattr(layout, field)) for field, label in _SWITCHES.items()}
        if st.form_submit_button("Apply", type="primary"):
            with input_errors_shown():
                _use(_OWN, as_layout(fields))
                st.rerun()

"""Check someone's target tensor, or find a planted mistake."""

import streamlit as st

from yolo_viz.ui.encoder.exercise import run_exercise
from yolo_viz.ui.encoder.layouts import pick_layout
from yolo_viz.ui.encoder.own_tensor import check_upload, pick_tensor
from yolo_viz.ui.encoder.scenes import pick_scene
from yolo_viz.ui.encoder.style import use_compact_style
from yolo_viz.ui.encoder.verdicts import show_comparison
from yolo_viz.ui.widgets import input_errors_shown

JOBS = {"check": "Check my tensor", "exercise": "Find the mistake"}

use_compact_style()
page = st.container(key="encoder_page")
bar = page.container(horizontal=True, vertical_alignment="center")
job = bar.segmented_control(
    "Job",
    JOBS,
    default="check",
    required=True,
    format_func=JOBS.__getitem__,
    key="encoder_job",
    persist_state="session",
    label_visibility="collapsed",
)
is_check = job == "check"
if is_check:
    with bar:
        upload = pick_tensor()
# Someone with a tensor must say what it was made from. The exercise needs no setting up.
set_up = (page if is_check else bar.popover("Scene and layout")).container(
    horizontal=True, vertical_alignment="center", key="encoder_set_up"
)
scene_controls, layout_controls = (
    set_up.container(horizontal=True, vertical_alignment="center", width="content") for _ in range(2)
)
messages = page.container(key="encoder_messages")

with layout_controls:
    layout = pick_layout()
picked = diagnosis = None
with messages, input_errors_shown():
    picked = pick_scene(scene_controls, messages, layout)
    if picked and is_check:
        diagnosis = check_upload(picked, upload, layout, bar)
    elif picked:
        diagnosis = run_exercise(picked.scene, layout, bar)
if diagnosis is not None:
    with page:
        show_comparison(diagnosis, ("Yours" if upload else None) if is_check else "Planted")

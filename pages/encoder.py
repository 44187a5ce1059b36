"""Check someone's target tensor, or find a planted mistake."""

import streamlit as st

from yolo_viz.ui.encoder.exercise import run_exercise
from yolo_viz.ui.encoder.layouts import pick_layout
from yolo_viz.ui.encoder.own_tensor import check_upload, pick_tensor
from yolo_viz.ui.encoder.scenes import pick_scene
from yolo_viz.ui.encoder.style import use_compact_style
from yolo_viz.ui.encoder.verdicts import show_comparison
from yolo_viz.ui.widgets import input_errors_shown

use_compact_style()
page = st.container(key="encoder_page")
scene_bar = page.container(horizontal=True, vertical_alignment="center")
tensor_bar = page.container(horizontal=True, vertical_alignment="center")
messages = page.container(key="encoder_messages")

scene = diagnosis = None
with messages, input_errors_shown():
    scene = pick_scene(scene_bar, messages)
with scene_bar:
    layout = pick_layout()
with tensor_bar:
    upload = pick_tensor()

if scene:
    with messages, input_errors_shown():
        if upload:
            diagnosis = check_upload(scene, upload, layout, tensor_bar)
        else:
            diagnosis = run_exercise(scene, layout, tensor_bar)
if diagnosis is not None:
    with page:
        show_comparison(diagnosis, "Yours" if upload else "Planted", scene_bar)

"""The loss heatmaps of a run, at any of its snapshots."""

import streamlit as st

from yolo_viz.training.runs import Run
from yolo_viz.ui.board import open_on_board, show_board
from yolo_viz.ui.choices import remember_choices
from yolo_viz.ui.train import saved
from yolo_viz.ui.train.form import KEPT


def show_snapshots(run: Run) -> None:
    steps = run.snapshot_steps()
    if not steps:
        st.caption("The loss heatmaps appear here at the run's first snapshot.")
        return
    step, picture = steps[-1], 1
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        if len(steps) > 1:
            key = f"train_snapshot/{run.folder.name}"
            step = st.select_slider(
                "Step",
                steps,
                step,
                key=key,
                label_visibility="collapsed",
                format_func="step {:,}".format,
                **KEPT,
            )
        if len(pictures := range(1, len(saved.gallery(run).pictures) + 1)) > 1:
            key = f"train_picture/{run.folder.name}"
            picture = st.selectbox(
                "Picture",
                pictures,
                format_func="Picture {}".format,
                key=key,
                label_visibility="collapsed",
                width=130,
                **KEPT,
            )
        opened = st.button("Open on the board")
    remember_choices()
    scene = run.snapshot_scene(step, picture - 1)
    if opened:
        open_on_board(scene)
    show_board(scene, f"train_board_{run.folder.name}")

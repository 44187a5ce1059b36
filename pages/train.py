"""Train a detector, and watch it learn."""

from importlib.resources import files

import streamlit as st

from yolo_viz.plots.boxed_picture import STYLE
from yolo_viz.ui.train.pacing import one_at_a_time
from yolo_viz.ui.train.saved import training_queue
from yolo_viz.ui.train.starting import start_form
from yolo_viz.ui.train.watching import show_runs

with one_at_a_time():
    training_queue().warm_up()
    st.html(f"<style>{files('yolo_viz.ui.train').joinpath('style.css').read_text()}{STYLE}</style>")
    show_runs(start_form())

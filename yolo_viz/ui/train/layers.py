"""The layers of the network that is chosen, beside those of the run that is shown."""

from collections.abc import Sequence

import streamlit as st

from yolo_viz.families import LOSSES
from yolo_viz.networks.catalogue import NETWORKS, Layer, default_layers
from yolo_viz.training.queue import run_number
from yolo_viz.training.runs import Run
from yolo_viz.ui.train.tables import show_table
from yolo_viz.ui.widgets import plain


def show_layers(run: Run | None) -> None:
    chosen, trained = st.columns(2, gap="large")
    with chosen:
        name = st.session_state.train_network
        layers = default_layers(name, LOSSES[st.session_state.train_loss].name)
        _show(
            NETWORKS[name].title, f"{NETWORKS[name].summary} The data sets its input and last layer.", layers
        )
    if run and (plan := run.plan()):
        with trained:
            width, height = plan.input_size
            note = f"Takes {width} × {height} px. Data: {plain(plan.data_summary)}."
            _show(f"Run {run_number(run)}, as built", note, plan.layers)


def _show(title: str, note: str, layers: Sequence[Layer]) -> None:
    st.markdown(f"**{title}**: {sum(layer.parameters for layer in layers):,} parameters  \n:small[{note}]")
    rows = [
        (each.name, each.kind, " × ".join(map(str, each.shape)), f"{each.parameters:,}") for each in layers
    ]
    show_table(["Layer", "Kind", "Output", "Parameters"], rows, "layers")

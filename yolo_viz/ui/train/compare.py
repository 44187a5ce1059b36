"""Several runs on the same charts."""

from collections.abc import Sequence

import streamlit as st

from yolo_viz.training import curves as charts
from yolo_viz.training.differences import differences
from yolo_viz.training.queue import run_number
from yolo_viz.training.runs import Run
from yolo_viz.ui.choices import remember_choices
from yolo_viz.ui.train import saved
from yolo_viz.ui.train.form import KEPT
from yolo_viz.ui.train.live import show_chart
from yolo_viz.ui.train.status import duration
from yolo_viz.ui.train.tables import show_table

_CURVES = {"map50": "mAP@0.5", "map75": "mAP@0.75", "total": "total loss", "weight_decay": "weight decay"}
_THRESHOLD = 0.25


def show_comparison(runs: Sequence[Run]) -> None:
    if not runs:
        st.caption("Choose runs to compare, or press **nilboy against paper** to train two.")
        return
    compared = list(map(_compared, runs, charts.RUN_COLOURS, strict=False))
    curves, precision, confidence = st.columns([11, 9, 9], gap="medium")
    with curves:
        frame = st.container()
        names = list(dict.fromkeys([*_CURVES, *(name for run in compared for name in run.history)]))
        with st.container(horizontal=True):
            name = st.selectbox(
                "Curve",
                names,
                format_func=_curve_title,
                key="train_curve",
                label_visibility="collapsed",
                **KEPT,
            )
            along = st.selectbox(
                "Along",
                ["steps", "seconds"],
                format_func="by {}".format,
                key="train_along",
                label_visibility="collapsed",
                width=140,
                **KEPT,
            )
        with frame:
            show_chart(charts.comparison_chart(compared, name, _curve_title(name), along), "compared_curve")
    with precision:
        frame = st.container()
        classes = sorted(
            {curve.name for run in compared if run.evaluation for curve in run.evaluation.curves}
        )
        chosen = st.selectbox(
            "Class",
            classes,
            None,
            placeholder="Mean of all classes",
            key="train_class",
            **KEPT,
            label_visibility="collapsed",
        )
        with frame:
            show_chart(charts.precision_recall_chart(compared, chosen), "compared_precision")
    with confidence:
        show_chart(charts.confidence_chart(compared, right=True), "confidence_right")
        show_chart(charts.confidence_chart(compared, right=False), "confidence_wrong")
    header = [
        "Run",
        "Differs in",
        "State",
        "Steps",
        "Time",
        "mAP@0.5",
        "mAP@0.75",
        f"Recall at confidence {_THRESHOLD}",
        "Scored",
    ]
    show_table(header, map(_row, runs, compared, differences(runs), strict=True), "compared")
    remember_choices()


def _curve_title(name: str) -> str:
    return _CURVES.get(name, name)


def _compared(run: Run, colour: str) -> charts.Compared:
    steps = run.snapshot_steps()
    evaluation = run.snapshot(steps[-1]).evaluation if steps else None
    return charts.Compared(
        f"Run {run_number(run)}: {run.settings.loss}",
        colour,
        saved.history(run),
        evaluation,
        max(steps, default=0),
    )


def _row(run: Run, compared: charts.Compared, differs_in: str) -> list[object]:
    status, figures = saved.training_queue().status(run), [""] * 4
    if scored := compared.evaluation:
        scores = (scored.map50, scored.map75, charts.recall_at(scored, _THRESHOLD))
        basis = (
            f"at step {compared.scored_step:,}, on {scored.pictures:,} picture{'s' * (scored.pictures > 1)}"
        )
        figures = [*(f"{score:.3f}" for score in scores), basis]
    return [compared.name, differs_in, status.state, f"{status.step:,}", duration(status.seconds), *figures]

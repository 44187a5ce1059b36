"""One line that says where a run stands."""

import html

import streamlit as st

from yolo_viz.networks.catalogue import NETWORKS
from yolo_viz.training.queue import run_number
from yolo_viz.training.records import Status
from yolo_viz.training.runs import Run
from yolo_viz.training.settings import RunSettings
from yolo_viz.ui.train.saved import training_queue
from yolo_viz.ui.widgets import plain


def show_invitation(settings: RunSettings | None) -> None:
    summary = NETWORKS[settings.network].summary if settings else ""
    st.html(_strip("Press Start" if settings else "Choose what to train", [html.escape(summary)], 0))


def show_status(run: Run) -> None:
    queue = training_queue()
    status = queue.status(run)
    headline = _headline(status, queue.place(run))
    st.html(_strip(f"Run {run_number(run)}: {headline}", _facts(run.settings, status), status.progress))
    if status.fault:
        kept = (
            " Resume carries on from its last checkpoint."
            if run.can_resume() and run.checkpoint_file.exists()
            else ""
        )
        st.error(plain(status.message + kept))
    if status.device_advice:
        st.warning(status.device_advice)


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def _headline(status: Status, place: int | None) -> str:
    if status.state == "waiting":
        return f"waiting, number {place} in the queue" if place else "loading TensorFlow"
    if status.is_over:
        return status.state
    if place is None:
        return "stopping"
    return status.message[:1].lower() + status.message[1:] or "training"


def _facts(settings: RunSettings, status: Status) -> list[str]:
    facts = []
    if status.step:
        facts.append(f"step <b>{status.step:,}</b>" + (f" of {settings.steps:,}" if settings.steps else ""))
        left = status.seconds_left
        facts.append(
            f"<b>{duration(status.seconds)}</b>" if left is None else f"<b>{duration(left)}</b> left"
        )
    if status.map50 is not None:
        when = "" if status.map50_step == status.step else f" at step {status.map50_step or 0:,}"
        facts.append(f"mAP@0.5 <b>{status.map50:.3f}</b>{when}")
    if status.images_per_second and status.seconds > 0.2:  # a few steps are too short to time
        decimals = 1 if status.images_per_second < 10 else 0
        facts.append(f"<b>{status.images_per_second:,.{decimals}f}</b> images a second")
    return [*facts, html.escape(status.device), html.escape(status.left_out)]


def _strip(headline: str, facts: list[str], progress: float) -> str:
    """`facts` are HTML. One element, not a row of metrics: this is sent again at every refresh."""
    spans = "".join(f"<span>{fact}</span>" for fact in facts if fact)
    bar = f'<progress aria-label="Budget spent" value="{progress:.3f}"></progress>'
    return (
        f'<div class="train-status"><strong role="status">{html.escape(headline)}</strong>{spans}{bar}</div>'
    )

"""The visitor's runs: which to show, in which view, and how often to look again."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import streamlit as st

from yolo_viz.errors import InputError
from yolo_viz.runtime.launch import runs_folder
from yolo_viz.training.curves import RUN_COLOURS
from yolo_viz.training.runs import Run
from yolo_viz.training.settings import RunSettings
from yolo_viz.ui.train import actions, saved
from yolo_viz.ui.train.compare import show_comparison
from yolo_viz.ui.train.form import KEPT
from yolo_viz.ui.train.layers import show_layers
from yolo_viz.ui.train.live import show_live, show_scales
from yolo_viz.ui.train.snapshots import show_snapshots
from yolo_viz.ui.train.status import show_invitation, show_status
from yolo_viz.ui.visitor import visitor_id
from yolo_viz.ui.widgets import plain

_UNLABELLED: dict[str, Any] = {"label_visibility": "collapsed", **KEPT}
_LONG_RUN_SECONDS = 30


class Pulse(NamedTuple):
    """While this stays the same, only the status line and the moving charts are drawn again."""

    states: tuple[str, ...]
    period: float | None


def show_runs(chosen: RunSettings | None) -> None:
    """`chosen` is what Start would train. It is previewed until the visitor has a run."""
    runs = {run.folder.name: run for run in saved.training_queue().runs(visitor_id())}
    bar = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    if not runs:
        view = bar.segmented_control(
            "View", ["Live", "Layers"], default="Live", required=True, key="train_first_view", **_UNLABELLED
        )
        show_invitation(chosen)
        if view == "Layers":
            show_layers(None)
        elif chosen:
            st.fragment(show_live)(chosen, None)
        return
    with _unreadable_runs_shown():
        with bar:
            view, watched = _choose(runs)
            pulse = _pulse(watched)
            run = next((each for each in watched if not saved.training_queue().status(each).is_over), None)
            run = run or (watched[-1] if watched else None)
            actions.show_stop_or_resume(watched)
        about, notice = st.session_state.get("train_notice", ((), ""))
        if notice and any(each.folder.name in about for each in watched):
            st.info(plain(notice))
        if run:
            st.fragment(_show_status, run_every=pulse.period)(run, watched, pulse)
        moving = view in ("Live", "Scales", "Compare") and {"starting", "training"} & set(pulse.states)
        st.fragment(_show_view, run_every=pulse.period if moving else None)(view, watched)


def _choose(runs: dict[str, Run]) -> tuple[str, list[Run]]:
    """Only a choice that is gone is overwritten: after a restart, the browser alone knows the rest."""
    state, titles = st.session_state, {name: saved.title(run) for name, run in runs.items()}
    newest = next(iter(runs))
    if state.get("train_run", newest) not in runs:
        state.train_run = newest
    has_scales = saved.has_scales(runs[state.get("train_run", newest)])
    views = ["Live", *["Scales"] * has_scales, "Heatmaps", "Compare", "Layers"]
    if state.get("train_view", "Live") not in views:
        state.train_view = "Live"
    view = st.segmented_control("View", views, default="Live", required=True, key="train_view", **_UNLABELLED)
    st.space("stretch")
    if view == "Compare":
        if "train_compared" in state:
            state.train_compared = [name for name in state.train_compared if name in runs]
        names = st.multiselect(
            "Runs to compare",
            list(runs),
            list(runs)[1::-1],
            format_func=titles.__getitem__,
            key="train_compared",
            max_selections=len(RUN_COLOURS),
            width=700,
            wrap=False,
            select_all=False,
            **_UNLABELLED,
        )
        return view, [runs[name] for name in names]
    name = st.selectbox("Run", list(runs), 0, titles.__getitem__, "train_run", width=320, **_UNLABELLED)
    run = runs[name]
    actions.show_downloads(run)
    actions.show_delete(run)
    return view, [run]


def _pulse(runs: Sequence[Run]) -> Pulse:
    """Far back in the queue nothing changes soon, so a waiting class costs a few reruns a second."""
    queue, states, periods = saved.training_queue(), [], []
    for run in runs:
        status, place = queue.status(run), queue.place(run)
        states.append(status.state)
        if not status.is_over and place:
            periods.append(1.0 if place == 1 else 4.0 if place <= 8 else 10.0)
        elif not status.is_over:
            periods.append(0.5 if status.seconds < _LONG_RUN_SECONDS else 2.0)
    return Pulse(tuple(states), min(periods, default=None))


def _show_status(run: Run, watched: Sequence[Run], pulse: Pulse) -> None:
    with _unreadable_runs_shown():
        if _pulse(watched) != pulse:
            st.rerun()
        show_status(run)


def _show_view(view: str, runs: Sequence[Run]) -> None:
    views: dict[str, Callable[[], None]] = {
        "Live": lambda: show_live(runs[0].settings, runs[0]),
        "Scales": lambda: show_scales(runs[0]),
        "Heatmaps": lambda: show_snapshots(runs[0]),
        "Compare": lambda: show_comparison(runs),
        "Layers": lambda: show_layers(runs[0]),
    }
    with _unreadable_runs_shown():
        views[view]()


@contextmanager
def _unreadable_runs_shown() -> Iterator[None]:
    """A run may be damaged, from a later release, or deleted in another tab. Its path stays on the server."""
    try:
        yield
    except InputError as error:
        st.error(plain(str(error).replace(str(runs_folder() / "visitors" / visitor_id()), "run ")))
    except FileNotFoundError:
        st.error("This run's files are gone. It may have been deleted in another tab.")

"""The top of the page: the settings, their data, and the two ways to start."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import streamlit as st

from yolo_viz.datasets import Dataset
from yolo_viz.datasets.anchors import fit_anchors
from yolo_viz.errors import InputError
from yolo_viz.families.catalogue import LOSSES, V1
from yolo_viz.families.settings import ScaleAnchors
from yolo_viz.runtime.launch import data_folders
from yolo_viz.runtime.paths import ASSETS
from yolo_viz.training.curves import RUN_COLOURS
from yolo_viz.training.settings import NETWORKS, RunSettings, run_settings
from yolo_viz.ui.board import board_scene
from yolo_viz.ui.dataset_picker import pick_dataset
from yolo_viz.ui.train.form import choose_fields, wants_fitted_anchors
from yolo_viz.ui.train.saved import training_queue
from yolo_viz.ui.visitor import visitor_id
from yolo_viz.ui.widgets import input_errors_shown, plain

_fitted: WeakKeyDictionary[Dataset, tuple[ScaleAnchors, ...]] = WeakKeyDictionary()


def start_form() -> RunSettings | None:
    """Queues a run when asked to. Returns the settings as they stand, or None while their data is missing."""
    row = st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall")
    with row:
        fields = choose_fields()
    settings = None
    with input_errors_shown():
        if (source := _source(fields)) is not None:
            settings = run_settings(**fields, **source)
    with row:
        start = st.button("Start", type="primary", disabled=not settings, width=110)
        pair = st.button("nilboy against paper", disabled=not settings)
        if NETWORKS[fields["network"]].heavy:
            st.caption("This network wants a GPU.", width="content")
    if settings and start:
        _submit([settings], "Live")
    if settings and pair:
        _submit(_nilboy_and_paper(settings), "Compare")
    return settings


@contextmanager
def refusals_shown() -> Iterator[None]:
    """As a toast, which moves nothing and outlasts the page's next refresh."""
    try:
        yield
    except InputError as error:
        st.toast(plain(error), icon=":material/hourglass_top:", duration="long")


def _source(fields: dict[str, Any]) -> dict[str, Any] | None:
    if fields["data"] == "scene":
        scene = board_scene(LOSSES[fields["loss"]].name)
        if scene and not scene.boxes:
            raise InputError("The scene on the board has no boxes. Draw one there first.")
        return {"scene": scene.replace(prediction=None, edits=())} if scene else None
    if fields["data"] == "dataset":
        with st.container(key="train_picker"):
            dataset = pick_dataset("train_dataset")
        if not dataset:
            return None
        anchors = _anchors_for(dataset) if wants_fitted_anchors(fields) else None
        return {"dataset": str(dataset.source), "label_copy": dataset.copy, "anchors": anchors}
    return {}


def _anchors_for(dataset: Dataset) -> tuple[ScaleAnchors, ...]:
    """Fitted here: those of the Labels page may be for another set by now, or for a letterboxed square."""
    if dataset not in _fitted:
        _fitted[dataset] = fit_anchors(dataset).settings.anchors
    return _fitted[dataset]


def _nilboy_and_paper(settings: RunSettings) -> list[RunSettings]:
    """The same network, data, seed and budget under both losses, each with its own switches."""
    if V1.name not in NETWORKS[settings.network].families:
        shared = ("data", "scene", "dataset", "label_copy", "seed", "steps", "seconds")
        settings = run_settings(**{name: getattr(settings, name) for name in shared})
    weights = settings.weights if settings.family is V1 else {}
    losses = [name for name, family in LOSSES.items() if family is V1]
    return [settings.replace(loss=loss, weights=weights, switches={}, anchors=None) for loss in losses]


def _is_upload(dataset: str | None) -> bool:
    lasting = [ASSETS, *data_folders()]
    return dataset is not None and not any(map(Path(dataset).resolve().is_relative_to, lasting))


def _submit(settings: list[RunSettings], view: str) -> None:
    with refusals_shown():
        runs = training_queue().submit(visitor_id(), *settings, copy_data=_is_upload(settings[0].dataset))
        names = [run.folder.name for run in runs]
        st.session_state.update(train_run=names[-1], train_view=view)
        earlier = [] if view == "Compare" else st.session_state.get("train_compared", [])
        st.session_state.train_compared = [*earlier, *names][-len(RUN_COLOURS) :]

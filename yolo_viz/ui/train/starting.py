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
from yolo_viz.families import LOSSES
from yolo_viz.families.family import Anchors
from yolo_viz.networks.catalogue import NETWORKS
from yolo_viz.runtime.launch import data_folders
from yolo_viz.runtime.paths import APP_ROOT, ASSETS
from yolo_viz.training.curves import RUN_COLOURS
from yolo_viz.training.data import FRAME_SIDE
from yolo_viz.training.differences import described
from yolo_viz.training.queue_limits import QueueFull
from yolo_viz.training.settings import RunSettings, run_settings
from yolo_viz.training.splitting import UnusableSetError
from yolo_viz.ui.board import board_scene
from yolo_viz.ui.dataset_picker import pick_dataset
from yolo_viz.ui.train.form import choose_fields, wants_fitted_anchors
from yolo_viz.ui.train.saved import training_queue
from yolo_viz.ui.visitor import visitor_id
from yolo_viz.ui.widgets import input_errors_shown, plain

_PAIR = ("v1-nilboy", "v1-paper")
_fitted: WeakKeyDictionary[Dataset, dict[str, Anchors]] = WeakKeyDictionary()


def start_form() -> RunSettings | None:
    """Queues a run when asked to. Returns the settings as they stand, or None while they cannot be used."""
    row = st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall")
    with row:
        fields = choose_fields()
    settings = dataset = None
    with input_errors_shown():
        if fields["data"] == "dataset":
            with st.container(key="train_picker"):
                dataset = pick_dataset("train_dataset")
        if (source := _source(fields, dataset)) is not None:
            settings = run_settings(**fields, **source)
    with row:
        start = st.button("Start", type="primary", disabled=not settings, width=110)
        pair = st.button("nilboy against paper", disabled=not settings)
        if NETWORKS[fields["network"]].is_heavy:
            st.caption("This network wants a GPU.", width="content")
    if settings and start:
        _submit([settings], dataset, "Live")
    if settings and pair:
        both = _nilboy_and_paper(settings)
        _submit(both, dataset, "Compare", _overridden(settings, both[0]))
    return settings


@contextmanager
def refusals_shown() -> Iterator[None]:
    try:
        yield
    except QueueFull as error:  # a toast moves nothing, and outlasts the page's next refresh
        st.toast(plain(error), icon=":material/hourglass_top:", duration="long")
    except InputError as error:
        st.error(plain(error))
        if isinstance(error, UnusableSetError):
            st.page_link(APP_ROOT / "pages" / "labels.py", label="Open this set on the Labels page")


def _source(fields: dict[str, Any], dataset: Dataset | None) -> dict[str, Any] | None:
    if fields["data"] == "scene":
        scene = board_scene(LOSSES[fields["loss"]].name)
        if scene and not scene.boxes:
            raise InputError("The scene on the board has no boxes. Draw one there first.")
        return {"scene": scene.replace(prediction=None, edits=())} if scene else None
    if fields["data"] != "dataset":
        return {}
    if dataset is None:
        return None
    return {
        "dataset": str(dataset.source),
        "label_copy": dataset.copy,
        "label_encoding": dataset.encoding,
        "images_folder": dataset.images_folder and str(dataset.images_folder),
        "anchors": _anchors_for(dataset, fields["loss"]) if wants_fitted_anchors(fields) else None,
    }


def _anchors_for(dataset: Dataset, loss: str) -> Anchors:
    """Fitted here: those of the Labels page may be for another set by now, or for a letterboxed square."""
    known = _fitted.setdefault(dataset, {})
    if loss not in known:
        known[loss] = fit_anchors(dataset, FRAME_SIDE, loss=loss).settings.anchors
    return known[loss]


def _nilboy_and_paper(settings: RunSettings) -> list[RunSettings]:
    """The same network, data, seed and budget under both losses, each with its own switches."""
    family, fields = LOSSES[_PAIR[0]], dict(settings) | {"switches": None, "anchors": None}
    if settings.family is not family:
        fields["weights"] = None
    if family not in NETWORKS[settings.network].families:
        fields |= dict.fromkeys(["network", "optimiser", "rate", "weight_decay", "batch"])
    return [run_settings(**fields | {"loss": loss}) for loss in _PAIR]


def _overridden(chosen: RunSettings, taken: RunSettings) -> str:
    kept = [*described(taken), *(f"loss {loss}" for loss in _PAIR)]
    dropped = ", ".join(part for part in described(chosen) if part not in kept)
    return dropped and f"These two runs differ only in the loss, so they leave out your choice of: {dropped}."


def is_upload(dataset: str | None) -> bool:
    lasting = [ASSETS, *data_folders()]
    return dataset is not None and not any(map(Path(dataset).resolve().is_relative_to, lasting))


def _submit(settings: list[RunSettings], dataset: Dataset | None, view: str, notice: str = "") -> None:
    copy_data = is_upload(settings[0].dataset)
    with refusals_shown():
        runs = training_queue().submit(visitor_id(), *settings, copy_data=copy_data, dataset=dataset)
        names = [run.folder.name for run in runs]
        st.session_state.update(train_run=names[-1], train_view=view, train_notice=(names, notice))
        earlier = [] if view == "Compare" else st.session_state.get("train_compared", [])
        st.session_state.train_compared = [*earlier, *names][-len(RUN_COLOURS) :]

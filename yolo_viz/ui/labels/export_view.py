"""The Export tab: what a clean copy of the set would change, and its download."""

import re
import threading
from functools import partial

import orjson
import pandas as pd
import streamlit as st
from cachetools import LRUCache, cached

from yolo_viz.datasets import Audit, Dataset
from yolo_viz.datasets.export.cleaning import clean_set
from yolo_viz.datasets.export.formats import FORMATS
from yolo_viz.datasets.export.records import Change, CleanSet, Suggestion
from yolo_viz.datasets.export.writing import zipped_export
from yolo_viz.datasets.findings import counted
from yolo_viz.datasets.remembering import remembered
from yolo_viz.review import limits
from yolo_viz.review.ranking import Review, Suspect
from yolo_viz.ui.labels.downloads import download_button
from yolo_viz.ui.labels.review_view import desk_for
from yolo_viz.ui.widgets import input_errors_shown, plain

_MOST_ROWS = 2000
_clean_set = cached(LRUCache(2), lock=threading.Lock())(
    clean_set
)  # few, because each keeps its set in memory
_one_zip = threading.Lock()  # in memory at a time


def show_export(audit: Audit) -> None:
    dataset, desk = audit.dataset, desk_for(audit.dataset)
    with input_errors_shown():
        review = desk.review()
        accepted = desk.accepted(review) if review else []
        suggestions = tuple(suspect.suggestion for suspect in accepted)
        row = st.container(horizontal=True, vertical_alignment="center")
        format = row.segmented_control(
            "Format",
            list(FORMATS),
            default=next((name for name, one in FORMATS.items() if one.title in dataset.format), "yolo"),
            required=True,
            format_func=lambda name: FORMATS[name].title,
            key="labels_export_format",
            persist_state="session",
            label_visibility="collapsed",
        )
        is_small = _is_small(dataset)
        with row:
            if is_small:
                stem = re.sub(r"[^\w.-]", "_", dataset.source.stem)
                make, name = partial(_zipped, dataset, format, suggestions), f"{stem}-{format}.zip"
                clean = _clean_set(dataset, format, suggestions)
                st.download_button("Download the set", make, name, type="primary", on_click="ignore")
            if review:
                as_json = partial(_review_json, review, accepted)
                download_button(
                    "Review as JSON", as_json, "review.json", "application/json", "labels_review_json"
                )
        if is_small:
            _show_changes(clean, len(accepted))
        else:
            st.info("This set is too large to download here. Export it from a shell:")
            with_review = " --review review.json" * bool(accepted)
            st.code(f"yolo-viz export PATH --format {format} --out DIR{with_review}", "sh")


def _show_changes(clean: CleanSet, accepted: int) -> None:
    taken = f" Among them: {counted(accepted, 'accepted, model-labelled suggestion')}." * bool(accepted)
    st.caption(plain(f"{clean.headline}.{taken} The zip lists them all in changes.csv."))
    changes = sorted(clean.changes, key=lambda change: not change.origin)[:_MOST_ROWS]
    st.dataframe(pd.DataFrame(changes, columns=Change._fields), hide_index=True, height="auto")


@remembered(100)
def _is_small(dataset: Dataset) -> bool:
    files = dataset.files.pictures or dataset.files
    return (
        len(dataset.keys) <= limits.PICTURES and sum(map(files.size, dataset.keys)) <= limits.DOWNLOAD_BYTES
    )


def _zipped(dataset: Dataset, format: str, suggestions: tuple[Suggestion, ...]) -> bytes:
    with _one_zip:
        return zipped_export(dataset, format, suggestions)


def _review_json(review: Review, accepted: list[Suspect]) -> bytes:
    fields = review.to_fields(frozenset(suspect.rank for suspect in accepted))
    return orjson.dumps(fields, option=orjson.OPT_INDENT_2)

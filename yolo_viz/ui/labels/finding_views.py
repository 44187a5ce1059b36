"""The tabs about findings: a summary, a table and a gallery."""

import itertools
from collections.abc import Iterator, Sequence
from functools import partial

# Not left to st.dataframe: Plotly fails if it meets pandas while another thread is still importing it.
import pandas as pd
import streamlit as st

from yolo_viz.datasets import Audit, Finding
from yolo_viz.datasets.audit import COLUMNS, table_row, to_csv
from yolo_viz.datasets.figures.audit_report import summary_table, telling_images
from yolo_viz.datasets.figures.dataset_pictures import marked_image, singled_out
from yolo_viz.datasets.findings import NO_FAULTS, counted
from yolo_viz.ui.labels.controls import board_button, search, turn_pages
from yolo_viz.ui.labels.downloads import download_button
from yolo_viz.ui.widgets import plain

_MOST_ROWS = 2000
_SHOWN_COLUMNS = ("code", "file", "place", "object", "cause", "class", "box", "image", "advice")
_ACROSS, _ON_A_PAGE = 4, 8
_WITH_FINDINGS, _ALL = "with-findings", "all"
_GALLERIES = {_WITH_FINDINGS: "Images with findings", _ALL: "All images"}


def show_summary(audit: Audit) -> None:
    text, pictures = st.columns([6, 5], gap="large")
    with text:
        if not audit.faults:
            st.info(NO_FAULTS)
        if audit.counts:
            st.html(summary_table(audit))
        st.caption(plain(audit.dataset.description))
        if audit.dataset.unrecognised:
            st.caption(plain(audit.dataset.unrecognised_note))
    pictures.html(telling_images(audit, 4))


def show_findings(audit: Audit) -> None:
    if not audit.counts:
        st.info(NO_FAULTS)
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        codes = st.multiselect(
            "Codes",
            list(audit.counts),
            placeholder="All codes",
            key="labels_codes",
            persist_state="session",
            label_visibility="collapsed",
        )
        text = search("Search files, classes and causes", "labels_search")
        download_button(
            "CSV", lambda: to_csv(_matching(audit, codes, text)), "findings.csv", "text/csv", "labels_csv"
        )
    with st.spinner("Searching"):
        findings = list(itertools.islice(_matching(audit, codes, text), _MOST_ROWS))
    rows = [table_row(finding) for finding in findings]
    table = pd.DataFrame(rows, columns=COLUMNS)
    # Keyed by what it shows, so that a selected row never comes to mean another finding.
    key = f"labels_table_{hash((id(audit.dataset), audit.setup, *codes, text))}"
    left, right = st.columns([5, 2])
    # The table's own state is lost on another page.
    last_key, last_row = st.session_state.get("labels_finding", (None, 0))
    picked = left.dataframe(
        table,
        column_order=_SHOWN_COLUMNS,
        key=key,
        on_select=partial(_select_the_row_of_the_cell, key),
        selection_mode=["single-row-required", "single-cell"],
        selection_default={"selection": {"rows": [last_row]}} if last_key == key else None,
        height="auto",
    )
    cut = " shown; the CSV holds them all" if len(rows) == _MOST_ROWS else ""
    left.caption(f"{counted(len(rows), 'finding')}{cut}")
    for row in picked["selection"]["rows"] if findings else ():
        st.session_state["labels_finding"] = key, row
        with right:
            _show_finding(audit, findings[row])


def _select_the_row_of_the_cell(key: str) -> None:
    for row, _ in st.session_state[key]["selection"]["cells"]:
        st.session_state[key] = {"selection": {"rows": [row], "cells": []}}


def _show_finding(audit: Audit, finding: Finding) -> None:
    where = finding.where + f" ({finding.number} on the board)" * bool(finding.number)
    st.markdown(f"{plain(where)}: {plain(finding.cause)}. **{plain(audit.advice(finding.code))}**")
    if (index := audit.dataset.index_of.get(finding.image)) is not None:
        with st.container(gap=None):
            st.html(singled_out(audit.dataset, finding, audit))
            board_button(audit, index, "labels_finding_board", finding.box)


def _matching(audit: Audit, codes: Sequence[str], text: str) -> Iterator[Finding]:
    for finding in audit.select(codes or audit.counts):
        if not text or text in "\n".join(finding[:6]).lower():
            yield finding


def show_gallery(audit: Audit) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        kind = st.selectbox(
            "Show",
            [_WITH_FINDINGS, _ALL, *audit.counts] if audit.counts else [_ALL],
            format_func=lambda kind: _GALLERIES.get(kind, kind),
            key="labels_gallery",
            persist_state="session",
            label_visibility="collapsed",
            width=230,
        )
        codes = list(audit.counts) if kind == _WITH_FINDINGS else [kind]
        indices: Sequence[int] = range(len(audit.dataset.keys)) if kind == _ALL else audit.images_with(codes)
        shown = turn_pages(audit.dataset, indices, _ON_A_PAGE, f"labels_gallery_{kind}")
    for start in range(0, len(shown), _ACROSS):
        for place, column in enumerate(st.columns(_ACROSS)[: len(shown) - start], start):
            with column, st.container(gap=None):
                st.html(marked_image(audit, shown[place]))
                board_button(audit, shown[place], f"labels_card_{place}")

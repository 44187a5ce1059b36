"""The Review tab: get predictions, wait for them, and accept the model's suggestions one by one."""

import math

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from yolo_viz.datasets import Audit, Dataset
from yolo_viz.datasets.findings import counted
from yolo_viz.errors import InputError
from yolo_viz.review import limits
from yolo_viz.review.desk import Desk
from yolo_viz.review.figures import STYLE, suspect_card
from yolo_viz.review.ranking import CAVEAT, Review, Suspect
from yolo_viz.runtime.launch import runs_folder
from yolo_viz.ui.labels.controls import board_button
from yolo_viz.ui.train.saved import training_queue
from yolo_viz.ui.train.starting import is_upload
from yolo_viz.ui.upload_memory import release_uploaded_files
from yolo_viz.ui.visitor import visitor_id
from yolo_viz.ui.widgets import input_errors_shown, plain

_ACROSS, _ON_A_PAGE = 2, 6
_ALL = "all"


def desk_for(dataset: Dataset) -> Desk:
    return Desk(runs_folder(), training_queue(), visitor_id(), dataset)


def show_review(audit: Audit) -> None:
    desk, review = desk_for(audit.dataset), None
    with input_errors_shown(), st.spinner("Ranking the labels"):
        review = desk.review()
    with input_errors_shown():
        if review:
            _show_suspects(audit, desk, review)
        elif desk.run():
            _show_training(desk)
        else:
            _show_start(desk)


def _show_start(desk: Desk) -> None:
    st.markdown(
        "A model looks at every picture, and ranks likely missing boxes, wrong classes and loose boxes."
    )
    ours, theirs = (column.container(border=True, height="stretch") for column in st.columns(2))
    ours.markdown("**With short trainings**")
    ours.caption(
        "Two models each learn half of the set and check the other. 500 pictures take about two minutes."
    )
    is_started = ours.button("Train and review", type="primary", disabled=not len(desk.dataset.boxes))
    theirs.markdown("**With your own model**")
    uploads = st.session_state.get("labels_prediction_uploads", 0)
    picked = theirs.file_uploader(
        "COCO results, or Ultralytics text files or a zip of them",
        help="Best from a model that did not train on these pictures: one that did has learnt their faults.",
        accept_multiple_files=True,
        max_upload_size=limits.UPLOAD_BYTES >> 20,
        key=f"labels_predictions_{uploads}",
    )
    if error := st.session_state.pop("labels_predictions_error", None):
        st.error(plain(error))
    if is_started:
        desk.train(copy_data=is_upload(str(desk.dataset.source)))
        st.rerun()
    if files := [file for file in picked or () if isinstance(file, UploadedFile)]:
        with st.spinner("Reading the predictions"):
            try:
                desk.upload([(file.name, file.getvalue()) for file in files])
            except InputError as refusal:
                st.session_state["labels_predictions_error"] = str(refusal)
            st.session_state["labels_prediction_uploads"] = uploads + 1  # an empty picker
            release_uploaded_files(files)
        st.rerun()


@st.fragment(run_every=1)
def _show_training(desk: Desk) -> None:
    run = desk.run()
    if not run or (status := desk.queue.status(run)).state == "finished":
        st.rerun()
    if status.fault:
        st.error(plain(status.message))
    elif status.state == "waiting" and (place := desk.queue.place(run)):
        st.progress(status.progress, f"Waiting: number {place} in the training queue")
    elif status.state == "stopped":
        st.progress(status.progress, "Paused")
    else:
        st.progress(status.progress, plain(status.message or "Loading TensorFlow"))
    with input_errors_shown(), st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Cancel"):
            desk.discard()
            st.rerun()
        if not status.is_over:
            st.caption("It goes on if you leave or reload the page.")
        elif run.can_resume() and st.button("Resume"):
            desk.queue.resume(run)


def _show_suspects(audit: Audit, desk: Desk, review: Review) -> None:
    accepted = {suspect.rank for suspect in desk.accepted(review)}
    counts = {_ALL: len(review.suspects)} | review.counts
    with st.container(horizontal=True, vertical_alignment="center"):
        code = st.selectbox(
            "Show",
            list(counts),
            format_func=lambda code: f"{'All suspects' if code == _ALL else code} ({counts[code]:,})",
            key="labels_review_code",
            persist_state="session",
            label_visibility="collapsed",
            width=200,
        )
        suspects = [suspect for suspect in review.suspects if code in (_ALL, suspect.finding.code)]
        pages = max(math.ceil(len(suspects) / _ON_A_PAGE), 1)
        page = st.pagination(
            pages, key=f"labels_review_page/{code}/{pages}", persist_state="session", width=330
        )
        shown = suspects[(page - 1) * _ON_A_PAGE : page * _ON_A_PAGE]
        is_open = any(suspect.rank not in accepted for suspect in shown)
        st.button("Accept this page", disabled=not is_open, on_click=_accept, args=(desk, shown, True))
        st.markdown(f"**{len(accepted):,} accepted** for the Export tab", width="stretch")
        with st.popover("Start again", type="tertiary"):
            lost = f" and {counted(len(accepted), 'accepted suggestion')}" * bool(accepted)
            if st.button(f"Discard this review{lost}", type="primary"):
                desk.discard()
                st.rerun()
    st.caption(plain(f"{review.headline}. {review.basis} {CAVEAT}"))
    if not suspects:
        st.info("The model doubts no label. That does not show that they are all right.")
    st.html(f"<style>{STYLE}</style>")
    for start in range(0, len(shown), _ACROSS):
        for suspect, column in zip(shown[start:], st.columns(_ACROSS, gap="medium"), strict=False):
            with column, st.container(gap="xxsmall"):
                st.html(suspect_card(suspect))
                _show_actions(audit, desk, suspect, suspect.rank in accepted)


def _show_actions(audit: Audit, desk: Desk, suspect: Suspect, is_accepted: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Accepted" if is_accepted else "Accept",
            key=f"labels_accept_{suspect.rank}",
            type="primary" if is_accepted else "secondary",
            icon=":material/check_box:" if is_accepted else ":material/check_box_outline_blank:",
            on_click=_accept,
            args=(desk, [suspect], not is_accepted),
        )
        index = audit.dataset.index_of[suspect.finding.image]
        board_button(audit, index, f"labels_suspect_board_{suspect.rank}", suspect.finding.box)


def _accept(desk: Desk, suspects: list[Suspect], is_accepted: bool) -> None:
    with input_errors_shown():
        desk.accept(suspects, is_accepted)

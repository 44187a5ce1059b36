"""The curves of one run, and its held-out pictures."""

import html

import streamlit as st

from yolo_viz.detection.nms import LOWEST_SCORE, NMS_IOU
from yolo_viz.training import curves as charts
from yolo_viz.training.gallery import Gallery, gallery_html, preview_gallery
from yolo_viz.training.runs import Run
from yolo_viz.training.settings import RunSettings
from yolo_viz.ui.choices import remember_choices
from yolo_viz.ui.train import saved
from yolo_viz.ui.train.form import KEPT


def show_chart(chart: charts.Chart, key: str) -> None:
    """Its height comes from style.css, which fits it to the window."""
    with st.container(key=f"train_chart_{key}", height=200, border=False):
        st.echarts_chart(chart, height="stretch", key=f"train_echart_{key}", alt=chart["title"]["text"])


def show_live(settings: RunSettings, run: Run | None) -> None:
    history = saved.history(run) if run else {}
    curves, pictures = st.columns([9, 11], gap="medium")
    with curves:
        show_chart(charts.terms_chart(settings, history), "terms")
        show_chart(charts.accuracy_chart(settings, history), "accuracy")
    with pictures:
        frame = st.container()
        with st.container(horizontal=True, gap="medium"):
            least, usual = LOWEST_SCORE, settings.family.score_threshold
            key = f"train_confidence/{settings.family.name}"
            confidence = st.slider("Confidence", least, 1.0, usual, 0.01, key=key, **KEPT)
            nms_iou = st.slider("NMS IoU", 0.05, 1.0, NMS_IOU, 0.05, key="train_nms", **KEPT)
        frame.html(_pictures(settings, run, confidence, nms_iou))
    remember_choices()


def show_scales(run: Run) -> None:
    """A row of terms and metrics for each scale."""
    plan, history = run.plan(), saved.history(run)
    if not plan or not saved.has_scales(run):
        st.caption("Each scale's terms and metrics appear here once the run has begun.")
        return
    for stride in plan.loss.strides:
        row = charts.scale_charts(run.settings, history, stride)
        for index, (column, chart) in enumerate(zip(st.columns(len(row)), row, strict=True)):
            with column:
                show_chart(chart, f"half_{index}_{stride}")


def _pictures(settings: RunSettings, run: Run | None, confidence: float, nms_iou: float) -> str:
    name = "The scene" if settings.scene else "Held-out pictures"
    if run and (steps := run.snapshot_steps()):
        found = saved.detections(run, steps[-1], confidence, nms_iou)
        note = "true boxes solid, detections dashed"
        if settings.dataset and (plan := run.plan()):
            note += f"; {plan.data_summary}"
        heading = _heading(f"{name} at step {steps[-1]:,}", note)
        return heading + gallery_html(saved.gallery(run), found)
    if settings.dataset:
        return _heading(name, "appear once the set has been read") + '<div class="train-gallery"></div>'
    gallery = preview_gallery(settings) if settings.scene else _generated(settings.data)
    return _heading(name, "and the true boxes to be found") + gallery_html(gallery)


def _heading(title: str, note: str) -> str:
    return f'<div class="train-heading"><b>{title}</b> {html.escape(note)}</div>'


@st.cache_resource(show_spinner=False)
def _generated(data: str) -> Gallery:
    return preview_gallery(RunSettings.model_validate({"data": data}))

"""With no tensor of the visitor's own: plant a mistake, take a guess, reveal it."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from yolo_viz.checks.encoder.diagnosis import Diagnosis
from yolo_viz.checks.encoder.exercise import plant
from yolo_viz.checks.encoder.fitting import LayoutFit
from yolo_viz.checks.encoder.mistakes import MISTAKES
from yolo_viz.layouts.layout import Layout
from yolo_viz.scene.model import Scene
from yolo_viz.ui.encoder.computing import computed
from yolo_viz.ui.encoder.verdicts import show_verdict


def run_exercise(scene: Scene, layout: Layout, bar: DeltaGenerator) -> Diagnosis:
    state = st.session_state
    number = state.get("encoder_round", 0)
    bar.markdown("**Or find the planted mistake:**", width="content")
    guess = bar.selectbox(
        "Your guess",
        list(MISTAKES),
        index=None,
        placeholder="Your guess",
        key="encoder_guess",
        persist_state="session",
        label_visibility="collapsed",
        width=220,
    )
    revealed = state.get("encoder_revealed", False)
    bar.button(
        "Reveal", type="primary", disabled=revealed, on_click=lambda: state.update(encoder_revealed=True)
    )
    bar.button("Next mistake", on_click=_start_round, args=(number + 1,))
    chosen = bar.popover("Plant").multiselect(
        "Choose one or two mistakes yourself",
        list(MISTAKES),
        max_selections=2,
        key="encoder_planted",
        persist_state="session",
        on_change=_hide_answer,
        width=320,
    )
    job = partial(plant, scene, layout, chosen, number)
    planted, diagnosis = computed(job, scene, len(layout.roles(len(scene.classes))), "Planting...")
    if not planted:
        st.info("No mistake can show on a scene with no boxes.")
    elif not diagnosis.differs.any():
        st.info("What is planted changes nothing in this scene and layout: the tensor is correct.")
    elif revealed:
        fitting = {code for found in (diagnosis.mistakes, *diagnosis.alternatives) for code in found}
        good = guess in fitting | set(planted)
        alert = st.info if guess is None else st.success if good else st.error
        judged = "" if guess is None else "Well spotted. " if good else f"Not {guess}. "
        show_verdict(diagnosis, f"**{judged}Planted: {' and '.join(planted)}.** ", alert)
    else:
        st.info(
            f"This tensor's encoder makes {'one mistake' if len(planted) == 1 else 'two mistakes'}. "
            f"Compare the maps and the boxes, guess, then reveal.  \nIts layout: `{LayoutFit(layout)}`"
        )
    return diagnosis


def _hide_answer() -> None:
    st.session_state.update(encoder_revealed=False, encoder_guess=None)


def _start_round(number: int) -> None:
    _hide_answer()
    st.session_state.update(encoder_round=number, encoder_planted=[])

"""The exercise: plant a mistake, take a guess, reveal it."""

import hashlib
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from yolo_viz.checks.encoder.diagnosis import Diagnosis
from yolo_viz.checks.encoder.exercise import Round, plant
from yolo_viz.checks.encoder.mistakes import MISTAKES
from yolo_viz.layouts.layout import Layout
from yolo_viz.scene.model import Scene
from yolo_viz.ui.encoder.computing import computed
from yolo_viz.ui.encoder.verdicts import show_verdict


def _title(code: str) -> str:
    return MISTAKES[code].title


def run_exercise(scene: Scene, layout: Layout, bar: DeltaGenerator) -> Diagnosis:
    state = st.session_state
    number, chosen = state.get("encoder_round", 0), state.get("encoder_planted", [])
    played = computed(partial(plant, scene, layout, chosen, number), scene, layout, "Planting...")
    bar.popover("Plant").multiselect(
        "Choose one or two mistakes yourself",
        [code for code in MISTAKES if code in played.showing or code in chosen],
        format_func=_title,
        max_selections=2,
        key="encoder_planted",
        persist_state="session",
        width=380,
    )
    bar.button("Next mistake", on_click=lambda: state.update(encoder_round=number + 1, encoder_planted=[]))
    if not played.showing:
        st.info("No mistake can show on a scene with no boxes.")
    elif not played.answers:
        st.info("What is planted changes nothing in this scene and layout: the tensor is correct.")
    else:
        # A guess belongs to one tensor, so any change of scene, layout or round asks afresh.
        asked = repr(
            (scene.labels.tolist(), scene.width, scene.height, scene.grid, layout, played.choices, number)
        )
        _ask(
            played,
            hashlib.sha256(asked.encode()).hexdigest()[:16],
            "Your own round" if chosen else f"Round {number + 1}",
        )
    return played.diagnosis


def _ask(played: Round, question: str, heading: str) -> None:
    state, key = st.session_state, f"encoder_guess/{question}"
    revealed, guess = state.get("encoder_revealed", ("", None))
    if revealed == question:
        is_good = guess in played.answers
        judged = "" if guess is None else "Well spotted. " if is_good else f"Not “{_title(guess)}”. "
        alert = st.info if guess is None else st.success if is_good else st.error
        planted = " and ".join(f"“{_title(code)}”" for code in played.answers)
        show_verdict(played.diagnosis, f"**{heading}. {judged}Planted: {planted}.** ", alert)
        return
    count = "one mistake" if len(played.answers) == 1 else "two mistakes"
    st.markdown(
        f"**{heading}.** The encoder behind the top row of maps makes {count}. Which? "
        f"Its layout is `{played.diagnosis.layout}`."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.radio(
            "Your guess",
            played.choices,
            None,
            _title,
            key,
            horizontal=True,
            persist_state="session",
            label_visibility="collapsed",
        )
        st.button(
            "Reveal",
            type="primary",
            on_click=lambda: state.update(encoder_revealed=(question, state.get(key))),
        )

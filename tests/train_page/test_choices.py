from streamlit.testing.v1 import AppTest

from yolo_viz.ui.visitor import COOKIE

PAGE = """
import streamlit as st
from yolo_viz.ui.choices import choices_kept
with choices_kept():
    st.number_input("Seed", value=0, key="train_seed")
    st.selectbox("View", ["Live", "Compare"], key="train_view")
"""


def tab(visitor):
    app = AppTest.from_string(PAGE, default_timeout=60)
    app.session_state[COOKIE] = visitor
    return app.run()


def chosen(app):
    return app.number_input("train_seed").value, app.selectbox("train_view").value


def test_a_new_tab_has_the_latest_of_each_choice_of_its_own_visitor():
    one, other = tab("ada"), tab("ada")
    one.number_input("train_seed").set_value(7).run()
    other.selectbox("train_view").set_value("Compare").run()
    assert [chosen(each) for each in (tab("ada"), other, tab("bob"))] == [
        (7, "Compare"), (0, "Compare"), (0, "Live"),
    ]  # fmt: skip

"""A course of short lessons over the live board."""

import streamlit as st

from yolo_viz.lessons.course import served_course
from yolo_viz.ui.board import show_lesson_board
from yolo_viz.ui.widgets import plain

course = served_course()
for mistake in course.mistakes:
    st.error(plain(mistake))
show_lesson_board(course.outlines())

"""Short lessons over the live board."""

from yolo_viz.lessons.files import lesson_paths, load_lesson
from yolo_viz.ui.board import show_lesson_board
from yolo_viz.ui.widgets import input_errors_shown

lessons = {}
for name, path in lesson_paths().items():
    with input_errors_shown():
        lessons[name] = load_lesson(path)

show_lesson_board(lessons)

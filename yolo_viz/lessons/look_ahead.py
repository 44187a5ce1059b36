"""Work out the coming steps' what-ifs while a student reads, so that no answer waits for a descent."""

import contextlib
import functools
from concurrent.futures import ThreadPoolExecutor

from yolo_viz.errors import InputError
from yolo_viz.lessons.course import served_course
from yolo_viz.lessons.facts import facts_at
from yolo_viz.lessons.files import LessonFile
from yolo_viz.lessons.maps import chosen_rows
from yolo_viz.lessons.prose import prose
from yolo_viz.lessons.templates import NoValueError, WritingError, filled_in
from yolo_viz.scene.view import View

_behind_the_scenes = ThreadPoolExecutor(1, "look-ahead")


def look_ahead(view: View) -> None:
    """The view's lesson and the next, once each. Returns at once."""
    course = served_course()
    first = list(course.files).index(course.place(view.lesson, view.step).lesson)
    for file in list(course.files.values())[first : first + 2]:
        _begin(file)


@functools.lru_cache(256)
def _begin(file: LessonFile) -> None:
    _behind_the_scenes.submit(_work_out, file)


def _work_out(file: LessonFile) -> None:
    for step in file.steps.values():
        with contextlib.suppress(InputError, NoValueError, WritingError):  # the step's own card says so
            facts = facts_at(step.scene, step.view)
            chosen_rows(step.maps or [], facts.frame)
            for template in step.templates:
                prose(filled_in(template.text, facts))

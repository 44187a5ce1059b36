"""The shipped course, played as `yolo-viz lessons check` plays it, and the lessons of release 6807c94."""

import json
import re
from pathlib import Path

import pytest

from yolo_viz.board.frame import frame_of
from yolo_viz.lessons.attempts import tried
from yolo_viz.lessons.cards import lesson_card
from yolo_viz.lessons.checking import mistakes_in
from yolo_viz.lessons.course import course_of
from yolo_viz.lessons.files import Folder, read_folder
from yolo_viz.lessons.prose import plain_text
from yolo_viz.runtime import launch
from yolo_viz.runtime.paths import ASSETS
from yolo_viz.scene.links import parse_link

COURSE = course_of([ASSETS / "lessons"])
STORED = Path(__file__).parent / "stored_v1"
LINKS = json.loads((STORED / "links.json").read_text())
pytestmark = pytest.mark.usefixtures("compiled")


def card_of(scene, view):
    return lesson_card(scene, frame_of(scene, view))[0]


def test_the_course_lists_every_shipped_lesson_and_each_asks_something():
    assert COURSE.mistakes == []
    assert set(COURSE.files) == set(read_folder(ASSETS / "lessons").lessons)
    assert all(any(step.kind != "text" for step in file.steps.values()) for file in COURSE.files.values())


@pytest.mark.slow
@pytest.mark.parametrize("name", COURSE.files)
def test_every_answer_is_found_every_solution_works_and_no_wrong_attempt_does(name):
    assert mistakes_in(Folder({name: COURSE.files[name]})) == []


def test_every_task_has_a_hint_a_solution_and_wrong_attempts():
    tasks = [place.step for place in COURSE.places if place.step.task]
    assert [
        step.task for step in tasks if not (step.hint and step.wrong and (step.solution or step.blanks))
    ] == []


def test_no_figure_is_typed_and_whose_loss_it_is_gets_said():
    for place in COURSE.places:
        text = " ".join(each.text for each in place.step.templates if each.is_markdown)
        typed = re.sub(r"{{.*?}}|\]\(.*?\)|\^\d", "", text, flags=re.DOTALL)  # nor addresses, nor exponents
        assert set(re.findall(r"(?<![\w.])\d+(?:\.\d+)?", typed)) <= {"0", "1"}, (
            text
        )  # mask values and indices
        if place.step.scene.loss == "v1-nilboy":
            assert "nilboy" in text


@pytest.mark.slow
def test_released_lesson_files_play_without_a_mistake():
    folder = read_folder(STORED)
    assert len(folder.lessons) == 9
    assert mistakes_in(folder) == []


@pytest.mark.slow
@pytest.mark.parametrize("former", LINKS)
def test_a_released_link_opens_the_same_step(former):
    link = parse_link(LINKS[former])
    was = course_of([STORED]).step(link.view.lesson, link.view.step)
    now = COURSE.step(link.view.lesson, link.view.step)
    assert (now.formerly, now.kind, now.scene.boxes) == (former, was.kind, link.scene.boxes)
    card = card_of(link.scene, link.view)
    assert plain_text(card.text).startswith(re.sub(r"[*`]", "", re.split(r"{{|\$|\n", now.text)[0]))
    assert not card.done
    assert not card.warning


@pytest.mark.slow
@pytest.mark.parametrize(
    ("lesson", "index", "xyxy"),
    [
        ("05-two-in-one-cell", 2, [350, 10, 434, 110]),
        ("06-nilboy-and-the-paper", 1, [10, 300, 130, 410]),
        ("07-anchors", 3, [148, 18, 176, 72]),
    ],
)
def test_a_released_file_no_longer_praises_a_moved_box_either(monkeypatch, lesson, index, xyxy):
    monkeypatch.setenv(launch.LESSONS_VARIABLE, str(STORED))
    step = course_of([STORED]).step(lesson, index)
    boxes = step.scene.to_fields()["boxes"]
    scene, view, _ = tried(step, {"boxes": [boxes[0] | {"xyxy": xyxy}, *boxes[1:]]})
    card = card_of(scene, view.replace(lesson=lesson, step=index))
    assert not card.done
    assert "Reset" in plain_text(card.warning)

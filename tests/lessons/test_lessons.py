import re

import pytest

from yolo_viz.board.evaluation import descend
from yolo_viz.board.frame import frame_of
from yolo_viz.errors import InputError
from yolo_viz.lessons.cards import lesson_card
from yolo_viz.lessons.files import lesson_paths, load_lesson
from yolo_viz.plots.panels import panels_of
from yolo_viz.runtime import launch
from yolo_viz.scene.view import View

STEPS = [
    pytest.param(name, index, step, id=f"{name}-{index + 1}")
    for name, path in lesson_paths().items()
    for index, step in enumerate(load_lesson(path).steps)
]
pytestmark = pytest.mark.usefixtures("compiled")


def card_of(name, index, step, scene=None, **view):
    scene = scene or step.scene
    return lesson_card(scene, frame_of(scene, step.view.replace(lesson=name, step=index, **view)))


def test_there_are_eight_lessons_and_each_asks_something():
    lessons = [load_lesson(path) for path in lesson_paths().values()]
    assert len(lessons) == 8
    assert all(any(step.task or step.question for step in lesson.steps) for lesson in lessons)


@pytest.mark.parametrize(("name", "index", "step"), STEPS)
def test_a_step_shows_only_its_maps_and_no_typed_numbers(name, index, step):
    card, rows = card_of(name, index, step)
    assert card.text.startswith(step.text.partition("{{")[0])
    assert [panel.name for panel in panels_of(rows)] == [shown for shown in step.maps if shown != "table"]
    typed = re.sub(r"{{.*?}}", "", " ".join([step.text, step.question, step.task, step.after, *step.choices]))
    assert set(re.findall(r"(?<![\w.])\d+(?:\.\d+)?", typed)) <= {"0", "1"}  # mask values and box indices


@pytest.mark.parametrize(("name", "index", "step"), [step for step in STEPS if step.values[2].question])
def test_a_question_has_one_right_answer_and_keeps_it_until_asked(name, index, step):
    before, _ = card_of(name, index, step)
    assert not before.right
    assert not before.after
    after, _ = card_of(name, index, step, choice=0)
    assert sum(after.right) == 1
    assert len(set(after.choices)) == len(step.choices)
    assert after.after


@pytest.mark.parametrize(("name", "index", "step"), [step for step in STEPS if step.values[2].task])
def test_a_task_starts_undone_and_its_solution_does_it(name, index, step):
    card, _ = card_of(name, index, step)
    assert card.prompt
    assert not card.done
    fields = dict(step.solution)
    view, steps = fields.pop("view", {}), fields.pop("descend", 0)
    frozen = step.scene.recipe.truth if step.scene.recipe.truth is not None else step.scene.boxes
    fields["edits"] = [*step.scene.edits, *fields.get("edits", [])]
    solved = step.scene.replace(recipe=step.scene.recipe.replace(truth=frozen), **fields)
    card, _ = card_of(name, index, step, descend(solved, steps) if steps else solved, **view)
    assert card.done
    assert card.after


def test_a_step_whose_boxes_were_deleted_says_so():
    name, index, step = STEPS[0].values
    card, _ = card_of(name, index, step, step.scene.replace(boxes=[]))
    assert "Reset" in card.text


@pytest.fixture
def own_lesson(tmp_path, monkeypatch):
    monkeypatch.setenv(launch.LESSONS_VARIABLE, str(tmp_path))

    def write(text, encoding="utf-8"):
        (tmp_path / "Mine.YML").write_text(text, encoding)
        return load_lesson(lesson_paths()["Mine"])

    return write


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_lecturer_adds_a_lesson_with_a_saved_scene(own_lesson, tmp_path, encoding):
    (tmp_path / "saved.json").write_text('{"grid": 4, "boxes": [{"xyxy": [10, 10, 130, 60]}]}')
    text = "title: Mine\r\nsteps:\r\n- scene: saved.json\r\n  maps: [objects]\r\n"
    text += "  text: Voilà {{ maps.objects.sum() }}"
    lesson = own_lesson(text, encoding)
    assert card_of("Mine", 0, lesson.steps[0])[0].text == "Voilà 2"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("title: A\nsteps:\n- text: a: b\n", "Mine.YML, line 3: not valid YAML"),
        (
            "title: A\nsteps:\n- text: a\n  maps: [I]\n  tsak: b\n",
            r"Mine.YML, line 5: steps\[0\].tsak: unknown field",
        ),
        ("title: A\nsteps:\n- text: a\n  maps: [I]\n  task: b\n", "line 3.*needs a `check`"),
        ("title: A\nsteps:\n- scene: ../../app.py\n", "neither an example nor a file"),
        ("", "Mine.YML"),
    ],
)
def test_a_faulty_lesson_names_its_fault(own_lesson, text, message):
    with pytest.raises(InputError, match=message):
        own_lesson(text)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ("maps: [I]\n  text: '{{ totl }}'", "'totl' is undefined"),
        ("maps: [nothing]\n  text: a", "no map is called 'nothing'"),
        ("maps: [I]\n  text: '{{ scene.__class__ }}'", "unsafe"),
    ],
)
def test_a_fault_in_a_steps_text_shows_on_its_card(own_lesson, fields, cause):
    step = own_lesson(f"title: A\nsteps:\n- {fields}\n").steps[0]
    card, _ = card_of("Mine", 0, step)
    assert card.text.startswith("Mine.YML, step 1: ")
    assert cause in card.text


def test_an_unknown_lesson_is_refused():
    scene = STEPS[0].values[2].scene
    with pytest.raises(InputError, match="does not have that lesson"):
        lesson_card(scene, frame_of(scene, View(lesson="../README")))

"""What a step's card says, and what `yolo-viz lessons check` says of a step."""

import json

import numpy as np
import pytest
from typer.testing import CliRunner

from tests.browser import ROOT
from yolo_viz.board.frame import frame_of
from yolo_viz.cli.main import cli
from yolo_viz.errors import InputError
from yolo_viz.io.plain_json import to_json
from yolo_viz.lessons.cards import lesson_card, runs_descent
from yolo_viz.lessons.checking import mistakes_in
from yolo_viz.lessons.course import served_course
from yolo_viz.lessons.facts import after_descent, facts_at
from yolo_viz.lessons.files import read_folder
from yolo_viz.lessons.prose import elements, plain_text
from yolo_viz.scene.view import View
from yolo_viz.worker.actions import answer

pytestmark = pytest.mark.usefixtures("compiled")
QUESTION = """maps: [response]
  text: Look.
  question: How many?
  choices:
    One: maps.response.sum() == 1
    Two: { right: false, why: Count again. }
  after: Exactly one."""
TASK = "maps: [response]\n  text: a\n  task: b\n  "


def lesson(fields):
    """Its first field is on line 4."""
    return f"title: A\nsteps:\n- scene: one-box\n  {fields}\n"


def card_of(changes=None, **view):
    step = served_course().step("mine", 0)
    scene = step.scene.replace(**changes or {})
    return lesson_card(scene, frame_of(scene, step.view.replace(lesson="mine", **view)))[0]


def reply(held=False, **view):
    scene = served_course().step("mine", 0).scene.to_fields()
    return json.loads(
        answer("frame", to_json({"scene": scene, "view": {"lesson": "mine", **view}, "held": held}))
    )


@pytest.mark.parametrize("state", [{}, {"choice": 1, "held": True}])
def test_nothing_gives_an_answer_away_before_a_choice_or_while_it_is_held(write, state):
    write(lesson(QUESTION))
    hidden, shown = reply(**state), reply(choice=1)
    assert (hidden["card"]["right"], shown["card"]["right"]) == ([], [True, False])
    assert [np.sum(each["rows"][0]["items"][0]["values"]) for each in (hidden, shown)] == [0, 1]
    for secret in ["Count again.", "Exactly one.", '"terms"']:
        assert secret in json.dumps(shown)
        assert secret not in json.dumps(hidden)


def test_an_open_question_does_not_say_which_box_of_its_cell_is_responsible(write):
    write(lesson(QUESTION + "\n  view: { cell: [2, 4] }"))
    assert [place[:2] for place in reply(choice=0)["answering"]] == [[2, 4]]
    assert reply(cell=[0, 0])["answering"] == []
    assert "places" not in reply()


def test_a_stray_box_is_pointed_out_while_it_keeps_a_task_from_being_done(write):
    box = {"xyxy": [0, 0, 50, 50]}
    write(lesson(TASK + f"check: box[0].row == 0\n  solution: {json.dumps({'boxes': [box]})}"))
    low = {"xyxy": [0, 300, 50, 350]}
    assert "began with" in plain_text(card_of({"boxes": [low, box]}).warning)
    assert not card_of({"boxes": [low]}).warning
    assert card_of({"boxes": [box, low]}).done


def test_a_cost_fades_as_descent_lowers_it(write):
    write(lesson("maps: [noobject]\n  tools: [descend]\n  text: a"))
    step = served_course().step("mine", 0)
    before, after = (
        lesson_card(scene, frame_of(scene, View(lesson="mine")))[1][0].items[0]
        for scene in (step.scene, after_descent(step.scene, 30))
    )
    assert after.high == before.high > 1.5 * after.values.max()


def test_a_question_is_about_the_scene_that_it_was_asked_of(write):
    write(lesson(QUESTION))
    assert card_of({"boxes": []}, choice=0).right == [True, False]


def test_blanks_are_judged_one_by_one_and_show_me_fills_them(write):
    write(lesson(TASK + "blanks: { w: 'box[0].w / 448', h: 'box[0].h / 448' }"))
    partly = card_of(entries=[0.5, 0.5])
    assert ([blank.right for blank in partly.blanks], partly.done) == ([True, False], False)
    assert [blank.right for blank in card_of(entries=[None, 0.31]).blanks] == [None, True]
    assert card_of(entries=partly.solution["view"]["entries"]).done
    assert reply(held=True)["card"]["solution"] is None


def test_a_task_without_a_solution_may_be_done_in_any_way(write):
    write(lesson(TASK + "check: box | length == 0"))
    assert card_of({"boxes": [], "grid": 3}).done


def test_a_class_name_stays_text(write):
    write(lesson("text: It is {{ box[0].name }}."))
    name = "[a](https://example.org) **b** $c$"
    text = card_of({"classes": ["x", name]}).text
    assert (plain_text(text), [element.tag for element in elements(text)]) == (f"It is {name}.", ["p"])


def test_deleted_boxes_are_blamed_only_when_boxes_were_deleted(write):
    write(lesson(TASK + "check: box[0].w > 300 and box[0].kpet"))
    assert "no longer there" in plain_text(card_of({"boxes": []}).text)
    wide = card_of({"boxes": [{"xyxy": [10, 10, 400, 99]}]})
    assert plain_text(wide.text).startswith(
        "mine.yaml, line 7: step 1, `check`: `kpet` is unknown. Write `kept`"
    )


def test_only_a_step_that_calls_descended_is_slow_work(write):
    write(lesson("text: We descended.\n- text: '{{ descended(5).total }}'"))
    assert [runs_descent(View(lesson="mine", step=step)) for step in (0, 1)] == [False, True]
    with pytest.raises(InputError, match="does not have that lesson"):
        runs_descent(View(lesson="../README"))


@pytest.mark.parametrize(
    ("fields", "line", "message"),
    [
        ("text: '{{ totl }}'", 4, "`totl` is unknown. Write `total`"),
        ("text: '{{ total'", 4, "Check its brackets"),
        ("text: '{{ scene.__class__ }}'", 4, "unsafe"),
        ("text: '{{ box[3].w }}'", 4, "there is no item 3"),
        ("text: '{{ under(gird=3).total }}'", 4, "`gird`: unknown field. Correct it"),
        ("text: '![a](gone.png)'", 4, "no picture 'gone.png'"),
        ("text: '$\\frac{1$'", 4, "cannot be set"),
        ("text: a\n  maps: [respons]", 5, "no map is called 'respons'. Write `response`"),
        ("text: a\n  after: b", 5, "is never used"),
        ("text: a\n  view: { mode: overlap }", 3, "exactly two boxes"),
        ("text: a\n  question: b\n  choices: { Yes: total < 0, No: false }", 6, "no choice is right"),
        ("text: a\n  question: b\n  choices:\n    c: true\n    d: terms.cord > 1", 8, "Write `coord`"),
        ("text: a\n  question: b\n  choices: { '7': true, '{{ scene.grid }}': false }", 6, "read the same"),
        (TASK + "check: total > 0", 7, "done before anything is done"),
        (TASK + "check: total > 99 and terms.cord > 1", 7, "Write `coord`"),
        (TASK + "check: total > 99\n  after: '{{ terms.cord }}'", 8, "Write `coord`"),
        (TASK + "check: total > 99\n  solution: { grid: 3 }", 8, "does not do the task"),
        (TASK + "check: total > 99\n  solution: { grid: 0 }", 8, "`grid` must be"),
        (
            TASK + "check: scene.grid < 7\n  wrong:\n  - grid: 9\n  - grid: 3",
            10,
            "wrong attempt does the task",
        ),
    ],
)
def test_checking_names_each_mistake_with_its_line(write, tmp_path, fields, line, message):
    write(lesson(fields))
    [mistake] = mistakes_in(read_folder(tmp_path))
    assert (mistake.file, mistake.line) == ("mine.yaml", line)
    assert message in mistake.message


def test_the_manuals_lesson_has_no_mistake(write, tmp_path):
    write((ROOT / "docs" / "authoring.md").read_text("utf-8").split("```yaml\n")[1].partition("```")[0])
    assert len(served_course().files["mine"].steps) == 3
    assert mistakes_in(read_folder(tmp_path)) == []


def test_the_command_reports_all_mistakes_of_all_files(write, tmp_path):
    def check():
        return CliRunner().invoke(cli, ["lessons", "check", str(tmp_path)])

    assert "holds no lesson" in str(check().exception)
    write(lesson(QUESTION))
    assert (check().exit_code, check().stdout) == (0, "Lessons: 1. Steps played: 1. Mistakes: 0.\n")
    write(lesson("text: a\n  mpas: [I]\n- text: '{{ totl }}'"), "two.yaml")
    write("title: [", "broken.yaml")
    result = check()
    places = [line.partition(":")[0] for line in result.stdout.splitlines()[:-1]]
    assert (result.exit_code, places) == (1, ["broken.yaml, line 1", "two.yaml, line 5", "two.yaml, line 6"])


def test_focal_loss_is_the_papers_formula_on_the_losss_own_confidences():
    step = served_course().step("focal-loss", 0)
    facts = facts_at(step.scene, View(inputs=True, gamma=2))
    right = np.where(facts.maps["I"] > 0, facts.maps["c"], 1 - facts.maps["c"]).astype(float)
    np.testing.assert_allclose(facts.balance.log.each, -np.log(right), atol=1e-6)
    np.testing.assert_allclose(facts.balance.focal.each, -((1 - right) ** 2) * np.log(right), atol=1e-6)
    assert facts.balance.focal.objects == pytest.approx(-(0.8**2) * np.log(0.2))


def test_the_numbers_encoded_by_hand_are_those_that_cost_nothing_in_the_real_loss():
    steps = served_course().files["encoding"].steps
    solutions = [
        lesson_card(steps[index].scene, frame_of(steps[index].scene, View(lesson="encoding", step=index)))[
            0
        ].solution
        for index in (1, 2)
    ]
    facts = facts_at(steps[1].scene, View())
    vector, slot = facts.cell(2, 3)["vector"], facts.box[0]["answering"][0]
    assert facts.terms["coord"] == pytest.approx(0, abs=1e-9)
    assert [vector[f"{name} {slot}"] for name in "xywh"] == [
        n for each in solutions for n in each["view"]["entries"]
    ]

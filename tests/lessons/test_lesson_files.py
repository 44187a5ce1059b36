"""Reading lessons, and choosing them. None of it needs TensorFlow."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from yolo_viz.errors import InputError
from yolo_viz.io.plain_json import to_json
from yolo_viz.lessons.course import course_of, served_course
from yolo_viz.lessons.prose import as_text, elements, picture_file, plain_text, prose
from yolo_viz.runtime.paths import ASSETS

GOOD = "title: Good\nsteps:\n- text: Hello\n"
SHIPPED = list(course_of([ASSETS / "lessons"]).files)
ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
MERGES = "a0: &a0 {x: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(60))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("title: A\nsteps:\n- text: a: b\n", "line 3: not valid YAML"),
        ("title: A\nsteps:\n- text: {{ total }} now\n", "line 3: not valid YAML"),
        ('title: A\nsteps:\n- text: "open\n- text: b\n- text: c\n', "line 3: not valid YAML"),
        (
            "title: A\nsteps:\n- text: a\n  maps: [I]\n  tsak: b\n",
            "line 5: unknown field `tsak`. Write `task`",
        ),
        ("title: A\nsteps:\n- text: a\n  maps: [I]\n  task: b\n", "line 5: `task`: a `task` needs a `check`"),
        ("title: A\nsteps:\n- text: a\n  maps: I\n", "line 4: `maps` must be a list"),
        ("title: A\nsteps:\n- text: a\n- maps: [I]\n", "line 4: `text` is missing"),
        ("title: A\nsteps:\n- text: a\n  change:\n    width: 90\n    grid: 0\n", "line 6: `grid` must be"),
        (
            "title: A\nsteps:\n- text: a\n  view: { cel: [1, 1] }\n",
            "line 4: unknown field `cel`. Write `cell`",
        ),
        ("title: A\nsteps:\n- text: a\n  scene: one-bx\n", "line 4: scene 'one-bx' is neither"),
        ("title: A\nsteps:\n- text: a\n  scene: ../../app.py\n", "line 4: scene '../../app.py' is neither"),
        (f"title: A\nsteps:\n- text: a\n  scene: {'x' * 300}\n", "line 4: scene 'xxx"),
        ("title: A\nsteps:\n- just text\n", "line 3: this must hold fields"),
        ("steps:\n- text: a\n", "line 1: `title` is missing"),
        ("title: A\nsteps: []\n", "line 2: `steps` has too few"),
        ("- a\n", "line 1: this must hold fields"),
        ("", "line 1: is empty"),
        ("title: \0", "line 1: not text"),
        ("title: " + "[" * 1000, "line 1: nested too deeply"),
        ("steps: &a [*a]", "line 1: nested too deeply"),
        (ALIASES, "line 1: unfolds to over"),
        (MERGES, "line 1: unfolds to over"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_bad_file_names_its_line_and_harms_only_itself(write, text, message):
    write(text, "bad.yaml")
    write(GOOD, "good.yaml")
    course = served_course()
    assert list(course.files) == [*SHIPPED, "good"]
    [mistake] = course.mistakes
    assert str(mistake).startswith(f"bad.yaml, {message}")


def test_a_link_that_leads_nowhere_and_a_folder_harm_only_themselves(write, tmp_path):
    (tmp_path / "folder.yaml").mkdir()
    (tmp_path / "gone.yaml").symlink_to(tmp_path / "nowhere")
    assert list(served_course().files) == SHIPPED
    assert [mistake.file for mistake in served_course().mistakes] == ["folder.yaml", "gone.yaml"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_words_that_yaml_would_take_for_values_stay_as_typed(write, encoding):
    choices = "".join(
        f"    {line}\r\n" for line in ["Yes: yes", "No: false", "1.10: 1 > 2", "1.1: 0", "~: no"]
    )
    text = f"title: 2027-02-30\r\nsteps:\r\n- text: No\r\n  question: Voilà?\r\n  choices:\r\n{choices}"
    write(text, "Mine.YML", encoding)
    file = served_course().files["Mine"]
    assert (file.title, file.steps[0].text, file.steps[0].question) == ("2027-02-30", "No", "Voilà?")
    rules = {label: choice.right for label, choice in file.steps[0].choices.items()}
    assert rules == {"Yes": "True", "No": "False", "1.10": "1 > 2", "1.1": "0", "~": "False"}


def test_an_edited_scene_file_shows_at_once_and_outdates_kept_answers(write):
    write("title: A\nsteps:\n- { scene: saved.json, text: a }\n")
    write('{"grid": 4}', "saved.json")
    before = served_course().step("mine", 0)
    write("title: A\nsteps:\n- { scene: saved.json, text: other words }\n")
    assert served_course().step("mine", 0).edition == before.edition
    write('{"grid": 14}', "saved.json")
    after = served_course().step("mine", 0)
    assert (before.scene.grid, after.scene.grid) == (4, 14)
    assert after.edition != before.edition


def test_a_course_file_chooses_and_orders_own_and_shipped_lessons(write):
    write(GOOD)
    write(GOOD, "draft.yaml")
    write(f"lessons:\n- mine.yaml\n- {SHIPPED[3]}\n- {SHIPPED[0]}\n- mien\n", "course.yaml")
    course = served_course()
    assert list(course.files) == ["mine", SHIPPED[3], SHIPPED[0]]
    assert list(map(str, course.mistakes)) == [
        "course.yaml, line 5: no lesson is called 'mien'. Write `mine`, if that was meant."
    ]
    with pytest.raises(InputError, match="does not have that lesson"):
        course.step("draft", 0)


def test_an_own_lesson_replaces_its_shipped_namesake_in_place(write):
    write(GOOD, f"{SHIPPED[1]}.yaml")
    write(GOOD, "course.yaml")  # a lesson may have this name too
    assert list(served_course().files) == [*SHIPPED, "course"]
    assert served_course().files[SHIPPED[1]].title == "Good"


def test_the_outlines_give_no_answer_away(write):
    write("title: A\nsteps:\n- { text: a, question: b, choices: { c: total > 7777 }, after: Secret }\n")
    outline = to_json(served_course().outlines()["mine"]).decode()
    assert json.loads(outline)["steps"][0]["kind"] == "question"
    assert "7777" not in outline
    assert "Secret" not in outline


def tags(text):
    return [element.tag for element in elements(prose(text))]


def test_markdown_has_maths_pictures_links_and_lists():
    text = "**a** $\\frac{1}{2}$ [b](https://example.org) ![c](my%20figure.png)\n\n- d"
    assert {"strong", "math", "mfrac", "a", "img", "ul", "li"} <= set(tags(text))
    assert plain_text(prose("costs $5 or $6, `no_I`")) == "costs $5 or $6, no_I"


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script> <img src=x onerror=alert(1)>",
        "[a](javascript:alert(1)) [b](data:image/png;base64,AA) [c](ms-word:x)",
        "$\\href{javascript:alert(1)}{a} \\style{position:fixed}{b} \\text{<b>c</b>}$",
    ],
)
def test_markup_and_scripts_stay_text(text):
    assert not {"script", "img", "a", "b"} & set(tags(text))
    assert not any({"href", "style"} & set(element.attributes) for element in elements(prose(text)))


@pytest.mark.parametrize("tex", ["\\frac{a", "\\frac{a}", "a^", "\\sqr{a}"])
def test_broken_maths_shows_as_it_was_typed(tex):
    assert "merror" in tags(f"${tex}$")
    assert plain_text(prose(f"${tex}$")) == tex


@given(st.text("ab[]()<>!$*`_#&;:/\\\n", min_size=1))
def test_a_computed_value_is_never_read_as_markdown(name):
    assert tags(f"a {as_text(name)} b") == ["p"]
    assert plain_text(prose(f"a {as_text(name)} b")) == f"a {name} b"


def test_only_pictures_within_the_folder_are_found(tmp_path):
    folder = tmp_path / "lessons"
    folder.mkdir()
    for file in [tmp_path / "outside.png", folder / "in.PNG", folder / "answers.yaml"]:
        file.touch()
    (folder / "link.png").symlink_to(tmp_path / "outside.png")
    names = ["in.PNG", "../outside.png", str(tmp_path / "outside.png"), "link.png", "answers.yaml", "a\0.png"]
    assert [name for name in names if picture_file(folder, name)] == ["in.PNG"]

"""A live class, as its lecturer and students meet it."""

import contextlib
import csv
import json
import re

import pytest
from playwright.sync_api import expect

from tests.board.driver import BoardDriver
from tests.browser import running_app

LESSON = """
title: A class
steps:
  - {scene: one-box, maps: [response], text: Look at the grid.}
  - maps: [response]
    text: One object.
    question: How many cells are marked?
    choices: {none: false, one: maps.response.sum() == 1, all: false}
    after: Only the centre's cell.
  - maps: [response]
    text: Your turn.
    task: Draw a second box.
    check: scene.boxes | length == 2
    solution: {boxes: [{xyxy: [10, 10, 60, 60]}, {xyxy: [300, 300, 400, 400]}]}
    after: Two objects.
"""


class Server:
    """One that can be killed, and started again at the same address."""

    def __init__(self, folder, stack):
        (folder / "lessons").mkdir()
        (folder / "lessons" / "class.yaml").write_text(LESSON)
        (folder / "lessons" / "course.yaml").write_text("lessons: [class]")
        self.folder, self.stack, self.port = folder, stack, None
        self.app = self.start(self.port)
        self.port, self.url = int(self.app.url.rpartition(":")[2]), f"{self.app.url}/course"

    def start(self, port):
        env = {"YOLO_VIZ_LESSONS": str(self.folder / "lessons")}
        app = running_app(self.folder, "--server.baseUrlPath", "course", env=env, port=port)
        return self.stack.enter_context(app)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with contextlib.ExitStack() as stack:
        yield Server(tmp_path_factory.mktemp("class"), stack)


@pytest.fixture
def visit(browser):
    """Opens an address as a new visitor, who says yes to every question."""
    contexts, errors = [], []

    def new_visitor(url, phone=False):
        size = {"width": 390, "height": 720} if phone else {"width": 1366, "height": 768}
        contexts.append(browser.new_context(viewport=size))
        contexts[-1].set_default_timeout(30_000)
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(url)
        return page

    yield new_visitor
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture
def lecturer(server, visit):
    page = visit(f"{server.url}/lessons")
    page.get_by_test_id("start-class").click()
    expect(page.get_by_role("img", name="QR code")).to_be_visible()
    return page


def link_of(lecturer):
    return lecturer.get_by_test_id("join-link").get_attribute("href")


def joined(page, name):
    page.get_by_test_id("student-name").fill(name)
    page.keyboard.press("Enter")
    expect(page.locator(".yv-class-who b")).to_have_text(name)
    return page


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def card(page):
    return page.locator(".yv-card")


def test_a_whole_class(server, visit, lecturer):
    private = lecturer.get_by_role("link", name="private address").get_attribute("href")
    key = private.rpartition("-")[2]
    assert key not in lecturer.url + lecturer.inner_text("body")
    first = joined(visit(link_of(lecturer), phone=True), "<b>=Zoë</b>")
    second = visit(f"{server.url}/join")
    for code in ("AAA AAA", lecturer.locator(".yv-class-code").inner_text().lower()):
        second.get_by_label("The code").fill(code)
        second.keyboard.press("Enter")
        if code == "AAA AAA":
            expect(second.locator(".yv-class-problem")).to_contain_text("No class has this code")
    joined(second, "17")
    expect(first.get_by_test_id("next-step")).to_be_disabled()

    # Ask, discuss, reveal.
    lecturer.get_by_test_id("next-step").click()
    expect(lecturer.get_by_test_id("answered")).to_have_text("0 of 2 answered")
    with first.expect_request(lambda request: "/student/answer" in request.url):
        first.get_by_test_id("choice").nth(0).click()
    first.get_by_test_id("choice").nth(1).dispatch_event("click")
    expect(lecturer.get_by_test_id("answered")).to_have_text("1 of 2 answered")
    first.reload()
    expect(first.locator(".yv-picked")).to_have_text("none")
    asked = {"view": {"lesson": "class", "step": 1, "choice": 0}}
    assert first.request.post(f"{server.url}/yolo-viz/api/frame", data=asked).json()["card"]["right"] == []
    for page in (lecturer, first):
        expect(page.locator(".yv-correct, .yv-class-histogram")).to_have_count(0)
    press(lecturer, "Reveal")
    expect(lecturer.locator(".yv-class-histogram b")).to_have_text(["1", "0", "0"])
    expect(card(first)).to_contain_text("Not quite. Only the centre's cell.")
    expect(second.locator(".yv-correct")).to_have_text("✓ one")

    # A task, and who is stuck.
    lecturer.get_by_test_id("next-step").click()
    expect(card(second)).to_contain_text("Draw a second box")
    expect(second.get_by_role("button", name="Show me")).to_have_count(0)
    BoardDriver(second).drag((10, 10), (70, 70))
    expect(lecturer.get_by_test_id("answered")).to_have_text("1 of 2 done")
    press(first, "I'm stuck")
    press(lecturer, "1 stuck")
    expect(lecturer.locator(".yv-class-grid bdi")).to_have_text(["<b>=Zoë</b>", "17"])
    lecturer.locator(".yv-class-grid button").last.click()
    expect(lecturer.locator("dialog").get_by_test_id("total-loss")).to_have_text(re.compile(r"\d"))
    press(lecturer, "Close")
    press(lecturer, "Everyone's boxes")
    expect(lecturer.locator("dialog canvas")).to_be_visible()
    press(lecturer, "Close")

    # A pushed solution is not the student's own.
    BoardDriver(lecturer).drag((10, 10), (90, 70))
    with first.expect_response(lambda reply: "/work" in reply.url and "90" in reply.request.post_data):
        press(lecturer, "Push this scene")
    expect(card(first)).to_contain_text("Two objects")
    press(lecturer, "Present")
    press(lecturer, "Students")
    expect(lecturer.locator(".yv-class-grid bdi")).to_have_text(["#1", "#2"])
    lecturer.locator(".yv-class-grid button").last.click()
    expect(lecturer.locator("dialog .yv-screen")).to_have_css("position", "static")
    lecturer.keyboard.press("ArrowLeft")  # turns no page behind the dialog

    # From another device.
    laptop = visit(private)
    expect(laptop.get_by_test_id("answered")).to_have_text("1 of 2 done")
    assert key not in laptop.url
    press(laptop, "Free pace")
    press(first, "Back")
    expect(card(first)).to_contain_text("Not quite")
    press(laptop, "End class")
    expect(first.locator(".yv-class-who")).to_contain_text("has ended")
    with laptop.expect_download() as download:
        press(laptop, "Results")
    rows = list(csv.reader(download.value.path().read_text(encoding="utf-8-sig").splitlines()))
    assert [row[:6] for row in rows[1:]] == [
        ["17", "0", "0", "1", "", ""],
        ["<b>=Zoë</b>", "1", "0", "0", "wrong", "A: none"],
    ]
    press(laptop, "Delete class")
    for page in (laptop, lecturer):
        expect(page.locator(".yv-class")).to_be_empty()


def test_a_student_can_neither_steer_nor_claim(server, visit, lecturer):
    student = joined(visit(link_of(lecturer)), "a")
    ticket = link_of(lecturer).rpartition("/")[2]
    place = {"lesson": "class", "step": 2}

    def status(page, path, **fields):
        return page.request.post(f"{server.url}/yolo-viz/{path}", data=json.dumps(place | fields)).status

    for action in ("overview", "go", "reveal", "board", "results", "delete"):
        assert status(student, f"lecturer/{action}", key=ticket, code=ticket) == 410
    assert status(lecturer, "student/answer", code=ticket, step=1, choice=0, student=1) == 410
    assert status(student, "student/work", code=ticket, board={"scene": {}, "view": place}, done=True) == 200
    lecturer.get_by_role("button", name="Step 3").click()
    expect(lecturer.get_by_test_id("answered")).to_have_text("0 of 1 done")


def test_an_answer_given_while_the_server_is_down_arrives(server, visit, lecturer):
    student = joined(visit(link_of(lecturer)), "a")
    lecturer.get_by_test_id("next-step").click()
    expect(student.get_by_test_id("choice")).to_have_count(3)
    server.app.process.kill()
    student.get_by_test_id("choice").nth(1).click()
    expect(card(student)).to_contain_text("Sending your answer")
    server.app = server.start(server.port)
    expect(lecturer.get_by_test_id("answered")).to_have_text("1 of 1 answered")
    expect(card(student)).to_contain_text("Your answer is in")


def test_a_lesson_may_be_broken_mended_and_rewritten_during_a_class(server, visit, lecturer):
    student = joined(visit(link_of(lecturer)), "a")
    lecturer.get_by_test_id("next-step").click()
    student.get_by_test_id("choice").nth(0).click()
    expect(lecturer.get_by_test_id("answered")).to_have_text("1 of 1 answered")
    file = server.folder / "lessons" / "class.yaml"
    try:
        file.write_text("steps: [")
        expect(lecturer.locator(".yv-class-problem")).to_contain_text("does not have that lesson step")
        file.write_text(LESSON.replace("none: false", "two: false, none: false"))
        expect(student.get_by_test_id("choice")).to_have_count(4)
        expect(lecturer.get_by_test_id("answered")).to_have_text("0 of 1 answered")
        student.get_by_test_id("choice").nth(2).click()
        expect(lecturer.get_by_test_id("answered")).to_have_text("1 of 1 answered")
        press(lecturer, "Reveal")
        expect(card(student)).to_contain_text("Right.")
    finally:
        file.write_text(LESSON)


def test_leaving_and_coming_back(server, visit, lecturer):
    link, student = link_of(lecturer), joined(visit(link_of(lecturer)), "a")

    # Work on a pushed board outlasts closing it.
    key = lecturer.get_by_role("link", name="private address").get_attribute("href").rpartition("-")[2]
    pushed = {"key": key, "lesson": "class", "board": {"scene": {"boxes": []}, "view": {}}}
    assert lecturer.request.post(f"{server.url}/yolo-viz/lecturer/push", data=pushed).ok
    dialog = student.locator("dialog")
    dialog.get_by_role("button", name="Add", exact=True).click()
    expect(dialog).to_contain_text("Boxes (1)")
    press(student, "Close")
    press(student, "The lecturer's scene")
    expect(dialog).to_contain_text("Boxes (1)")

    # A student who has left is told why the question stays silent.
    lecturer.get_by_test_id("next-step").click()
    expect(student.get_by_test_id("choice")).to_have_count(3)
    press(student, "Leave")
    student.get_by_test_id("choice").nth(1).click()
    expect(card(student)).to_contain_text("has yet to reveal")
    student.goto(link)
    expect(student.locator(".yv-class-who b")).to_have_text("a")

    # A task that the lecturer has rehearsed is not shown done.
    press(lecturer, "Leave")
    lecturer.get_by_test_id("next-step").click()
    press(lecturer, "Show me")
    expect(card(lecturer)).to_contain_text("Two objects")
    lecturer.get_by_label("Your classes").select_option(index=1)
    expect(lecturer.get_by_test_id("answered")).to_have_text("0 of 1 answered")
    lecturer.get_by_test_id("next-step").click()
    expect(card(lecturer)).to_contain_text("Show me")
    expect(card(lecturer)).not_to_contain_text("Two objects")

    # Nobody is asked for the code of a class that is gone.
    student.goto("about:blank")
    press(lecturer, "End class")
    press(lecturer, "Delete class")
    expect(lecturer.get_by_test_id("start-class")).to_be_visible()
    student.goto(f"{server.url}/lessons")
    expect(student.get_by_test_id("start-class")).to_be_visible()

"""The course and Detect, as a student, a lecturer and a phone use them."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.board.driver import BoardDriver
from tests.board.test_screens import touch
from yolo_viz.lessons.course import served_course
from yolo_viz.scene.examples import example_scene
from yolo_viz.scene.links import link_text
from yolo_viz.scene.view import View

LINKS = json.loads((Path(__file__).parent / "stored_v1" / "links.json").read_text())


def open_step(page, app_url, lesson, index):
    step = served_course().step(lesson, index)
    link = link_text(step.scene, step.view.replace(lesson=lesson, step=index))
    return BoardDriver(page, f"{app_url}/lessons#{link}")


def ticks(page):
    return page.locator(".yv-steps .yv-ticked")


def test_answers_and_ticks_survive_a_reload_the_picker_a_page_switch_and_a_new_tab(page, app_url):
    board, outcome = (
        BoardDriver(page, f"{app_url}/lessons#{LINKS['01-grid-and-masks/2']}"),
        page.locator(".yv-outcome"),
    )
    expect(page.locator('[data-map="objects"]')).to_be_hidden()
    page.get_by_test_id("choice").nth(1).click()
    expect(outcome).to_contain_text("Not quite")
    expect(page.locator('[data-map="objects"]')).to_be_visible()
    board.press("Next")
    board.drag((372, 250), (205, 140))
    expect(outcome).to_contain_text("Done")
    page.reload()
    expect(outcome).to_contain_text("Done")
    for lesson in (0, 7):
        page.get_by_role("combobox", name="Lesson").select_option(index=lesson)
    expect(outcome).to_contain_text("Not quite")
    page.get_by_role("link", name="Loss").click()
    expect(page.get_by_role("button", name="Start with lesson 1")).to_be_visible()
    page.get_by_role("link", name="Lessons").click()
    expect(outcome).to_contain_text("Not quite")
    with page.context.new_page() as tab:
        BoardDriver(tab, f"{app_url}/lessons").press("Next")
        expect(tab.locator(".yv-outcome")).to_contain_text("Done")
        expect(ticks(tab)).to_have_count(2)


def test_show_me_earns_no_tick_and_typing_the_numbers_does(page, app_url):
    board, outcome = open_step(page, app_url, "encoding", 1), page.locator(".yv-outcome")
    board.press("Hint")
    expect(outcome).to_contain_text("(240, 144)")
    board.press("Show me")
    expect(outcome).to_contain_text("Like this")
    page.reload()
    expect(outcome).to_contain_text("Like this")
    expect(ticks(page)).to_have_count(0)
    board.press("Reset")
    page.locator(".yv-blank input").first.click()
    for typed, key in [("0,75", "Tab"), ("3.25", "Enter")]:
        page.keyboard.type(typed)
        page.keyboard.press(key)
    expect(page.locator(".yv-blank b")).to_have_text(["✓", "✗"])
    page.locator(".yv-blank input").last.fill(".25")
    board.press("Check")
    expect(outcome).to_contain_text("Done")
    expect(ticks(page)).to_have_count(1)
    board.press("Back")
    expect(page.locator(".yv-card img")).to_have_js_property("naturalWidth", 440)
    expect(board.picture).to_be_hidden()
    assert page.request.get(f"{app_url}/yolo-viz/lesson-pictures/encoding/encoding.yaml").status == 404


def test_a_task_about_a_control_is_done_by_it_and_not_by_dragging(page, app_url):
    open_step(page, app_url, "nilboy", 2).press("paper")
    expect(page.locator(".yv-outcome")).to_contain_text("Done")
    board = open_step(page, app_url, "two-in-one-cell", 2)
    expect(page.locator(".yv-card")).to_contain_text("Why not keep both?")
    board.drag((222, 120), (400, 20))
    expect(page.locator(".yv-outcome")).to_be_empty()
    board.press("Step")
    expect(page.locator(".yv-outcome")).to_be_empty()
    page.get_by_role("button", name="Descend").click()
    expect(page.locator(".yv-outcome")).to_contain_text("Done")


def test_a_near_miss_is_dragged_into_a_true_positive(page, app_url):
    board = open_step(page, app_url, "average-precision", 0)
    board.drag((400, 380), (370, 356))
    expect(page.locator(".yv-outcome")).to_contain_text("Done")
    expect(page.locator(".yv-table")).to_contain_text("finds #3")


def test_one_key_presents_a_lesson_on_a_small_projector_and_the_course_ends(page, app_url):
    page.set_viewport_size({"width": 1024, "height": 768})
    board, card = open_step(page, app_url, "nms", 0), page.locator(".yv-card")
    board.press("Present")
    said = [
        "Try it",
        "Try it",
        "Done",
        "Predict",
        "why crowds are hard",
        "Try it",
        "Like this",
        "How good is a detector",
    ]
    for text in said:
        page.keyboard.press("PageDown")
        board.settle()
        expect(card).to_contain_text(text)
        expect(board.picture).to_be_in_viewport(ratio=1)
        assert card.evaluate("(card) => card.scrollHeight <= card.clientHeight + 1")
    page.get_by_role("combobox", name="Lesson").select_option(index=len(served_course().files) - 1)
    board.press("Step 4, reading", "Finish")
    expect(card).to_contain_text("0 of 16 lessons are complete")
    page.get_by_role("button", name="10. Non-maximum suppression").click()
    expect(card).to_contain_text("why crowds are hard")  # the first step without a tick


@pytest.fixture
def phone(browser):
    context = browser.new_context(viewport={"width": 390, "height": 720}, has_touch=True, is_mobile=True)
    context.set_default_timeout(60_000)
    yield context.new_page()
    context.close()


def test_a_phone_has_large_targets_the_whole_table_and_each_step_from_its_start(phone, app_url):
    board = open_step(phone, app_url, "output", 1)
    assert board.picture.bounding_box()["width"] > 350
    assert phone.locator(".yv-table").evaluate("(table) => table.scrollWidth <= table.clientWidth + 1")
    phone.locator(".yv-table").scroll_into_view_if_needed()
    expect(phone.get_by_test_id("next-step")).to_be_in_viewport(ratio=1)
    board.press("Next")
    expect(phone.locator(".yv-prose")).to_be_in_viewport(ratio=1)
    buttons = phone.locator(".yv-card button:visible, .yv-turn button").all()
    assert len(buttons) >= 5
    assert min(min(button.bounding_box()[side] for side in ("width", "height")) for button in buttons) >= 44


def test_a_finger_scrolls_over_empty_picture_and_a_drag_shows_both_the_picture_and_its_map(phone, app_url):
    board = open_step(phone, app_url, "grid", 1)
    board.screen = phone.context.new_cdp_session(phone)
    board.press("Next")
    top = board.picture.bounding_box()["y"]
    touch(board, "touchStart", (261, 180))
    for point in [(200, 250), (96, 352)]:
        touch(board, "touchMove", point)
    expect(phone.locator(".yv-outcome")).to_contain_text("Done")
    expect(board.map("response")).to_be_in_viewport(ratio=1)
    maps = phone.locator(".yv-maps").bounding_box()
    assert maps["y"] + maps["height"] <= board.picture.bounding_box()["y"] == pytest.approx(top, abs=1)
    touch(board, "touchEnd")
    board.settle()
    top = board.picture.bounding_box()["y"]
    for kind, y in [("touchStart", 200), ("touchMove", 150), ("touchMove", 100)]:
        touch(board, kind, (400, y))
    touch(board, "touchEnd")
    phone.wait_for_function(
        "(top) => document.querySelector('.yv-picture').getBoundingClientRect().y < top", arg=top
    )
    assert len(board.scene().boxes) == 1


def test_detect_steps_by_key_and_follows_its_sliders_and_a_drag(page, app_url):
    board = BoardDriver(page, f"{app_url}/#{link_text(example_scene('duplicates'), View())}")
    board.press("Detect")
    caption = page.get_by_test_id("detect-caption")
    board.picture.focus()
    for text in ["7 of 98 boxes", "starts with 7", "Round 1 of 4: A", "Round 2 of 4: B"]:
        page.keyboard.press("PageDown")
        expect(caption).to_contain_text(text)
    board.press("True or false")
    expect(caption).to_contain_text("True positives: 3. False positives: 1. Missed: 0")
    page.get_by_label("NMS IoU").fill("0.9")
    page.get_by_label("Score threshold").fill("0.35")
    expect(caption).to_contain_text("True positives: 3. False positives: 3. Missed: 0")
    board.drag((355, 350), (100, 380), release=False)
    expect(caption).to_contain_text("True positives: 2. False positives: 4. Missed: 1")
    page.mouse.up()
    board.press("AP")
    expect(caption).to_contain_text("mAP is 0.500")
    expect(page.locator('[data-drawing="curve"]')).to_have_count(2)

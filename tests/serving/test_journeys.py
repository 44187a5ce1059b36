"""Work and choices on their way between pages, tabs and reloads."""

import re

from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

from tests.board.driver import BoardDriver
from tests.datasets.sets import PHOTO, table, zipped
from yolo_viz import example_scene


def upload_set(page, image):
    content = zipped({image: PHOTO, "l.csv": table(image, image)})
    page.locator("input[type=file]").set_input_files({"name": "set.zip", "mimeType": "", "buffer": content})
    expect(page.get_by_text(image).first).to_be_visible()


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()
    expect(page.get_by_role("tab", name=name)).to_have_attribute("aria-selected", "true")


def to_board(page, button):
    page.get_by_role("button", name=button).click()
    return BoardDriver(page)


def test_a_drawing_is_still_there_under_the_images_opened_over_it(page, app_url):
    board = BoardDriver(page, f"{app_url}/loss")
    board.press("Add")
    drawn = board.scene()
    page.get_by_role("link", name="Labels").click()
    open_tab(page, "Findings")
    finding = page.get_by_role("tabpanel").get_by_test_id("stMarkdown").filter(has=page.locator("strong"))
    page.get_by_placeholder("Search files").fill("cell-collision")
    page.keyboard.press("Enter")
    expect(finding).to_contain_text("already holds")
    for row in (1, 2):
        before = finding.inner_text()
        grid = page.get_by_test_id("stDataFrame")
        expect(grid.locator("canvas td").first).to_have_text("cell-collision")  # it has been drawn
        grid.click(position={"x": 200, "y": 35 * row + 52})  # on the row's text
        expect(finding).not_to_have_text(before)
        picked = finding.inner_text()
        assert to_board(page, "Open on the board").scene().picture
        expect(page.locator(".yv-header")).to_contain_text("Showing train/shapes_")
        lost = page.get_by_label("Object", exact=True).input_value().split()[0]
        assert lost in picked
        expect(page.locator(".yv-warnings")).to_contain_text(f"{lost}: dropped")
        page.go_back()
        expect(finding).to_have_text(picked)
    page.goto(app_url)
    board.press("Undo", "Undo")
    assert board.scene() == drawn


def test_each_tab_keeps_its_own_set_and_a_reload_keeps_the_latest(page, app_url):
    page.goto(f"{app_url}/labels")
    page.get_by_text("Upload", exact=True).click()
    upload_set(page, "first.jpg")
    with page.context.new_page() as other:
        other.goto(f"{app_url}/labels")
        expect(other.get_by_text("first.jpg").first).to_be_visible()
        upload_set(other, "second.jpg")
        other.reload()
        expect(other.get_by_text("second.jpg").first).to_be_visible()
    open_tab(page, "Round trip")
    expect(page.get_by_role("tabpanel").get_by_text("first.jpg").first).to_be_visible()


def test_anchors_fitted_to_one_set_do_not_go_with_another(page, app_url):
    usual = example_scene("anchors").anchors
    page.goto(f"{app_url}/labels")
    open_tab(page, "Anchors")
    fitted = to_board(page, "Use these anchors").scene().anchors
    assert fitted != usual
    page.go_back()
    open_tab(page, "Round trip")
    assert to_board(page, "Open on the board").scene().anchors == fitted
    page.go_back()
    page.get_by_text("Upload", exact=True).click()
    expect(page.get_by_text(re.compile("Bring a set"))).to_be_visible()
    upload_set(page, "other.jpg")
    assert to_board(page, "Open on the board").scene().anchors != fitted


def test_a_choice_that_streamlit_forgets_on_leaving_a_page_comes_back_and_is_no_one_elses():
    def script():
        import streamlit as st

        from yolo_viz.ui.choices import choices_kept

        with choices_kept():
            if st.button("Choose and leave"):
                st.session_state["dataset_folder"] = "mine"
                st.rerun()

    app = AppTest.from_function(script).run()
    app.button[0].click().run()
    del app.session_state["dataset_folder"]
    assert app.run().session_state["dataset_folder"] == "mine"
    assert "dataset_folder" not in AppTest.from_function(script).run().session_state

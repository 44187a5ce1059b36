"""Real runs, started and watched in Chromium."""

import re
import zipfile

from playwright.sync_api import expect

PIXELS = "canvas => canvas.toDataURL()"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def choose(page, label, option):
    page.get_by_role("combobox", name=label, exact=True).click()
    page.get_by_role("option", name=option).click()


def show(page, view):
    page.get_by_role("radio", name=view).click()


def set_steps(page, steps):
    page.get_by_label("Steps", exact=True).fill(str(steps))
    page.keyboard.press("Enter")


def fits_the_window(page):
    return page.get_by_test_id("stMain").evaluate("main => main.scrollHeight <= main.clientHeight")


def test_a_lecturer_trains_stops_resumes_and_looks_back(page, browser, app_url):
    status, found = page.locator(".train-status"), page.locator(".train-gallery .yvs-dashed")
    page.goto(f"{app_url}/train")
    expect(page.locator(".train-gallery img")).to_have_count(6)
    empty_chart = page.locator("canvas").first.evaluate(PIXELS)
    set_steps(page, 900)
    press(page, "Start")
    expect(status).to_contain_text(re.compile(r"left.*mAP@0\.5 0\.[1-9].*images a second"), timeout=240_000)
    expect(found.first).to_be_visible()
    assert page.locator("canvas").first.evaluate(PIXELS) != empty_chart
    assert fits_the_window(page)

    press(page, "Stop")
    expect(status).to_contain_text("Run 1: stopped")
    page.reload()
    expect(status).to_contain_text("Run 1: stopped")
    page.get_by_role("slider", name="Confidence").press("End")
    expect(found).to_have_count(0)
    page.get_by_role("slider", name="Confidence").press("Home")
    expect(found.first).to_be_visible()
    suppressed = found.count()
    page.get_by_role("slider", name="NMS IoU").press("End")
    expect(found.nth(suppressed)).to_be_attached()

    with browser.new_context() as stranger:
        other = stranger.new_page()
        other.goto(page.url)
        expect(other.locator(".train-status")).to_contain_text("Press Start")

    press(page, "Download")
    for name, member in [
        ("Detector, for yolo-viz predict", "plan.json"),
        ("Keras model", "model.weights.h5"),
        ("TensorBoard scalars", "tfevents"),
    ]:
        with page.expect_download() as download:
            press(page, name)
        assert member in " ".join(zipfile.ZipFile(download.value.path()).namelist())
    page.keyboard.press("Escape")

    set_steps(page, 77)
    show(page, "Heatmaps")
    page.get_by_role("slider", name="Step").press("Home")
    expect(page.get_by_text("step 0").first).to_be_visible()
    expect(page.get_by_text("noobject").first).to_be_visible()
    expect(page.get_by_test_id("total-loss")).to_be_in_viewport(ratio=1)
    press(page, "Open on the board")
    expect(page.get_by_label("Prediction").locator("option:checked")).to_have_text("exact numbers")
    page.get_by_role("link", name="Train").click()
    expect(page.get_by_label("Steps", exact=True)).to_have_value("77")

    stopped_at = re.search(r"step ([\d,]+) ", status.inner_text())[0]
    press(page, "Resume")
    expect(status).not_to_contain_text(stopped_at, timeout=240_000)
    press(page, "Delete")
    press(page, "Delete run 1 for good")
    expect(status).to_contain_text("Press Start")


def test_one_click_compares_nilboy_with_paper_on_the_boards_scene(page, app_url):
    page.goto(f"{app_url}/train")
    choose(page, "Data", "One scene")
    expect(page.locator(".train-gallery img")).to_have_count(1)
    set_steps(page, 20)
    press(page, "nilboy against paper")
    finished = [re.compile(rf"{loss}.*finished.*\d\.\d\d\d") for loss in ("v1-nilboy", "v1-paper")]
    expect(page.locator(".train-table tbody tr")).to_contain_text(finished, timeout=240_000)
    expect(page.locator("canvas")).to_have_count(4)
    assert fits_the_window(page)

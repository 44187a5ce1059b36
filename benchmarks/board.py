"""The board in Chromium: an edit, a drag and a cold start, for every family, and beside a training."""

import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.report import percentile, report
from tests.board.driver import BoardDriver
from tests.browser import ROOT, launch_chromium, running_app
from yolo_viz.families import FAMILIES
from yolo_viz.scene.examples import example_scenes
from yolo_viz.scene.links import link_text
from yolo_viz.scene.model import Scene
from yolo_viz.scene.view import View

EDITS = 40
SCREEN: dict[str, Any] = {"viewport": {"width": 1366, "height": 768}}

# From the pointer's last move, or its release, until `done` holds and the frame that shows it is painted.
STOPWATCH = """(done) => {
  window.times = [];
  let began, released, painted;
  const finish = () => {
    if (!released || !(painted > began)) return;
    times.push(Math.max(painted, released) - began);
    began = released = undefined;
  };
  addEventListener("pointermove", (event) => event.buttons && (began = event.timeStamp), true);
  addEventListener("pointerup", (event) => {
    [began, released] = [began ?? event.timeStamp, event.timeStamp];
    finish();
  }, true);
  // A change made between frames is painted in the next one. One made within a frame is painted at its end.
  let inFrame = false;
  const requestFrame = requestAnimationFrame;
  window.requestAnimationFrame = (draw) => requestFrame((time) => {
    inFrame = true;
    draw(time);
    queueMicrotask(() => (inFrame = false));
  });
  const stop = () => setTimeout(() => finish((painted = performance.now())));
  const afterPaint = () => (inFrame ? stop() : requestFrame(stop));
  const watched = { subtree: true, childList: true, attributeFilter: ["aria-busy"] };
  new MutationObserver(() => eval(done) && afterPaint()).observe(document, watched);
}"""
BOARD_DONE = "document.querySelector('.yv').ariaBusy === 'false'"
CHARTS_DONE = "[...document.querySelectorAll('.gtitle')].filter((t) => t.textContent.endsWith(' ' + (times.length + 1))).length === 10"  # noqa: E501

# Pointer events at the screen's rate, made in the page: Playwright's own would set the pace.
DRAG = """(seconds) => new Promise((resolve) => {
  const canvas = document.querySelector("[data-testid=board]"), area = canvas.getBoundingClientRect();
  let updates = 0;
  new MutationObserver(() => updates++).observe(document.querySelector("[data-testid=total-loss]"), { childList: true });
  const began = performance.now();
  const move = () => {
    const turn = (performance.now() - began) / 300;
    const [clientX, clientY] = [area.left + 200 + 120 * Math.cos(turn), area.top + 200 + 120 * Math.sin(turn)];
    canvas.dispatchEvent(new PointerEvent("pointermove", { clientX, clientY, pointerId: 1 }));
    if (performance.now() - began < 1000 * seconds) requestAnimationFrame(move);
    else resolve(updates / seconds);
  };
  move();
})"""  # noqa: E501


def times_of(page: Page, count: int) -> list[float]:
    page.wait_for_function(f"times.length >= {count}", polling=100)
    return page.evaluate("times")


def edits(board: BoardDriver) -> list[float]:
    """Each draws a new box in one move, which starts the clock, and lets go at once."""
    page = board.page
    page.evaluate(STOPWATCH, BOARD_DONE)
    for edit in range(EDITS):
        page.keyboard.down("Shift")  # draws over other boxes
        page.mouse.move(*board.at(5, 5))
        page.mouse.down()
        page.mouse.move(*board.at(60 + 67 * (edit % 5), 90 + 61 * (edit % 3)))
        page.mouse.up()
        times_of(page, edit + 1)
        page.keyboard.up("Shift")
        if edit % 4 == 3:
            for _ in range(4):
                page.keyboard.press("Control+z")
        time.sleep(0.15)
    return times_of(page, EDITS)


def switch_times(board: BoardDriver) -> list[float]:
    board.page.evaluate("times.length = 0")
    board.page.get_by_role("button", name="Settings").dispatch_event("click")
    board.settle()
    buttons = board.page.locator(".yv-settings .yv-segments button")
    order = [*range(1, buttons.count(), 2), *range(0, buttons.count(), 2)]
    for done, index in enumerate(order, 1):
        buttons.nth(index).click()
        times_of(board.page, done)
    return times_of(board.page, len(order))


def drag_rate(board: BoardDriver) -> float:
    board.page.mouse.move(*board.at(5, 5))
    board.page.mouse.down()
    rate = board.page.evaluate(DRAG, 4)
    board.page.mouse.up()
    board.settle()
    return rate


def baseline(browser: Browser, folder: Path) -> float:
    tuned = ["--runner.postScriptGC=false", "--server.fileWatcherType=none", "--server.headless=true"]
    command = [sys.executable, "-m", "streamlit", "run", ROOT / "benchmarks" / "plotly_baseline.py", *tuned]
    with (
        running_app(folder, "--browser.gatherUsageStats=false", command=command) as app,
        browser.new_page(**SCREEN) as page,
    ):
        page.goto(app.url)
        page.locator(".gtitle").nth(9).wait_for(timeout=90_000)
        page.evaluate(STOPWATCH, CHARTS_DONE)
        for edit in range(20):
            page.get_by_role("button", name="Edit").click()
            times_of(page, edit + 1)
            time.sleep(0.15)
        return percentile(times_of(page, 20), 50)


def start_training(browser: Browser, url: str) -> None:
    with browser.new_page(**SCREEN) as page:
        page.goto(f"{url}/train")
        page.get_by_role("button", name="Start", exact=True).click()
        page.get_by_role("button", name="Stop", exact=True).first.wait_for()


def first_example(family: str) -> Scene:
    return next(scene for scene in example_scenes().values() if scene.family.name == family)


def opened(page: Page, url: str, scene: Scene) -> BoardDriver:
    """With the inspector open, as a visitor finds it."""
    return BoardDriver(page, f"{url}/#{link_text(scene, View(cell=(2, 3)))}")


def measure_family(browser: Browser, url: str, family: str, plotly: float) -> None:
    with browser.new_page(**SCREEN) as page:
        board = opened(page, url, first_example(family))
        times = edits(board)
        report(f"{family}: edit to repainted, median", percentile(times, 50), "ms")
        report(f"{family}: edit to repainted, p95", percentile(times, 95), "ms", at_most=100)
        report(f"{family}: times faster than Plotly", plotly / percentile(times, 50), "x", at_least=18)
        report(f"{family}: updates during a drag", drag_rate(board), "/s", at_least=45)
        if FAMILIES[family].switches:
            report(f"{family}: slowest turn of a switch", max(switch_times(board)), "ms", at_most=100)


def main() -> None:
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = launch_chromium(playwright)
        plotly = baseline(browser, Path(folder))
        report("ten st.plotly_chart heatmaps: click to repainted, median", plotly, "ms")
        page = browser.new_page(**SCREEN)
        launched = time.perf_counter()
        with running_app(folder) as app:
            page.goto(app.url)
            for what, selector, limit in [
                ("editor", "[data-testid=board]", 4),
                ("maps", "[data-map=coord]", 8),
            ]:
                page.wait_for_selector(selector)
                report(f"cold start: {what}", time.perf_counter() - launched, "s", at_most=limit)
            page.close()
            time.sleep(15)  # for the worker to trace every family
            for family in FAMILIES:
                measure_family(browser, app.url, family, plotly)
            start_training(browser, app.url)
            with browser.new_page(**SCREEN) as page:
                times = edits(opened(page, app.url, first_example("v1")))
            report("v1, beside a training: edit to repainted, median", percentile(times, 50), "ms")
            report("v1, beside a training: edit to repainted, p95", percentile(times, 95), "ms", at_most=100)


if __name__ == "__main__":
    main()

"""Every step of the course in Chromium: from a click to the painted card, and to a question's verdict."""

import tempfile
import time

from playwright.sync_api import Locator, sync_playwright

from benchmarks.report import percentile, report
from tests.board.driver import BoardDriver
from tests.browser import launch_chromium, running_app

TARGET_MS = 100
START_SECONDS = 20  # for a new server to trace each family's loss
READING_SECONDS = 1  # a step; far less than anyone needs

CLICK = """(button) => new Promise((resolve) => {
  const [board, began] = [document.querySelector(".yv"), performance.now()];
  const painted = () => setTimeout(() => resolve(performance.now() - began));
  const wait = () => requestAnimationFrame(board.ariaBusy === "false" ? painted : wait);
  button.click();
  requestAnimationFrame(wait);
})"""


def milliseconds(button: Locator) -> float:
    return float(button.evaluate(CLICK))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, running_app(folder) as app, sync_playwright() as playwright:
        page = launch_chromium(playwright).new_page(viewport={"width": 1366, "height": 768})
        BoardDriver(page, f"{app.url}/lessons")
        time.sleep(START_SECONDS)
        onward, choices = page.get_by_test_id("next-step"), page.get_by_test_id("choice")
        times: dict[str, list[float]] = {"the next step": [], "an answer": []}
        while onward.inner_text() != "Finish":
            times["the next step"].append(milliseconds(onward))
            time.sleep(READING_SECONDS)
            if choices.count():
                times["an answer"].append(milliseconds(choices.first))
    for what, each in times.items():
        report(
            f"Lessons, first visit: {what}, median of {len(each)}",
            percentile(each, 50),
            "ms",
            at_most=TARGET_MS,
        )
        report("  slowest", max(each), "ms", at_most=TARGET_MS)


if __name__ == "__main__":
    main()

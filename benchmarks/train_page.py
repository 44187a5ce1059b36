"""From pressing Start to a moving curve and to mAP 0.97, as a lecturer sees it in Chromium."""

import tempfile
import time

from playwright.sync_api import Browser, sync_playwright

from benchmarks.report import report
from tests.browser import launch_chromium, running_app

GOAL = 0.97
READING_SECONDS = 6  # between opening the page and pressing Start

# Runs in the page, so that watching costs the trainer little. A curve moves once it has been drawn twice.
WATCH = """goal => new Promise(resolve => {
  const began = performance.now(), drawings = new Set(), seen = {};
  const timer = setInterval(() => {
    const seconds = (performance.now() - began) / 1000;
    const text = document.querySelector(".train-status")?.textContent ?? "";
    const chart = document.querySelector(".st-key-train_chart_terms canvas");
    if (!seen.moving && chart && (!drawings.size || / of 600/.test(text))) drawings.add(chart.toDataURL());
    if (drawings.size > 2) seen.moving ??= seconds;
    seen.map50 = Number(text.match(/mAP@0.5 (\\d\\.\\d{3})/)?.[1] ?? 0);
    if (seen.map50 >= goal) seen.goal ??= seconds;
    if (/finished/.test(text)) seen.end = seconds;
    if (seen.end || /failed/.test(text) || seconds > 120) clearInterval(timer), resolve(seen);
  }, 100);
})"""


def measure(browser: Browser, when: str, pause: float) -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        running_app(folder) as app,
        browser.new_context(viewport={"width": 1366, "height": 768}) as context,
    ):
        page = context.new_page()
        time.sleep(READING_SECONDS)  # the server's own start is not the page's
        page.goto(f"{app.url}/train")
        page.locator("canvas").first.wait_for()
        time.sleep(pause)
        page.get_by_role("button", name="Start", exact=True).click()
        seen = page.evaluate(WATCH, GOAL)
    never = float("inf")
    report(f"Start {when}: to a moving curve", seen.get("moving", never), "s", at_most=6)
    report(
        f"Start {when}: to mAP {GOAL} on the live sample",
        seen.get("goal", never),
        "s",
        at_most=5 if pause else 20,
    )
    report(f"Start {when}: to the score on all held-out pictures", seen.get("end", never), "s", at_most=20)
    report(f"Start {when}: that score, mAP@0.5", seen["map50"] if "end" in seen else 0, at_least=GOAL)


def main() -> None:
    with sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        measure(browser, f"after {READING_SECONDS} s", READING_SECONDS)
        measure(browser, "at once", 0)


if __name__ == "__main__":
    main()

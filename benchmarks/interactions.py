"""Every feature through every interface, on a usual input and on one ten times larger."""

import io
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from PIL import Image
from playwright.sync_api import Page, sync_playwright

import yolo_viz
from benchmarks.audit import yolo_set
from benchmarks.report import report
from tests.board.driver import BoardDriver
from tests.browser import launch_chromium, running_app

PAGES = ["Lessons", "Train", "Labels", "Encoder", "Loss"]
WARM_MS = 200
SIZES = {"usual": (20, 7, 5, 300), "large": (200, 32, 50, 3000)}  # boxes, grid, megapixels, images in a set

# From the last input, or the page's start, to the page's last change before it is idle and still.
WATCH = """
let began = 0, changed = 0;
for (const input of ["pointerup", "keydown", "input", "change"]) {
  addEventListener(input, (event) => (began = changed = event.timeStamp), true);
}
const watched = { subtree: true, childList: true, attributeFilter: ["aria-busy", "data-test-script-state"] };
// What is inside a canvas is never painted: the data grid writes a copy for screen readers there, later.
const painted = (change) => !change.target.closest?.("canvas");
new MutationObserver((all) => all.some(painted) && (changed = performance.now())).observe(document, watched);
window.taken = () => {
  const busy = ".yv:not([aria-busy=false]), [data-testid=stSkeleton], [data-test-script-state=running]";
  const idle = document.querySelector("[data-test-script-state=notRunning]") && !document.querySelector(busy);
  return idle && performance.now() - changed > 500 && { ms: changed - began };
};
"""


def scene_of(boxes: int, grid: int, loss: str = "v1-nilboy") -> yolo_viz.Scene:
    dice, side = np.random.default_rng(boxes), 448 if loss.startswith("v1") else 32 * grid
    corners = dice.uniform(0, 0.8 * side, (boxes, 2))
    xyxy = np.hstack([corners, corners + dice.uniform(0.04 * side, 0.2 * side, (boxes, 2))]).round()
    labels = [{"xyxy": corners, "class": index % 3} for index, corners in enumerate(xyxy.tolist())]
    return yolo_viz.Scene(loss=loss, width=side, height=side, grid=grid, boxes=labels)


def photo_of(megapixels: int) -> bytes:
    height, buffer = int((megapixels * 1e6 / 1.5) ** 0.5), io.BytesIO()
    Image.effect_noise((900, 600), 60).convert("RGB").resize((height * 3 // 2, height)).save(buffer, "JPEG")
    return buffer.getvalue()


class Stopwatch:
    def __init__(self, page: Page) -> None:
        self.page, self.size = page, "usual"

    def once(self, act: Callable[[], Any]) -> float:
        act()
        return self.page.wait_for_function("taken()", polling=100, timeout=120_000).json_value()["ms"]

    def first(self, what: str, act: Callable[[], Any]) -> None:
        report(f"page, {self.size}: {what}", self.once(act), "ms")

    def warm(self, what: str, act: Callable[[], Any], back: Callable[[], Any] | None = None) -> None:
        """The median of three, after one to warm up. `back` undoes `act` where it must."""
        times = []
        for _ in range(4):
            times.append(self.once(act))
            if back:
                self.once(back)
        report(
            f"page, {self.size}: {what}",
            median(times[1:]),
            "ms",
            at_most=WARM_MS if self.size == "usual" else None,
        )

    def click(self, name: str, role: str = "button") -> Callable[[], None]:
        return self.page.get_by_role(role, name=name, exact=role == "button").first.click

    def slide(self, name: str, key: str) -> Callable[[], None]:
        return partial(self.page.get_by_role("slider", name=name).first.press, key)


def board(watch: Stopwatch, boxes: int, grid: int, megapixels: int) -> None:
    page, click = watch.page, watch.click
    watch.once(click("Loss", "link"))
    for name, loss in [("v1", "v1-nilboy"), ("v4", "v4-tiny")]:
        driver, file = BoardDriver(page), scene_of(boxes, grid, loss).to_json().encode()
        watch.warm(f"{name}: open a scene", partial(driver.upload, "Scene file", "scene.json", file))
        watch.once(click("Add"))
        watch.warm(f"{name}: move a box", partial(driver.picture.press, "ArrowRight"))
        watch.once(click("Prediction"))
        watch.warm(f"{name}: noise slider", watch.slide("Noise", "ArrowRight"))
        watch.once(click("Prediction"))
        watch.warm(f"{name}: inspector", partial(page.locator("[data-map=iou]").press, "ArrowDown"))
        for mode in ["Gradients", "Compare"]:
            watch.warm(f"{name}: {mode}", click(mode), click("Maps"))
        watch.warm(f"{name}: a step of descent", click("Step"), click("Undo"))
        watch.warm(f"{name}: table of boxes", click(f"Boxes ({boxes + 1})"), click("Settings"))
        watch.warm(f"{name}: a map, large", page.locator("button.yv-title").first.click, click("Close"))
        if watch.size == "usual":
            source, undo = page.get_by_label("Source of the prediction"), partial(driver.keys, "Control+z")
            watch.once(click("Prediction"))
            watch.warm(f"{name}: trained model", partial(source.select_option, label="trained model"), undo)
            watch.once(click("Prediction"))
        for item in ["Tensors (.npz)", "Report (.html)", "Picture and maps (.png)"]:
            report(
                f"page, {watch.size}: {name}: save {item}", milliseconds(partial(driver.download, item)), "ms"
            )
        watch.first(
            f"{name}: a {megapixels}-megapixel photo",
            partial(driver.upload, "Photo", "a.jpg", photo_of(megapixels)),
        )


def labels(watch: Stopwatch, images: int) -> None:
    page, click = watch.page, watch.click
    watch.once(click("Labels", "link"))
    watch.once(click("Folder", "radio"))
    page.get_by_role("combobox", name="Folder").click()
    watch.first(f"Labels: read {images} images", page.get_by_role("option", name=watch.size).first.click)
    for tab in ["Findings", "Gallery", "Round trip", "Plots", "Anchors"]:
        watch.first(f"Labels: {tab}, first view", click(tab, "tab"))
        watch.once(click("Summary", "tab"))
        watch.warm(f"Labels: {tab}", click(tab, "tab"), click("Summary", "tab"))


def page_switches(watch: Stopwatch) -> None:
    for name in PAGES:
        watch.first(f"first view of {name}", watch.click(name, "link"))
    for name in PAGES:
        other = "Loss" if name == "Lessons" else "Lessons"
        watch.warm(f"switch to {name}", watch.click(name, "link"), watch.click(other, "link"))


def other_pages(watch: Stopwatch) -> None:
    page, click = watch.page, watch.click
    watch.once(click("Lessons", "link"))
    watch.warm("Lessons: next step", click("Next"), click("Back"))
    watch.once(click("Encoder", "link"))
    watch.once(click("Find the mistake", "radio"))
    watch.warm("Encoder: next exercise", click("Next mistake"))
    watch.once(click("Train", "link"))
    page.get_by_role("button", name="Start", exact=True).click()
    page.get_by_text("finished").first.wait_for(timeout=180_000)
    time.sleep(6)  # for the next trainer to load
    for slider in ["Confidence", "NMS IoU"]:
        watch.warm(f"Train: {slider} slider", watch.slide(slider, "ArrowRight"))
    for view in ["Compare", "Layers", "Heatmaps"]:
        watch.warm(f"Train: {view}", click(view, "radio"), click("Live", "radio"))
    watch.once(click("Heatmaps", "radio"))
    watch.warm("Train: snapshot slider", watch.slide("Step", "ArrowLeft"))


def in_browser(folder: Path) -> None:
    with (
        sync_playwright() as playwright,
        running_app(folder, env={"YOLO_VIZ_DATA": str(folder / "sets")}) as app,
    ):
        browser = launch_chromium(playwright)
        time.sleep(12)  # the server's own start is timed by benchmarks.board
        for size, (boxes, grid, megapixels, images) in SIZES.items():
            with browser.new_page(viewport={"width": 1366, "height": 768}) as page:
                page.add_init_script(WATCH)
                watch = Stopwatch(page)
                watch.size = size
                watch.first("a new visitor", partial(page.goto, app.url))
                if size == "usual":
                    page_switches(watch)
                    other_pages(watch)
                board(watch, boxes, grid, megapixels)
                labels(watch, images)


def milliseconds(act: Callable[[], Any], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        act()
        times.append(1000 * (time.perf_counter() - start))
    return median(times)


def verdict(scene: yolo_viz.Scene, target: np.ndarray) -> str:
    return yolo_viz.check_target(scene, target, "darknet").verdict  # a diagnosis searches only when asked


def outside_the_browser(folder: Path) -> None:
    run = next(folder.glob("runs/visitors/*/*/model.keras")).parent
    detector = yolo_viz.Detector(run)
    for size, (boxes, grid, megapixels, _) in SIZES.items():
        scene, photo, data = scene_of(boxes, grid), folder / "photo.jpg", folder / "sets" / size
        target = yolo_viz.encode_target(scene, "darknet", ["wh-swapped"])
        photo.write_bytes(photo_of(megapixels))
        (folder / "scene.json").write_text(scene.to_json())
        np.save(folder / "target.npy", target)
        commands = {
            "loss scene.json": 0,
            "loss scene.json --json": 0,
            f"audit sets/{size}": 0,
            f"audit sets/{size} --html report.html": 0,
            "check scene.json target.npy --layout darknet": 1,
            f"predict {run.relative_to(folder)} photo.jpg --json": 0,
        }
        for line, status in commands.items():
            start = time.perf_counter()
            done = subprocess.run(
                [sys.executable, "-m", "yolo_viz", *line.split()], cwd=folder, capture_output=True
            )
            assert done.returncode == status, done.stderr
            words = [word for word in line.split() if "/" not in word and "." not in word]
            report(f"CLI, {size}: {' '.join(words)}", 1000 * (time.perf_counter() - start), "ms")
        result = yolo_viz.evaluate(scene)
        calls = {
            "evaluate": partial(yolo_viz.evaluate, scene),
            "loss_figure": partial(yolo_viz.loss_figure, result),
            "html_report": partial(yolo_viz.html_report, result),
            "descend, 100 steps": partial(yolo_viz.descend, scene, 100),
            "read_dataset and audit_dataset": lambda data=data: yolo_viz.audit_dataset(
                yolo_viz.read_dataset(data)
            ),
            "check_target": partial(verdict, scene, target),
            "Detector, one photo": partial(detector.predict, photo),
        }
        for name, call in calls.items():
            report(f"Python, {size}: {name}", milliseconds(call), "ms")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for size, (*_, images) in SIZES.items():
            yolo_set(folder / "sets" / size, images, random.Random(images))
        in_browser(folder)
        outside_the_browser(folder)


if __name__ == "__main__":
    main()

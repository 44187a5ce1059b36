"""Record docs/demo.gif from the running app: `python -m scripts.record_demo`."""

import io
import tempfile

from PIL import Image, ImageDraw
from playwright.sync_api import sync_playwright

from tests.board.driver import BoardDriver
from tests.browser import ROOT, launch_chromium, running_app

DRAGS = [
    ("Maps", (14, 14), (120, 150), 7),
    ("Maps", (240, 120), (330, 120), 7),
    ("Five YOLOs", (330, 120), (250, 150), 7),
]
POINTER = [(0, 0), (0, 22), (6, 17), (15, 16)]


def main() -> None:
    frames = []
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder, running_app(folder) as app:
        page = launch_chromium(playwright).new_page(viewport={"width": 1366, "height": 768})
        board = BoardDriver(page, app.url)
        for view, start, end, steps in DRAGS:
            board.press(view)
            for step in range(steps + 1):
                x, y = board.at(*(a + (b - a) * step / steps for a, b in zip(start, end, strict=True)))
                page.mouse.move(x, y)
                if step == 0:
                    page.mouse.down()
                board.settle()
                frame = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
                ImageDraw.Draw(frame).polygon([(x + dx, y + dy) for dx, dy in POINTER], "black", "white")
                frames.append((frame.crop((8, 8, 1358, 690)), 700 if step in (0, steps) else 130))
            page.mouse.up()
    first, *rest = (frame.quantize(255) for frame, _ in frames)
    durations = [duration for _, duration in frames]
    first.save(ROOT / "docs" / "demo.gif", save_all=True, append_images=rest, duration=durations, loop=0)


if __name__ == "__main__":
    main()

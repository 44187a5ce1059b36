"""A classmate's edit and small descent, while two visitors do the heaviest things that the board allows."""

import io
import json
import tempfile
import threading
import time
from collections.abc import Callable, Iterator

import numpy as np
import psutil
from PIL import Image

from benchmarks.report import percentile, report
from benchmarks.students import Student
from tests.browser import RunningApp, running_app
from yolo_viz import Scene, example_scene

_SECONDS = 8
Work = Callable[[Student], None]


def scattered(count: int, side: int, classes: int) -> list[dict[str, object]]:
    dice = np.random.default_rng(0)
    corners = dice.uniform(0, 0.8 * side, (count, 2))
    boxes = np.hstack([corners, corners + dice.uniform(0.03, 0.2, (count, 2)) * side]).round(1)
    return [{"xyxy": xyxy, "class": index % classes} for index, xyxy in enumerate(boxes.tolist())]


def descending(scene: Scene) -> Work:
    """As the page does: each reply's prediction goes into the next request."""
    first = json.dumps({"scene": scene.to_fields(), "steps": 3})
    later: list[str] = []

    def descend(student: Student) -> None:
        reply = student.post(later[0] if later else first, compressed=False)
        if not later:
            fields = scene.to_fields() | {"prediction": json.loads(reply)["prediction"]}
            later.append(json.dumps({"scene": fields, "steps": 3}))

    return descend


def opening(action: str, data: bytes) -> Work:
    body = b'{"file_name": "large"}\n' + data
    return lambda student: student.post(body, action) and None


def heavy_work() -> Iterator[tuple[str, Work]]:
    names = [f"class {index}" for index in range(100)]
    yield (
        "descend 200 boxes on 32x32 with 100 classes",
        descending(Scene(grid=32, classes=names, boxes=scattered(200, 448, 100))),
    )
    for loss in ("v5", "v8"):
        scene = Scene(loss=loss, width=640, height=640, classes=names[:80], boxes=scattered(100, 640, 80))
        yield f"descend {loss} at 640 px with 80 classes", descending(scene)
    annotation = {"id": 1, "image_id": 1, "category_id": 1, "bbox": [1.5, 2.5, 30.5, 40.5], "iscrowd": 0}
    coco = {"images": [], "annotations": [annotation] * 660_000, "categories": []}
    yield "open a 60 MB COCO file", opening("open-scene", json.dumps(coco).encode())
    large = scene.replace(loss="v5")
    numbers = [np.random.default_rng(0).normal(size=shape) / 100 for shape in large.prediction_shapes]
    data = large.with_prediction(numbers).to_json().encode()
    yield "open a 60 MB scene", opening("open-scene", data.ljust(60_000_000))
    photo = io.BytesIO()
    Image.new("RGBA", (11_000, 10_000), "teal").save(photo, "PNG", compress_level=1)
    yield "open a 110-megapixel PNG", opening("open-photo", photo.getvalue())


def megabytes(app: RunningApp) -> float:
    server = psutil.Process(app.process.pid)
    total = 0
    for process in (server, *server.children(recursive=True)):
        try:
            total += process.memory_info().rss
        except psutil.Error:
            continue
    return total / 1e6


def measure(app: RunningApp, title: str, work: Work) -> None:
    classmate, *heavy = [Student(app.url, number) for number in range(3)]
    small_descent = json.dumps({"scene": example_scene().to_fields(), "steps": 3})
    classmate.post(small_descent)
    before, sizes, end = megabytes(app), [], time.monotonic() + _SECONDS

    def until_the_end(act: Callable[[], object]) -> threading.Thread:
        def repeat() -> None:
            while time.monotonic() < end:
                act()

        thread = threading.Thread(target=repeat)
        thread.start()
        return thread

    served: list[None] = []
    threads = [until_the_end(lambda visitor=visitor: served.append(work(visitor))) for visitor in heavy]
    threads.append(until_the_end(lambda: (sizes.append(megabytes(app)), time.sleep(0.05))))
    edits, descents = [], []
    while time.monotonic() < end:
        edits.append(classmate.edit()[0])
        began = time.perf_counter()
        classmate.post(small_descent)
        descents.append(1000 * (time.perf_counter() - began))
        time.sleep(0.05)
    for thread in threads:
        thread.join()
    print(f"Two visitors {title}")
    report("  their own requests answered", len(served), at_least=2)
    report("  a classmate's edit: p95", percentile(edits, 95), "ms", at_most=100)
    report("  the slowest", max(edits), "ms")
    report("  their small descent: p95", percentile(descents, 95), "ms", at_most=300)
    report("  the server and its children grow by", max(sizes) - before, "MB", at_most=500)
    report("  the classmate saw an error", classmate.failed, at_most=0)
    for student in (classmate, *heavy):
        student.leave()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, running_app(folder) as app:
        Student(app.url, 0).edit()
        time.sleep(20)  # the worker prepares the lessons
        for title, work in heavy_work():
            measure(app, title, work)


if __name__ == "__main__":
    main()

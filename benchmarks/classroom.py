"""A class on one server, over loopback. The load shares the server's cores. Every loop ends by itself."""

import argparse
import contextlib
import json
import random
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import psutil

from benchmarks import heavy_visitors
from benchmarks.report import percentile, report
from benchmarks.students import Student, total_in
from tests.browser import RunningApp, running_app
from yolo_viz import Scene, example_scene

Edit = tuple[float, dict[str, Any], bytes]
TO_CHECK: list[Edit] = []  # against the Python API, at the end, so that TensorFlow is not loaded meanwhile


def everyone(students: Sequence[Any], act: Callable[[Any], Any]) -> list[Any]:
    with ThreadPoolExecutor(len(students)) as pool:
        return list(pool.map(act, students))


@contextlib.contextmanager
def class_of(app: RunningApp, size: int, page: str = "") -> Iterator[list[Student]]:
    students = everyone(range(size), lambda number: Student(app.url, number, page))
    try:
        yield students
    finally:
        everyone(students, Student.leave)


def edit_steadily(title: str, students: list[Student], period: float, seconds: float, limit: float) -> None:
    began = time.monotonic()

    def work(student: Student) -> list[Edit]:
        dice, edits = random.Random(student.number), []
        for turn in range(int(seconds / period)):
            time.sleep(max(0, began + (turn + dice.random()) * period - time.monotonic()))
            edits.append(student.edit())
        return edits

    edits = everyone(students, work)
    times = [milliseconds for own in edits for milliseconds, _, _ in own]
    TO_CHECK.extend(own[-1] for own in edits)
    report(f"{title}: median", percentile(times, 50), "ms")
    report(f"{title}: p95", percentile(times, 95), "ms", at_most=limit)
    report(f"{title}: students who saw an error", sum(student.failed for student in students), at_most=0)


def drag_together(students: list[Student], seconds: float = 6) -> None:
    let_go = time.monotonic() + seconds

    def drag(student: Student) -> tuple[int, float]:
        """As the board does: one request in flight, and after letting go one more, with the final place."""
        updates = 0
        while time.monotonic() < let_go:
            time.sleep(max(0, 0.02 - student.edit()[0] / 1000))
            updates += 1
        TO_CHECK.append(student.edit())
        return updates, time.monotonic() - let_go

    updates, waits = zip(*everyone(students, drag), strict=True)
    report("60 drag at once: updates each", sum(updates) / len(updates) / seconds, "/s")
    report("60 drag at once: longest wait after letting go", max(waits), "s", at_most=1)


def drag_a_heavy_scene(student: Student, stop: threading.Event) -> None:
    heavy = example_scene().replace(grid=32, classes=list(range(20)), boxes=example_scene().boxes * 67)
    for _ in range(1000):
        student.post(json.dumps({"scene": heavy.to_fields()}))
        if stop.is_set():
            return


def processes(app: RunningApp, module: str) -> list[psutil.Process]:
    children = psutil.Process(app.process.pid).children(recursive=True)
    return [
        child for child in children if child.status() != psutil.STATUS_ZOMBIE and module in child.cmdline()
    ]


def gigabytes(app: RunningApp) -> float:
    ours = [psutil.Process(app.process.pid), *processes(app, "yolo_viz.worker.process")]
    return sum(process.memory_info().rss for process in ours) / 1e9


def come_and_go(app: RunningApp, minutes: float) -> None:
    """Every 15 s, 20 students arrive on some page, edit a little, and leave."""
    sizes, end = [], time.monotonic() + 60 * minutes
    while (began := time.monotonic()) < end:
        with class_of(
            app, 20, ["", "anchors", "lessons", "labels", "encoder", "train"][len(sizes) % 6]
        ) as students:
            everyone(students, lambda student: [student.edit() for _ in range(20)])
        time.sleep(max(0, began + 15 - time.monotonic()))
        sizes.append(gigabytes(app))
    quarter = max(1, len(sizes) // 4)
    report(f"{minutes:g} minutes of coming and going: most memory", max(sizes), "GB", at_most=1.2)
    growth = max(sizes[-quarter:]) - max(sizes[quarter : 2 * quarter] or sizes)
    report("  growth from the second quarter to the last", 1000 * growth, "MB", at_most=20)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--minutes", type=float, default=10, help="of coming and going, for memory; 0 skips it"
    )
    minutes = parser.parse_args().minutes
    with tempfile.TemporaryDirectory() as folder, running_app(folder) as app:
        with class_of(app, 1) as (first,):
            first.edit()
        time.sleep(6)
        with class_of(app, 200) as students:
            edit_steadily("200 students, an edit every 5 s", students, 5, 20, limit=100)
            report("200 students: memory", gigabytes(app), "GB", at_most=1.2)
        with class_of(app, 60) as students:
            drag_together(students)
            stop = threading.Event()
            with class_of(app, 1) as (engineer,):
                heavy = threading.Thread(target=drag_a_heavy_scene, args=(engineer, stop))
                heavy.start()
                edit_steadily("60 students, beside 201 boxes dragged on a 32 grid", students, 2, 10, limit=50)
                stop.set()
                heavy.join()
            with class_of(app, 1, "train") as (lecturer,):
                lecturer.press("nilboy against paper")
                time.sleep(6)
                edit_steadily("60 students, an edit every 2 s, beside a training", students, 2, 16, limit=50)
                assert processes(app, "yolo_viz.training.process")
            if minutes:
                come_and_go(app, minutes)
            with class_of(app, 60, "train") as eager:
                everyone(eager, lambda student: student.press("Start"))
                edit_steadily("60 press Start, and 60 edit every 2 s", students, 2, 20, limit=50)
                everyone(eager, Student.wait)
                words = ("queue", "wait", "of 600", "starting")
                told = [
                    any(word in text.lower() for word in words for text in one.heard if "<style" not in text)
                    for one in eager
                ]
                report("60 press Start: queued or told to wait", sum(told), at_least=60)
                report("60 press Start: memory beside the trainers", gigabytes(app), "GB", at_most=1.2)
            processes(app, "yolo_viz.worker.process")[0].kill()
            TO_CHECK.append(students[0].edit())
            report("the loss worker is killed: the next edit is answered after", TO_CHECK[-1][0] / 1000, "s")
    heavy_visitors.main()

    from yolo_viz import evaluate

    wrong = sum(abs(total_in(reply) - evaluate(Scene(**scene)).total) > 1e-4 for _, scene, reply in TO_CHECK)
    report(f"of {len(TO_CHECK)} replies checked, not the student's own number", wrong, at_most=0)


if __name__ == "__main__":
    main()

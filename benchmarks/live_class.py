"""200 students in a live class, on one server over loopback. The load shares the server's cores."""

import http.client
import json
import random
import tempfile
import threading
import time
from typing import Any

from benchmarks.classroom import class_of, edit_steadily, everyone, gigabytes
from benchmarks.report import percentile, report
from benchmarks.students import Student
from tests.browser import free_port, running_app
from yolo_viz.lessons.course import Place, served_course

STUDENTS, STEPS = 200, 6
_GIVE_UP_SECONDS, _RETRY_SECONDS = 60, 0.5


def post(port: int, cookie: str, path: str, fields: dict[str, Any]) -> Any:
    """As the page does: again and again, until a server answers."""
    for _ in range(int(_GIVE_UP_SECONDS / _RETRY_SECONDS)):
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
        try:
            connection.request("POST", f"/yolo-viz/{path}", json.dumps(fields), {"Cookie": cookie})
            response = connection.getresponse()
            if response.status == 200:
                return json.load(response)
            assert response.status == 503, response.read()
        except OSError, http.client.HTTPException:
            pass
        finally:
            connection.close()
        time.sleep(_RETRY_SECONDS)
    raise TimeoutError(path)


def at(place: Place) -> dict[str, Any]:
    return {"lesson": place.lesson, "step": place.index}


class Pupil:
    """Listens for the lecturer's step, fetches its frame, and reports its board, as the page does."""

    def __init__(self, student: Student, port: int, code: str, over: threading.Event) -> None:
        self.student, self.port, self.code, self.over = student, port, code, over
        self.arrived: dict[tuple[str, int], float] = {}
        self.state = self.ask("join", name=f"student {student.number}")
        threading.Thread(target=self._listen, daemon=True).start()

    def ask(self, action: str, **fields: Any) -> Any:
        return post(self.port, self.student.cookie, f"student/{action}", {"code": self.code, **fields})

    def _listen(self) -> None:
        while not self.over.is_set():
            self.state = self.ask("listen", version=self.state["version"])
            if (place := (self.state["lesson"], self.state["step"])) not in self.arrived:
                board = BOARDS[place]
                post(self.port, self.student.cookie, "api/frame", board)
                self.arrived[place] = time.monotonic()
                work = {"lesson": place[0], "step": place[1], "board": board}
                threading.Timer(1 + random.random(), self.ask, ["work"], work).start()


PLACES = served_course().places
BOARDS = {
    (place.lesson, place.index): {
        "scene": place.step.scene.to_fields(),
        "view": place.step.view.model_dump(mode="json") | at(place),
    }
    for place in PLACES[: STEPS + 20]
}


def main() -> None:
    port, over = free_port(), threading.Event()
    questions = [place for place in PLACES[STEPS + 1 :] if place.step.question][:2]

    def teach(action: str, place: Place, **fields: Any) -> Any:
        return post(port, "yolo_viz_visitor=lecturer", f"lecturer/{action}", at(place) | fields)

    def watch() -> None:
        while not over.wait(0.5):
            teach("overview", PLACES[0], key=key)

    def answer(pupil: Pupil, question: Place, delay: float = 0) -> None:
        time.sleep(delay)
        pupil.ask("answer", **at(question), choice=pupil.student.number % len(question.step.choices))

    with tempfile.TemporaryDirectory() as folder, running_app(folder, port=port) as app:
        post(port, "", "api/frame", {})
        time.sleep(20)  # the worker prepares the lessons
        key = teach("start", PLACES[0])["key"]
        code = teach("overview", PLACES[0], key=key)["ticket"]
        threading.Thread(target=watch, daemon=True).start()
        with class_of(app, STUDENTS, "lessons") as students:
            pupils = everyone(students, lambda student: Pupil(student, port, code, over))
            time.sleep(7)
            waits = []
            for place in PLACES[1 : STEPS + 1]:
                began = time.monotonic()
                teach("go", place, key=key)
                time.sleep(4)
                waits += [
                    pupil.arrived.get((place.lesson, place.index), began + 60) - began for pupil in pupils
                ]
            report(
                f"{STUDENTS} students have the step and its maps: p95", percentile(waits, 95), "s", at_most=1
            )
            edit_steadily(f"{STUDENTS} students in class, an edit every 5 s", students, 5, 15, limit=50)
            report("memory", gigabytes(app), "GB", at_most=1.3)

            began = time.monotonic()
            everyone(pupils, lambda pupil: answer(pupil, questions[0]))
            report("all answer at once: the last is stored after", time.monotonic() - began, "s", at_most=5)

            answering = threading.Thread(
                target=everyone, args=(pupils, lambda pupil: answer(pupil, questions[1], random.random()))
            )
            began = time.monotonic()
            answering.start()
            time.sleep(0.5)
            app.process.kill()
            app.process.wait()
            with running_app(folder, port=port):
                answering.join()
                report(
                    "the server is killed meanwhile: all are stored after",
                    time.monotonic() - began,
                    "s",
                    at_most=5,
                )
                lost = sum(STUDENTS - teach("overview", place, key=key)["answered"] for place in questions)
                report("answers lost", lost, at_most=0)
                over.set()
                teach("end", PLACES[0], key=key)
                time.sleep(1)


if __name__ == "__main__":
    main()

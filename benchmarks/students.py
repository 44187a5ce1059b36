"""A student's browser, as the server sees it: a page, a cookie, Streamlit's socket and the board's posts."""

import contextlib
import gzip
import http.client
import json
import threading
import time
from typing import Any

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from yolo_viz import Scene, example_scene
from yolo_viz.scene.view import View


class Student:
    def __init__(self, url: str, number: int, page: str = "") -> None:
        self.number, self.page, self.moves = number, page, 0
        self.http = http.client.HTTPConnection(url.removeprefix("http://"), timeout=60)
        self.http.request("GET", f"/{page}")
        response = self.http.getresponse()
        response.read()
        self.cookie = "; ".join(line.partition(";")[0] for line in response.headers.get_all("set-cookie"))
        self.socket = connect(
            f"{url.replace('http', 'ws')}/_stcore/stream",
            origin=url,
            subprotocols=["streamlit"],
            additional_headers={"Cookie": self.cookie},
            max_size=None,
            proxy=None,
        )
        self.buttons: dict[str, str] = {}
        self.heard: list[str] = []  # the texts shown since the last press
        self.failed = False
        self._hash, self._timers, self._finished = "", {}, threading.Event()
        threading.Thread(target=self._listen, daemon=True).start()
        self._rerun()
        self.wait()

    def wait(self) -> None:
        if not self._finished.wait(120):
            raise TimeoutError("the page never finished")

    def press(self, label: str) -> None:
        self.heard.clear()
        self._finished.clear()
        self._rerun(widget_states={"widgets": [{"id": self.buttons[label], "trigger_value": True}]})

    def edit(self) -> tuple[float, dict[str, Any], bytes]:
        """Move a box. Returns the milliseconds that it took, the scene sent, and the compressed reply."""
        self.moves += 1
        x, y = 4 + self.number, 4 + (7 * self.moves) % 300
        scene = _OPENING | {"boxes": [*_OPENING["boxes"], {"xyxy": [x, y, x + 90, y + 60], "class": 1}]}
        body = json.dumps({"scene": scene, "view": _VIEW, "steps": 0, "rate": None})
        start = time.perf_counter()
        reply = self.post(body)
        return 1000 * (time.perf_counter() - start), scene, reply

    def leave(self) -> None:
        self.socket.close()
        self.http.close()

    def post(self, body: str | bytes, action: str = "frame", compressed: bool = True) -> bytes:
        headers = {"Cookie": self.cookie, "Accept-Encoding": "gzip" if compressed else "identity"}
        try:
            self.http.request("POST", f"/yolo-viz/api/{action}", body, headers)
            response = self.http.getresponse()
        except ConnectionError:  # an idle connection was closed: browsers redial
            self.http.close()
            self.http.request("POST", f"/yolo-viz/api/{action}", body, headers)
            response = self.http.getresponse()
        reply = response.read()
        self.failed |= response.status != 200
        return reply

    def _rerun(self, **fields: Any) -> None:
        state = {"page_name": self.page, "page_script_hash": self._hash, **fields}
        self.socket.send(BackMsg(rerun_script=state).SerializeToString())

    def _listen(self) -> None:
        with contextlib.suppress(ConnectionClosed):
            while True:
                due = min((at for at, _ in self._timers.values()), default=None)
                with contextlib.suppress(TimeoutError):
                    self._take(
                        ForwardMsg.FromString(self.socket.recv(due and max(0, due - time.monotonic())))
                    )
                for fragment, (at, interval) in list(self._timers.items()):
                    if at <= time.monotonic():  # the browser is what makes a live fragment run again
                        self._timers[fragment] = (time.monotonic() + interval, interval)
                        self._rerun(fragment_id=fragment, is_auto_rerun=True)

    def _take(self, message: ForwardMsg) -> None:
        kind, element = message.WhichOneof("type"), message.delta.new_element
        if kind == "stop_auto_rerun":
            for fragment in message.stop_auto_rerun.fragment_ids:
                self._timers.pop(fragment, None)
        elif kind == "navigation":
            self._hash = message.navigation.page_script_hash
            self._timers.clear()  # the whole page runs again, and asks for those that it still needs
        elif kind == "auto_rerun":
            interval = message.auto_rerun.interval
            self._timers[message.auto_rerun.fragment_id] = (time.monotonic() + interval, interval)
        elif kind == "script_finished" and message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY:
            self._finished.set()
        elif element.HasField("button"):
            self.buttons[element.button.label] = element.button.id
        self.failed |= element.HasField("exception")
        self.heard += filter(None, [element.html.body, element.markdown.body, element.toast.body])


def total_in(reply: bytes) -> float:
    return json.loads(gzip.decompress(reply))["total"]


def _opening() -> dict[str, Any]:
    scene: Scene = example_scene()
    return scene.replace(recipe=scene.recipe.replace(truth=scene.boxes)).to_fields()


_OPENING, _VIEW = _opening(), View(cell=(2, 3)).model_dump()

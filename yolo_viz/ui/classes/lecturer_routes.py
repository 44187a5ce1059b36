"""A lecturer's requests. All but the first need the class's private key."""

import asyncio
import contextlib
from collections.abc import Callable
from sqlite3 import Connection, Row
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from yolo_viz.classroom import lecturer, limits
from yolo_viz.classroom.results import results_csv
from yolo_viz.errors import InputError
from yolo_viz.ui.classes.invitation import invitation
from yolo_viz.ui.classes.marking import mark_questions
from yolo_viz.ui.classes.messages import Message, caller_of, message_of
from yolo_viz.ui.classes.store import editions_of, steps_of, stored
from yolo_viz.ui.endpoints import BusyError, endpoint, json_response

_MARKING_SECONDS = 0.5  # an overview does not wait for TensorFlow to load


def _overview(db: Connection, room: Row, message: Message) -> dict[str, Any]:
    overview = lecturer.overview(db, room, steps_of(message.lesson), message.step)
    return overview | {"editions": editions_of(room["lesson"])}


_ACTIONS: dict[str, Callable[[Connection, Row, Message], Any]] = {
    "overview": _overview,
    "invitation": lambda _, room, message: invitation(message.page, room["ticket"]),
    "go": lambda db, room, message: lecturer.go_to(db, room, message.place),
    "pace": lambda db, room, message: lecturer.set_pace(db, room, message.on),
    "push": lambda db, room, message: lecturer.push(db, room, message.place, message.board_json()),
    "reveal": lambda db, room, message: lecturer.reveal(db, room, message.place),
    "board": lambda db, room, message: lecturer.board_of(db, room, message.student),
    "rejoin": lambda db, room, message: lecturer.let_rejoin(db, room, message.student),
    "remove": lambda db, room, message: lecturer.remove_student(db, room, message.student),
    "end": lambda db, room, _: lecturer.end(db, room),
    "delete": lambda db, room, _: lecturer.delete(db, room),
}


@endpoint
async def lecturer_action(request: Request) -> Response:
    action, message = request.path_params["action"], await message_of(request, limits.PUSHED_BYTES)
    if action == "start":
        return json_response({"key": await stored(lecturer.start, caller_of(request), message.place)})
    room = await stored(lecturer.class_of, message.key)
    if action == "results":
        await mark_questions(request, room)
        return Response(await stored(results_csv, room), media_type="text/csv")
    if action not in _ACTIONS:
        raise InputError("the page asked for something unknown; reload it")
    if action in ("overview", "end"):
        with contextlib.suppress(TimeoutError, BusyError):
            await asyncio.wait_for(mark_questions(request, room), _MARKING_SECONDS)
    return json_response(await stored(_ACTIONS[action], room, message))

"""A student's requests. Each may be repeated, so a browser sends it until it has been answered."""

from sqlite3 import Connection
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from yolo_viz.classroom import limits, students
from yolo_viz.classroom.lecturer import Caller, NoClassError
from yolo_viz.errors import InputError
from yolo_viz.ui.classes import marking
from yolo_viz.ui.classes.messages import Message, caller_of, message_of
from yolo_viz.ui.classes.store import editions_of, next_change, stored
from yolo_viz.ui.endpoints import endpoint, json_response


@endpoint
async def student_action(request: Request) -> Response:
    action, caller = request.path_params["action"], caller_of(request)
    message = await message_of(request, limits.BOARD_BYTES)
    if action == "work" and not (message.board and message.board.view.lesson):
        raise InputError("the request has no lesson's board; reload the page")
    if action == "work" and message.done:
        message = message.model_copy(update={"done": await marking.is_done(request, message.board_fields())})
    state = await stored(_act, action, caller, message)
    if action == "listen" and state.get("version") == message.version:
        await next_change(state["id"], message.version)
        state = await stored(_act, action, caller, message)
    return json_response(state)


def _act(db: Connection, action: str, caller: Caller, message: Message) -> dict[str, Any]:
    room = students.class_with_code(db, caller, message.code)
    about = {"ticket": room["ticket"], "ended": room["ended"], "kept_days": limits.KEPT_SECONDS // limits.DAY}
    if action == "join":
        students.join(db, caller, room, message.name)
    seat = students.find_seat(db, caller, room)
    if action in ("join", "listen"):
        about |= {"id": room["id"], "editions": editions_of(room["lesson"])} if seat else {}
        return about | (students.own_state(db, seat, message.pushes) if seat else {})
    if not seat:
        raise NoClassError("You are not in this class.")
    if action == "answer":
        students.answer(db, seat, message.place, message.choice)
    elif action == "stuck":
        students.set_stuck(db, seat, message.place, message.on)
    elif action == "work":
        board = message.board_json()
        students.show_work(
            db, seat, message.place, board, _shares(message) if message.on else [], message.done
        )
    else:
        raise InputError("the page asked for something unknown; reload it")
    seat = students.find_seat(db, caller, room) or seat
    return {"steps": students.own_steps(db, seat), "stuck": seat.student["stuck"]}


def _shares(message: Message) -> list[list[float]]:
    """The board's true boxes, as shares of its picture."""
    assert message.board
    scene = message.board.scene
    sides = (scene.width, scene.height) * 2
    return [
        [round(edge / side, 3) for edge, side in zip(box.xyxy, sides, strict=True)] for box in scene.boxes
    ]

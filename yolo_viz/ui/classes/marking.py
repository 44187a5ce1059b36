"""Ask the real loss what is right, and keep that from students until Reveal."""

import contextlib
import sqlite3
from typing import Any

import orjson
from starlette.requests import Request

from yolo_viz.classroom import steps, students
from yolo_viz.errors import InputError
from yolo_viz.io.plain_json import to_json
from yolo_viz.lessons.course import served_course
from yolo_viz.ui.classes.messages import caller_of
from yolo_viz.ui.classes.store import has_classes, step_at, stored
from yolo_viz.ui.endpoints import BusyError
from yolo_viz.ui.turns import ask_in_turn


async def with_answer_held(request: Request, line: bytes) -> bytes:
    """A request for a frame, marked as held if a student's class has yet to reveal its step."""
    # The worker says what is wrong with a request, and trouble with the classes must not stop a lesson.
    with contextlib.suppress(ValueError, LookupError, TypeError, BusyError, sqlite3.Error):
        fields = orjson.loads(line)
        if fields["view"]["lesson"] and not fields.get("held") and has_classes():
            step = step_at(fields["view"]["lesson"], int(fields["view"].get("step", 0)))
            if step.kind == "question" and await stored(
                students.is_held_from, caller_of(request).visitor, step
            ):
                return orjson.dumps(fields | {"held": True})
    return line


async def is_done(request: Request, board: dict[str, Any]) -> bool:
    return (await _card(request, board))["done"]


async def mark_questions(request: Request, room: sqlite3.Row) -> None:
    """Keep each question's choices and right answers with the class, while its lesson is as it was."""
    for row in await stored(steps.unmarked_questions, room["id"]):
        with contextlib.suppress(InputError):
            step = served_course().step(row["lesson"], row["step"])
            if step.edition == row["edition"]:
                view = step.view.replace(lesson=row["lesson"], step=row["step"], choice=0)
                card = await _card(request, {"scene": step.scene.to_fields(), "view": view})
                choices = list(zip(map(_words, card["choices"]), card["right"], strict=True))
                await stored(steps.mark_question, row["id"], choices)


async def _card(request: Request, board: dict[str, Any]) -> dict[str, Any]:
    return orjson.loads(await ask_in_turn(request, "frame", to_json(board)))["card"]


def _words(prose: list[Any]) -> str:
    return "".join(node if isinstance(node, str) else _words(node["children"]) for node in prose)

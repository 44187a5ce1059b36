"""Ask the real loss what is right, and keep that from students until Reveal."""

import contextlib
from sqlite3 import Row
from typing import Any

import orjson
from starlette.requests import Request

from yolo_viz.classroom import steps, students
from yolo_viz.errors import InputError
from yolo_viz.io.plain_json import to_json
from yolo_viz.lessons.course import served_course
from yolo_viz.ui.classes.messages import caller_of
from yolo_viz.ui.classes.store import has_classes, step_at, stored
from yolo_viz.ui.turns import ask_in_turn


async def is_held(request: Request, line: bytes) -> bool:
    """Whether a student asks for the frame of a question that their class has yet to reveal."""
    with contextlib.suppress(InputError, ValueError, LookupError, TypeError):  # the worker says what is wrong
        view = orjson.loads(line)["view"]
        if view["lesson"] and has_classes():
            place = served_course().place(view["lesson"], int(view.get("step", 0)))
            step = step_at(place.lesson, place.index)
            return await stored(students.is_held_from, caller_of(request).visitor, step)
    return False


async def is_done(request: Request, board: dict[str, Any]) -> bool:
    return (await _card(request, board))["done"]


async def mark_questions(request: Request, room: Row) -> None:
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

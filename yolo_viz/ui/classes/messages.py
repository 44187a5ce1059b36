"""What a browser sends about a class."""

from typing import Any

from pydantic import Field
from starlette.requests import Request

from yolo_viz.classroom.lecturer import Caller
from yolo_viz.classroom.steps import ClassStep
from yolo_viz.errors import InputError
from yolo_viz.io.json_files import parse_model
from yolo_viz.io.plain_json import to_json
from yolo_viz.io.stored import Stored
from yolo_viz.scene.links import Link
from yolo_viz.ui.classes.store import step_at
from yolo_viz.ui.endpoints import declared_size
from yolo_viz.ui.visitor import COOKIE, visitor_named_by


class Message(Stored):
    key: str = Field("", max_length=100)  # the lecturer's
    code: str = Field("", max_length=100)  # a student's
    lesson: str = Field("", max_length=200)
    step: int = Field(0, ge=0)
    edition: str = Field("", max_length=100)  # of the step, as the page has it
    name: str = Field("", max_length=1000)
    choice: int = -1
    on: bool = False  # Follow me; I'm stuck; the student has changed this step's scene
    board: Link | None = None
    done: bool = False  # as the browser believes
    student: int = Field(0, ge=0, lt=2**62)
    version: int = 0  # of the class, as last heard
    pushes: int = 0
    page: str = Field("", max_length=1000)  # the address at which the lecturer has the app

    @property
    def place(self) -> ClassStep:
        step = step_at(self.lesson, self.step)
        if self.edition and self.edition != step.edition:
            raise InputError("This step has been rewritten. Reload the page, and try it again.")
        return step

    def board_fields(self) -> dict[str, Any]:
        """Without the answer to a question, which would show on whichever screen opens it."""
        if not self.board:
            raise InputError("the request has no board; reload the page")
        place = {"lesson": self.lesson, "step": self.step} if self.board.view.lesson else {}
        view = place | {"choice": None, "revealed": None}
        return {"scene": self.board.scene.for_board(), "view": self.board.view.model_copy(update=view)}

    def board_json(self) -> str:
        return to_json(self.board_fields()).decode()


async def message_of(request: Request, most_bytes: int) -> Message:
    if declared_size(request) > most_bytes:
        raise InputError(f"This board is larger than a class's limit of {most_bytes // 1000:,} kB.")
    return parse_model(Message, await request.body(), "the class's request")


def caller_of(request: Request) -> Caller:
    if not (secret := request.cookies.get(COOKIE)):
        raise InputError("A class needs this site's cookie, to know you again. Allow cookies, and reload.")
    return Caller(visitor_named_by(secret), request.client.host if request.client else "")

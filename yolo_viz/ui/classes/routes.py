"""The addresses of a live class."""

from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import RedirectResponse
from starlette.routing import BaseRoute, Route

from yolo_viz.ui.classes.lecturer_routes import lecturer_action
from yolo_viz.ui.classes.student_routes import student_action
from yolo_viz.ui.endpoints import base_path


async def _door(request: Request) -> RedirectResponse:
    """Relative, so that it works behind a proxy that strips its prefix."""
    if "code" not in request.path_params:
        return RedirectResponse("lessons#join")
    return RedirectResponse(f"../lessons#join-{quote(request.path_params['code'])}")


def class_routes() -> list[BaseRoute]:
    base = base_path()
    return [
        Route(base + "join", _door),
        Route(base + "join/{code}", _door),
        Route(base + "yolo-viz/lecturer/{action}", lecturer_action, methods=["POST"]),
        Route(base + "yolo-viz/student/{action}", student_action, methods=["POST"]),
    ]

"""The board's transport: plain HTTP beside Streamlit's socket, so that a drag costs no rerun."""

import asyncio
import contextlib
import hashlib
from collections.abc import AsyncIterator
from importlib import resources
from pathlib import Path
from typing import Any

from starlette.requests import Request
from starlette.responses import FileResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from yolo_viz import limits
from yolo_viz.errors import InputError
from yolo_viz.io.plain_json import to_json
from yolo_viz.scene.links import parse_link
from yolo_viz.ui import worker
from yolo_viz.ui.classes.marking import with_answer_held
from yolo_viz.ui.classes.routes import class_routes
from yolo_viz.ui.classes.store import sweep_for_ever
from yolo_viz.ui.endpoints import base_path, declared_size, endpoint
from yolo_viz.ui.lessons import lesson_picture
from yolo_viz.ui.turns import LARGEST_BODY, LIGHT_BYTES, ask_in_turn, ask_with_upload

_STATIC = Path(__file__).parent / "static"
_FILES = sorted(path for path in _STATIC.rglob("*") if path.is_file())
_DIGEST = hashlib.sha256(b"".join(path.read_bytes() for path in _FILES)).hexdigest()[:12]
STATIC_URL = f"yolo-viz/static/{_DIGEST}"  # a new release gets new addresses, so no browser keeps old code


@endpoint
async def _action(request: Request) -> Response:
    action, size = request.path_params["action"], declared_size(request)
    if size > (LIGHT_BYTES if action == "open-link" else LARGEST_BODY):
        raise InputError(f"this is larger than the limit of {limits.FILE_BYTES // 2**20} MB")
    if action == "open-link":  # here, so that a link's scene shows while TensorFlow is still loading
        link = parse_link((await request.body()).decode(errors="replace"))
        reply = to_json({"scene": link.scene.for_board(), "view": link.view})
    elif action == "frame" and size <= LIGHT_BYTES:
        reply = await ask_in_turn(request, action, await with_answer_held(request, await request.body()))
    else:
        reply = await ask_with_upload(request, action, size)
    return Response(reply, media_type="application/octet-stream")


async def _plotly_js(_: Request) -> Response:
    return FileResponse(str(resources.files("plotly") / "package_data" / "plotly.min.js"))


def board_routes() -> list[BaseRoute]:
    base = base_path()
    return [
        Route(base + "yolo-viz/api/{action}", _action, methods=["POST"]),
        Route(base + "yolo-viz/plotly.min.js", _plotly_js),
        Route(base + "yolo-viz/lesson-pictures/{lesson}/{name:path}", lesson_picture),
        *class_routes(),
        # Streamlit serves its first page at the root only.
        Route(base + "loss", lambda _: RedirectResponse("./")),
        Mount(base + STATIC_URL, StaticFiles(directory=_STATIC)),
    ]


@contextlib.asynccontextmanager
async def with_worker(_: Any) -> AsyncIterator[None]:
    """TensorFlow loads while the first visitor's page does."""
    worker.start()
    sweeping = asyncio.create_task(sweep_for_ever())
    try:
        yield
    finally:
        sweeping.cancel()
        worker.stop()

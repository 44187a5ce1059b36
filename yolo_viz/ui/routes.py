"""The board's transport: plain HTTP beside Streamlit's socket, so that a drag costs no rerun."""

import asyncio
import contextlib
import hashlib
import logging
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib import resources
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from yolo_viz import limits
from yolo_viz.errors import InputError
from yolo_viz.io.plain_json import to_json
from yolo_viz.scene.links import parse_link
from yolo_viz.ui import worker
from yolo_viz.ui.visitor import COOKIE

_STATIC = Path(__file__).parent / "static"
_DIGEST = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(_STATIC.iterdir()))).hexdigest()[:12]
STATIC_URL = f"yolo-viz/static/{_DIGEST}"  # a new release gets new addresses, so no browser keeps old code

_LIGHT_BYTES = 100_000
_LARGEST_BODY = limits.FILE_BYTES + 2**23  # a file, and the scene that it goes into
_HEAVY_BYTES_IN_ALL = 2 * _LARGEST_BODY
_HEAVY_EACH = 4
_UPLOAD_SECONDS = 300

# Light edits have a lane to themselves, so that no heavy scene or upload is ever ahead of them.
_light_lane = ThreadPoolExecutor(1, "light")
_heavy_lane = ThreadPoolExecutor(2, "heavy")
_heavy_requests: Counter[str] = Counter()  # by visitor
_heavy_bytes = 0


class _BusyError(Exception):
    pass


@contextlib.contextmanager
def _heavy_place(visitor: str, size: int) -> Iterator[None]:
    global _heavy_bytes
    if _heavy_requests[visitor] >= _HEAVY_EACH or _heavy_bytes + size > _HEAVY_BYTES_IN_ALL:
        raise _BusyError
    _heavy_requests[visitor] += 1
    _heavy_bytes += size
    try:
        yield
    finally:
        _heavy_requests.subtract([visitor])
        _heavy_bytes -= size
        if not _heavy_requests[visitor]:
            del _heavy_requests[visitor]


async def _ask_worker(request: Request, light_only: bool) -> bytes | None:
    body = await asyncio.wait_for(request.body(), _UPLOAD_SECONDS)
    call = ("yolo_viz.board.actions:answer", request.path_params["action"], body, light_only)
    lane = _light_lane if light_only else _heavy_lane
    return await asyncio.get_running_loop().run_in_executor(lane, worker.call, *call)


async def _answer(request: Request) -> bytes | None:
    if "content-length" not in request.headers:
        raise InputError("the request must say how long it is")
    action, size = request.path_params["action"], int(request.headers["content-length"])
    if size > (_LIGHT_BYTES if action == "open-link" else _LARGEST_BODY):
        raise InputError(f"this is larger than the limit of {limits.FILE_BYTES // 2**20} MB")
    if action == "open-link":  # here, so that a link's scene shows while TensorFlow is still loading
        link = parse_link((await request.body()).decode(errors="replace"))
        return to_json({"scene": link.scene.to_fields(), "view": link.view})
    if action == "frame" and size <= _LIGHT_BYTES and (reply := await _ask_worker(request, light_only=True)):
        return reply
    with _heavy_place(request.cookies.get(COOKIE) or str(request.client), size):
        return await _ask_worker(request, light_only=False)


async def _action(request: Request) -> Response:
    try:
        return Response(await _answer(request), media_type="application/octet-stream")
    except (_BusyError, TimeoutError, ClientDisconnect):
        return PlainTextResponse("The server is busy; try again in a moment.", 503)
    except worker.WorkerLostError as error:
        return PlainTextResponse(str(error), 503)
    except InputError as error:
        return PlainTextResponse(str(error), 422)
    except RuntimeError:
        logging.getLogger(__name__).exception("The board's request failed")
        return PlainTextResponse("Something went wrong on the server; its log has the details.", 500)


async def _plotly_js(_: Request) -> Response:
    return FileResponse(str(resources.files("plotly") / "package_data" / "plotly.min.js"))


def board_routes() -> list[BaseRoute]:
    base = "/" + "".join(f"{part}/" for part in st.get_option("server.baseUrlPath").split("/") if part)
    return [
        Route(base + "yolo-viz/api/{action}", _action, methods=["POST"]),
        Route(base + "yolo-viz/plotly.min.js", _plotly_js),
        # Streamlit serves its first page at the root only.
        Route(base + "loss", lambda _: RedirectResponse("./")),
        Mount(base + STATIC_URL, StaticFiles(directory=_STATIC)),
    ]


@contextlib.asynccontextmanager
async def with_worker(_: Any) -> AsyncIterator[None]:
    """TensorFlow loads while the first visitor's page does."""
    worker.start()
    try:
        yield
    finally:
        worker.stop()

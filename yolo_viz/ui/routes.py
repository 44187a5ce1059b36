"""The board's transport: plain HTTP beside Streamlit's socket, so that a drag costs no rerun."""

import asyncio
import contextlib
import hashlib
import tempfile
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib import resources
from pathlib import Path
from typing import Any, BinaryIO

from starlette.requests import Request
from starlette.responses import FileResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from yolo_viz import limits
from yolo_viz.board.lanes import Lane
from yolo_viz.errors import InputError
from yolo_viz.io.plain_json import to_json
from yolo_viz.scene.links import parse_link
from yolo_viz.ui import worker
from yolo_viz.ui.endpoints import BusyError, base_path, declared_size, endpoint
from yolo_viz.ui.visitor import COOKIE

_STATIC = Path(__file__).parent / "static"
_FILES = sorted(path for path in _STATIC.rglob("*") if path.is_file())
_DIGEST = hashlib.sha256(b"".join(path.read_bytes() for path in _FILES)).hexdigest()[:12]
STATIC_URL = f"yolo-viz/static/{_DIGEST}"  # a new release gets new addresses, so no browser keeps old code

_LIGHT_BYTES = 100_000
_BRISK_BYTES = 2**20
_LARGEST_BODY = limits.FILE_BYTES + 2**23  # a file, and the scene that it goes into
_WAITING_BYTES_IN_ALL = 3 * _LARGEST_BODY
_WAITING_EACH = 4
_UPLOAD_SECONDS = 300

# One thread for large scenes and one for files: that bounds their memory, and leaves edits a core.
_threads = {lane: ThreadPoolExecutor(2 if lane is Lane.BRISK else 1, lane.name) for lane in Lane}
_waiting_requests: Counter[str] = Counter()  # by visitor
_waiting_bytes = 0


@contextlib.contextmanager
def _place_in_line(request: Request, size: int) -> Iterator[None]:
    global _waiting_bytes
    visitor = request.cookies.get(COOKIE) or str(request.client)
    if _waiting_requests[visitor] >= _WAITING_EACH or _waiting_bytes + size > _WAITING_BYTES_IN_ALL:
        raise BusyError
    _waiting_requests[visitor] += 1
    _waiting_bytes += size
    try:
        yield
    finally:
        _waiting_requests.subtract([visitor])
        _waiting_bytes -= size
        if not _waiting_requests[visitor]:
            del _waiting_requests[visitor]


async def _ask_worker(action: str, line: bytes, lane: Lane, *upload: Path) -> bytes | Lane:
    call = ("yolo_viz.board.actions:answer", action, line, lane, *upload)
    return await asyncio.get_running_loop().run_in_executor(_threads[lane], worker.call, *call)


async def _receive(request: Request, upload: BinaryIO) -> bytes:
    """The body's first line. The rest is a file, which goes to disk as it arrives."""
    line, ended = bytearray(), b""
    async for chunk in request.stream():
        if not ended:
            start, ended, chunk = chunk.partition(b"\n")
            line += start
        upload.write(chunk)
    return bytes(line)


async def _in_slower_lane(request: Request, action: str, size: int) -> bytes | Lane:
    with tempfile.TemporaryDirectory(prefix="yolo-viz-") as folder:
        upload = Path(folder) / "upload"
        with upload.open("wb") as file:
            line = await asyncio.wait_for(_receive(request, file), _UPLOAD_SECONDS)
        lane = Lane.FILE if upload.stat().st_size else Lane.BRISK if size <= _BRISK_BYTES else Lane.HEAVY
        reply = await _ask_worker(action, line, lane, upload)
        return await _ask_worker(action, line, reply, upload) if isinstance(reply, Lane) else reply


@endpoint
async def _action(request: Request) -> Response:
    action, size = request.path_params["action"], declared_size(request)
    if size > (_LIGHT_BYTES if action == "open-link" else _LARGEST_BODY):
        raise InputError(f"this is larger than the limit of {limits.FILE_BYTES // 2**20} MB")
    reply: bytes | Lane
    if action == "open-link":  # here, so that a link's scene shows while TensorFlow is still loading
        link = parse_link((await request.body()).decode(errors="replace"))
        reply = to_json({"scene": link.scene.to_fields(), "view": link.view})
    elif action == "frame" and size <= _LIGHT_BYTES:
        line = await request.body()
        if isinstance(reply := await _ask_worker(action, line, Lane.LIGHT), Lane):
            with _place_in_line(request, size):
                reply = await _ask_worker(action, line, reply)
    else:
        with _place_in_line(request, size):
            reply = await _in_slower_lane(request, action, size)
    return Response(reply, media_type="application/octet-stream")


async def _plotly_js(_: Request) -> Response:
    return FileResponse(str(resources.files("plotly") / "package_data" / "plotly.min.js"))


def board_routes() -> list[BaseRoute]:
    base = base_path()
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

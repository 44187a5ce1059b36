"""Take requests to the worker, each in its lane, and bound how many may wait."""

import asyncio
import contextlib
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import BinaryIO

from starlette.requests import Request

from yolo_viz import limits
from yolo_viz.ui import worker
from yolo_viz.ui.endpoints import BusyError
from yolo_viz.ui.sharing import shared_call
from yolo_viz.ui.visitor import COOKIE
from yolo_viz.worker.lanes import Lane

LIGHT_BYTES = 100_000
_BRISK_BYTES = 2**20
LARGEST_BODY = limits.FILE_BYTES + 2**23  # a file, and the scene that it goes into
_WAITING_BYTES_IN_ALL = 3 * LARGEST_BODY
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
    call = partial(worker.call, "yolo_viz.worker.actions:answer", action, line, lane, *upload)
    return await asyncio.get_running_loop().run_in_executor(_threads[lane], call)


async def _receive(request: Request, upload: BinaryIO) -> bytes:
    """The body's first line. The rest is a file, which goes to disk as it arrives."""
    line, ended = bytearray(), b""
    async for chunk in request.stream():
        if not ended:
            start, ended, chunk = chunk.partition(b"\n")
            line += start
        upload.write(chunk)
    return bytes(line)


async def ask_in_turn(request: Request, action: str, line: bytes) -> bytes:
    """The worker's reply to a request of at most `LIGHT_BYTES`, in the quickest lane that suits it."""
    if isinstance(reply := await shared_call(_ask_worker, action, line, Lane.LIGHT), Lane):
        with _place_in_line(request, len(line)):
            reply = await _ask_worker(action, line, reply)
    assert isinstance(reply, bytes)
    return reply


async def ask_with_upload(request: Request, action: str, size: int) -> bytes:
    """The worker's reply to a request that may be large, or have a file."""
    with _place_in_line(request, size), tempfile.TemporaryDirectory(prefix="yolo-viz-") as folder:
        upload = Path(folder) / "upload"
        with upload.open("wb") as file:
            line = await asyncio.wait_for(_receive(request, file), _UPLOAD_SECONDS)
        lane = Lane.FILE if upload.stat().st_size else Lane.BRISK if size <= _BRISK_BYTES else Lane.HEAVY
        if isinstance(reply := await _ask_worker(action, line, lane, upload), Lane):
            reply = await _ask_worker(action, line, reply, upload)
    assert isinstance(reply, bytes)
    return reply

"""Bound the memory that Streamlit's file pickers take.

Streamlit limits each file but not their sum, holds them until the session ends, and has no public way to
count or release them. This is the one place that reaches into its store; tests fail if that changes.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

BYTES_EACH = 210 * 2**20  # the largest upload, and its form's overhead
BYTES_IN_ALL = 300 * 2**20
_ROUTE = "/_stcore/upload_file/"


def _store() -> Any:
    return Runtime.instance().uploaded_file_mgr


def release_uploaded_files(files: Sequence[Any]) -> None:
    context = get_script_run_ctx()
    for file in files if context else ():
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[union-attr]


class UploadQuota:
    """Middleware that refuses an upload, before reading it, if it would not fit."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self._arriving: Counter[str] = Counter()  # bytes, by session

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "PUT" or _ROUTE not in scope["path"]:
            return await self.app(scope, receive, send)
        session = scope["path"].partition(_ROUTE)[2].partition("/")[0]
        upload = Counter({session: int(Headers(scope=scope).get("content-length", BYTES_EACH))})
        stored = list(_store().file_storage.items())
        held = Counter(
            {owner: sum(len(file.data) for file in list(files.values())) for owner, files in stored}
        )
        wanted = held + self._arriving + upload
        if wanted[session] > BYTES_EACH or wanted.total() > BYTES_IN_ALL:
            return await PlainTextResponse("No room for this upload now.", 413)(scope, receive, send)
        self._arriving += upload
        try:
            return await self.app(scope, receive, send)
        finally:
            self._arriving -= upload

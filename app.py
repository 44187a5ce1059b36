"""Navigation. Start the app with `streamlit run app.py`."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.middleware import Middleware

from yolo_viz.runtime.paths import APP_ROOT
from yolo_viz.ui.choices import choices_kept
from yolo_viz.ui.routes import board_routes, with_worker
from yolo_viz.ui.train.saved import training_queue
from yolo_viz.ui.upload_memory import UploadQuota
from yolo_viz.ui.visitor import VisitorCookie
from yolo_viz.ui.widgets import use_whole_window

PAGES = ("loss", "anchors", "lessons", "train", "labels", "encoder")
_NOT_IN_MENU = {"anchors"}  # the Loss page has every family; this address opens it on one of them


def main() -> None:
    use_whole_window()
    pages = [
        st.Page(
            APP_ROOT / "pages" / f"{name}.py",
            title=name.capitalize(),
            visibility="hidden" if name in _NOT_IN_MENU else "visible",
        )
        for name in PAGES
    ]
    with choices_kept():
        st.navigation(pages, position="top").run()


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    training_queue()  # runs that waited through a restart start without a visitor
    async with with_worker(app):
        yield


# A callable, not a script path: with a path, a link straight to a page would skip this file on a cold server.
app = st.App(
    main,
    routes=board_routes(),
    middleware=[Middleware(VisitorCookie), Middleware(UploadQuota)],
    lifespan=lifespan,
)

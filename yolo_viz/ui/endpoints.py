"""What all of the app's own HTTP routes share: who may call them, and how a failure is answered."""

import functools
import logging
from collections.abc import Awaitable, Callable
from urllib.parse import urlsplit

import streamlit as st
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from streamlit.url_util import get_hostname
from streamlit.web.server.starlette.starlette_websocket import is_host_allowed

from yolo_viz.classroom.lecturer import NoClassError
from yolo_viz.errors import InputError
from yolo_viz.io.plain_json import to_json
from yolo_viz.ui.worker import WorkerLostError

Handler = Callable[[Request], Awaitable[Response]]


class BusyError(Exception):
    """Asking again in a moment may help."""


def base_path() -> str:
    return "/" + "".join(f"{part}/" for part in st.get_option("server.baseUrlPath").split("/") if part)


def declared_size(request: Request) -> int:
    if "content-length" not in request.headers:
        raise InputError("the request must say how long it is")
    return int(request.headers["content-length"])


def json_response(value: object) -> Response:
    return Response(to_json(value), media_type="application/json")


def endpoint(handler: Handler) -> Handler:
    @functools.wraps(handler)
    async def guarded(request: Request) -> Response:
        if not _comes_from_our_page(request):
            return PlainTextResponse("This server answers only its own pages, at its own address.", 403)
        try:
            return await handler(request)
        except (BusyError, TimeoutError, ClientDisconnect) as error:
            return PlainTextResponse(str(error) or "The server is busy; try again in a moment.", 503)
        except NoClassError as error:
            return PlainTextResponse(str(error), 410)
        except WorkerLostError as error:
            return PlainTextResponse(str(error), 503)
        except InputError as error:
            return PlainTextResponse(str(error), 422)
        except Exception:
            logging.getLogger(__name__).exception("A request failed")
            return PlainTextResponse("Something went wrong on the server; its log has the details.", 500)

    return guarded


def _comes_from_our_page(request: Request) -> bool:
    """The rule of Streamlit's socket. Its own function would ask the internet for this machine's address."""
    host, origin = request.headers.get("host"), request.headers.get("origin")
    if not is_host_allowed(host):
        return False
    if origin is None or urlsplit(origin).netloc == host or not st.get_option("server.enableCORS"):
        return True
    named = [*st.get_option("server.corsAllowedOrigins"), st.get_option("browser.serverAddress")]
    return get_hostname(origin) in {"localhost", "127.0.0.1", *map(get_hostname, named)}

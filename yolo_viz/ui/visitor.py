"""Tell visitors apart by a random cookie. Never by the address, which gets shared."""

import hashlib
import secrets

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

COOKIE = "yolo_viz_visitor"
_LIFETIME_SECONDS = 400 * 24 * 3600  # the most that browsers allow


def visitor_id() -> str:
    """A name for this visitor that is safe in a path and does not give their cookie away."""
    secret = st.context.cookies.get(COOKIE)
    if not isinstance(secret, str) or not secret:  # cookies are blocked: the visitor lasts as long as the tab
        secret = st.session_state.setdefault(COOKIE, secrets.token_urlsafe(32))
    return visitor_named_by(secret)


def visitor_named_by(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()[:32]


def _reach(request: HTTPConnection) -> str:
    """In another site's frame a browser keeps only a partitioned cookie, which no third site can use."""
    # Browsers send this header only over HTTPS and to localhost, which is also where they accept `Secure`.
    if request.headers.get("sec-fetch-dest") == "iframe":
        return "SameSite=None; Secure; Partitioned"
    is_https = request.headers.get("x-forwarded-proto", request.url.scheme).startswith("https")
    return "SameSite=Lax; Secure" if is_https else "SameSite=Lax"


class VisitorCookie:
    """Middleware that gives the cookie out with the page, and renews it at each visit."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if headers.get("content-type", "").startswith("text/html"):
                    request = HTTPConnection(scope)
                    secret = request.cookies.get(COOKIE, "")
                    secret = secret if secret.isascii() and secret.isalnum() else secrets.token_hex(32)
                    attributes = f"Max-Age={_LIFETIME_SECONDS}; Path=/; HttpOnly; {_reach(request)}"
                    headers.append("set-cookie", f"{COOKIE}={secret}; {attributes}")
            await send(message)

        await self.app(scope, receive, send_with_cookie)

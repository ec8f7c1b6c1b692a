"""What surrounds every request: protective headers, a record of it, and an answer when something breaks."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from http import HTTPMethod

from fastapi import Request, Response
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.http.refusals import EXPECTED
from app.http.telemetry import Metrics, log

LARGE_UPLOADS_AT_ONCE = 3

_POLICY = (
    b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    b"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
]
_INDEXED = ("/known-issues", "/compatibility", "/docs", "/static/")


class Envelope:
    def __init__(
        self, app: ASGIApp, metrics: Metrics, refuse: Callable[[Request, Exception], Awaitable[Response]]
    ) -> None:
        self._app, self._metrics, self._refuse = app, metrics, refuse
        self._large_uploads = asyncio.Semaphore(LARGE_UPLOADS_AT_ONCE)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        began, status = time.perf_counter(), 0

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], *_headers(scope["path"])]
            await send(message)

        if scope["method"] == "HEAD":
            scope = {**scope, "method": "GET"}  # the server still leaves the body out
        # PostgreSQL cannot compare text that holds a NUL.
        scope["query_string"] = scope["query_string"].replace(b"%00", b"%20")
        try:
            async with AsyncExitStack() as until_answered:
                scope["wait_for_room"] = lambda: until_answered.enter_async_context(self._large_uploads)
                if "\0" in scope["path"]:
                    await (await self._refuse(Request(scope), HTTPException(404)))(scope, receive, send_with_headers)
                else:
                    await self._app(scope, receive, send_with_headers)
        except Exception as error:
            if status:
                raise
            if not isinstance(error, EXPECTED):
                log.exception("request failed")
            await (await self._refuse(Request(scope), error))(scope, receive, send_with_headers)
        finally:
            method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
            self._metrics.record(
                method, getattr(scope.get("route"), "path", "other"), status, time.perf_counter() - began
            )
        return None


def _headers(path: str) -> list[tuple[bytes, bytes]]:
    caching = (b"cache-control", b"max-age=86400" if path.startswith("/static/") else b"no-store")
    if path == "/" or path.startswith(_INDEXED):
        return [*_HEADERS, caching]
    return [*_HEADERS, caching, (b"x-robots-tag", b"noindex")]

"""The busiest request goes straight to its handler. Routing it would take a fifth of the server's time."""

from collections.abc import Awaitable, Callable

from fastapi import Request, Response
from fastapi.routing import APIRoute
from starlette.types import ASGIApp, Receive, Scope, Send


class Shortcut:
    """For a route with a fixed path and a handler that takes only the request. `Envelope` answers what it raises."""

    def __init__(self, app: ASGIApp, route: APIRoute, handler: Callable[[Request], Awaitable[Response]]) -> None:
        self._app, self._route, self._handler = app, route, handler
        self._methods = route.methods or set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("path") != self._route.path or scope.get("method") not in self._methods:
            return await self._app(scope, receive, send)
        scope["route"] = self._route
        response = await self._handler(Request(scope, receive))
        return await response(scope, receive, send)

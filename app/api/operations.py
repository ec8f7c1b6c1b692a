"""Declaring an operation once, for both routing and the OpenAPI document.

Handlers read their own bodies, so that access is always checked first, and return msgspec records.
"""

import inspect
from collections.abc import Awaitable, Callable, Sequence
from functools import wraps
from typing import Annotated, Any, NamedTuple

import msgspec
from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer

from app.http.access import token_holder
from app.http.context import bearer

PREFIX = "/api/v1"
Handler = Callable[..., Awaitable[Any]]

_TOKEN = HTTPBearer(scheme_name="maintainer", description="A maintainer's API token", auto_error=False)
REPORT_SECRET = HTTPBearer(scheme_name="reporter", description="The report's delete_token", auto_error=False)


class Shape(NamedTuple):
    method: str
    path: str
    status: int
    body: Any  # a type for JSON, or content types with their schemas
    returns: Any  # a type for JSON, a content type, or None


class Operations:
    def __init__(self, tag: str) -> None:
        self.router = APIRouter(prefix=PREFIX, tags=[tag])
        self.shapes: list[Shape] = []

    def __call__(
        self,
        method: str,
        path: str,
        *,
        status: int = 200,
        body: Any = None,
        returns: Any = None,
        parameters: Sequence[dict[str, Any]] = (),
    ) -> Callable[[Handler], Handler]:
        """`returns` is for a handler that builds its own Response, and `parameters` for those that it reads itself."""

        def register(handler: Handler) -> Handler:
            signature = inspect.signature(handler)
            result = returns or signature.return_annotation

            @wraps(handler)
            async def respond(**arguments: Any) -> Response:
                value = await handler(**arguments)
                if isinstance(value, Response):
                    return value
                return (
                    Response(status_code=204) if result is None else json_response(msgspec.json.encode(value), status)
                )

            code = 204 if result is None else status
            self.router.add_api_route(
                path,
                respond,
                methods=[method],
                status_code=code,
                response_model=None,
                operation_id=handler.__name__,
                openapi_extra={"parameters": list(parameters)} if parameters else None,
            )
            self.shapes.append(Shape(method.lower(), PREFIX + path, code, body, result))
            return handler

        return register

    def route_of(self, handler: Handler) -> APIRoute:
        return next(each for each in self.router.routes if isinstance(each, APIRoute) and each.name == handler.__name__)


def json_response(body: bytes, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(body, status, headers, "application/json")


def unauthorised(message: str) -> HTTPException:
    return HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


async def _maintainer(request: Request, _scheme: Annotated[object, Depends(_TOKEN)]) -> str:
    if name := await token_holder(request):
        return name
    raise unauthorised("This needs a maintainer's API token, as `Authorization: Bearer TOKEN`.")


async def _sees_private(request: Request) -> bool:
    """A token that is sent must be good, or a script would take a stranger's view for the whole."""
    return bearer(request) is not None and bool(await _maintainer(request, None))


Maintainer = Annotated[str, Depends(_maintainer)]
SeesPrivate = Annotated[bool, Depends(_sees_private)]

"""Reading request bodies within their limits. Nothing is spooled to disk, since it is not yet redacted."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Sequence
from typing import Any

import msgspec
from fastapi import Request
from python_multipart.multipart import parse_options_header
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from app.analysis.text import TooLarge, Upload, spelled_size, tidy
from app.http.context import site_of
from app.services.errors import Refused
from app.services.runtime import may_be_large

SMALL_BODY = 256 * 1024  # the limit for all but reports, and the size above which reports take turns
JSON_DEPTH = 16
_JSON_TOKENS = 10_000
_STALL_SECONDS = 20
_JSON_TOKEN = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|[\[\]{},]', re.DOTALL)


def content_type(value: str | bytes | None) -> tuple[str, dict[str, str]]:
    kind, options = parse_options_header(value)
    return kind.decode("latin-1").lower(), {
        key.decode("latin-1"): option.decode(errors="replace") for key, option in options.items()
    }


def too_large(limit: int) -> TooLarge:
    return TooLarge(
        f"That is too large: the limit is {spelled_size(limit)}. Of a long log, send the start and the end."
    )


async def chunks(request: Request, limit: int, overhead: int = 0) -> AsyncIterator[bytes]:
    """`overhead` is what the encoding may add to the limit."""
    loop, size, more = asyncio.get_running_loop(), 0, True
    deadline = loop.time() + site_of(request).service.settings.upload_seconds
    while more:
        try:
            async with asyncio.timeout_at(min(deadline, loop.time() + _STALL_SECONDS)):
                message = await request.receive()
            if message["type"] == "http.disconnect":
                raise ClientDisconnect
        except TimeoutError, ClientDisconnect:
            raise HTTPException(408, "The upload was too slow, or broke off.", {"Connection": "close"}) from None
        chunk, more = message.get("body", b""), message.get("more_body", False)
        if size <= SMALL_BODY < size + len(chunk):
            # Until there is room, the rest waits in the sender's socket.
            began = loop.time()
            await wait_for_room(request)
            deadline += loop.time() - began
        yield chunk[: limit + overhead - size]
        size += len(chunk)
        if size > limit + overhead:
            raise too_large(limit)


async def wait_for_room(request: Request) -> None:
    """Only a few requests at a time may hold a large report in memory. The turn lasts until the answer is sent."""
    if wait := request.scope.pop("wait_for_room", None):
        await wait()


async def make_room_for(request: Request, uploads: Sequence[Upload]) -> None:
    """A small gzip may be a large report."""
    if may_be_large(uploads):
        await wait_for_room(request)


def refuse_if_declared_too_large(request: Request, limit: int, overhead: int = 0) -> None:
    if int(request.headers.get("content-length", 0)) > limit + overhead:
        raise too_large(limit)


async def read_bytes(request: Request, limit: int = SMALL_BODY, overhead: int = 0) -> bytes:
    refuse_if_declared_too_large(request, limit, overhead)
    return b"".join([chunk async for chunk in chunks(request, limit, overhead)])


def parse_json(body: bytes) -> Any:
    depth = 0
    for count, token in enumerate(_JSON_TOKEN.finditer(body)):
        first = body[token.start()]
        depth += (first in b"[{") - (first in b"]}")
        if depth > JSON_DEPTH or count > _JSON_TOKENS:
            raise Refused(f"JSON may nest {JSON_DEPTH} deep and have {_JSON_TOKENS:,} parts.")
    try:
        return json.loads(body)  # unlike msgspec, it takes the lone surrogates that real logs hold
    except ValueError as error:
        raise HTTPException(400, f"The body is not JSON: {error}.") from None


async def read_json[T](request: Request, shape: type[T]) -> T:
    return convert(_tidied(parse_json(await read_bytes(request))), shape)


def convert[T](value: object, shape: type[T]) -> T:
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        raise Refused(f"{error}.") from None


def _tidied(value: object) -> object:
    if isinstance(value, dict):
        return {tidy(key): _tidied(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_tidied(item) for item in value]
    return tidy(value) if isinstance(value, str) else value

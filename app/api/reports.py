"""What reporters call."""

import re
from typing import Annotated, Any
from urllib.parse import unquote_to_bytes

import msgspec
from fastapi import Depends, Request, Response
from msgspec import Struct
from msgspec.structs import asdict

from app.analysis.text import Upload
from app.api.operations import REPORT_SECRET, Operations, json_response, unauthorised
from app.http import bodies
from app.http.access import limit_rate, token_holder
from app.http.context import Running, base_url, bearer, site_of
from app.http.forms import MAX_FILES, MULTIPART_OVERHEAD, Form
from app.knowledge.model import Answer
from app.services import reports
from app.services.desk.triage import cluster_id
from app.services.errors import Refused
from app.services.intake import jobs
from app.services.reports import Outcome
from app.services.storage.store import Placement

operation = Operations("Reports")

_CURLS_DEFAULT = "application/x-www-form-urlencoded"
_ESCAPED = re.compile(rb"[!-~]*+")
_TEXT_FIELD = re.compile(rb"(?:^|&)text=([^&]*)")
_LONGEST_KEY = 255
_KEY_HEADER = {
    "name": "idempotency-key",
    "in": "header",
    "required": False,
    "description": "A random value for each report",
    "schema": {"type": "string", "maxLength": _LONGEST_KEY},
}

REPORT_BODY: dict[str, Any] = {
    "text/plain": {"schema": {"type": "string", "description": "Any other content type is read the same way"}},
    "application/json": {
        "schema": {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]}
    },
    "multipart/form-data": {
        "schema": {
            "type": "object",
            "properties": {
                "files": {"type": "array", "maxItems": MAX_FILES, "items": {"type": "string", "format": "binary"}}
            },
        }
    },
}


class ClusterSize(Struct, frozen=True):
    id: str
    reports: int
    symptom: str


class Reply(Struct, frozen=True):
    by: str
    markdown: str


class StoredReport(Answer, frozen=True):
    id: str
    url: str
    cluster: ClusterSize | None
    replies: list[Reply]


class CreatedReport(StoredReport, frozen=True):
    delete_token: str


async def _reporter(
    request: Request, report_id: str, service: Running, _scheme: Annotated[object, Depends(REPORT_SECRET)]
) -> None:
    if not bearer(request):
        raise unauthorised("This needs the report's delete_token, as `Authorization: Bearer TOKEN`.")
    await service.read(reports.require_reporter, report_id, bearer(request))


Reporter = Annotated[None, Depends(_reporter)]


@operation("POST", "/reports", status=201, body=REPORT_BODY, returns=CreatedReport, parameters=[_KEY_HEADER])
async def submit_report(request: Request) -> Response:
    """Diagnose a report and store it, redacted. The answer comes after the commit."""
    key = request.headers.get("idempotency-key")
    if key and len(key) > _LONGEST_KEY:
        raise Refused(f"An Idempotency-Key may have {_LONGEST_KEY} characters.")
    await limit_rate(request)
    stored = await site_of(request).service.submit(await read_report(request), key)
    own = _stored_fields(request, stored.public_id, stored.placement) | {"replies": [], "delete_token": stored.secret}
    # The worker has already encoded the rest.
    body = b"".join((msgspec.json.encode(own)[:-1], b",", memoryview(stored.answer)[1:]))
    return json_response(body, 201, {"Location": str(own["url"])})


@operation("POST", "/diagnose", body=REPORT_BODY, returns=Answer)
async def diagnose(request: Request, service: Running) -> Response:
    """Diagnose a report and store nothing."""
    await limit_rate(request)
    return json_response(await service.diagnose(jobs.answer_json, await read_report(request)))


@operation("GET", "/reports/{report_id}")
async def get_report(request: Request, service: Running, report_id: str) -> StoredReport:
    """The report with today's advice. Whoever has its id may read it."""
    view = await service.view(reports.view, report_id)
    replies = [Reply(event.actor, event.detail) for event in view.replies]
    return StoredReport(**asdict(view.answer), **_stored_fields(request, report_id, view.placement), replies=replies)


@operation("DELETE", "/reports/{report_id}")
async def delete_report(
    request: Request, service: Running, report_id: str, scheme: Annotated[object, Depends(REPORT_SECRET)]
) -> None:
    """Delete the text and all that was taken from it. A maintainer's token may do this too."""
    maintainer = await token_holder(request)
    if not maintainer:
        await _reporter(request, report_id, service, scheme)
    await service.write(reports.delete, report_id, maintainer)


@operation("POST", "/reports/{report_id}/additions", body=REPORT_BODY)
async def add_to_report(request: Request, service: Running, report_id: str, _: Reporter) -> StoredReport:
    """Append the output that a question asked for. The diagnosis and cluster are worked out again."""
    await limit_rate(request)
    await reports.add_text(service, report_id, await read_report(request))
    updated: StoredReport = await get_report(request, service, report_id)
    return updated


@operation("POST", "/reports/{report_id}/outcomes", body=Outcome)
async def give_outcome(request: Request, service: Running, report_id: str, _: Reporter) -> StoredReport:
    """Say whether a workaround worked. A later vote on the same workaround replaces this one."""
    await limit_rate(request, "votes")
    await reports.vote(service, report_id, await bodies.read_json(request, Outcome))
    updated: StoredReport = await get_report(request, service, report_id)
    return updated


async def read_report(request: Request) -> list[Upload]:
    limit = site_of(request).service.settings.max_report_bytes
    kind, options = bodies.content_type(request.headers.get("content-type"))
    if kind == "multipart/form-data":
        bodies.refuse_if_declared_too_large(request, limit, MULTIPART_OVERHEAD)
        uploads = (await Form().read(request, limit)).report()
    elif kind == "application/json":
        body = bodies.parse_json(await bodies.read_bytes(request, limit, overhead=limit))
        if not isinstance(body, dict) or not isinstance(body.get("text"), str):
            raise Refused('Send JSON as {"text": "the report"}. Send a tool\'s own JSON output as text/plain.')
        uploads = [Upload(None, body["text"].encode(errors="replace"))]
    else:
        raw = await bodies.read_bytes(request, limit)
        uploads = [Upload(None, _unescaped(raw) if kind == _CURLS_DEFAULT else raw, options.get("charset"))]
    await bodies.make_room_for(request, uploads)
    return uploads


def _unescaped(body: bytes) -> bytes:
    """curl calls any body a form, but a real one has no white space. Left escaped, its secrets would be missed."""
    if not _ESCAPED.fullmatch(body):
        return body
    field = _TEXT_FIELD.search(body)
    return unquote_to_bytes((field[1] if field else body).replace(b"+", b" "))


def _stored_fields(request: Request, report_id: str, placement: Placement | None) -> dict[str, Any]:
    cluster = placement and ClusterSize(cluster_id(*placement[:3]), placement.reports, placement.symptom)
    return {"id": report_id, "url": f"{base_url(request)}/reports/{report_id}", "cluster": cluster}

"""Who did what, and when. Details hold maintainers' words and ids, never a report's."""

from datetime import datetime
from typing import Any

from msgspec import Struct
from sqlalchemy import ColumnElement, Connection, Select, select

from app.db.direct import next_id
from app.db.tables import events, reports, symptoms
from app.services.records import now

PAGE = 50


class Event(Struct, frozen=True):
    id: int
    at: datetime
    actor: str
    action: str
    detail: str
    gfx: str | None  # with rocm, set when it concerns one cluster
    rocm: str | None
    known_issue: str | None
    symptom: str | None
    report: str | None


def record(connection: Connection, actor: str, action: str, detail: str = "", **subject: str | int | None) -> None:
    """`subject` is any of symptom_id, gfx, rocm, report_id and known_issue."""
    row = {"id": next_id(connection, events), "at": now(), "actor": actor, "action": action, "detail": detail}
    connection.execute(events.insert(), row | subject)


def latest(connection: Connection, *conditions: ColumnElement[bool], before: int | None = None) -> list[Event]:
    columns = [events.c[name] for name in Event.__struct_fields__[:-2]]
    query: Select[*tuple[Any, ...]] = (
        select(*columns, symptoms.c.public_id, reports.c.public_id)
        .outerjoin_from(events, symptoms, events.c.symptom_id == symptoms.c.id)
        .outerjoin(reports, events.c.report_id == reports.c.id)
        .where(*conditions)
    )
    if before:
        query = query.where(events.c.id < before)
    return [Event(*row) for row in connection.execute(query.order_by(events.c.id.desc()).limit(PAGE))]


def of_symptoms(connection: Connection, symptom_ids: list[int], before: int | None = None) -> list[Event]:
    return latest(connection, events.c.symptom_id.in_(symptom_ids), before=before)


def of_report(connection: Connection, report_id: int) -> list[Event]:
    return latest(connection, events.c.report_id == report_id)


def of_known_issue(connection: Connection, slug: str) -> list[Event]:
    return latest(connection, events.c.known_issue == slug)

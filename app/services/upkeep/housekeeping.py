"""What happens with no request behind it: reports age, old text goes, edited known issues reach old reports."""

import asyncio
import logging
from datetime import timedelta

from msgspec.structs import replace
from sqlalchemy import Connection, literal_column, select

from app.db.tables import documents, reports
from app.services.records import OLDER, WEEK, Report, now, week_of
from app.services.runtime import Service
from app.services.storage import store, sweeps
from app.services.upkeep import rereading

_PAUSE_SECONDS = 1
_BATCH = 300

log = logging.getLogger(__name__)


async def run_forever(service: Service) -> None:
    failing = False
    while True:
        try:
            busy, failing = await run_once(service), False
        except Exception:
            if not failing:
                log.exception("housekeeping failed and will keep trying")
            busy, failing = False, True
        await asyncio.sleep(0 if busy else _PAUSE_SECONDS)


async def run_once(service: Service) -> bool:
    """Whether there may be more to do. An idle service only reads."""
    days = service.settings.retention_days

    def look(connection: Connection) -> tuple[bool, bool, bool]:
        service.refresh(connection)
        return (
            bool(_aged(connection)),
            bool(_expired(connection, days)),
            bool(sweeps.current(connection, sweeps.REMATCH)),
        )

    aged, expired, rematch = await service.read(look)
    if aged:
        await service.write(_age)
    if expired:
        await service.write(_drop_text, days)
    if rematch:
        await rereading.step(service, sweeps.REMATCH)
    return aged or expired or rematch


def _aged(connection: Connection) -> list[Report]:
    # Without the order, PostgreSQL expects to fill a batch early and reads the whole table.
    indexed = store.REPORTS.where(reports.c.week < literal_column(str(OLDER))).order_by(reports.c.seen_at).limit(_BATCH)
    due = (
        indexed.where(reports.c.week == week, reports.c.seen_at <= now() - WEEK * (week + 1)) for week in range(OLDER)
    )
    return [report for query in due for report in store.fetch(connection, query)]


def _age(connection: Connection) -> None:
    store.update(connection, [(old, replace(old, week=week_of(old.seen_at, now()))) for old in _aged(connection)])


def _expired(connection: Connection, days: int) -> list[int]:
    if not days:
        return []
    # Ids rise with time, so the oldest texts are at the start of their table.
    oldest = select(documents.c.report_id).order_by(documents.c.report_id).limit(_BATCH)
    due = select(reports.c.id).where(reports.c.id.in_(oldest), reports.c.received_at < now() - timedelta(days=days))
    return list(connection.scalars(due))


def _drop_text(connection: Connection, days: int) -> None:
    ids = _expired(connection, days)
    connection.execute(documents.delete().where(documents.c.report_id.in_(ids)))
    connection.execute(
        reports.update().where(reports.c.id.in_(ids)).values(source_title=None, revision=reports.c.revision + 1)
    )

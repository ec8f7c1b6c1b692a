"""Passes over the stored reports, newest first. A pass's place is in the database, so any process can go on with it."""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec
from msgspec import Struct
from sqlalchemy import ColumnElement, Connection, func, or_, select, true

from app.db.direct import next_id
from app.db.tables import documents, reports, symptoms
from app.services.intake.jobs import Revision
from app.services.records import HEADER_BYTES, Report, to_json, unpacked_size
from app.services.storage import state, store
from app.services.tokens import new_id

REMATCH = "rematch"  # after the catalogue changed
REPROCESS = "reprocess"  # after an upgrade

_IDS_AT_A_TIME = 10_000
_BATCH_BYTES = 4 * 2**20


class Sweep(Struct, frozen=True):
    id: str
    below: int  # reports with this id and above are done
    families: tuple[str, ...] = ()  # empty: all


class Batch(NamedTuple):
    reports: list[Report]
    revisions: list[Revision]


def current(connection: Connection, name: str) -> Sweep | None:
    return msgspec.json.decode(state.get(connection, name) or "null", type=Sweep | None)


def start(connection: Connection, name: str, families: Iterable[str] = ()) -> Sweep:
    sweep = Sweep(new_id(), next_id(connection, reports), tuple(sorted(families)))
    state.put(connection, name, to_json(sweep))
    return sweep


def request_rematch(connection: Connection, families: tuple[str, ...]) -> None:
    """Start again from the newest report, for these families and those of an unfinished pass."""
    unfinished = current(connection, REMATCH)
    wanted = [families, *([unfinished.families] if unfinished else [])]
    start(connection, REMATCH, {family for each in wanted for family in each} if all(wanted) else ())


def advance(connection: Connection, name: str, sweep: Sweep, below: int) -> None:
    state.put(connection, name, to_json(msgspec.structs.replace(sweep, below=below)) if below > 1 else "")


def next_batch(connection: Connection, sweep: Sweep, size: int) -> tuple[Batch, int]:
    """The next reports, and where the pass stands after them."""
    floor = max(sweep.below - _IDS_AT_A_TIME, 1)
    batch, more = load_batch(
        connection, reports.c.id.between(floor, sweep.below - 1) & in_families(sweep.families), size
    )
    return batch, batch.reports[-1].id if more else floor


def in_families(families: tuple[str, ...]) -> ColumnElement[bool]:
    """Reports that a known issue for these families could match. A bare or corrected one may match any."""
    family = select(symptoms.c.family).where(symptoms.c.id == reports.c.symptom_id).scalar_subquery()
    return (
        or_(reports.c.symptom_id.is_(None), reports.c.corrections.is_not(None), family.in_(families))
        if families
        else true()
    )


def load_batch(connection: Connection, condition: ColumnElement[bool], size: int) -> tuple[Batch, bool]:
    """The newest such reports that still have their text, and whether there may be more."""
    header = func.substr(documents.c.body, 1, HEADER_BYTES)
    headers = select(reports.c.id, header).join_from(reports, documents).where(condition)
    candidates = connection.execute(headers.order_by(reports.c.id.desc()).limit(size)).all()
    ids, total = [], 0
    for report_id, start_of_body in candidates:
        if total < _BATCH_BYTES:
            ids.append(report_id)
            total += unpacked_size(start_of_body)
    rows = store.fetch(connection, store.REPORTS.where(reports.c.id.in_(ids)).order_by(reports.c.id.desc()))
    bodies = {
        row.report_id: row.body for row in connection.execute(documents.select().where(documents.c.report_id.in_(ids)))
    }
    batch = Batch(rows, [Revision(bodies[report.id], report.corrected) for report in rows])
    return batch, len(candidates) == size or len(ids) < len(candidates)

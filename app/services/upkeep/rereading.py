"""Reading stored reports again, beside live traffic: the work is done outside the write lock, then checked in."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from sqlalchemy import Connection, select

from app.db.tables import reports
from app.services.intake import jobs
from app.services.intake.ingest import StaleCatalogue, require_catalogue
from app.services.intake.snapshot import Snapshot
from app.services.records import Analysed, Report
from app.services.runtime import Service
from app.services.storage import store, sweeps
from app.services.storage.lineage import Lineage
from app.services.storage.sweeps import Batch, Sweep
from app.services.upkeep import succession

_REMATCH_BATCH = 50
_REPROCESS_BATCH = 300


class Overtaken(Exception):
    """Someone changed the report while it was being read."""


class Step(NamedTuple):
    remaining: int  # an upper bound
    read: int = 0
    changed: int = 0
    failed: int = 0


async def step(service: Service, name: str) -> Step | None:
    """Do the next batch of a sweep. None when there is nothing left."""
    while plan := await service.read(_plan, service, name):
        snapshot, sweep, batch, below = plan
        if name == sweeps.REMATCH:
            readings = await service.pool.run_long(jobs.reexamine, snapshot, batch.revisions, False)
        else:
            readings = await service.pool.run_shared(jobs.reexamine, snapshot, batch.revisions, True)
        with suppress(Overtaken, StaleCatalogue):
            changed = await service.write(_check_in, name, sweep, snapshot, batch, readings, below)
            return Step(below - 1, len(readings), changed, readings.count(None))
    return None


async def reprocess(service: Service, progress: Callable[[Step], None], *, restart: bool = False) -> None:
    if restart or not await service.read(sweeps.current, sweeps.REPROCESS):
        await service.write(sweeps.start, sweeps.REPROCESS)
    while done := await step(service, sweeps.REPROCESS):
        progress(done)


def require_unchanged(connection: Connection, snapshot: Snapshot, batch: Sequence[Report]) -> None:
    require_catalogue(connection, snapshot.edits.revision)
    ids = [report.id for report in batch]
    stored = connection.execute(select(reports.c.public_id, reports.c.revision).where(reports.c.id.in_(ids)))
    if set(map(tuple, stored)) != {(report.public_id, report.revision) for report in batch}:
        raise Overtaken


def _plan(connection: Connection, service: Service, name: str) -> tuple[Snapshot, Sweep, Batch, int] | None:
    sweep = sweeps.current(connection, name)
    size = _REMATCH_BATCH if name == sweeps.REMATCH else _REPROCESS_BATCH
    return (service.refresh(connection), sweep, *sweeps.next_batch(connection, sweep, size)) if sweep else None


def _check_in(
    connection: Connection,
    name: str,
    sweep: Sweep,
    snapshot: Snapshot,
    batch: Batch,
    readings: Sequence[Analysed | None],
    below: int,
) -> int:
    if sweeps.current(connection, name) != sweep:
        raise Overtaken
    changed = [
        (report, reading)
        for report, stored, reading in zip(batch.reports, batch.revisions, readings, strict=True)
        if reading and (reading.body != stored.body or reading.facts.analysis_version != report.analysis_version)
    ]
    old = [report for report, _ in changed]
    require_unchanged(connection, snapshot, old)
    new = store.rewrite(connection, [(report, report) for report in old], [reading for _, reading in changed])
    lineage = Lineage(connection)
    for symptom_id, signed in {
        report.symptom_id: read.symptom for report, (_, read) in zip(new, changed, strict=True)
    }.items():
        if symptom_id and signed:
            lineage.describe(symptom_id, signed)
    succession.follow(connection, list(zip(old, new, strict=True)))
    store.forget_unused_symptoms(connection, old)
    sweeps.advance(connection, name, sweep, below)
    return len(changed)

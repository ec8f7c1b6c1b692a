"""The one writer of new reports. Those that arrive close together share a commit."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from sqlalchemy import Connection

from app.db.database import Database, Unavailable
from app.db.direct import insert_rows, rows_where
from app.db.tables import idempotency_keys, reports
from app.services.errors import Refused
from app.services.storage import state, store
from app.services.storage.store import NewReport, Placement

_MOST_IN_A_COMMIT = 200
_GATHER_SECONDS = 0.01


class StaleCatalogue(Exception):
    """A maintainer changed the known issues while the report was being read."""


class Retry(NamedTuple):
    """An Idempotency-Key and the body it came with, hashed."""

    key_hash: bytes
    body_hash: bytes


class _UsedKey(NamedTuple):
    """A row of idempotency_keys."""

    report_id: int
    key_hash: bytes
    body_hash: bytes
    cluster_reports: int


class Submission(NamedTuple):
    report: NewReport
    catalogue_revision: str
    retry: Retry | None


class Receipt(NamedTuple):
    public_id: str
    placement: Placement | None


class Writer:
    def __init__(self, database: Database, more_are_coming: Callable[[], bool]) -> None:
        self._database, self._more_are_coming = database, more_are_coming
        self._thread = ThreadPoolExecutor(1, "ingest")
        self._waiting: list[tuple[Submission, asyncio.Future[Receipt]]] = []
        self._draining: asyncio.Task[None] | None = None
        self._last_call: asyncio.TimerHandle | None = None

    async def commit(self, submission: Submission) -> Receipt:
        """Returns once the report is on disk."""
        loop = asyncio.get_running_loop()
        receipt: asyncio.Future[Receipt] = loop.create_future()
        self._waiting.append((submission, receipt))
        if not self._more_are_coming():
            self._start()
        elif self._last_call is None:
            # A commit costs nearly the same for one report as for five, and would take a core from the workers.
            self._last_call = loop.call_later(_GATHER_SECONDS, self._start)
        return await receipt

    def _start(self) -> None:
        if self._last_call:
            self._last_call.cancel()
            self._last_call = None
        if self._draining is None or self._draining.done():
            self._draining = asyncio.create_task(self._drain())

    async def close(self) -> None:
        if self._draining:
            await self._draining
        self._thread.shutdown()

    async def _drain(self) -> None:
        while self._waiting and self._last_call is None:
            batch, self._waiting = self._waiting[:_MOST_IN_A_COMMIT], self._waiting[_MOST_IN_A_COMMIT:]
            submissions = [submission for submission, _ in batch]
            results = await asyncio.get_running_loop().run_in_executor(self._thread, self._write, submissions)
            for (_, receipt), result in zip(batch, results, strict=True):
                if receipt.cancelled():
                    continue
                if isinstance(result, Exception):
                    receipt.set_exception(result)
                else:
                    receipt.set_result(result)

    def _write(self, batch: Sequence[Submission]) -> Sequence[Receipt | Exception]:
        try:
            with self._database.write() as connection:
                return _store(connection, batch)
        except Exception as error:
            if len(batch) == 1 or isinstance(error, Unavailable | StaleCatalogue):
                return [error] * len(batch)
        # One report that cannot be stored must not take the others with it. This also settles a retry that
        # shares a batch with its original, which the unique key refuses.
        return [result for submission in batch for result in self._write([submission])]


def require_catalogue(connection: Connection, *revisions: str) -> None:
    if {state.get(connection, state.CATALOGUE)} != set(revisions):
        raise StaleCatalogue


def _store(connection: Connection, batch: Sequence[Submission]) -> list[Receipt]:
    require_catalogue(connection, *(submission.catalogue_revision for submission in batch))
    hashes = {(submission.retry.key_hash,) for submission in batch if submission.retry}
    rows = rows_where(connection, idempotency_keys, _UsedKey._fields, ("key_hash",), hashes)
    used = {key.key_hash: key for key in map(_UsedKey._make, rows)}
    earlier = [submission.retry and _earlier_receipt(connection, submission.retry, used) for submission in batch]
    fresh = [submission for submission, receipt in zip(batch, earlier, strict=True) if not receipt]
    stored = store.insert(connection, [submission.report for submission in fresh])
    keys = [
        _UsedKey(report.id, *submission.retry, placement.reports if placement else 0)
        for submission, (report, placement) in zip(fresh, stored, strict=True)
        if submission.retry
    ]
    insert_rows(connection, idempotency_keys, keys)
    receipts = (Receipt(report.public_id, placement) for report, placement in stored)
    return [receipt or next(receipts) for receipt in earlier]


def _earlier_receipt(connection: Connection, retry: Retry, used: dict[bytes, _UsedKey]) -> Receipt | None:
    row = used.get(retry.key_hash)
    if row is None:
        return None
    if row.body_hash != retry.body_hash:
        raise Refused("This Idempotency-Key was already used for a different report. Use a new key for each report.")
    (report,) = store.fetch(connection, store.REPORTS.where(reports.c.id == row.report_id))
    placement = store.placement(connection, report)
    return Receipt(report.public_id, placement and placement._replace(reports=row.cluster_reports))

"""The running service: its database, workers and writer, and the path of a new report through them."""

import asyncio
import hmac
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from typing import Any, Concatenate, NamedTuple

from sqlalchemy import Connection

from app.analysis.text import Upload
from app.config import Settings
from app.db.database import CONNECTIONS, Database, Unavailable
from app.services.desk import edits
from app.services.intake import jobs
from app.services.intake.groups import Groups
from app.services.intake.ingest import Receipt, Retry, StaleCatalogue, Submission, Writer
from app.services.intake.pool import Pool
from app.services.intake.snapshot import Snapshot
from app.services.records import Analysed, unpack
from app.services.storage import store
from app.services.storage.store import NewReport, Placement, new_report_id
from app.services.tokens import derive, hash_secret, new_secret

_BULK_BYTES = 256 * 1024
_GZIP = b"\x1f\x8b"


class Prepared(NamedTuple):
    snapshot: Snapshot  # that read it
    analysed: Analysed
    advice: asyncio.Future[list[jobs.Advice] | None]  # for its whole group; None if the worker failed
    place: int  # in that group


class Submitted(NamedTuple):
    public_id: str
    secret: str
    placement: Placement | None
    answer: bytes  # JSON


def may_be_large(uploads: Sequence[Upload], stored_bytes: int = 0) -> bool:
    return stored_bytes + sum(len(each.data) for each in uploads) > _BULK_BYTES or any(
        each.data.startswith(_GZIP) for each in uploads
    )


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.database = Database(settings.database_url)
        self.pool = Pool(settings.workers)
        self._groups: Groups[Sequence[Upload], Prepared] = Groups(self._prepare, settings.workers)
        self._writer = Writer(self.database, self.pool.is_busy)
        self.snapshot = edits.NOT_LOADED

    @asynccontextmanager
    async def running(self) -> AsyncIterator[Service]:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(CONNECTIONS - 1))  # and the writer's
        try:
            await self.read(self.refresh)
            await asyncio.gather(*(self.pool.run(jobs.warm_up, self.snapshot) for _ in range(self.settings.workers)))
            yield self
        finally:
            await self._writer.close()
            await self.pool.close()
            self.database.close()

    def refresh(self, connection: Connection) -> Snapshot:
        """The known issues and votes as the database has them, whichever replica changed them."""
        self.snapshot = snapshot = edits.load(connection, self.snapshot)
        return snapshot

    async def read[**P, T](
        self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        def run() -> T:
            with self.database.read() as connection:
                return query(connection, *args, **kwargs)

        return await asyncio.to_thread(run)

    async def view[**P, T](
        self, query: Callable[Concatenate[Connection, Snapshot, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """A read that needs the known issues too."""
        return await self.read(lambda connection: query(connection, self.refresh(connection), *args, **kwargs))

    async def write[**P, T](
        self, change: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        def run() -> T:
            with self.database.write() as connection:
                return change(connection, *args, **kwargs)

        return await asyncio.to_thread(run)

    async def diagnose[T](self, job: Callable[[Snapshot, Sequence[Upload], int], T], uploads: Sequence[Upload]) -> T:
        """Run a job that stores nothing, and so works without the database too."""
        with suppress(Unavailable):
            await self.read(self.refresh)
        run = self.pool.run_long if may_be_large(uploads) else self.pool.run
        return await run(job, self.snapshot, uploads, self.settings.max_report_bytes)

    async def submit(self, uploads: Sequence[Upload], key: str | None = None) -> Submitted:
        """Answers only after the commit. With a key, sending the same again gives the same report and secret."""
        retry, secret = None, new_secret()
        if key:
            body = hmac.new(hash_secret(f"body:{key}"), digestmod="sha256")
            for upload in uploads:
                body.update(ascii((upload.name, len(upload.data))).encode())
                body.update(upload.data)
            retry = Retry(hash_secret(key), body.digest())
            # Worked out again at a retry, so that it need not be stored. The stored hash is left out of it.
            body.update(b"secret")
            secret = derive(key, body.hexdigest())
        if may_be_large(uploads):
            return await self._store(self._prepare_large, uploads, secret, retry)
        with self._groups.sender():
            return await self._store(self._groups.run, uploads, secret, retry)

    async def _store(
        self,
        prepare: Callable[[Sequence[Upload]], Awaitable[Prepared]],
        uploads: Sequence[Upload],
        secret: str,
        retry: Retry | None,
    ) -> Submitted:
        while True:
            prepared = await prepare(uploads)
            report = NewReport(prepared.analysed, new_report_id(), columns={"secret_hash": hash_secret(secret)})
            try:
                receipt = await self._writer.commit(Submission(report, prepared.snapshot.edits.revision, retry))
            except StaleCatalogue:
                await self.read(self.refresh)
            else:
                return Submitted(receipt.public_id, secret, receipt.placement, await self._answer(prepared, receipt))

    async def _answer(self, prepared: Prepared, receipt: Receipt) -> bytes:
        """The report is stored by now, so its sender must get the secret even if the worker has died."""
        if advised := await asyncio.shield(prepared.advice):
            advice = advised[prepared.place]
        else:
            advice = await asyncio.to_thread(lambda: jobs.advice(prepared.snapshot, unpack(prepared.analysed.body)))
        if advice.fault:
            with suppress(Unavailable):
                await self.write(store.flag, receipt.public_id, advice.fault)
        return advice.answer

    async def _prepare(self, group: Sequence[Sequence[Upload]], *, large: bool = False) -> list[Prepared]:
        snapshot, run = self.snapshot, self.pool.run_long if large else self.pool.run
        early: jobs.Early[list[Analysed], Any] = await run(
            jobs.prepare, snapshot, group, self.settings.max_report_bytes
        )
        return [Prepared(snapshot, analysed, early.rest, place) for place, analysed in enumerate(early.first)]

    async def _prepare_large(self, uploads: Sequence[Upload]) -> Prepared:
        return (await self._prepare([uploads], large=True))[0]

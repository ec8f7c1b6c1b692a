"""Worker processes for the work on text, which would otherwise hold the server's interpreter lock.

Unlike concurrent.futures, it needs no threads, and sends the catalogue only when that has changed.
"""

import asyncio
import pickle
import sys
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Concatenate

import app
from app.services.intake.jobs import Early
from app.services.intake.snapshot import Snapshot
from app.services.intake.worker import LENGTH, JobFailed, frame

# This package, and not some other `app` in the working directory.
_START = "import sys; sys.path.insert(0, sys.argv[1]); from app.services.intake.worker import serve; serve()"


class _Worker(asyncio.SubprocessProtocol):
    """Calls are written at once and answered in order, so the process never waits for its next."""

    def __init__(self) -> None:
        self.replies: deque[asyncio.Future[Any]] = deque()
        self.on_long_job = False
        self.gone = asyncio.Event()
        self._rest: asyncio.Future[Any] | None = None  # of a job that has answered early
        self._holds: Snapshot | None = None
        self._received = bytearray()

    async def start(self) -> None:
        command = sys.executable, "-P", "-c", _START, str(Path(app.__file__).parent.parent)
        self.process, _ = await asyncio.get_running_loop().subprocess_exec(lambda: self, *command, stderr=None)
        self._calls: Any = self.process.get_pipe_transport(0)

    def call(self, snapshot: Snapshot, job: object, arguments: tuple[object, ...]) -> asyncio.Future[Any]:
        if self._calls.is_closing():
            raise JobFailed("the worker stopped")
        self._calls.write(frame((None if snapshot is self._holds else snapshot, job, arguments)))
        self._holds = snapshot
        self.replies.append(asyncio.get_running_loop().create_future())
        return self.replies[-1]

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self._received += data
        while len(self._received) >= LENGTH.size:
            end = LENGTH.size + LENGTH.unpack_from(self._received)[0]
            if len(self._received) < end:
                return
            self._answer(pickle.loads(memoryview(self._received)[LENGTH.size : end]))
            del self._received[:end]

    def connection_lost(self, exc: Exception | None) -> None:
        self.gone.set()
        while self.replies or self._rest:
            self._answer(JobFailed("the worker stopped"))

    def _answer(self, result: object) -> None:
        if self._rest:
            self._rest.set_result(None if isinstance(result, Exception) else result)
            self._rest = None
            return
        if isinstance(result, Early):
            self._rest = asyncio.get_running_loop().create_future()
            result = Early(result.first, self._rest)
        reply = self.replies.popleft()
        if reply.cancelled():
            return
        if isinstance(result, Exception):
            reply.set_exception(result)
        else:
            reply.set_result(result)


class Pool:
    def __init__(self, size: int) -> None:
        self._size = size
        self._workers: list[_Worker] = []
        self._starting = asyncio.Lock()
        self._long_jobs = asyncio.Semaphore(size - 1)

    def is_busy(self) -> bool:
        """Whether ordinary reports are being read, and so will want a commit in a moment."""
        return any(worker.replies and not worker.on_long_job for worker in self._workers)

    async def run[**P, T](
        self, job: Callable[Concatenate[Snapshot, P], T], snapshot: Snapshot, *arguments: P.args, **_: P.kwargs
    ) -> T:
        result: T = await (await self._least_loaded()).call(snapshot, job, arguments)
        return result

    async def run_long[**P, T](
        self, job: Callable[Concatenate[Snapshot, P], T], snapshot: Snapshot, *arguments: P.args, **_: P.kwargs
    ) -> T:
        """Nothing queues behind it, and one worker is always left for ordinary reports."""
        async with self._long_jobs:
            worker = await self._least_loaded()
            worker.on_long_job = True
            try:
                result: T = await worker.call(snapshot, job, arguments)
            finally:
                worker.on_long_job = False
        return result

    async def run_shared[Item, Option, T](
        self,
        job: Callable[[Snapshot, Sequence[Item], Option], list[T]],
        snapshot: Snapshot,
        items: Sequence[Item],
        option: Option,
    ) -> list[T]:
        """Share a batch among all workers. For commands, which have no reporters waiting."""
        share = len(items) // self._size + 1
        parts = (self.run(job, snapshot, items[start : start + share], option) for start in range(0, len(items), share))
        return [result for part in await asyncio.gather(*parts) for result in part]

    async def close(self) -> None:
        for worker in self._workers:
            worker.process.close()
            await worker.gone.wait()

    async def _least_loaded(self) -> _Worker:
        while len(alive := [worker for worker in self._workers if not worker.gone.is_set()]) < self._size:
            async with self._starting:
                await self._replace_one()
        return min(alive, key=lambda worker: (worker.on_long_job, len(worker.replies)))

    async def _replace_one(self) -> None:
        self._workers = [worker for worker in self._workers if not worker.gone.is_set()]
        if len(self._workers) < self._size:
            worker = _Worker()
            await worker.start()
            self._workers.append(worker)

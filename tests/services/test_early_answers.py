"""A report is committed while its advice is still being written."""

import asyncio
import json
import os

from app.analysis.text import Upload
from app.services import reports
from app.services.desk.edits import NOT_LOADED
from app.services.intake.jobs import Early
from app.services.intake.pool import Pool
from tests.support.samples import report


def in_two_parts(_snapshot, divisor):
    return Early("first", lambda: os._exit(1) if divisor is None else 6 / divisor)


def test_the_rest_follows_in_order_and_is_none_if_it_raises_or_the_worker_dies():
    async def run():
        pool = Pool(1)
        try:
            early = await asyncio.gather(*(pool.run(in_two_parts, NOT_LOADED, each) for each in (2, 0, 3, None)))
            return [(first, await rest) for first, rest in early]
        finally:
            await pool.close()

    assert asyncio.run(run()) == [("first", 3), ("first", None), ("first", 2), ("first", None)]


def test_a_sender_gets_the_whole_answer_if_the_worker_dies_after_the_commit(service):
    uploads = [Upload(None, report().encode())]
    usual = service.do(service.submit(uploads))

    async def dies_half_way(job, snapshot, *arguments):
        rest = asyncio.get_running_loop().create_future()
        rest.set_result(None)
        return Early(job(snapshot, *arguments).first, rest)

    service.pool.run = dies_half_way
    stored = service.do(service.submit(uploads))

    assert json.loads(stored.answer)["diagnoses"]
    assert (stored.answer, stored.placement.reports) == (usual.answer, 2)
    service.do(service.read(reports.require_reporter, stored.public_id, stored.secret))

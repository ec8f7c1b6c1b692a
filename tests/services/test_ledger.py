"""Whatever is done, in whatever order, the kept counts are the true ones."""

from contextlib import closing, suppress
from datetime import timedelta
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from sqlalchemy import select

from app.analysis.text import Upload
from app.db.migrate import migrate
from app.db.tables import symptoms
from app.services.desk import edits, merging, triage
from app.services.desk.triage import Triage
from app.services.errors import Conflict, NotFound
from app.services.intake import jobs
from app.services.records import now
from app.services.statuses import STATUSES
from app.services.storage import store
from app.services.storage.store import NewReport, new_report_id
from app.services.upkeep import succession
from tests.support import audit
from tests.support.samples import MISSING_KERNEL, OUT_OF_MEMORY, STRANGE, STRANGE_TOO, report
from tests.support.server import open_database

TEXTS = [
    report(error, gfx)
    for error in (MISSING_KERNEL, OUT_OF_MEMORY, STRANGE, STRANGE_TOO, "")
    for gfx in ("gfx1031", None)
]
ACTIONS = "add add add delete rewrite reprocess vote merge merge unmerge triage".split()  # noqa: SIM905


@cache
def analysed(number):
    return jobs.prepare(edits.NOT_LOADED, [[Upload(None, TEXTS[number % len(TEXTS)].encode())]], 10_000).first[0]


@pytest.fixture(scope="module")
def database(new_database):
    with closing(open_database(new_database())) as database:
        migrate(database)
        yield database


def act(connection, action, first, second):
    rows = store.fetch(connection, store.REPORTS.order_by("id"))
    ids = connection.scalars(select(symptoms.c.public_id).order_by(symptoms.c.id)).all()
    if action == "add" or not rows or not ids:
        date = now() - timedelta(days=second)
        return store.insert(
            connection, [NewReport(analysed(number), new_report_id(), date) for number in (first, second)]
        )
    row, symptom = rows[first % len(rows)], ids[first % len(ids)]
    if action in ("rewrite", "reprocess"):
        (new,) = store.rewrite(connection, [(row, row)], [analysed(second)])
        succession.follow(connection, [(row, new)] if action == "reprocess" else [])
        return store.forget_unused_symptoms(connection, [row])
    with suppress(Conflict, NotFound):
        return {
            "delete": lambda: store.delete(connection, [row]),
            "vote": lambda: store.update(connection, [(row, replace(row, outcomes='{"an.idea": "worked"}'))]),
            "merge": lambda: merging.merge(connection, "rota", symptom, ids[second % len(ids)]),
            "unmerge": lambda: merging.unmerge(connection, "rota", symptom),
            "triage": lambda: triage.apply(connection, "rota", Triage([symptom], STATUSES[second % len(STATUSES)])),
        }[action]()


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(st.sampled_from(ACTIONS), st.integers(0, 20), st.integers(0, 20)), min_size=10, max_size=25))
def test_the_counts_stay_true(database, steps):
    with database.write() as connection:
        for step in steps:
            act(connection, *step)
            audit.check(connection)
        connection.rollback()

"""Every count that a page shows, kept at write time.

Each count is a sum over reports, and `Ledger.add` alone says what one report contributes. Storing, deleting,
correcting, voting, ageing and merging are all additions and subtractions here.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import zip_longest
from operator import attrgetter
from typing import Any

from sqlalchemy import Connection, Table, and_, bindparam, case, func, select

from app.db.direct import add_rows, execute_each, rows_where
from app.db.tables import COUNTERS, SEGMENT, Moment, clusters, reports, segments, symptoms, tallies
from app.services.records import OLDER, Report, now
from app.services.statuses import BIT, to_bits
from app.services.storage import state
from app.services.storage.lineage import Lineage

ALL_REPORTS = 0  # the tallies' symptom_id for totals
UNTRIAGED = and_(clusters.c.status == "new", clusters.c.assignee.is_(None), clusters.c.upstream_url.is_(None))

Cell = tuple[int, str, str]  # symptom id, gfx, ROCm version
Key = tuple[Any, ...]  # a table's primary key, which starts with the symptom id

_NO_TRIAGE = (None, None, None)  # a new cluster's assignee, upstream_url and copied_from
_segment_of = attrgetter(*SEGMENT)
_SUSPECTS = COUNTERS.index("suspects")
_first, _last = bindparam("first", type_=Moment), bindparam("last", type_=Moment)
_was_empty = symptoms.c.reports == 0
_ADD_TO_SYMPTOM = (
    symptoms.update()
    .where(symptoms.c.id == bindparam("symptom"))
    .values({name: symptoms.c[name] + bindparam(f"add_{name}") for name in COUNTERS})
    .values(
        statuses=symptoms.c.statuses.bitwise_or(bindparam("bits")),
        first_seen=case((_was_empty | (symptoms.c.first_seen > _first), _first), else_=symptoms.c.first_seen),
        last_seen=case((_was_empty | (symptoms.c.last_seen < _last), _last), else_=symptoms.c.last_seen),
    )
)
_ADDED = [f"add_{name}" for name in COUNTERS]
_CELL = tuple(clusters.primary_key.columns.keys())


class Ledger:
    """Gathers changes, then posts them all at once. Use one for each transaction."""

    def __init__(self, connection: Connection, lineage: Lineage | None = None) -> None:
        self._connection = connection
        self.lineage = lineage or Lineage(connection)
        self._clusters: dict[Key, Sequence[int]] = {}
        self._segments: dict[Key, int] = defaultdict(int)
        self._tallies: dict[Key, int] = defaultdict(int)
        self._dates: dict[int, list[datetime]] = defaultdict(list)
        self._shrunk: set[int] = set()
        self.sizes: dict[Key, int] = {}  # after posting: the reports in each cluster that changed

    def add(self, report: Report, sign: int = 1) -> None:
        labels = list(_labels(report))
        for kind, label in labels:
            self._tallies[ALL_REPORTS, kind, label] += sign
        if report.symptom_id is None:
            return
        self._tallies[ALL_REPORTS, "cell", f"{report.gfx} {report.rocm}"] += sign
        self._tallies[ALL_REPORTS, "torch", report.torch] += sign
        self._tallies[ALL_REPORTS, "cause", report.cause] += sign
        counts = (
            True,
            report.first_copy,
            report.first_copy and report.week < OLDER,
            report.first_copy and report.week == 0,
            report.confidence != "likely",
            report.regression == "suspected",
            report.cause == "not-rocm" and report.confidence == "likely",
        )
        segment = _segment_of(report)
        labels += [("gfx", report.gfx), ("rocm", report.rocm), ("torch", report.torch), ("cause", report.cause)]
        for node in self.lineage.path(report.symptom_id):
            self._add_counts((node.id, report.gfx, report.rocm), counts, sign)
            self._segments[node.id, *segment] += sign
            for kind, label in labels:
                self._tallies[node.id, kind, label] += sign
            self._note_dates(node.id, [report.seen_at], sign)

    def replace(self, old: Report, new: Report) -> None:
        shrunk = set(self._shrunk)
        self.add(old, -1)
        self.add(new)
        if (old.symptom_id, old.gfx, old.rocm, old.seen_at) == (new.symptom_id, new.gfx, new.rocm, new.seen_at):
            self._shrunk = shrunk

    def add_symptom(self, source: int, target: int, sign: int) -> None:
        """Count all that is counted under one symptom under another too, or stop doing so."""
        execute = self._connection.execute
        dates = execute(select(symptoms.c.first_seen, symptoms.c.last_seen).where(symptoms.c.id == source)).one()
        for node in self.lineage.path(target):
            for row in execute(clusters.select().where(clusters.c.symptom_id == source)):
                self._add_counts((node.id, row.gfx, row.rocm), [getattr(row, name) for name in COUNTERS], sign)
            for table, changes in ((segments, self._segments), (tallies, self._tallies)):
                for entry in execute(table.select().where(table.c.symptom_id == source)):
                    changes[node.id, *tuple(entry)[1:-1]] += sign * entry.reports
            self._note_dates(node.id, list(dates), sign)

    def post(self) -> None:
        self._post_clusters({key: counts for key, counts in self._clusters.items() if any(counts)})
        self._post_counts(segments, self._segments)
        self._post_counts(tallies, self._tallies)
        if any(count and kind == "vote" for (_, kind, _), count in self._tallies.items()):
            state.touch(self._connection, state.VOTES)
        for symptom_id in self._shrunk:
            self._connection.execute(
                clusters.delete().where(clusters.c.symptom_id == symptom_id, clusters.c.reports == 0, UNTRIAGED)
            )
            refresh_statuses(self._connection, symptom_id)
            self._refresh_dates(symptom_id)

    def _add_counts(self, key: Key, counts: Sequence[int], sign: int) -> None:
        self._clusters[key] = _sum(self._clusters.get(key, ()), counts, sign)

    def _note_dates(self, symptom_id: int, dates: list[datetime], sign: int) -> None:
        self._dates[symptom_id] += dates
        if sign < 0:
            self._shrunk.add(symptom_id)

    def _post_clusters(self, changes: dict[Key, Sequence[int]]) -> None:
        if not changes:
            return
        stored = rows_where(self._connection, clusters, (*_CELL, "reports", "status"), _CELL, changes)
        before = {row[:3]: row[3:] for row in stored}
        totals: dict[int, Sequence[int]] = {}
        bits: dict[int, int] = defaultdict(int)
        rows = []
        for key, counts in changes.items():
            symptom_id = key[0]
            # A symptom that is ignored everywhere does not come back for each new GPU.
            ignored = self.lineage.path(symptom_id)[0].statuses == BIT["ignored"]
            size, status = before.get(key, (0, "ignored" if ignored else "new"))
            self.sizes[key] = size + counts[0]
            totals[symptom_id] = _sum(totals.get(symptom_id, ()), counts, 1)
            bits[symptom_id] |= BIT[status]
            rows.append((*key, status, *_NO_TRIAGE, *counts))
        add_rows(self._connection, clusters, rows, COUNTERS)
        if suspected := [symptom_id for symptom_id, counts in totals.items() if counts[_SUSPECTS] > 0]:
            newly = symptoms.update().where(symptoms.c.id.in_(suspected), symptoms.c.suspects == 0)
            self._connection.execute(newly.values(regressed_at=now()))
        per_symptom = (self._symptom_change(key, counts, bits[key]) for key, counts in totals.items())
        execute_each(self._connection, _ADD_TO_SYMPTOM, per_symptom)

    def _symptom_change(self, symptom_id: int, counts: Sequence[int], bits: int) -> dict[str, object]:
        dates = self._dates[symptom_id]
        first, last = Moment.seconds(min(dates)), Moment.seconds(max(dates))
        return dict(zip(_ADDED, counts, strict=True), symptom=symptom_id, bits=bits, first=first, last=last)

    def _post_counts(self, table: Table, changes: dict[Key, int]) -> None:
        rows = [(*key, count) for key, count in changes.items() if count]
        add_rows(self._connection, table, rows, ("reports",))
        if lowered := [dict(zip(table.c.keys(), row, strict=True)) for row in rows if row[-1] < 0]:
            by_key = (column == bindparam(column.name) for column in table.primary_key)
            self._connection.execute(table.delete().where(table.c.reports == 0, *by_key), lowered)

    def _refresh_dates(self, symptom_id: int) -> None:
        """A minimum cannot be subtracted from, so it is looked up again, at the ends of an index."""
        dates = [
            self._connection.scalar(select(end(reports.c.seen_at)).where(reports.c.symptom_id == member))
            for member in self.lineage.members(symptom_id)
            for end in (func.min, func.max)
        ]
        if known := [date for date in dates if date]:
            change = symptoms.update().where(symptoms.c.id == symptom_id)
            self._connection.execute(change.values(first_seen=min(known), last_seen=max(known)))


def refresh_statuses(connection: Connection, symptom_id: int) -> None:
    live = select(clusters.c.status).where(clusters.c.symptom_id == symptom_id, clusters.c.reports > 0)
    bits = to_bits(connection.scalars(live))
    connection.execute(symptoms.update().where(symptoms.c.id == symptom_id).values(statuses=bits))


def tally(connection: Connection, kind: str, symptom_id: int = ALL_REPORTS) -> dict[str, int]:
    return dict(rows_where(connection, tallies, ("label", "reports"), ("symptom_id", "kind"), [(symptom_id, kind)]))


def _labels(report: Report) -> Iterator[tuple[str, str]]:
    """The tallies that a report counts in, both under its symptom and in the totals."""
    yield "issue", f"{report.known_issue} {report.confidence}"
    yield "os", report.os
    if report.first_copy:
        yield "day", report.seen_at.date().isoformat()
    if report.regression == "suspected":
        yield "suspect", report.known_issue
    for trait in report.traits.split():
        yield "trait", trait
    for workaround, verdict in report.votes.items():
        yield "vote", f"{workaround} {report.gfx} {report.rocm} {verdict}"


def _sum(counts: Sequence[int], more: Sequence[int], sign: int) -> list[int]:
    return [count + sign * extra for count, extra in zip_longest(counts, more, fillvalue=0)]

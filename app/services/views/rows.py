"""What a list shows of each symptom, fetched for a page of them at once."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cache
from itertools import repeat
from operator import attrgetter
from typing import Any

import msgspec
from msgspec import Struct
from sqlalchemy import ColumnElement, Connection, Executable, Row, Text, bindparam, case, cast, func, select, union_all

from app.db.expressions import among
from app.db.tables import SHOWN_COUNTS, clusters, symptoms, tallies
from app.services.intake.snapshot import Snapshot
from app.services.records import now
from app.services.statuses import BIT, Status, from_bits
from app.services.views import visibility

TREND_DAYS = 28
REGRESSED_AT = case(
    ((symptoms.c.suspects > 0) | (symptoms.c.statuses.bitwise_and(BIT["regressed"]) != 0), symptoms.c.regressed_at)
)
_COPIED = ("family", "first_seen", "last_seen", *SHOWN_COUNTS)
_copied_of = attrgetter(*_COPIED)


class Share(Struct, frozen=True):
    name: str | None  # None is unknown
    reports: int


class Leading(Struct, frozen=True):
    slug: str
    title: str
    cause: str
    reports: int
    likely: int


class SymptomRow(Struct, frozen=True):
    id: str
    title: str
    withheld: bool  # the title is a stand-in
    public: bool
    family: str
    statuses: tuple[Status, ...]
    first_seen: datetime
    last_seen: datetime
    regressed_at: datetime | None
    reports: int
    texts: int  # distinct ones
    recent: int  # distinct texts in the last 14 days
    this_week: int
    unexplained: int
    suspects: int  # reports at or past a fix
    matching: int | None  # reports that pass the filters
    gfx: list[Share]
    rocm: list[Share]
    known_issue: Leading | None
    trend: list[int]  # distinct texts a day, ending today


def rows_of(
    connection: Connection,
    snapshot: Snapshot,
    ids: Sequence[int],
    *,
    private: bool,
    matching: dict[int, int] | None = None,
    cell: Sequence[ColumnElement[bool]] = (),
) -> list[SymptomRow]:
    """With `cell`, the counts and status are those of each symptom's cluster there."""
    own = connection.execute(_own_query(connection.dialect.name, private=private), {"ids": ids})
    found = {row.id: _own_fields(row) for row in own}
    for row in connection.execute(clusters.select().where(clusters.c.symptom_id.in_(found), *cell)) if cell else ():
        found[row.symptom_id] |= {name: getattr(row, name) for name in SHOWN_COUNTS} | {"statuses": (row.status,)}
    today = now().date()
    days = [(today - timedelta(days=back)).isoformat() for back in reversed(range(TREND_DAYS))]
    labels = _tallies(connection, ids, days[0])
    return [
        SymptomRow(
            **found[key],
            matching=None if matching is None else matching.get(key, 0),
            gfx=_shares(labels[key, "gfx"]),
            rocm=_shares(labels[key, "rocm"]),
            known_issue=next(iter(by_known_issue(snapshot, labels[key, "issue"])), None),
            trend=list(map(labels[key, "day"].get, days, repeat(0), strict=False)),
        )
        for key in ids
        if key in found
    ]


def _tallies(connection: Connection, ids: Sequence[int], first_day: str) -> dict[tuple[int, str], dict[str, int]]:
    """By symptom and kind. Each comes as one JSON object, since thousands of rows are slow to fetch."""
    found: dict[tuple[int, str], dict[str, int]] = defaultdict(dict)
    for key, kind, counts in connection.execute(
        _tallies_query(connection.dialect.name), {"ids": ids, "day": first_day}
    ):
        found[key, kind] = msgspec.json.decode(counts)
    return found


@cache
def _tallies_query(dialect: str) -> Executable:
    as_object = func.json_group_object if dialect == "sqlite" else func.json_object_agg
    key = tallies.c.symptom_id, tallies.c.kind
    grouped = select(*key, cast(as_object(tallies.c.label, tallies.c.reports), Text)).group_by(*key)
    grouped = grouped.where(among(dialect, tallies.c.symptom_id, "ids"))
    return union_all(
        grouped.where(tallies.c.kind.in_(("gfx", "rocm", "issue"))),
        grouped.where(tallies.c.kind == "day", tallies.c.label >= bindparam("day")),
    )


def _shares(counts: dict[str, int]) -> list[Share]:
    """Commonest first, and then by name."""
    return [Share(name or None, counts[name]) for name in sorted(sorted(counts), key=counts.__getitem__, reverse=True)]


def by_known_issue(snapshot: Snapshot, labels: dict[str, int]) -> list[Leading]:
    """The ledger's issue tallies as known issues, best supported first. A likely diagnosis counts as four."""
    totals: Counter[str] = Counter()
    for label, count in labels.items():
        totals[label.partition(" ")[0]] += count
    issues = snapshot.catalogue.issues
    found = [
        Leading(slug, issues[slug].title, issues[slug].cause, n, labels.get(f"{slug} likely", 0))
        for slug, n in totals.items()
        if slug in issues
    ]
    return sorted(found, key=lambda issue: (-issue.reports - 3 * issue.likely, issue.slug))


@cache
def _own_query(dialect: str, *, private: bool) -> Executable:
    shown = visibility.title(private=private).label("shown"), visibility.PUBLIC.label("public")
    columns = (symptoms.c[name] for name in ("id", "public_id", "statuses", *_COPIED))
    return select(*columns, *shown, REGRESSED_AT.label("regressed")).where(among(dialect, symptoms.c.id, "ids"))


def _own_fields(row: Row[*tuple[Any, ...]]) -> dict[str, Any]:
    return dict(zip(_COPIED, _copied_of(row), strict=True)) | {
        "id": row.public_id,
        "regressed_at": row.regressed,
        "title": row.shown or visibility.stand_in(row.family),
        "withheld": not row.shown,
        "public": bool(row.public),
        "statuses": from_bits(row.statuses),
    }

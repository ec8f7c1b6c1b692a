"""Everything on one symptom's page."""

import re
from collections import defaultdict
from typing import NamedTuple

from msgspec import Struct
from sqlalchemy import Connection, exists, func, select

from app.db.expressions import holds_any_word
from app.db.tables import clusters, reports, segments, symptoms
from app.knowledge.advise import general_workarounds
from app.knowledge.model import Workaround
from app.services.desk import edits
from app.services.desk.merging import symptom_id
from app.services.desk.triage import cluster_id
from app.services.intake.snapshot import Snapshot
from app.services.statuses import Status
from app.services.storage import history
from app.services.storage.history import Event
from app.services.storage.ledger import tally
from app.services.storage.lineage import Lineage
from app.services.views import overview, visibility
from app.services.views.overview import Contrast, HeatMap, Timeline
from app.services.views.query import Query, conditions, resolve
from app.services.views.rows import Leading, SymptomRow, by_known_issue, rows_of

_WORD = re.compile(r"[a-z][a-z0-9]{2,}")
_ISSUES_WITH_WORKAROUNDS = 3
_UPSTREAM_ISSUES = 500


class UpstreamIssue(Struct, frozen=True):
    url: str
    state: str | None
    title: str | None
    report: str


class Cluster(Struct, frozen=True):
    id: str
    gfx: str | None
    rocm: str | None
    status: Status
    reports: int
    recent: int
    unexplained: int
    suspects: int
    upstream_url: str | None
    assignee: str | None  # for maintainers, as are the imported issues
    upstream_issues: list[UpstreamIssue]


class Related(Struct, frozen=True):
    id: str
    title: str
    reports: int


class Desk(Struct, frozen=True):
    """What only maintainers see."""

    signature: str
    recognised: bool
    published: bool
    merged: list[Related]
    similar: list[Related]
    history: list[Event]


class SymptomDetail(Struct, frozen=True):
    symptom: SymptomRow
    heat_map: HeatMap
    timeline: Timeline
    known_issues: list[Leading]
    contrasts: list[Contrast]
    workarounds: list[Workaround]  # with the votes of this symptom's reporters
    desk: Desk | None


class Root(NamedTuple):
    id: int
    public_id: str
    members: list[int]


def root_of(connection: Connection, public_id: str) -> Root:
    lineage = Lineage(connection)
    root = lineage.root(symptom_id(connection, public_id))
    return Root(root.id, root.public_id, lineage.members(root.id))


def detail(connection: Connection, snapshot: Snapshot, root: Root, *, private: bool) -> SymptomDetail:
    (row,) = rows_of(connection, snapshot, [root.id], private=private)
    sizes = select(clusters.c.gfx, clusters.c.rocm, clusters.c.reports).where(clusters.c.symptom_id == root.id)
    cells = {(gfx, rocm): count for gfx, rocm, count in connection.execute(sizes) if count}
    issues = by_known_issue(snapshot, tally(connection, "issue", root.id))
    votes = edits.outcomes(tally(connection, "vote", root.id))
    voted_on = {slug for slug, _ in votes}
    workarounds = [
        workaround
        for place, issue in enumerate(issues)
        if place < _ISSUES_WITH_WORKAROUNDS or issue.slug in voted_on
        for workaround in general_workarounds(snapshot.catalogue.issues[issue.slug], votes)
    ]
    return SymptomDetail(
        row,
        overview.heat_map(cells),
        overview.timeline(connection, root.id),
        issues,
        overview.contrasts(connection, root.id, cells),
        workarounds,
        _desk(connection, root) if private else None,
    )


def history_of(connection: Connection, public_id: str | None, before: int | None) -> list[Event]:
    """Of one symptom, or of everything."""
    if public_id:
        return history.of_symptoms(connection, root_of(connection, public_id).members, before)
    return history.latest(connection, before=before)


def clusters_of(
    connection: Connection, root: Root, query: Query, offset: int, size: int | None, *, private: bool
) -> list[Cluster]:
    passing = resolve(connection, query)
    cell = {name: values for name, values in passing.items() if name in clusters.c}
    chosen = clusters.select().where(
        clusters.c.symptom_id == root.id, clusters.c.reports > 0, *conditions(clusters, cell)
    )
    if passing != cell:
        same_cell = (segments.c[column.name] == column for column in clusters.primary_key)
        chosen = chosen.where(exists().where(*same_cell, *conditions(segments, passing, indexed=None)))
    ranked = chosen.order_by(clusters.c.recent.desc(), clusters.c.reports.desc(), clusters.c.gfx, clusters.c.rocm)
    upstream = _upstream_issues(connection, root, cell) if private else {}
    return [
        Cluster(
            cluster_id(root.public_id, row.gfx, row.rocm),
            row.gfx or None,
            row.rocm or None,
            row.status,
            row.reports,
            row.recent,
            row.unexplained,
            row.suspects,
            row.upstream_url,
            row.assignee if private else None,
            upstream.get((row.gfx, row.rocm), []),
        )
        for row in connection.execute(ranked.offset(offset).limit(size))
    ]


def _upstream_issues(
    connection: Connection, root: Root, cell: dict[str, list[str]]
) -> dict[tuple[str, str], list[UpstreamIssue]]:
    columns = reports.c.source_url, reports.c.source_state, reports.c.source_title, reports.c.public_id
    imported = select(reports.c.gfx, reports.c.rocm, *columns).where(reports.c.source_url.is_not(None))
    query = imported.where(reports.c.symptom_id.in_(root.members), *conditions(reports, cell))
    found = defaultdict(list)
    for gfx, rocm, *issue in connection.execute(query.order_by(reports.c.seen_at.desc()).limit(_UPSTREAM_ISSUES)):
        found[gfx, rocm].append(UpstreamIssue(*issue))
    return found


def _desk(connection: Connection, root: Root) -> Desk:
    own = connection.execute(symptoms.select().where(symptoms.c.id == root.id)).one()
    title = func.coalesce(visibility.title(private=True), "")
    others = select(symptoms.c.public_id, title, symptoms.c.reports).where(~symptoms.c.retired)
    others = others.order_by(symptoms.c.reports.desc())
    retired = select(symptoms.c.id).where(symptoms.c.id.in_(root.members), symptoms.c.retired)
    parents = [root.id, *connection.scalars(retired)]  # what was merged into a retired one is now this one's
    merged = [Related(*row) for row in connection.execute(others.where(symptoms.c.merged_into.in_(parents)))]

    # Suggested for merging: those that share most of their words with this one.
    words = set(_WORD.findall(own.signature.lower()))
    longest = sorted(words, key=lambda word: (-len(word), word))[:3]
    telling = holds_any_word(connection.dialect.name, symptoms.c.signature, longest)
    candidates = others.add_columns(symptoms.c.signature).where(
        symptoms.c.merged_into.is_(None), symptoms.c.id != root.id, symptoms.c.reports > 0
    )
    scored = []
    for *related, signature in connection.execute(candidates.where(telling).limit(300)):
        theirs = set(_WORD.findall(signature.lower()))
        scored.append((len(words & theirs) / len(words | theirs), Related(*related)))
    similar = [related for score, related in sorted(scored, key=lambda pair: -pair[0])[:5] if score >= 0.4]
    return Desk(
        own.signature, own.recognised, own.published, merged, similar, history.of_symptoms(connection, root.members)
    )

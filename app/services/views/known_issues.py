"""Known issues as readers meet them: lists, search and pages."""

from typing import Literal

from msgspec import Struct
from sqlalchemy import Connection

from app.knowledge.advise import general_workarounds
from app.knowledge.catalogue import builtin_documents
from app.knowledge.model import Fix, Votes, Workaround
from app.knowledge.schema import CAUSES, KnownIssue
from app.services.desk import edits
from app.services.errors import NotFound
from app.services.intake.snapshot import Edits, Snapshot
from app.services.storage.ledger import tally
from app.services.views.query import Query, version_key
from app.services.views.rows import by_known_issue


class Summary(Struct, frozen=True):
    slug: str
    title: str
    cause: str
    cause_label: str
    families: tuple[str, ...]
    workarounds: tuple[str, ...]
    fixed: tuple[Fix, ...]
    origin: Literal["built-in", "edited", "local"]
    enabled: bool
    reports: int  # those that it leads
    suspects: int  # of them, at or past a fix and awaiting a verdict


class CellVotes(Struct, frozen=True):
    gfx: str | None
    rocm: str | None
    votes: Votes


class Source(Struct, frozen=True):
    title: str
    url: str


class Detail(Struct, frozen=True):
    summary: Summary
    explanation: str
    affected: str | None
    workarounds: tuple[Workaround, ...]
    outcomes: dict[str, list[CellVotes]]  # by workaround
    sources: list[Source]


def summaries(connection: Connection, snapshot: Snapshot, *, private: bool, only: str | None = None) -> list[Summary]:
    counts = {issue.slug: issue.reports for issue in by_known_issue(snapshot, tally(connection, "issue"))}
    suspects, changes = tally(connection, "suspect"), snapshot.edits
    slugs = [
        slug for slug in edits.slugs(changes) if (private or slug not in changes.disabled) and only in (None, slug)
    ]
    return [
        Summary(
            issue.slug,
            issue.title,
            issue.cause,
            CAUSES.get(issue.cause, issue.cause),
            issue.families,
            _step_summaries(changes, issue),
            issue.fixed,
            "built-in"
            if issue.slug not in changes.documents
            else "edited"
            if issue.slug in builtin_documents()
            else "local",
            issue.slug not in changes.disabled,
            counts.get(issue.slug, 0),
            suspects.get(issue.slug, 0),
        )
        for issue in (edits.known_issue(changes, slug) for slug in slugs)
    ]


def _step_summaries(changes: Edits, issue: KnownIssue) -> tuple[str, ...]:
    if issue.slug not in changes.step_summaries:
        changes.step_summaries[issue.slug] = tuple(workaround.summary for workaround in general_workarounds(issue))
    return changes.step_summaries[issue.slug]


def detail(connection: Connection, snapshot: Snapshot, slug: str, *, private: bool) -> Detail:
    found = summaries(connection, snapshot, private=private, only=slug)
    if not found:
        raise NotFound("There is no such known issue.")
    issue = edits.known_issue(snapshot.edits, slug)
    outcomes = {
        f"{slug}.{workaround}": [
            CellVotes(gfx or None, rocm or None, cells[gfx, rocm])
            for gfx, rocm in sorted(cells, key=lambda cell: (cell[0], version_key(cell[1])))
        ]
        for (voted_on, workaround), cells in snapshot.outcomes.items()
        if voted_on == slug
    }
    sources = [Source(source.title, source.url) for source in issue.sources]
    return Detail(
        found[0], issue.explanation, issue.affected, general_workarounds(issue, snapshot.outcomes), outcomes, sources
    )


def search(connection: Connection, snapshot: Snapshot, query: Query, *, private: bool) -> list[Summary]:
    """Those with all the words, in the title first; then those for the pasted error's family."""
    named = {name: query.filters[name] for name in ("cause", "issue", "family") if name in query.filters}
    ranked = []
    for summary in summaries(connection, snapshot, private=private):
        issue = edits.known_issue(snapshot.edits, summary.slug)
        own = {"cause": {issue.cause}, "issue": {issue.slug}, "family": set(issue.families)}
        if not all(own[name].intersection(values) for name, values in named.items()):
            continue
        heading = f"{issue.title} {issue.slug} {issue.cause}".lower()
        text = f"{heading} {issue.explanation.lower()}"
        in_heading = sum(word in heading for word in query.words)
        has_words = all(word in text for word in query.words)
        if has_words or (query.family != "other" and query.family in issue.families):
            ranked.append((not has_words, -in_heading, -summary.reports, issue.slug, summary))
    return [entry[-1] for entry in sorted(ranked, key=lambda entry: entry[:-1])]

"""Maintainers' changes to the catalogue: their own known issues, overrides, switches and fixes."""

from collections import defaultdict
from collections.abc import Sequence

import msgspec
from packaging.version import InvalidVersion, Version
from sqlalchemy import Connection

from app.analysis.hardware import is_target
from app.db.database import upsert
from app.db.tables import known_issue_edits
from app.knowledge.catalogue import builtin_documents, document_with_fixes
from app.knowledge.model import Fix, Outcomes, Votes
from app.knowledge.schema import KnownIssue, parse_known_issue
from app.services.errors import NotFound, Refused
from app.services.intake.snapshot import Edits, Snapshot
from app.services.records import to_json
from app.services.storage import history, state, sweeps
from app.services.storage.ledger import tally

NOT_LOADED = Snapshot(Edits("not loaded", {}, frozenset(), {}), "not loaded", {})


def load(connection: Connection, held: Snapshot = NOT_LOADED) -> Snapshot:
    """The snapshot that is held, if nothing has changed."""
    stored = state.among(connection, (state.CATALOGUE, state.VOTES))
    revision, votes_revision = stored.get(state.CATALOGUE, ""), stored.get(state.VOTES, "")
    if revision != held.edits.revision:
        rows = connection.execute(known_issue_edits.select()).all()
        documents = {row.slug: row.document for row in rows if row.document}
        fixes = {row.slug: msgspec.json.decode(row.fixes, type=tuple[Fix, ...]) for row in rows if row.fixes}
        disabled = frozenset(row.slug for row in rows if row.disabled)
        held = held._replace(edits=Edits(revision, documents, disabled, fixes))
    if votes_revision != held.votes_revision:
        held = held._replace(votes_revision=votes_revision, outcomes=outcomes(tally(connection, "vote")))
    return held


def outcomes(votes: dict[str, int]) -> Outcomes:
    """From the ledger's vote tallies."""
    found: dict[tuple[str, str], dict[tuple[str, str], Votes]] = defaultdict(dict)
    for label, count in votes.items():
        workaround, gfx, rocm, verdict = label.split(" ")
        cells = found[workaround.partition(".")[::2]]
        cells[gfx, rocm] = msgspec.structs.replace(cells.get((gfx, rocm), Votes()), **{verdict: count})
    return dict(found)


def slugs(edits: Edits) -> list[str]:
    """Switched-off ones too."""
    return sorted({*builtin_documents(), *edits.documents})


def document(edits: Edits, slug: str) -> str:
    """The known issue as a data file, with the fixes that were marked on it."""
    text = edits.documents.get(slug) or builtin_documents().get(slug)
    if text is None:
        raise NotFound("There is no such known issue.")
    return document_with_fixes(text, edits.fixes[slug]) if slug in edits.fixes else text


def known_issue(edits: Edits, slug: str) -> KnownIssue:
    return edits.catalogue.issues.get(slug) or parse_known_issue(document(edits, slug))


def save(connection: Connection, actor: str, documents: Sequence[str]) -> list[str]:
    """The slugs that changed. Check the documents first, with `jobs.check_known_issues`."""
    edits, changed = load(connection).edits, []
    for text in documents:
        issue = parse_known_issue(text)
        known = issue.slug in slugs(edits)
        before = [known_issue(edits, issue.slug)] if known else []
        own = None if text.strip() == builtin_documents().get(issue.slug, "").strip() else text
        _change(connection, [issue, *before], document=own, fixes=None)
        history.record(
            connection, actor, "edited known issue" if known else "wrote known issue", known_issue=issue.slug
        )
        changed.append(issue.slug)
    return changed


def switch(connection: Connection, actor: str, slug: str, *, enabled: bool) -> None:
    _change(connection, [known_issue(load(connection).edits, slug)], disabled=not enabled)
    history.record(connection, actor, "switched on" if enabled else "switched off", known_issue=slug)


def set_fixes(connection: Connection, actor: str, slug: str, fixes: Sequence[Fix]) -> None:
    for fix in fixes:
        try:
            Version(fix.version)
        except InvalidVersion:
            raise Refused(f"{fix.version!r} is not a version. Write it like 6.4 or 2.7.1.") from None
        if unknown := [target for target in fix.targets if not is_target(target)]:
            raise Refused(f"{unknown[0]!r} is not a known target. Write it like gfx1100.")
    edits = load(connection).edits
    parse_known_issue(document_with_fixes(document(edits, slug), fixes))  # what is stored must always load
    _change(connection, [known_issue(edits, slug)], fixes=to_json(fixes))
    detail = "; ".join(f"{fix.component} {fix.version} ({', '.join(fix.targets) or 'all targets'})" for fix in fixes)
    history.record(connection, actor, "marked fixed in" if fixes else "removed all fixes", detail, known_issue=slug)


def reset(connection: Connection, actor: str, slug: str) -> None:
    """Back to the built-in file, or gone if there is none."""
    builtin = builtin_documents().get(slug)
    versions = [known_issue(load(connection).edits, slug), *([parse_known_issue(builtin)] if builtin else [])]
    connection.execute(known_issue_edits.delete().where(known_issue_edits.c.slug == slug))
    _announce(connection, versions)
    history.record(connection, actor, "restored built-in" if builtin else "deleted known issue", known_issue=slug)


def _change(connection: Connection, versions: Sequence[KnownIssue], **columns: object) -> None:
    statement = upsert(connection.dialect.name, known_issue_edits, replace=tuple(columns))
    connection.execute(statement, {"slug": versions[0].slug, **columns})
    _announce(connection, versions)


def _announce(connection: Connection, versions: Sequence[KnownIssue]) -> None:
    state.touch(connection, state.CATALOGUE)
    for issue in versions:
        sweeps.request_rematch(connection, issue.reach)

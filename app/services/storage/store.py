"""Reading, adding, changing and removing report rows, with the counts kept in step."""

from collections.abc import Sequence
from datetime import UTC, datetime
from operator import attrgetter
from typing import Any, NamedTuple

from msgspec.structs import asdict, replace
from sqlalchemy import ColumnElement, Connection, Select, bindparam, exists, false, or_, select, true

from app.db.database import upsert
from app.db.direct import insert_rows, next_id, rows_where
from app.db.tables import Moment, clusters, documents, events, reports, symptoms
from app.services.errors import Gone, NotFound
from app.services.records import Analysed, Report, now, week_of
from app.services.storage import state
from app.services.storage.ledger import Ledger
from app.services.storage.lineage import Lineage
from app.services.tokens import new_id

REPORTS = select(*(reports.c[name] for name in Report.__struct_fields__))

_UPDATE = reports.update().where(reports.c.id == bindparam("report"))
_TEXT_KEY = ("text_hash", "first_copy")
_columns_of = attrgetter(*reports.c.keys())


class NewReport(NamedTuple):
    analysed: Analysed
    public_id: str
    seen_at: datetime | None = None
    columns: dict[str, Any] | None = None  # its secret or its source


class Placement(NamedTuple):
    """The cluster that a report is counted in, after merges."""

    symptom: str
    gfx: str
    rocm: str
    reports: int


def new_report_id() -> str:
    return new_id(15)


def fetch(connection: Connection, query: Select[*tuple[Any, ...]]) -> list[Report]:
    return [Report(*row) for row in connection.execute(query)]


def find(connection: Connection, *conditions: ColumnElement[bool]) -> Report | None:
    return next(iter(fetch(connection, REPORTS.where(*conditions).limit(1))), None)


def get(connection: Connection, public_id: str) -> Report:
    if report := find(connection, reports.c.public_id == public_id):
        return report
    raise NotFound("There is no report at this address. It may have been deleted.")


def body_of(connection: Connection, report: Report) -> bytes:
    body: bytes | None = connection.scalar(select(documents.c.body).where(documents.c.report_id == report.id))
    if body is None:
        raise Gone("This report's text was dropped at the end of the retention period. It still counts.")
    return body


def placement(connection: Connection, report: Report) -> Placement | None:
    if report.symptom_id is None:
        return None
    root = Lineage(connection).root(report.symptom_id)
    size = connection.scalar(select(clusters.c.reports).where(*cell_is(root.id, report.gfx, report.rocm)))
    return Placement(root.public_id, report.gfx, report.rocm, size or 0)


def cell_is(symptom_id: int, gfx: str, rocm: str) -> tuple[ColumnElement[bool], ...]:
    return clusters.c.symptom_id == symptom_id, clusters.c.gfx == gfx, clusters.c.rocm == rocm


def believable(date: datetime | None, today: datetime) -> datetime:
    """A source's clock may be wrong, and a date in the future would stay recent for ever."""
    return min(date or today, today).astimezone(UTC).replace(microsecond=0)


def tombstone(source_key: object) -> str:
    """The name of the state that keeps a deleted report from being imported again."""
    return f"deleted {source_key}"


def insert(connection: Connection, batch: Sequence[NewReport]) -> list[tuple[Report, Placement | None]]:
    if not batch:
        return []
    ledger, today = Ledger(connection), now()
    dates = [believable(new.seen_at, today) for new in batch]
    signed = [(new.analysed.symptom, date) for new, date in zip(batch, dates, strict=True) if new.analysed.symptom]
    symptom_ids = ledger.lineage.find_or_create(signed)
    rows = []
    first_copies = ((new.analysed.facts.text_hash, True) for new in batch)
    texts = {known for (known,) in rows_where(connection, reports, ("text_hash",), _TEXT_KEY, first_copies)}
    for report_id, (new, seen_at) in enumerate(zip(batch, dates, strict=True), next_id(connection, reports)):
        facts, symptom = new.analysed.facts, new.analysed.symptom
        report = Report(
            **asdict(facts),
            **(new.columns or {}),
            id=report_id,
            public_id=new.public_id,
            received_at=today,
            seen_at=seen_at,
            week=week_of(seen_at, today),
            symptom_id=symptom_ids[symptom.signature_hash] if symptom else None,
            first_copy=facts.text_hash not in texts,
        )
        texts.add(facts.text_hash)
        ledger.add(report)
        rows.append(report)
    insert_rows(connection, reports, list(map(_row_of, rows)))
    insert_rows(connection, documents, [(row.id, new.analysed.body) for row, new in zip(rows, batch, strict=True)])
    ledger.post()
    return list(zip(rows, _placements(ledger, rows), strict=True))


def _row_of(report: Report) -> tuple[Any, ...]:
    dates = {"received_at": Moment.seconds(report.received_at), "seen_at": Moment.seconds(report.seen_at)}
    row: tuple[Any, ...] = _columns_of(replace(report, **dates))
    return row


def _placements(ledger: Ledger, rows: list[Report]) -> list[Placement | None]:
    """As if each report had been stored on its own, in order."""
    sizes = dict(ledger.sizes)
    placements: list[Placement | None] = []
    for report in reversed(rows):
        if report.symptom_id is None:
            placements.append(None)
            continue
        root = ledger.lineage.root(report.symptom_id)
        placements.append(Placement(root.public_id, report.gfx, report.rocm, sizes[root.id, report.gfx, report.rocm]))
        sizes[root.id, report.gfx, report.rocm] -= 1
    return placements[::-1]


def update(connection: Connection, changes: Sequence[tuple[Report, Report]]) -> None:
    """Write each (old, new) pair. Whoever read the old revision must start again."""
    if not changes:
        return
    ledger = Ledger(connection)
    ledger.lineage.load({report.symptom_id for pair in changes for report in pair if report.symptom_id})
    rows = []
    for old, new in changes:
        ledger.replace(old, new)
        row = asdict(new) | {"revision": old.revision + 1}
        del row["public_id"]
        rows.append({"report": row.pop("id"), **row})
    connection.execute(_UPDATE, rows)
    ledger.post()


def flag(connection: Connection, public_id: str, fault: str) -> None:
    report = get(connection, public_id)
    update(connection, [(report, replace(report, fault=fault))])


def rewrite(
    connection: Connection, changes: Sequence[tuple[Report, Report]], readings: Sequence[Analysed]
) -> list[Report]:
    """Like `update`, with a new examination for each. Call `forget_unused_symptoms` afterwards."""
    if not changes:
        return []
    pairs = list(zip(changes, readings, strict=True))
    signed = [(analysed.symptom, new.seen_at) for (_, new), analysed in pairs if analysed.symptom]
    symptom_ids = Lineage(connection).find_or_create(signed)
    updated = []
    for (old, new), analysed in pairs:
        columns = asdict(analysed.facts)
        if old.regression in ("confirmed", "dismissed") and old.known_issue == analysed.facts.known_issue:
            columns["regression"] = old.regression
        symptom_id = symptom_ids[analysed.symptom.signature_hash] if analysed.symptom else None
        updated.append((old, replace(new, **columns, symptom_id=symptom_id)))
    update(connection, updated)
    bodies = [{"report_id": old.id, "body": analysed.body} for (old, _), analysed in pairs]
    connection.execute(upsert(connection.dialect.name, documents, replace=("body",)), bodies)
    for old, new in updated:
        if old.text_hash != new.text_hash:
            _count_once(connection, old.text_hash)
            _count_once(connection, new.text_hash)
    return [new for _, new in updated]


def delete(connection: Connection, batch: Sequence[Report]) -> None:
    ledger = Ledger(connection)
    for report in batch:
        ledger.add(report, -1)
        if report.source_key:
            state.put(connection, tombstone(report.source_key), "yes")
    connection.execute(reports.delete().where(reports.c.id.in_([report.id for report in batch])))
    ledger.post()
    for text_hash in {report.text_hash for report in batch if report.first_copy}:
        _count_once(connection, text_hash)
    forget_unused_symptoms(connection, batch)


def forget_unused_symptoms(connection: Connection, departed: Sequence[Report]) -> None:
    """A symptom's words came from its reports, so they go with the last one. Maintainers' work on it stays."""
    ids = {report.symptom_id for report in departed if report.symptom_id}
    if not ids:
        return
    unused = symptoms.c.id.in_(ids), ~exists().where(reports.c.symptom_id == symptoms.c.id)
    member = symptoms.alias()
    worked_on = or_(
        exists().where(events.c.symptom_id == symptoms.c.id),
        exists().where(member.c.merged_into == symptoms.c.id),
        symptoms.c.merged_into.is_not(None),
    )
    untouched = select(symptoms.c.id).where(*unused, ~worked_on)
    connection.execute(clusters.delete().where(clusters.c.symptom_id.in_(untouched)))
    connection.execute(symptoms.delete().where(*unused, ~worked_on))
    still_published = symptoms.c.published & symptoms.c.custom_title.is_not(None)
    wordless = symptoms.update().where(*unused, ~symptoms.c.recognised)
    connection.execute(wordless.values(signature="", title="", published=still_published))


def _count_once(connection: Connection, text_hash: int) -> None:
    """Of identical texts, exactly one counts in rankings."""
    copies = REPORTS.where(reports.c.text_hash == text_hash).order_by(reports.c.id)
    counted = fetch(connection, copies.where(reports.c.first_copy == true()))
    changing = counted[1:] if counted else fetch(connection, copies.where(reports.c.first_copy == false()).limit(1))
    update(connection, [(report, replace(report, first_copy=not counted)) for report in changing])

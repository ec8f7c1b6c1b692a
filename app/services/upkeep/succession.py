"""When a new release reads reports differently, maintainers' work follows the reports."""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import Connection, exists, func, select

from app.db.direct import next_id
from app.db.tables import clusters, events, reports, symptoms
from app.services.desk import merging
from app.services.records import Report
from app.services.storage.ledger import UNTRIAGED, Cell, refresh_statuses
from app.services.storage.lineage import Lineage
from app.services.storage.store import cell_is
from app.services.tokens import fingerprint, new_secret


def follow(connection: Connection, moves: Sequence[tuple[Report, Report]]) -> None:
    """Call it after the reports were rewritten, with each as it was and is."""
    routes = Counter(
        ((old.symptom_id, old.gfx, old.rocm), (new.symptom_id, new.gfx, new.rocm))
        for old, new in moves
        if old.symptom_id
        and new.symptom_id
        and (old.symptom_id, old.gfx, old.rocm) != (new.symptom_id, new.gfx, new.rocm)
    )
    arrivals = Counter(new for _, new in routes.elements())
    for old, new in routes:
        _carry_triage(connection, old, new, arrivals[new])
    # The heir that took most of a symptom's reports comes first.
    successions = Counter((old[0], new[0]) for old, new in routes.elements() if old[0] != new[0])
    newcomers = Counter(heir for _, heir in successions.elements())
    for (old_id, heir), _ in successions.most_common():
        _copy_notes(connection, old_id, heir)
        if _own_reports(connection, heir, newcomers[heir] + 1) <= newcomers[heir]:
            _take_place(connection, old_id, heir)
    for (old_id, heir), _ in successions.most_common():
        if not _own_reports(connection, old_id, 1):
            _retire(connection, old_id, heir)


def follow_within_symptom(connection: Connection, old: Report, new: Report) -> None:
    """When more facts move a report to a cluster of its own, the triage that it was given goes along."""
    if old.symptom_id and old.symptom_id == new.symptom_id and (old.gfx, old.rocm) != (new.gfx, new.rocm):
        _carry_triage(
            connection, (old.symptom_id, old.gfx, old.rocm), (old.symptom_id, new.gfx, new.rocm), 1, alone=True
        )


def _own_reports(connection: Connection, symptom_id: int, at_most: int) -> int:
    some = select(reports.c.id).where(reports.c.symptom_id == symptom_id).limit(at_most).subquery()
    return connection.scalar(select(func.count()).select_from(some)) or 0


def _carry_triage(connection: Connection, old: Cell, new: Cell, arrivals: int, *, alone: bool = False) -> None:
    """With `alone`, only from a cluster that the report emptied to one that it started."""
    lineage = Lineage(connection)
    source = connection.execute(
        clusters.select().where(*cell_is(lineage.root(old[0]).id, *old[1:]), ~UNTRIAGED)
    ).first()
    if source is None or (alone and source.reports):
        return
    root = lineage.root(new[0]).id
    target = clusters.update().where(*cell_is(root, *new[1:]), UNTRIAGED)
    if source.reports or alone:
        # A few strays do not decide for a cluster that was there before them.
        target = target.where(clusters.c.reports <= arrivals)
    connection.execute(target.values(merging.triage_of(source)))
    refresh_statuses(connection, root)


def _copy_notes(connection: Connection, old_id: int, heir: int) -> None:
    copy = events.alias()
    same = (copy.c[name].is_not_distinct_from(events.c[name]) for name in ("at", "actor", "detail", "gfx", "rocm"))
    notes = events.select().where(events.c.symptom_id == old_id, events.c.action == "noted")
    for note in connection.execute(notes.where(~exists().where(copy.c.symptom_id == heir, *same))).mappings().all():
        connection.execute(events.insert(), {**note, "id": next_id(connection, events), "symptom_id": heir})


def _take_place(connection: Connection, old_id: int, heir: int) -> None:
    """A signature that is new to the database takes the old one's title and merge."""
    old = connection.execute(symptoms.select().where(symptoms.c.id == old_id)).one()
    untitled = symptoms.update().where(symptoms.c.id == heir, symptoms.c.custom_title.is_(None))
    if not old.custom_title:
        # Other words of a reporter's are not what the maintainer agreed to publish.
        untitled = untitled.where(symptoms.c.title == old.title)
    if old.custom_title or old.published:
        connection.execute(untitled.values(custom_title=old.custom_title, published=old.published))
    lineage = Lineage(connection)
    if old.merged_into and lineage.root(heir).id == heir != lineage.root(old_id).id:
        merging.attach(connection, heir, old.merged_into)


def _retire(connection: Connection, old_id: int, heir: int) -> None:
    """Its address, history and merged symptoms go to the heir. Its signature is free to start afresh."""
    lineage = Lineage(connection)
    if lineage.root(old_id).id == old_id != lineage.root(heir).id:
        merging.attach(connection, old_id, heir)
    if Lineage(connection).root(old_id).id == Lineage(connection).root(heir).id:
        connection.execute(events.delete().where(events.c.symptom_id == old_id, events.c.action == "noted"))
    retired = symptoms.update().where(symptoms.c.id == old_id)
    connection.execute(retired.values(signature_hash=fingerprint(new_secret()), retired=True))

"""Lists of symptoms: the dashboard, search results and their exports."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Any, Literal, get_args

from sqlalchemy import (
    ColumnElement,
    Connection,
    FromClause,
    Select,
    Table,
    and_,
    desc,
    exists,
    false,
    func,
    or_,
    select,
    true,
)

from app.db.expressions import among, holds_word
from app.db.tables import clusters, segments, symptoms, tallies
from app.services.errors import Refused
from app.services.intake.snapshot import Snapshot
from app.services.statuses import BIT, STATUSES, to_bits
from app.services.storage.lineage import Lineage
from app.services.views import visibility
from app.services.views.query import OWN_INDEX, Query, conditions, passing_values, stored_values
from app.services.views.rows import REGRESSED_AT, SymptomRow, rows_of

Tab = Literal["open", "triage", "unexplained", "regressed", "fixed", "ignored", "all"]
Sort = Literal["recent", "growing", "newest", "total"]
TABS: tuple[Tab, ...] = get_args(Tab)
_SOUGHT_WITHIN_A_SYMPTOM = ("known_issue", "cause", "gfx", "rocm", "os")  # the most telling first
_TALLIED = ("gfx", "rocm", "torch", "os", "cause")  # for each symptom
_RARE_SHARE = 0.2


class Listing:
    """One query, as one viewer may see it."""

    def __init__(self, connection: Connection, snapshot: Snapshot, query: Query, *, private: bool) -> None:
        self._connection, self._snapshot, self._query, self._private = connection, snapshot, query, private
        self._dialect = connection.dialect.name
        stored = stored_values(connection, query)
        self._passing = passing_values(query, stored)
        self._failing = {name: sorted(stored[name].keys() - values) for name, values in self._passing.items()}
        self._rare = _rare_filter(stored, self._passing)
        # One cell of the heat map is ranked and tabbed by its own clusters.
        self._one_cell = self._passing.keys() == {"gfx", "rocm"} and all(len(v) == 1 for v in self._passing.values())
        self._counted = clusters if self._one_cell else symptoms
        self._facts = clusters if self._passing.keys() <= {"gfx", "rocm"} else segments
        self._exact = self._exact_match()

    def page(self, tab: Tab, sort: Sort, offset: int, size: int) -> tuple[list[SymptomRow], bool]:
        """The rows, and whether more follow."""
        ids = self.ids(tab, sort, offset, size + 1)
        return self.rows(ids[:size]), len(ids) > size

    def ids(self, tab: Tab, sort: Sort, offset: int = 0, size: int | None = None) -> list[int]:
        ranked = self._select(tab, symptoms.c.id).order_by(*map(desc, self._ranking(sort)))
        wanted = ranked.offset(offset).limit(size)
        costly = self._triage_filters()
        if self._passing and not self._one_cell:
            costly.append(self._has_passing_report(tab))
        wanted = wanted.where(*costly)
        if costly and size and not offset and not self._rare:
            # A broad filter fills the first page from the top of the ranking, so the rest need not be asked.
            top = self._connection.scalars(ranked.limit(2 * size)).all()
            at_the_top = wanted.where(among(self._dialect, symptoms.c.id, "top"))
            if len(found := list(self._connection.scalars(at_the_top, {"top": top}))) == size:
                return found
        return list(self._connection.scalars(wanted))

    def tabbed_page(
        self, tab: Tab, sort: Sort, offset: int, size: int
    ) -> tuple[list[SymptomRow], bool, dict[Tab, int]]:
        """With each tab's size, unless a filter is wider than one cell and would have to be run again for each."""
        if self._passing and not self._one_cell:
            return *self.page(tab, sort, offset, size), {}
        # One pass serves both, since a cell's clusters lie all over their table.
        keys = [key.label(f"key{place}") for place, key in enumerate(self._ranking(sort))]
        listed = self._select("all", *keys, *(_in_tab(self._counted, each).label(each) for each in TABS))
        columns = listed.where(*self._triage_filters()).cte().c
        ranking = [columns[key.name] for key in keys]
        wanted = select(*ranking).where(columns[tab]).order_by(*map(desc, ranking)).offset(offset).limit(size + 1)
        page, sizes = wanted.subquery(), select(*(func.count().filter(columns[each]) for each in TABS)).subquery()
        both = (
            select(page.c[keys[-1].name], sizes).select_from(sizes.outerjoin(page, true())).order_by(*map(desc, page.c))
        )
        rows = self._connection.execute(both).all()
        ids = [row[0] for row in rows if row[0] is not None]
        return self.rows(ids[:size]), len(ids) > size, dict(zip(TABS, rows[0][1:], strict=True))

    def news(self, size: int) -> list[SymptomRow]:
        """The latest to appear or to regress, among those whose title may be shown."""
        named = self._select("open", symptoms.c.id).where(true() if self._private else visibility.PUBLIC)
        latest = named.order_by(func.coalesce(REGRESSED_AT, symptoms.c.first_seen).desc(), symptoms.c.id.desc())
        return self.rows(list(self._connection.scalars(latest.limit(size))))

    def rows(self, ids: Sequence[int]) -> list[SymptomRow]:
        matching = self._matching(ids) if self._passing else None
        cell = conditions(clusters, self._passing) if self._one_cell else ()
        return rows_of(self._connection, self._snapshot, ids, private=self._private, matching=matching, cell=cell)

    def _select(self, tab: Tab, *columns: ColumnElement[Any]) -> Select[*tuple[Any, ...]]:
        """All but the filters that look into each symptom's clusters or reports, unless those name one cell."""
        source: FromClause = symptoms
        where = [
            symptoms.c.merged_into.is_(None),
            visibility.listed(private=self._private),
            _in_tab(self._counted, tab),
        ]
        if self._one_cell:
            source = clusters.join(symptoms, clusters.c.symptom_id == symptoms.c.id)
            where += [*conditions(clusters, self._passing), clusters.c.reports > 0]
        return select(*columns).select_from(source).where(*where, *self._own_filters(), self._text_matches())

    def _fact_conditions(self, indexed: str | None = None) -> list[ColumnElement[bool]]:
        live = [clusters.c.reports > 0] if self._facts is clusters else []
        narrow, refusals = {}, []
        for name, values in self._passing.items():
            failing = self._failing[name]
            if name == indexed or len(values) <= len(failing):
                narrow[name] = values
            elif failing:  # the shorter list is quicker to test on each of many rows
                refusals.append(self._facts.c[name].not_in(failing))
        indexed = indexed or next((name for name in _SOUGHT_WITHIN_A_SYMPTOM if name in narrow), None)
        return [*conditions(self._facts, narrow, indexed=indexed), *refusals, *live]

    def _has_passing_report(self, tab: Tab) -> ColumnElement[bool]:
        passing = select(self._facts.c.symptom_id).where(*self._fact_conditions(self._rare))
        if self._facts is clusters:
            passing = passing.where(_in_tab(clusters, tab))
        elif tab == "unexplained":
            passing = passing.where(segments.c.confidence != "likely")
        # Symptoms are listed from a filter's index where there is one that helps. Otherwise each is asked in turn.
        if self._rare or self._passing.keys() & {"cause", "known_issue"}:
            return symptoms.c.id.in_(passing)
        return passing.where(self._facts.c.symptom_id == symptoms.c.id).exists()

    def _own_filters(self) -> Iterator[ColumnElement[bool]]:
        filters = self._query.filters
        if "family" in filters:
            yield symptoms.c.family.in_(filters["family"])
        if not set(filters.get("status", ())) <= BIT.keys():
            raise Refused(f"status: takes {', '.join(STATUSES)}.")
        if "assignee" in filters and not self._private:
            raise Refused("Sign in to filter by assignee.")
        if "status" in filters:
            yield _has_status(symptoms, *filters["status"])

    def _triage_filters(self) -> list[ColumnElement[bool]]:
        """Those that must hold on one of a symptom's clusters."""
        filters, in_cells = self._query.filters, [name for name in ("gfx", "rocm") if name in self._passing]
        if "assignee" not in filters and not ("status" in filters and in_cells):
            return []
        cluster = clusters.alias()
        cell = [cluster.c[name].in_(self._passing[name]) for name in in_cells]
        chosen = (cluster.c[name].in_(filters[name]) for name in ("status", "assignee") if name in filters)
        return [exists().where(cluster.c.symptom_id == symptoms.c.id, cluster.c.reports > 0, *cell, *chosen)]

    def _exact_match(self) -> int | None:
        """The symptom of the error that was pasted."""
        if self._query.signature_hash is None:
            return None
        same = select(symptoms.c.id).where(symptoms.c.signature_hash == self._query.signature_hash)
        # Whether some report holds these words is itself private, unless the words are public.
        words_are_public = visibility.PUBLIC & (symptoms.c.recognised | symptoms.c.custom_title.is_(None))
        found = self._connection.scalar(same if self._private else same.where(words_are_public))
        return found and Lineage(self._connection).root(found).id

    def _text_matches(self) -> ColumnElement[bool]:
        if not self._query.words:
            return true()
        text = visibility.words(private=self._private) + " " + symptoms.c.family
        words = and_(*(holds_word(self._dialect, text, word) for word in self._query.words))
        lineage = Lineage(self._connection)
        merged = self._connection.scalars(select(symptoms.c.id).where(symptoms.c.merged_into.is_not(None), words)).all()
        lineage.load(merged)
        roots = {lineage.root(member).id for member in merged} | ({self._exact} if self._exact else set())
        return or_(words, symptoms.c.id.in_(roots) if roots else false())

    def _ranking(self, sort: Sort) -> list[ColumnElement[Any]]:
        """Highest first. The last key is the id."""
        counts = self._counted.c
        first = {
            "recent": counts.recent,
            "growing": 2 * counts.this_week - counts.recent,
            "newest": symptoms.c.first_seen,
            "total": counts.texts,
        }[sort]
        exact = [symptoms.c.id == self._exact] if self._exact else []
        return [*exact, first, counts.texts, symptoms.c.id]

    def _matching(self, ids: Sequence[int]) -> dict[int, int]:
        (name, values), *others = self._passing.items()
        if name in _TALLIED and not others:  # a few rows for each symptom, in place of hundreds
            table, where = tallies, [tallies.c.kind == name, tallies.c.label.in_(values)]
        else:
            table, where = self._facts, self._fact_conditions()
        query = select(table.c.symptom_id, func.sum(table.c.reports)).group_by(table.c.symptom_id)
        rows = self._connection.execute(
            query.where(among(self._dialect, table.c.symptom_id, "ids"), *where), {"ids": ids}
        )
        return {row[0]: row[1] for row in rows}


def _rare_filter(stored: dict[str, Counter[str]], passing: dict[str, list[str]]) -> str | None:
    """A filter that has an index of its own, and that few reports pass."""
    for name in OWN_INDEX:
        if name in stored and sum(stored[name][value] for value in passing[name]) <= _RARE_SHARE * stored[name].total():
            return name
    return None


def _has_status(table: Table, *statuses: str) -> ColumnElement[bool]:
    return table.c.status.in_(statuses) if table is clusters else table.c.statuses.bitwise_and(to_bits(statuses)) != 0


@cache
def _in_tab(table: Table, tab: Tab) -> ColumnElement[bool]:
    """For symptoms or clusters."""
    has = partial(_has_status, table)
    heeded = table.c.status != "ignored" if table is clusters else has(*(BIT.keys() - {"ignored"}))
    return {
        "all": true(),
        "open": heeded,
        "triage": has("new"),
        "unexplained": heeded & (table.c.unexplained > 0),
        "regressed": has("regressed") | (heeded & (table.c.suspects > 0)),
        "fixed": has("fixed"),
        "ignored": has("ignored"),
    }[tab]

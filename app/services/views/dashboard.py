"""What the dashboard, the search page and a symptom's page show, each from one view of the data."""

from typing import NamedTuple

from sqlalchemy import Connection

from app.services.desk import accounts
from app.services.intake.snapshot import Snapshot
from app.services.views import known_issues, overview, report_lists, symptoms
from app.services.views.known_issues import Summary
from app.services.views.listing import Listing, Sort, Tab
from app.services.views.overview import HeatMap, Totals
from app.services.views.query import Query
from app.services.views.report_lists import ReportPage
from app.services.views.rows import SymptomRow
from app.services.views.symptoms import Cluster, Root, SymptomDetail


class Board(NamedTuple):
    rows: list[SymptomRow]
    more: bool
    tabs: dict[Tab, int]
    heat_map: HeatMap
    totals: Totals
    maintainers: list[str]


class Results(NamedTuple):
    rows: list[SymptomRow]
    more: bool
    known_issues: list[Summary]
    maintainers: list[str]


class SymptomPage(NamedTuple):
    detail: SymptomDetail
    clusters: list[Cluster]
    more: bool
    reports: ReportPage | None
    maintainers: list[str]


def board(
    connection: Connection,
    snapshot: Snapshot,
    query: Query,
    tab: Tab,
    sort: Sort,
    offset: int,
    size: int,
    *,
    private: bool,
) -> Board:
    return Board(
        *Listing(connection, snapshot, query, private=private).tabbed_page(tab, sort, offset, size),
        overview.heat_map(overview.all_cells(connection)),
        overview.totals(connection),
        accounts.names(connection) if private else [],
    )


def search(
    connection: Connection, snapshot: Snapshot, query: Query, sort: Sort, offset: int, size: int, *, private: bool
) -> Results:
    about_issues = query.words or query.filters.keys() & {"cause", "issue", "family"}
    return Results(
        *Listing(connection, snapshot, query, private=private).page("all", sort, offset, size),
        known_issues.search(connection, snapshot, query, private=private) if about_issues and not offset else [],
        accounts.names(connection) if private else [],
    )


def symptom(
    connection: Connection,
    snapshot: Snapshot,
    root: Root,
    query: Query,
    offset: int,
    after: str | None,
    size: int,
    *,
    private: bool,
) -> SymptomPage:
    """`offset` is a place among its clusters, and `after` among its reports."""
    clusters = symptoms.clusters_of(connection, root, query, offset, size + 1, private=private)
    return SymptomPage(
        symptoms.detail(connection, snapshot, root, private=private),
        clusters[:size],
        len(clusters) > size,
        report_lists.of_symptom(connection, root, query, after, size) if private else None,
        accounts.names(connection) if private else [],
    )


def led_by(connection: Connection, snapshot: Snapshot, slug: str, size: int, *, private: bool) -> list[SymptomRow]:
    """The most active symptoms among the reports that a known issue leads."""
    return Listing(connection, snapshot, Query(filters={"issue": [slug]}), private=private).page(
        "all", "recent", 0, size
    )[0]

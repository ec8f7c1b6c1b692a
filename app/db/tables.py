"""The schema as queries see it. Databases are built only by migrations/, and a test keeps the two alike.

In key columns, "" stands for unknown, so that unknown is a row and a column like any other.
"""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Dialect,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    SmallInteger,
    Table,
    Text,
    TypeDecorator,
    text,
)

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
    }
)

# SQLite stores a table by its key only when the key is declared INTEGER.
Id = BigInteger().with_variant(Integer(), "sqlite")


class Moment(TypeDecorator[datetime]):
    """Whole seconds since 1970, which both databases store and compare alike."""

    impl = BigInteger
    cache_ok = True

    @staticmethod
    def seconds(value: datetime | None) -> int | None:
        return None if value is None else int(value.timestamp())

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> int | None:
        return self.seconds(value)

    def process_result_value(self, value: int | None, dialect: Dialect) -> datetime | None:
        return None if value is None else datetime.fromtimestamp(value, UTC)


def _required(name: str, *args: Any, **options: Any) -> Column[Any]:
    return Column(name, *args, nullable=False, **options)


def _id() -> Column[int]:
    # Writers hold one lock and take the next number, so a copy has no sequences to mend.
    return Column("id", Id, primary_key=True, autoincrement=False)


def _key(*names: str) -> list[Column[Any]]:
    symptom = Column("symptom_id", Id, primary_key=True, autoincrement=False)
    return [symptom, *(Column(name, Text, primary_key=True) for name in names)]


def _partial_index(name: str, *columns: str, where: str, unique: bool = False) -> Index:
    return Index(name, *columns, unique=unique, sqlite_where=text(where), postgresql_where=text(where))


def part_of(dialect: str) -> Callable[..., bool]:
    """Alembic's `include_object`, which leaves out an index that only the other database has."""
    return lambda item, *_: item.info.get("only", dialect) == dialect


def _report_id(**options: Any) -> Column[int]:
    return Column("report_id", Id, ForeignKey("reports.id", ondelete="CASCADE"), **options)


# Kept at write time for each symptom and cluster; services/storage/ledger.py says what each counts.
SHOWN_COUNTS = ("reports", "texts", "recent", "this_week", "unexplained", "suspects")
COUNTERS = (*SHOWN_COUNTS, "not_rocm")
SEGMENT = ("gfx", "rocm", "torch", "os", "cause", "known_issue", "confidence")


def _counters() -> list[Column[int]]:
    return [_required(name, Integer, default=0) for name in COUNTERS]


symptoms = Table(
    "symptoms",
    metadata,
    _id(),
    _required("public_id", Text, unique=True),
    _required("signature_hash", BigInteger, unique=True),
    _required("signature", Text),  # emptied, with the title, when the last report that held these words goes
    _required("title", Text),
    _required("family", Text),
    _required("recognised", Boolean),
    Column("custom_title", Text),
    _required("published", Boolean, default=False),
    Column("merged_into", Id, ForeignKey("symptoms.id", deferrable=True, initially="DEFERRED")),
    _required("retired", Boolean, default=False),  # a later release signs all its reports differently
    _required("statuses", Integer, default=0),  # one bit for each status that its clusters have
    _required("first_seen", Moment),
    _required("last_seen", Moment),
    Column("regressed_at", Moment),
    *_counters(),
    _partial_index("ix_symptoms_merged", "merged_into", where="merged_into IS NOT NULL"),
)

clusters = Table(
    "clusters",
    metadata,
    *_key("gfx", "rocm"),
    _required("status", Text),
    Column("assignee", Text),
    Column("upstream_url", Text),
    Column("copied_from", Id),  # the merged symptom whose triage this is, so that undoing takes it back
    *_counters(),
    # SQLite ranks a cell from this alone. PostgreSQL would still visit each row, and update it more slowly.
    Index("ix_clusters_cell_counts", "gfx", "rocm", "symptom_id", "status", *SHOWN_COUNTS, info={"only": "sqlite"}),
    Index("ix_clusters_cell", "gfx", "rocm", info={"only": "postgresql"}),
    _partial_index("ix_clusters_assignee", "assignee", "symptom_id", where="assignee IS NOT NULL"),
    sqlite_with_rowid=False,
)

# Reports that agree on every searchable fact, so that filters hold on one report without reading reports.
segments = Table(
    "segments",
    metadata,
    *_key(*SEGMENT),
    _required("reports", Integer),
    Index("ix_segments_cause", "cause", "symptom_id"),
    Index("ix_segments_torch", "torch", "rocm", "gfx", "os", "symptom_id"),
    Index("ix_segments_known_issue", "known_issue", "symptom_id"),
    sqlite_with_rowid=False,
)

# Counts by day, known issue, fact, trait or vote, for one symptom or, under symptom 0, for all reports.
tallies = Table(
    "tallies",
    metadata,
    *_key("kind", "label"),
    _required("reports", Integer),
    sqlite_with_rowid=False,
)

reports = Table(
    "reports",
    metadata,
    _id(),
    _required("public_id", Text, unique=True),
    Column("secret_hash", LargeBinary),
    _required("received_at", Moment),
    _required("seen_at", Moment),  # the source's own date
    _required("week", SmallInteger),  # 0 this week, 1 last week, 2 older
    Column("symptom_id", Id, ForeignKey("symptoms.id")),  # its own signature's, whatever was merged
    *(_required(name, Text) for name in SEGMENT),
    _required("regression", Text),  # "", suspected, confirmed or dismissed
    _required("traits", Text),
    _required("text_hash", BigInteger),
    _required("first_copy", Boolean),
    _required("analysis_version", Integer),
    Column("fault", Text),
    _required("revision", Integer),
    Column("corrections", Text),
    Column("outcomes", Text),
    Column("source_key", Text),  # a hash of its address or path
    Column("source_id", Text),  # GitHub's own id, which outlasts a renamed repository
    Column("source_hash", BigInteger),
    Column("source_url", Text),
    Column("source_state", Text),
    Column("source_title", Text),
    Index("ix_reports_symptom", "symptom_id", "seen_at", "id", *SEGMENT),
    Index("ix_reports_text", "text_hash", "first_copy"),
    _partial_index("ix_reports_ageing", "week", "seen_at", where="week < 2"),
    _partial_index("ix_reports_faults", "id", where="fault IS NOT NULL"),
    _partial_index("ix_reports_suspects", "known_issue", "id", where="regression = 'suspected'"),
    _partial_index("ix_reports_source", "source_key", where="source_key IS NOT NULL", unique=True),
    _partial_index("ix_reports_source_id", "source_id", where="source_id IS NOT NULL"),
    _partial_index("ix_reports_upstream", "symptom_id", "seen_at", where="source_url IS NOT NULL"),
)

# The redacted text with its environment, GPUs, packages, error, frames and diagnoses: see services/records.py.
documents = Table(
    "documents",
    metadata,
    _report_id(primary_key=True, autoincrement=False),
    _required("body", LargeBinary),
)

idempotency_keys = Table(
    "idempotency_keys",
    metadata,
    _report_id(primary_key=True, autoincrement=False),
    _required("key_hash", LargeBinary, unique=True),
    _required("body_hash", LargeBinary),
    _required("cluster_reports", Integer),  # as first answered
)

events = Table(
    "events",
    metadata,
    _id(),
    _required("at", Moment),
    _required("actor", Text),
    _required("action", Text),
    _required("detail", Text),
    Column("symptom_id", Id, ForeignKey("symptoms.id", ondelete="SET NULL")),
    Column("gfx", Text),
    Column("rocm", Text),
    _report_id(),
    Column("known_issue", Text),
    Index("ix_events_symptom", "symptom_id"),
    Index("ix_events_report", "report_id"),
    Index("ix_events_known_issue", "known_issue"),
)

known_issue_edits = Table(
    "known_issue_edits",
    metadata,
    Column("slug", Text, primary_key=True),
    Column("document", Text),  # NULL: the built-in file
    Column("fixes", Text),  # NULL: those in the document
    _required("disabled", Boolean, default=False),
)

maintainers = Table(
    "maintainers",
    metadata,
    Column("name", Text, primary_key=True),
    _required("password_hash", Text),
)

credentials = Table(
    "credentials",
    metadata,
    Column("id", Text, primary_key=True),
    _required("secret_hash", LargeBinary, unique=True),
    _required("kind", Text),  # session, token or setup
    Column("maintainer", Text, ForeignKey("maintainers.name", ondelete="CASCADE")),
    _required("label", Text),
    _required("created_at", Moment),
    Column("expires_at", Moment),
)

# What replicas and interrupted commands need to agree on: revisions and cursors.
state = Table(
    "state",
    metadata,
    Column("name", Text, primary_key=True),
    _required("value", Text),
)

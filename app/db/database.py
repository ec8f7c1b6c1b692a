"""Connections and transactions, alike on SQLite and PostgreSQL."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from sqlalchemy import Connection, Engine, Insert, Table, create_engine, event, exc
from sqlalchemy.dialects import postgresql, sqlite

CONNECTIONS = 10
LOCK_WAIT_SECONDS = 20
_WRITE_LOCK_KEY = 0x726F636D  # "rocm"
_BEGIN_LOCKED = f"BEGIN; SELECT pg_advisory_xact_lock({_WRITE_LOCK_KEY})"
_BEGIN_SNAPSHOT = "BEGIN ISOLATION LEVEL REPEATABLE READ"
_LOCK_WAS_HELD = ("SQLITE_BUSY", "SQLITE_BUSY_RECOVERY", "55P03")
_SQLITE_PRAGMAS = (
    "journal_mode = WAL",
    "synchronous = FULL",
    "foreign_keys = ON",
    "secure_delete = ON",
    "wal_autocheckpoint = 8000",
    "journal_size_limit = 67108864",
)


class Unavailable(Exception):
    """The database is away, full or busy."""


class Busy(Unavailable):
    """Another writer held the lock for too long."""


class Database:
    def __init__(self, url: str) -> None:
        self.is_sqlite = url.startswith("sqlite")
        self.engine = _sqlite_engine(url) if self.is_sqlite else _postgresql_engine(url)
        # SQLite's own wait polls and sleeps, so this process's writers queue here instead.
        self._writer = threading.Lock()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One consistent view of the data."""
        with self._transaction("BEGIN" if self.is_sqlite else _BEGIN_SNAPSHOT) as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """The only writer among all processes and replicas until it commits, on leaving the block."""
        if not self._writer.acquire(timeout=LOCK_WAIT_SECONDS):
            raise Busy("the database is busy")
        try:
            with self._transaction("BEGIN IMMEDIATE" if self.is_sqlite else _BEGIN_LOCKED) as connection:
                yield connection
        finally:
            self._writer.release()

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        """Reads commit too, since psycopg forgets its prepared statements at a rollback."""
        driver = self.engine.dialect.loaded_dbapi
        try:
            with self.engine.begin() as connection:
                connection.connection.cursor().execute(begin)
                yield connection
        except exc.TimeoutError as error:
            raise Unavailable("the database is busy") from error
        except (exc.OperationalError, exc.InterfaceError, driver.OperationalError, driver.InterfaceError) as error:
            cause = getattr(error, "orig", error)
            code = getattr(cause, "sqlite_errorname", None) or getattr(cause, "sqlstate", None)
            kind = Busy if code in _LOCK_WAS_HELD else Unavailable
            raise kind(str(cause).partition("\n")[0]) from error
        except driver.Error as error:  # from db/direct.py, which goes round SQLAlchemy's own wrapping
            raise exc.DatabaseError(None, None, error) from error


def _sqlite_engine(url: str) -> Engine:
    # isolation_level=None leaves BEGIN to us: the driver would send it only at the first write.
    engine = create_engine(
        url,
        hide_parameters=True,
        pool_size=CONNECTIONS,
        pool_use_lifo=True,
        connect_args={"timeout": LOCK_WAIT_SECONDS, "isolation_level": None},
    )

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _record: object) -> None:
        for pragma in _SQLITE_PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")

    return engine


def _postgresql_engine(url: str) -> Engine:
    engine = create_engine(
        url,
        hide_parameters=True,
        pool_pre_ping=True,
        pool_size=CONNECTIONS,
        pool_use_lifo=True,
        # Here too BEGIN is ours to send, which saves a round trip.
        connect_args={"autocommit": True, "connect_timeout": 5, "tcp_user_timeout": 15_000, "keepalives_idle": 10},
    )

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _record: object) -> None:
        connection.execute(f"SET lock_timeout = '{LOCK_WAIT_SECONDS}s'")
        # Compiling a plan, or starting parallel workers for it, takes longer than our queries run.
        connection.execute("SET jit = off; SET max_parallel_workers_per_gather = 0")

    return engine


@cache
def upsert(dialect: str, table: Table, *, add: tuple[str, ...] = (), replace: tuple[str, ...] = ()) -> Insert:
    """An INSERT that, where the key exists, adds to some columns and replaces others."""
    statement = (sqlite if dialect == "sqlite" else postgresql).insert(table)
    changes = {name: table.c[name] + statement.excluded[name] for name in add}
    changes |= {name: statement.excluded[name] for name in replace}
    result: Insert = statement.on_conflict_do_update(index_elements=list(table.primary_key), set_=changes)
    return result

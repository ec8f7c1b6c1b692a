"""The statements that every report or page runs, compiled once and sent on the driver's own cursor.

SQLAlchemy's work on each statement and row takes longer than the database's. Values are as the driver has them,
so a Moment is seconds.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import batched, chain
from typing import Any

from sqlalchemy import ARRAY, ClauseElement, Connection, Table, and_, bindparam, cast, func, or_, select
from sqlalchemy.dialects import postgresql, sqlite

from app.db.database import upsert

_KEYS_AT_ONCE = 16
_POSITIONAL: dict[str, tuple[Any, str]] = {"sqlite": (sqlite, "qmark"), "postgresql": (postgresql, "format")}

type Values = tuple[Any, ...]


def insert_rows(connection: Connection, table: Table, rows: Sequence[Values]) -> None:
    """Each row has every column, in the table's order."""
    if rows:
        _cursor(connection).executemany(_insert(connection.dialect.name, table), rows)


def add_rows(connection: Connection, table: Table, rows: Sequence[Values], counts: tuple[str, ...]) -> None:
    """Like `insert_rows`, but where a row's key exists, these columns are added to. No key may come twice."""
    if not rows:
        return
    sql = _add(connection.dialect.name, table, counts)
    if connection.dialect.name == "sqlite":
        _cursor(connection).executemany(sql, rows)
    else:
        _cursor(connection).execute(sql, list(map(list, zip(*rows, strict=True))))


def execute_each(connection: Connection, statement: ClauseElement, rows: Iterable[dict[str, Any]]) -> None:
    """For a statement that is built once, at import."""
    sql, names, fixed = _compiled(connection.dialect.name, statement)
    _cursor(connection).executemany(sql, [list(map((fixed | row).__getitem__, names)) for row in rows])


def rows_where(
    connection: Connection, table: Table, names: tuple[str, ...], key: tuple[str, ...], wanted: Iterable[Values]
) -> Iterator[Values]:
    """The named columns of the rows whose columns `key` hold one of the wanted values."""
    for some in batched(wanted, _KEYS_AT_ONCE, strict=False):
        sql = _select(connection.dialect.name, table, names, key, len(some))
        yield from _cursor(connection).execute(sql, tuple(chain.from_iterable(some))).fetchall()


def next_id(connection: Connection, table: Table) -> int:
    """Safe inside Database.write() only."""
    ((highest,),) = _cursor(connection).execute(_highest_id(connection.dialect.name, table)).fetchall()
    return int(highest or 0) + 1


def _cursor(connection: Connection) -> Any:
    return connection.connection.cursor()


@cache
def _compiled(dialect: str, statement: ClauseElement) -> tuple[str, list[str], dict[str, Any]]:
    module, paramstyle = _POSITIONAL[dialect]
    compiled: Any = statement.compile(dialect=module.dialect(paramstyle=paramstyle))
    return str(compiled), compiled.positiontup, compiled.params


@cache
def _insert(dialect: str, table: Table) -> str:
    return _compiled(dialect, table.insert())[0]


@cache
def _add(dialect: str, table: Table, counts: tuple[str, ...]) -> str:
    statement = upsert(dialect, table, add=counts)
    if dialect == "postgresql":  # one statement with an array for each column, since each costs far more than a row
        arrays = (func.unnest(cast(bindparam(None), ARRAY(column.type))) for column in table.c)
        statement = statement.from_select(table.c.keys(), select(*arrays))
    return _compiled(dialect, statement)[0]


@cache
def _select(dialect: str, table: Table, names: tuple[str, ...], key: tuple[str, ...], count: int) -> str:
    # SQLite reads the whole table for "(a, b) IN (...)", but takes each side of an OR from the index.
    keys = (and_(*(table.c[name] == bindparam(None) for name in key)) for _ in range(count))
    return _compiled(dialect, select(*(table.c[name] for name in names)).where(or_(*keys)))[0]


@cache
def _highest_id(dialect: str, table: Table) -> str:
    return _compiled(dialect, select(func.max(table.c.id)))[0]

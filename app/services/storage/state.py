"""Named values that processes share: revisions and cursors."""

from collections.abc import Iterable

from sqlalchemy import Connection

from app.db.database import upsert
from app.db.direct import rows_where
from app.db.tables import state
from app.services.tokens import new_id

CATALOGUE = "catalogue revision"
VOTES = "votes revision"


def get(connection: Connection, name: str) -> str:
    return among(connection, [name]).get(name, "")


def among(connection: Connection, names: Iterable[str]) -> dict[str, str]:
    return dict(rows_where(connection, state, ("name", "value"), ("name",), zip(names)))


def put(connection: Connection, name: str, value: str) -> None:
    connection.execute(upsert(connection.dialect.name, state, replace=("value",)), {"name": name, "value": value})


def touch(connection: Connection, revision: str) -> None:
    put(connection, revision, new_id())

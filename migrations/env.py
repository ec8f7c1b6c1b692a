"""Runs revisions on the connection that the service hands over, or on TRIAGE_DATABASE_URL for `alembic`."""

from typing import Literal

from alembic import context
from sqlalchemy import Connection

from app.config import Settings
from app.db.database import Database
from app.db.tables import Moment, metadata, part_of


def render_item(kind: str, item: object, _context: object) -> str | Literal[False]:
    """Revisions never import the tables' module, which changes after they are written."""
    return "sa.BigInteger()" if kind == "type" and isinstance(item, Moment) else False


def run(connection: Connection) -> None:
    context.configure(
        connection=connection,
        target_metadata=metadata,
        render_as_batch=True,
        render_item=render_item,
        include_object=part_of(connection.dialect.name),
    )
    context.run_migrations()


if "connection" in context.config.attributes:
    run(context.config.attributes["connection"])
else:
    with Database(Settings().database_url).write() as own_connection:
        run(own_connection)

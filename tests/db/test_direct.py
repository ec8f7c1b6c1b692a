"""Statements that go straight to the driver."""

from contextlib import closing

import pytest
from sqlalchemy.exc import DBAPIError

from app.db.direct import add_rows, insert_rows, rows_where
from app.db.migrate import migrate
from app.db.tables import tallies
from tests.support.server import open_database

LABELS = ["", "NULL", "{a,b}", 'it\'s "so"\\', "100%s ?", *map(str, range(40))]


@pytest.fixture
def database(new_database):
    with closing(open_database(new_database())) as database:
        migrate(database)
        yield database


def counts(database):
    with database.read() as connection:
        return dict(rows_where(connection, tallies, ("label", "reports"), ("label",), zip(LABELS)))


def test_counts_are_added_to_under_any_label(database):
    for some in (LABELS, LABELS[:5]):
        with database.write() as connection:
            add_rows(connection, tallies, [(1, "kind", label, 2) for label in some], ("reports",))
    assert counts(database) == dict.fromkeys(LABELS, 2) | dict.fromkeys(LABELS[:5], 4)


def test_a_refused_row_raises_as_other_statements_do_and_undoes_the_rest(database):
    with pytest.raises(DBAPIError), database.write() as connection:
        insert_rows(connection, tallies, [(1, "kind", label, 1) for label in ("1", "2", "1")])
    assert counts(database) == {}

"""Migrations, backups, and what released versions stored."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from app.db.migrate import migrate
from app.db.tables import metadata, part_of, reports
from tests.support.audit import assert_counts_are_right
from tests.support.samples import report
from tests.support.server import open_database, run

RELEASES = sorted((Path(__file__).parent / "released").glob("*.sql"))


def contents(url):
    with closing(open_database(url)) as database, database.read() as connection:
        return {table.name: set(connection.execute(table.select())) for table in metadata.sorted_tables}


def test_the_migrations_build_exactly_the_schema_that_the_code_uses(new_database):
    with closing(open_database(new_database())) as database:
        migrate(database)
        with database.read() as connection:
            context = MigrationContext.configure(connection, opts={"include_object": part_of(connection.dialect.name)})
            assert compare_metadata(context, metadata) == []


def test_a_database_from_a_newer_release_is_refused(sqlite_url):
    with closing(open_database(sqlite_url)) as database:
        migrate(database)
        with database.write() as connection:
            connection.exec_driver_sql("UPDATE alembic_version SET version_num = 'future'")
    assert "newer rocm-triage" in run("serve", database_url=sqlite_url).stderr


def load(dump, path):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(dump.read_text())
    return path


@pytest.mark.parametrize("dump", RELEASES, ids=lambda path: path.stem)
def test_what_a_release_stored_opens_whole(dump, tmp_path, new_database, start_server):
    url = new_database()
    assert run("restore", load(dump, tmp_path / "old.sqlite3"), database_url=url).returncode == 0
    server = start_server(url)

    for _ in range(2):
        rows = server.call("GET", "/reports")["reports"]
        answers = [server.get(f"/reports/{row['id']}") for row in rows]
        assert len(answers) == 6
        assert all(server.desk.get(answer["url"]).is_success for answer in answers)
        assert [reply["markdown"] for answer in answers for reply in answer["replies"]] == ["Thanks, we are on it."]
        assert "gfx906" in [answer["environment"]["gfx"] for answer in answers]  # a correction
        assert "https://github.com/acme/gpu/issues/1" in [row["source_url"] for row in rows]
        (merged,) = server.get("/symptoms", q="The marzipan fault status:investigating")["symptoms"]
        assert merged["reports"] == 2
        assert "Seen in the nightly run" in [
            event["detail"] for event in server.call("GET", "/history", symptom=merged["id"])
        ]
        issue = server.get("/known-issues/marzipan")
        assert (issue["summary"]["fixed"][0]["version"], list(issue["outcomes"])) == ("6.4", ["marzipan.serialise"])
        assert_counts_are_right(server.database)
        assert server.run("reprocess").returncode == 0

    assert server.client.post("/sign-in", data={"name": "rota", "password": "a password for tests"}).status_code == 303
    assert server.submit(report(run=99))["cluster"]["reports"] == 2


def test_a_backup_taken_while_serving_restores_into_either_database(server, postgresql, tmp_path):
    symptom = server.submit(report(), **{"Idempotency-Key": "a key"})["cluster"]["symptom"]
    server.call(
        "PUT", f"/symptoms/{symptom}/merge", {"into": server.submit("RuntimeError: HIP oddity")["cluster"]["symptom"]}
    )
    file = tmp_path / "backup.sqlite3"

    assert server.run("backup", file).returncode == 0
    assert [path.name for path in tmp_path.iterdir()] == [file.name]
    assert file.stat().st_mode & 0o077 == 0
    for url in (f"sqlite:///{tmp_path}/new.sqlite3", postgresql.new_database()):
        assert run("restore", file, database_url=url).returncode == 0
        assert contents(url) == contents(server.database_url)


def test_backup_and_restore_overwrite_nothing(server, tmp_path, sqlite_url):
    server.submit(report())
    (tmp_path / "notes.txt").write_text("keep me " * 100)
    assert server.run("backup", tmp_path / "backup").returncode == 0

    assert "exists" in server.run("backup", tmp_path / "notes.txt").stderr
    assert "already in use" in server.run("restore", tmp_path / "backup").stderr
    assert "not a whole backup" in run("restore", tmp_path / "notes.txt", database_url=sqlite_url).stderr
    assert (tmp_path / "notes.txt").read_text() == "keep me " * 100
    assert len(contents(server.database_url)[reports.name]) == 1

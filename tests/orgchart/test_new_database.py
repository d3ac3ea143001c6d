import re
import sqlite3
from contextlib import closing

from tests.live import Live, sqlite_template


def shape_of(path):
    """All of a database, but for the order of columns, the names that Django makes up for indexes, and times."""
    with closing(sqlite3.connect(path)) as database:
        rows = database.execute("SELECT type, name, sql FROM sqlite_master WHERE sql IS NOT NULL").fetchall()
        shape = set()
        for kind, name, sql in rows:
            if kind == "index":
                shape.add(re.sub(r'^(CREATE INDEX) "\w+_[\da-f]{8}"', r"\1", sql))
            else:
                shape.add((name, *sorted(re.split(r"\s*(?:[(),]|\bAND\b)\s*", sql))))
        contents = [
            sorted(database.execute(query))
            for query in (
                "SELECT app, name FROM django_migrations",
                "SELECT app_label, model, codename FROM auth_permission JOIN django_content_type AS type "
                "ON type.id = content_type_id",
                "SELECT * FROM run_search_config",
            )
        ]
        tables = [name for kind, name, _ in rows if kind == "table"]
        return shape, contents, {name for name in tables if database.execute(f'SELECT 1 FROM "{name}"').fetchone()}


def test_a_new_database_is_the_same_as_one_that_went_through_every_migration(tmp_path):
    with Live(tmp_path, migrated=False, DATABASE_URL="") as live:
        live.run("verify")
        new, migrated = shape_of(live.home / "library.sqlite3"), shape_of(sqlite_template())
    assert {"run_search", "run_search_delete", "orgchart_auditevent_no_update"} <= {each[0] for each in new[0]}
    assert new[0] ^ migrated[0] == set()
    assert new[1:] == migrated[1:]

"""A fast way to read one row with raw SQL, for the two queries that every agent request makes."""

from functools import cache
from typing import Any, cast

from django.db import connections


def read_row(sql: str, parameters: list[Any]) -> tuple[Any, ...] | None:
    connection = connections["default"]
    if connection.vendor == "sqlite" and connection.connection and not connection.queries_logged:
        with connection.wrap_database_errors:  # Django's cursor takes twice as long as SQLite does.
            return cast(tuple[Any, ...] | None, connection.connection.execute(_for_sqlite(sql), parameters).fetchone())
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return cast(tuple[Any, ...] | None, cursor.fetchone())


@cache
def _for_sqlite(sql: str) -> str:
    return sql.replace("%s", "?")

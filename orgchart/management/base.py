"""What every command shares."""

from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import DEFAULT_DB_ALIAS, DatabaseError, InterfaceError, connection, connections
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from orgchart.errors import Refusal
from orgchart.home import make_home
from orgchart.new_database import create_tables


class PlainCommand(BaseCommand):
    """A command that fails with a message and a non-zero exit status, not a traceback."""

    requires_system_checks = []
    needs_database = True

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            if self.needs_database:
                prepare_database()
            return super().execute(*args, **options)
        except Refusal as refusal:
            raise CommandError(refusal.message) from refusal
        except (DatabaseError, InterfaceError) as error:
            raise CommandError(f"The database failed: {error}") from error
        except OSError as error:
            raise CommandError(f"{error.filename}: {error.strerror}" if error.filename else error) from error


def prepare_database() -> None:
    """Migrate the embedded database if needed. A shared database is only checked: its operator must migrate it."""
    if not settings.PROCLIB_EMBEDDED_DATABASE:
        if needs_migrating():
            raise CommandError("The database is not up to date. Run: proclib migrate")
        return
    make_home()
    with FileLock(settings.PROCLIB_HOME / "migrate.lock"):
        if not connection.introspection.table_names():
            create_tables(connections[DEFAULT_DB_ALIAS])
        elif needs_migrating():
            call_command("migrate", verbosity=0, interactive=False)


def needs_migrating() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))

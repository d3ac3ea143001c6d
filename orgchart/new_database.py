"""Gives an empty database its tables straight from the models, which is far quicker than running every migration."""

from django.apps import apps
from django.core.management.sql import emit_post_migrate_signal
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder


def create_tables(database: BaseDatabaseWrapper) -> None:
    """Do all that `migrate` would, in one transaction. So no migration may add rows to an empty database."""
    applied = MigrationRecorder.Migration
    with database.schema_editor() as editor:
        editor.create_model(applied)
        for model in apps.get_models():
            if model._meta.can_migrate(database):
                editor.create_model(model)
        rows = [applied(app=app, name=name) for app, name in sorted(MigrationLoader(None).disk_migrations)]
        applied._default_manager.using(database.alias).bulk_create(rows)
        emit_post_migrate_signal(0, False, database.alias)  # For the triggers and the full-text index.

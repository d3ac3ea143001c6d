from typing import Any

from django.db import migrations

_LONGEST_RETENTION = 10_000
_BATCH_SIZE = 500


def bound_retention(apps: Any, editor: Any) -> None:
    """The first release stored any number of days."""
    settings = apps.get_model("procedures_app", "TeamSettings").objects.using(editor.connection.alias)
    settings.filter(retention_days__gt=_LONGEST_RETENTION).update(retention_days=_LONGEST_RETENTION)


def note_progress(apps: Any, editor: Any) -> None:
    """Say how far each session had come, so that a later state of it replaces it.

    The first release did not tell sessions from other runs, and counted turns by other rules. So any state with as
    many calls is later than one that it stored.
    """
    runs, last = apps.get_model("procedures_app", "Run").objects.using(editor.connection.alias), 0
    while batch := list(runs.filter(pk__gt=last).order_by("pk").only("fingerprint")[:_BATCH_SIZE]):
        for held in (run.fingerprint for run in batch if "calls" in run.fingerprint):
            held["progress"] = [held.get("rewound", 0), held["calls"], held["turns"] if "rewound" in held else -1]
        runs.bulk_update(batch, ["fingerprint"])
        last = batch[-1].pk


class Migration(migrations.Migration):
    dependencies = [("procedures_app", "0040_index_runs_again")]

    operations = [
        migrations.RunPython(bound_retention, migrations.RunPython.noop),
        migrations.RunPython(note_progress, migrations.RunPython.noop),
    ]

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from orgchart.home import make_home
from orgchart.management.base import PlainCommand
from procedures_app.backups.restore import restore


class Command(PlainCommand):
    help = "Load a backup into an empty home or database."
    needs_database = False  # It migrates the database itself, by way of the backup's schema.

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path, help="Made by `proclib backup`, on either database.")

    def handle(self, *, file: Path, **options: Any) -> None:
        if settings.PROCLIB_EMBEDDED_DATABASE:
            make_home()
        counts = restore(file)
        self.stdout.write(f"Restored {sum(counts.values()):,} rows from {file}.")
        if held := counts.get("procedures_app.webhook.jsonl"):
            advice = "If this server replaces the original, run: proclib webhooks resume"
            self.stdout.write(f"Webhooks held, and sending nothing: {held:,}. {advice}")

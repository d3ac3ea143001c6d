from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from orgchart.management.base import PlainCommand
from procedures_app.core.transcripts.registry import added_formats, formats


class Command(PlainCommand):
    help = "List the transcript formats that can be read. Those that other packages add are among them."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--markdown", action="store_true", help="Print a table, with each format's notes.")

    def handle(self, *, markdown: bool, **options: Any) -> None:
        listed = sorted(formats(), key=lambda each: each.name.lower())
        width = max(len(each.name) for each in listed)
        if markdown:
            self.stdout.write("| Format | Give it | Notes |\n|---|---|---|")
        for each in listed:
            row = f"| {each.name} | {each.give} | {each.notes and f'{each.notes} '}|"
            self.stdout.write(row if markdown else f"{each.name:<{width}}  {each.give.replace('`', '')}")
        if problems := [each for each in added_formats() if isinstance(each, str)]:
            raise CommandError("\n".join(problems))

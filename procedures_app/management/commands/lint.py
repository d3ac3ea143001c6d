from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from orgchart.management.base import PlainCommand
from procedures_app.core.documents.rendering import one_line
from procedures_app.core.formats.contents import OwnFile
from procedures_app.core.formats.found import Found
from procedures_app.transfer.linting import lint_paths


class Command(PlainCommand):
    help = "Check .proc files and skills. No database is needed."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "paths", metavar="PATH", nargs="+", type=Path, help="A .proc, SKILL.md, .skill, folder or zip."
        )

    def handle(self, *, paths: list[Path], **options: Any) -> None:
        contents = lint_paths(paths)
        everything: list[Found | OwnFile] = [*contents.procedures, *contents.own_files]
        for each in everything:
            for warning in each.warnings:
                self.stdout.write(f"{each.file.label}: warning: {one_line(warning)}")
            if refusal := each.refusal:
                self.stdout.write(f"{each.file.label}:{getattr(refusal, 'line', 1)}: {one_line(refusal.message)}")
        for path, reason in contents.passed_over:
            self.stdout.write(f"{path}: passed over: {reason}")
        if bad := sum(bool(each.refusal) for each in everything):
            raise CommandError(f"{bad:,} of {len(everything):,} cannot be imported.")
        self.stdout.write(f"Checked {len(contents.procedures):,}: no errors.")

from argparse import ArgumentParser
from typing import Any

from orgchart.actor import operator
from orgchart.management.base import PlainCommand
from orgchart.teams import find_team
from procedures_app.erasing.purge import scrub


class Command(PlainCommand):
    help = "Remove a secret that was never published from a team's drafts, their history and its runs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--team", required=True, help="The team's slug.")
        parser.add_argument("--secret", required=True, help="Its exact text.")
        parser.add_argument("--reason", required=True, help="For the audit log, which can never be changed.")

    def handle(self, *, team: str, secret: str, reason: str, **options: Any) -> None:
        self.stdout.write(scrub(operator(find_team(team)), secret, reason).summary)

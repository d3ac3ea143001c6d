from argparse import ArgumentParser
from typing import Any

from orgchart.management.base import PlainCommand
from orgchart.models import Team
from orgchart.teams import create_team


class Command(PlainCommand):
    help = "Create or list teams."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        create = actions.add_parser("create", help="Create a team.")
        create.add_argument("slug", metavar="SLUG", help="What --team calls it, such as support.")
        create.add_argument("--name", default="", help="What the admin calls it (default: the slug).")
        actions.add_parser("list", help="List the teams.")

    def handle(self, *, action: str, **options: Any) -> None:
        if action == "create":
            self.stdout.write(f"Created the team {create_team(options['slug'], options['name']).slug}.")
        else:
            for team in Team.objects.all():
                self.stdout.write(f"{team.slug}\t{team.name}")

from argparse import ArgumentParser
from contextlib import nullcontext
from typing import Any

from django.core.management import CommandError

from orgchart.actor import operator
from orgchart.management.base import PlainCommand
from orgchart.teams import find_team
from procedures_app import visibility
from procedures_app.learning.workflows.relearn import relearn
from procedures_app.management.progress import SLOW_MODULES, work_through
from procedures_app.parallel import on_every_core

_MANY_RUNS = 100  # With fewer, starting more processes would take longer than it saves.


class Command(PlainCommand):
    help = "Work out evidence and untouched drafts afresh, with the present rules. It is safe to interrupt."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--team", required=True, help="The team's slug.")

    def handle(self, *, team: str, **options: Any) -> None:
        actor = operator(find_team(team))
        drafts = visibility.learned_drafts(actor)
        before = set(drafts.values_list("pk", flat=True))
        try:
            runs = relearn(actor)
            with on_every_core(*SLOW_MODULES) if len(runs) >= _MANY_RUNS else nullcontext():
                work_through(actor.team_id, "Relearning", "relearn", runs)
        except KeyboardInterrupt:
            raise CommandError("Stopped, and nothing is lost. A worker does the rest, or run this again.") from None
        after = set(drafts.values_list("pk", flat=True))
        self.stdout.write(f"Runs read again: {len(runs):,}")
        self.stdout.write(f"Drafts: {len(after):,} ({len(after - before):,} new, {len(before - after):,} removed)")
        self.stdout.write(f"Ready to review in the inbox: {visibility.ready_drafts(actor).count():,}")

from argparse import ArgumentParser, Namespace
from collections import Counter
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.db.models import QuerySet
from tqdm import tqdm

from orgchart.actor import Actor, operator
from orgchart.agents import agent_or_shared
from orgchart.errors import Invalid
from orgchart.management.base import PlainCommand, prepare_database
from orgchart.models import Team
from orgchart.teams import create_team, find_team
from procedures_app import parallel, visibility
from procedures_app.core.project_names import parse_project_name
from procedures_app.learning.guides.reading import queue_unread_runs
from procedures_app.learning.workflows.relearn import queue_relearning_after_an_upgrade
from procedures_app.management.progress import SLOW_MODULES, work_through
from procedures_app.management.project_lines import project_lines
from procedures_app.models import Job, Run
from procedures_app.runs.outcome import NO_OUTCOME
from proclib.client.commands import CommandFailed
from proclib.client.run_files.left_out import LeftOut
from proclib.client.writers.writer import Writer
from proclib.client.writing.command_line import add_writer_arguments, chosen_writer, write_up
from proclib.client.writing.offer import offered_agent
from proclib.management.local_briefs import LocalBriefs
from proclib.management.local_intake import MUCH_TO_READ, take_in
from proclib.run_files import read_run, sizes_of_files

_REASONS_SHOWN = 10


class Command(PlainCommand):
    help = "Make drafts and guides from run files. No server is needed."
    needs_database = False  # It is prepared while the other processes start.

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", metavar="PATH", nargs="*", type=Path, help="A file of runs, or a folder.")
        parser.add_argument("--team", help="The team's slug (default: the only team, made if there is none).")
        parser.add_argument(
            "--agent", metavar="NAME", help="The agent that made the runs (default: drafts are shared)."
        )
        parser.add_argument("--project", metavar="NAME", help="For runs that name none (default: as each log shows).")
        parser.add_argument("--success", action="store_true", help="Count runs that carry no outcome as successful.")
        parser.add_argument("--infer", action="store_true", help="Infer an outcome for runs that carry none.")
        add_writer_arguments(parser, required=False)

    def handle(self, *, paths: list[Path], success: bool, infer: bool, **options: Any) -> None:
        if success and infer:
            raise CommandError("Give --success or --infer, not both: each decides for runs that carry no outcome.")
        if not paths and options["writer"] is None:
            raise CommandError("Name at least one file or folder, or give --writer to write up what is learned.")
        try:
            writer = None if options["writer"] is None else chosen_writer(Namespace(**options))
            sizes = sizes_of_files(paths)
            is_much = sum(sizes.values()) > MUCH_TO_READ
            with parallel.on_every_core(read_run.__module__, *SLOW_MODULES) if is_much else nullcontext():
                prepare_database()
                actor = self._actor(options)
                problem = self._learn(actor, paths, sizes, success=success, infer=infer) if paths else ""
            self._write(LocalBriefs(actor), writer, Namespace(**options))
        except CommandFailed as error:
            raise CommandError(str(error)) from None
        if problem:
            raise CommandError(problem)

    def _actor(self, options: dict[str, Any]) -> Actor:
        team = self._only_team() if options["team"] is None else find_team(options["team"])
        agent = agent_or_shared(team.pk, options["agent"])
        if agent and not agent.is_active:
            raise Invalid.at("agent", f"{agent.name} is deactivated.")
        project = None if options["project"] is None else parse_project_name(options["project"])
        return replace(operator(team, agent), project=project)

    def _learn(self, actor: Actor, paths: list[Path], sizes: dict[str, int], *, success: bool, infer: bool) -> str:
        """Learn from the files, and return what went wrong, if anything did."""
        drafts_before = set(visibility.curated_procedures(actor).values_list("pk", flat=True))
        left_out = LeftOut(self._warn)
        runs, new = take_in(actor, paths, sizes, left_out, success=success, infer=infer)
        for line in left_out.finish():
            self.stdout.write(line)
        if runs:
            queue_relearning_after_an_upgrade(actor.team_id)
            queue_unread_runs(actor.team_id)
            has_outcomes = Job.objects.filter(team_id=actor.team_id, kind="learn").exists()
            work_through(actor.team_id, "Learning", "learn" if has_outcomes else "guide", runs)
        failed = self._summarise(actor, runs, new, drafts_before)
        if left_out.problems or failed:
            return f"{left_out.problems:,} could not be taken in and {failed:,} failed. The other runs were kept."
        return ""

    def _write(self, briefs: LocalBriefs, writer: Writer | None, options: Namespace) -> None:
        if not writer and (agent := offered_agent(briefs.pending(), options.limit, self._say)):
            writer = agent(options.model)
        if writer:
            write_up(briefs, writer, options, self._say)

    def _warn(self, line: str) -> None:
        with tqdm.external_write_mode():
            self.stderr.write(line)

    def _say(self, line: str) -> None:
        self.stdout.write(line)
        self.stdout.flush()

    def _only_team(self) -> Team:
        teams = list(Team.objects.order_by("slug"))
        if len(teams) > 1:
            raise CommandError(f"Say which team with --team: {', '.join(team.slug for team in teams)}.")
        team = teams[0] if teams else create_team("default")
        self.stdout.write(f"Team: {team.slug}{'' if teams else ' (new)'}")
        return team

    def _summarise(self, actor: Actor, runs: set[int], new: int, drafts_before: set[int]) -> int:
        """Print a summary of the runs, and return how many failed."""
        stored = visibility.curated_runs(actor).filter(pk__gte=min(runs, default=0))
        rows = [row[1:] for row in stored.values_list("pk", "status", "reason") if row[0] in runs]
        self.stdout.write(f"Runs: {len(runs):,} ({new:,} new)")
        for status in Run.Status.values:
            reasons = Counter(reason for each, reason in rows if each == status)
            if reasons:
                self.stdout.write(f"  {status}: {reasons.total():,}")
            if status != Run.Status.LEARNED:
                for reason, count in reasons.most_common(_REASONS_SHOWN):
                    self.stdout.write(f"    {count:>5,}  {reason}")
        supported = visibility.curated_evidence(actor).filter(
            run__in=stored, succeeded=True, counts=True, procedure__isnull=False
        )
        procedures = {procedure for run, procedure in supported.values_list("run", "procedure") if run in runs}
        self.stdout.write(f"Procedures: {len(procedures):,} ({len(procedures - drafts_before):,} new)")
        self.stdout.write(f"Ready to review in the inbox: {visibility.ready_drafts(actor).count():,}")
        self._summarise_inference(stored, runs)
        if (Run.Status.WAITING, NO_OUTCOME) in rows:
            self.stdout.write(
                "For the runs with no outcome, run this again with --infer, or --success if all went well."
            )
        for line in project_lines(actor, stored, runs):
            self.stdout.write(line)
        return sum(status == Run.Status.FAILED for status, _ in rows)

    def _summarise_inference(self, stored: QuerySet[Run], runs: set[int]) -> None:
        inferred = stored.filter(success=None, verdicts__isnull=False).values_list("pk", "inferred_success")
        if counts := Counter(success for pk, success in inferred if pk in runs):
            self.stdout.write(
                f"Outcomes inferred: {counts[True]:,} succeeded, {counts[False]:,} did not, {counts[None]:,} unclear"
            )
        if asked := runs.intersection(Job.objects.filter(kind="infer").values_list("subject", flat=True)):
            self.stdout.write(f"Left for the worker to ask the model about: {len(asked):,}")

import time
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from tqdm import tqdm

from orgchart.actor import Actor, operator
from orgchart.agents import agent_or_shared
from orgchart.errors import Invalid, Overloaded, Refusal
from orgchart.management.base import PlainCommand
from orgchart.teams import find_team
from procedures_app import tasks
from procedures_app.core.runs.files import FileRun, read_run_files
from procedures_app.core.runs.reading import read_report
from procedures_app.models import Job, Procedure, Run
from procedures_app.runs.intake import report_run

_REASONS_SHOWN = 10


class Command(PlainCommand):
    help = "Make drafts from run files. No server is needed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", metavar="PATH", nargs="+", type=Path, help="A .jsonl or .json file, or a folder.")
        parser.add_argument("--team", required=True, help="The team's slug.")
        parser.add_argument(
            "--agent", metavar="NAME", help="The agent that made the runs (default: drafts are shared)."
        )
        parser.add_argument("--success", action="store_true", help="Count runs that carry no outcome as successful.")

    def handle(self, *, paths: list[Path], success: bool, **options: Any) -> None:
        team = find_team(options["team"])
        agent = agent_or_shared(team.pk, options["agent"])
        if agent and not agent.is_active:
            raise Invalid.at("agent", f"{agent.name} is deactivated.")
        actor = operator(team, agent)
        drafts_before = set(Procedure.objects.filter(team=team).values_list("pk", flat=True))
        runs: set[int] = set()
        new = problems = 0
        for found in tqdm(read_run_files(paths), "Reading", unit=" runs", disable=None, leave=False):
            try:
                run, is_new = _take_in(actor, found, success)
            except Refusal as refusal:
                problems += 1
                with tqdm.external_write_mode():
                    self.stderr.write(f"{found.place}: {refusal.message}")
            else:
                runs.add(run.pk)
                new += is_new
        if runs:
            self._work_through(team.pk, runs)
        failed = self._summarise(team.pk, runs, new, drafts_before)
        if problems or failed:
            raise CommandError(f"{problems:,} could not be taken in and {failed:,} failed. The other runs were kept.")

    def _work_through(self, team_id: int, runs: set[int]) -> None:
        waiting = set(Job.objects.filter(team_id=team_id, kind="learn").values_list("subject", flat=True)) & runs
        with tqdm(desc="Learning", total=len(waiting), unit=" runs", mininterval=0.5) as bar:

            def count(job: Job) -> None:
                if job.kind == "learn" and job.subject in runs and bar.n < bar.total:
                    bar.update()

            tasks.run_due_jobs(team_id, count)
            # Some may be in a running worker's hands, or be waiting for another try.
            while runs & set(Job.objects.filter(team_id=team_id, kind="learn").values_list("subject", flat=True)):
                time.sleep(0.2)
                tasks.run_due_jobs(team_id, count)
            bar.update(bar.total - bar.n)

    def _summarise(self, team_id: int, runs: set[int], new: int, drafts_before: set[int]) -> int:
        """How many failed."""
        stored = Run.objects.filter(team_id=team_id, pk__gte=min(runs, default=0))
        rows = [row[1:] for row in stored.values_list("pk", "status", "reason", "evidence_for") if row[0] in runs]
        self.stdout.write(f"Runs: {len(runs):,} ({new:,} new)")
        for status in Run.Status.values:
            reasons = Counter(reason for each, reason, _ in rows if each == status)
            if reasons:
                self.stdout.write(f"  {status}: {reasons.total():,}")
            if status != Run.Status.LEARNED:
                for reason, count in reasons.most_common(_REASONS_SHOWN):
                    self.stdout.write(f"    {count:>5,}  {reason}")
        procedures = {procedure for _, _, procedure in rows if procedure}
        self.stdout.write(f"Procedures: {len(procedures):,} ({len(procedures - drafts_before):,} new)")
        statuses = Counter(status for status, _, _ in rows)
        if statuses[Run.Status.WAITING]:
            self.stdout.write("If the runs with no outcome went well, run this again with --success.")
        return statuses[Run.Status.FAILED]


def _take_in(actor: Actor, found: FileRun, success: bool) -> tuple[Run, bool]:
    if found.problem:
        raise Invalid(found.problem)
    report = read_report(found.data)
    if success and report.success is None:
        report = report.model_copy(update={"success": True})
    try:
        return report_run(actor, report)
    except Overloaded:
        tasks.run_due_jobs(actor.team_id)
        return report_run(actor, report)

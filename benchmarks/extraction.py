"""How well runs become drafts, through the real intake and worker code on a throwaway SQLite database.

uv run python benchmarks/extraction.py [grouping] [sessions] [projects] [privacy] [--only NAME] [--show NAME]
"""

import argparse
import functools
import itertools
import json
import re
from statistics import mean

import scratch  # noqa: F401
from made_up_runs import Labelled
from workloads import DATA, MADE_UP, PUBLIC, b_cubed, shuffled, workload

# isort: split
from orgchart.actor import Actor, operator
from orgchart.teams import create_team
from procedures_app import tasks, visibility
from procedures_app.core.documents.rendering import body
from procedures_app.core.transcripts.reading import read_report
from procedures_app.models import Procedure, Run
from procedures_app.runs.intake import report_run
from proclib.run_files import read_run_files

PROJECTS = {"chkit": "chkit", "django": "django.jsonl", "sphinx": "sphinx.jsonl", "pytest": "pytest.jsonl"}
_teams = itertools.count()


@functools.cache
def runs_of(name: str) -> list[Labelled]:
    if name == "sessions":
        return [({**found.data, "success": True}, "") for found in read_run_files([DATA / name])]
    if name in PROJECTS:  # Sessions that record no outcome are taken as successful.
        found = read_run_files([DATA / "projects" / PROJECTS[name]])
        return [({"success": True, **each.data, "project": name}, "") for each in found]
    return workload(name)


def learn(runs: list[Labelled], *, one_at_a_time: bool = False) -> Actor:
    """In a new team. Otherwise the worker finds them all waiting."""
    actor = operator(create_team(f"team-{next(_teams)}", "Benchmark"))
    for number, (run, _) in enumerate(runs):
        report_run(actor, read_report({**run, "id": str(number)}))
        if one_at_a_time:
            tasks.run_due_jobs(actor.team_id)
    tasks.run_due_jobs(actor.team_id)
    return actor


def grouping(options: argparse.Namespace) -> None:
    print(f"Grouping of successful runs, B-cubed F1, {options.orders} shuffled orders (office and coding are made up)")
    for name, one_at_a_time in itertools.product(options.only or [*PUBLIC, *MADE_UP], (False, True)):
        scores, drafts = [], []
        for seed in range(options.orders):
            runs = shuffled([each for each in runs_of(name) if each[0]["success"]], seed)
            stored = visibility.curated_runs(learn(runs, one_at_a_time=one_at_a_time)).order_by("pk")
            # A learned run that is evidence for nothing is a group of its own.
            pairs = [
                (run.evidence_for_id or -run.pk, kind)
                for run, (_, kind) in zip(stored, runs, strict=True)
                if run.status == Run.Status.LEARNED
            ]
            scores.append(b_cubed(pairs))
            drafts.append(len({group for group, _ in pairs}))
        print(
            f"  {name:10} {'one at a time' if one_at_a_time else 'as a backlog':13} {len(pairs)} runs, "
            f"{len({kind for _, kind in pairs})} kinds: {mean(drafts):.1f} drafts, F1 {mean(scores):.3f} "
            f"(worst {min(scores):.3f})",
            flush=True,
        )


def sessions(options: argparse.Namespace) -> None:
    for seed, one_at_a_time in ((0, False), (0, True), (1, True), (2, True)):
        actor = learn(shuffled(runs_of("sessions"), seed), one_at_a_time=one_at_a_time)
        ready = visibility.ready_drafts(actor).order_by("-usefulness")
        print(
            f"Sessions, {'one at a time' if one_at_a_time else 'as a backlog'}: "
            f"{visibility.learned_drafts(actor).count()} drafts, {len(ready)} ready. The first is {ready[0].name} "
            f"({ready[0].evidence_runs} runs), {'with' if 'go test ./...' in ready[0].draft_text else 'without'} "
            "`go test ./...`"
        )


def projects(options: argparse.Namespace) -> None:
    print("Drafts of workflows, where tasks hardly repeat")
    for name in options.only or PROJECTS:
        given = runs_of(name)
        inferred = [({**run, "success": None, "infer": True}, kind) for run, kind in given]
        for how, runs, one_at_a_time in (
            ("given, as a backlog", given, False),
            ("given, one at a time", given, True),
            ("inferred, as a backlog", inferred, False),
        ):
            actor = learn(runs, one_at_a_time=one_at_a_time)
            drafts = visibility.with_evidence_runs(visibility.learned_drafts(actor)).filter(
                kind=Procedure.Kind.WORKFLOW
            )
            print(f"  {name}, {len(runs)} runs, outcomes {how}: {len(drafts)} drafts", flush=True)
            for each in drafts.order_by("-evidence_runs"):
                print(f"    {each.evidence_runs:3} {each.name}: {each.draft.trigger}")


def privacy(options: argparse.Namespace) -> None:
    keys = "first_name|last_name|full_name|email|order_id|reservation_id|user_id|zip|zip_code|address1|phone_number"
    for name in ("retail", "airline", "telecom"):
        text = json.dumps(runs_of(name)).replace("\\", "")
        values = {value.lstrip("#").lower() for value in re.findall(rf'"(?:{keys})": ?"([^"]{{2,}})"', text)}
        team_id = learn(runs_of(name), one_at_a_time=True).team_id
        revisions = Procedure.history.filter(team_id=team_id).values_list("draft_text", flat=True)
        written = "\n".join(revisions).lower()
        found = [value for value in values if re.search(rf"(?<![a-z0-9]){re.escape(value)}(?![a-z0-9])", written)]
        print(f"Privacy, {name}: {len(found)} of {len(values)} values in {len(revisions)} revisions {found or ''}")


def show(name: str) -> None:
    for procedure in visibility.ready_drafts(learn(runs_of(name))).order_by("-usefulness")[:10]:
        print(f"<!-- {procedure.evidence_runs} runs -->\n{body(procedure.draft)}\n")


if __name__ == "__main__":
    parts = {"grouping": grouping, "sessions": sessions, "projects": projects, "privacy": privacy}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    parser.add_argument("--only", action="append", choices=[*PUBLIC, *MADE_UP, *PROJECTS], help="only this workload")
    parser.add_argument("--orders", type=int, default=10)
    parser.add_argument(
        "--show", choices=[*PUBLIC, *MADE_UP, *PROJECTS, "sessions"], help="print the ten most useful drafts"
    )
    options = parser.parse_args()
    if not DATA.is_dir() or set(options.parts) - set(parts):
        parser.error(f"It needs the runs in {DATA}, and its parts are {', '.join(parts)}.")
    if options.show:
        show(options.show)
    for part in options.parts or ([] if options.show else parts):
        parts[part](options)

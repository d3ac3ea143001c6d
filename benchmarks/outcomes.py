"""Whether statistics and suggestions can be trusted.

uv run python benchmarks/outcomes.py [rollback] [steps] [scan] [stats]
"""

import json
import random
import sys
import time
from collections import Counter
from statistics import median

from scratch import DATA

# isort: split
from django.db import transaction
from django.test import Client

from orgchart.actor import Actor, operator
from orgchart.teams import create_team
from orgchart.tokens import create_token
from procedures_app import tasks, uses, visibility
from procedures_app.core.outcomes.following import facts_of
from procedures_app.core.outcomes.rates import Rate, is_clearly_worse
from procedures_app.core.transcripts.reading import read_report
from procedures_app.library.safety import findings_in
from procedures_app.lifecycle.create import create
from procedures_app.lifecycle.edit import edit
from procedures_app.lifecycle.publish import publish
from procedures_app.models import Procedure, ProcedureVersion, Run, RunScore, Use, VersionTotals
from procedures_app.outcomes.statistics import stats_of
from procedures_app.runs.intake import report_run
from procedures_app.serving.invoke import invoke
from procedures_app.transfer.importing import import_paths

LEFT_OUT = "get_order_details"


def rollback() -> None:
    def is_flagged(seed: int, chance_of_success: float, runs: int) -> bool:
        chance, successes = random.Random(seed), 0
        earlier = Rate(sum(chance.random() < 0.8 for _ in range(200)), 200)
        for run in range(1, runs + 1):
            successes += chance.random() < chance_of_success
            if is_clearly_worse(Rate(successes, run), earlier):
                return True
        return False

    print("Simulated, 1,000 seeds, after 200 runs of an earlier version at 80%:")
    for chance_of_success, runs in (0.5, 60), (0.8, 500):
        flagged = sum(is_flagged(seed, chance_of_success, runs) for seed in range(1_000))
        print(f"  a version at {chance_of_success:.0%} is flagged within {runs} runs in {flagged / 1_000:.1%}")


def _feed(actor: Actor, runs: list[dict[str, object]]) -> None:
    uses.flush()
    for run in runs:
        report_run(actor, read_report(run))
    tasks.run_due_jobs()


def _learned(slug: str, runs: list[dict[str, object]]) -> tuple[Actor, list[Procedure]]:
    actor = operator(create_team(slug))
    _feed(actor, runs)
    return actor, list(visibility.with_evidence_runs(visibility.curated_procedures(actor)).order_by("-evidence_runs"))


def steps() -> None:
    runs = list(map(json.loads, (DATA / "runs/retail.jsonl").read_bytes().splitlines()))
    kinds = dict(_kinds())
    random.Random(0).shuffle(runs)
    for intact in False, True:
        actor, drafts = _learned(f"steps-{intact}".lower(), runs[::2])
        for procedure in drafts[:3]:
            kept = [step.model_dump() for step in procedure.draft.steps if intact or LEFT_OUT not in step.tools]
            changes = {"steps": kept, "tools_used": [tool for step in kept for tool in step["tools"]]}
            publish(actor, procedure.pk, edit(actor, procedure.pk, procedure.revision, changes).revision)
            job = [kinds[run_id] for run_id in procedure.evidence.values_list("run_id", flat=True)]
            for run in runs[1::2]:
                if kinds[run["id"]] == max(job, key=job.count):
                    invoke(actor, procedure.name, run_id=run["id"])
        _feed(actor, runs[1::2])
        for procedure in drafts[:3]:
            stats = stats_of(actor, procedure.pk)
            print(f"{procedure.name}, {'intact' if intact else f'without {LEFT_OUT}'}, {stats.versions[0].runs} runs:")
            print("\n".join(f"  {each.message[:110]}" for each in stats.suggestions) or "  no suggestion")


def _kinds() -> list[tuple[str, str]]:
    header, *rows = (line.split("\t") for line in (DATA / "runs/labels.tsv").read_text().splitlines())
    return [(row[header.index("id")], row[header.index("kind")]) for row in rows]


def scan() -> None:
    actor = operator(create_team("scan"))
    import_paths(actor, [DATA / "skills/business"])
    found = {each.name: findings_in(actor.team_id, each.draft) for each in visibility.curated_procedures(actor)}
    blocked = {name: findings[0] for name, findings in found.items() if findings and findings[0].blocks}
    print(
        f"{len(found)} skills with their files: {len(blocked)} blocked, {sum(map(bool, found.values()))} with a finding"
    )
    for name, finding in blocked.items():
        print(f"  {name}: {finding.path}, line {finding.line} ({finding.rule})")


@transaction.atomic
def _fill(actor: Actor, version: ProcedureVersion, size: int, chance: random.Random) -> None:
    """The rows that the worker would leave after so many runs, written in bulk."""
    score, steps = VersionTotals.objects.create(procedure=version.procedure, number=1), version.document.steps
    taken = [chance.choices("abcdefgh", k=chance.randint(2, 20)) for _ in range(size)]
    runs = Run.objects.bulk_create(
        Run(team_id=actor.team_id, run_id=str(number), steps=each, calls=len(each), success=chance.random() < 0.8)
        for number, each in enumerate(taken)
    )
    Use.objects.bulk_create(Use(team_id=actor.team_id, version=version, joined=run, at=run.received_at) for run in runs)
    run_scores = RunScore.objects.bulk_create(
        RunScore(
            run=run,
            version_totals=score,
            facts=facts_of(run.steps, run.calls, steps, success=run.success, self_reported=False),
        )
        for run in runs
    )
    score.counts = Counter(fact for mark in run_scores for fact in mark.facts)
    score.save()


def stats() -> None:
    asks = {}
    for size in 1_000, 100_000:
        actor, chance = operator(create_team(f"stats-{size}")), random.Random(0)
        draft = {"name": "job", "description": "Job.", "steps": [{"title": t, "tools": [t]} for t in "abcde"]}
        version = publish(actor, create(actor, draft).pk, 1).canonical
        _fill(actor, version, size, chance)
        client = Client(headers={"Authorization": f"Bearer {create_token(actor, ['curate'])[1]}", "Host": "localhost"})
        asks[size] = client, f"/api/v1/library/{version.procedure_id}/stats"
    times: dict[int, list[float]] = {size: [] for size in asks}
    for size in list(asks) * 200:
        began = time.perf_counter()
        assert asks[size][0].get(asks[size][1]).json()["versions"][0]["runs"] == size
        times[size].append(time.perf_counter() - began)
    few, many = (median(each) * 1000 for each in times.values())
    print(f"/stats takes {few:.1f} ms with 1,000 runs and {many:.1f} ms with 100,000: {many / few:.2f} times")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (rollback, steps, scan, stats)}
    for name in sys.argv[1:] or parts:
        parts[name]()

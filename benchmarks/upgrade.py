"""Whether a database that 60b18af made, with a curator's decisions in it, upgrades and relearns whole.

uv run python benchmarks/upgrade.py [WORKLOAD...]
"""

import json
import os
import sys
import tempfile
from collections import Counter
from typing import Any

from earlier import FORMAT_1, ROOT, run_with, source_of
from workloads import shuffled, workload


def set_up() -> None:
    import django
    from django.core.management import call_command

    os.environ |= {"DJANGO_SETTINGS_MODULE": "proclib.settings", "PROCLIB_EMBEDDING_MODEL": "none", "DATABASE_URL": ""}
    django.setup()
    call_command("migrate", verbosity=0)


def state() -> dict[str, Any]:
    from procedures_app.models import Procedure, Run

    procedures = {each.pk: [each.state, each.draft_sha256] for each in Procedure.objects.all()}
    return {"procedures": procedures, "runs": dict(Run.objects.values_list("run_id", "evidence_for"))}


def learn_and_decide(name: str) -> dict[str, Any]:
    """The largest drafts are published, edited, dismissed and merged in turn, and every third run expires."""
    from django.db.models import Count

    from orgchart.actor import operator
    from orgchart.teams import create_team
    from procedures_app import tasks
    from procedures_app.core.transcripts.reading import read_report
    from procedures_app.erasing.contents import erase_run
    from procedures_app.learning.workflows.merge import merge_into
    from procedures_app.lifecycle import delete, edit, publish
    from procedures_app.models import Procedure
    from procedures_app.runs.intake import report_run

    actor, runs = operator(create_team("acme")), shuffled(workload(name), 0)
    for run, _ in runs:
        report_run(actor, read_report(run))
    tasks.run_due_jobs()
    drafts = list(Procedure.objects.annotate(runs=Count("evidence")).order_by("-runs", "pk"))
    fours = list(zip(*[iter(drafts[:8])] * 4, strict=False))
    for live, edited, dismissed, merged in fours:
        publish.publish(actor, live.pk, live.revision)
        edit.edit(actor, edited.pk, edited.revision, {"description": "Ours."})
        delete.delete(actor, dismissed.pk)
        merge_into(actor, merged.pk, live.pk)
    for run, _ in runs[::3]:
        erase_run(actor, run["id"])
    tasks.run_due_jobs()
    return state() | {"decided": [each.pk for four in fours for each in four]}


def upgrade(name: str) -> dict[str, Any]:
    """As a worker does it by itself. Then every run is reported once more, under another id."""
    from orgchart.actor import operator
    from orgchart.teams import find_team
    from procedures_app import tasks
    from procedures_app.core.transcripts.reading import read_report
    from procedures_app.runs.intake import report_run

    tasks.queue_upkeep()
    tasks.run_due_jobs()
    relearned = state()
    for run, _ in workload(name):
        report_run(operator(find_team("acme")), read_report({**run, "id": f"again-{run['id']}"}))
    tasks.run_due_jobs()
    return relearned | {"later": state()["runs"]}


def compare(name: str, then: dict[str, Any], now: dict[str, Any]) -> str:
    decided, kinds = set(then["decided"]), {run["id"]: kind for run, kind in workload(name)}
    kept = sum(now["procedures"].get(str(pk)) == then["procedures"][str(pk)] for pk in decided)
    theirs = {run: pk for run, pk in then["runs"].items() if pk in decided}
    stayed = sum(now["runs"][run] == pk for run, pk in theirs.items())
    lost = sum(bool(pk) and not now["runs"][run] for run, pk in then["runs"].items())
    # A twin is an undecided draft that most of whose runs repeat runs which a decision covers.
    repeats = Counter(now["later"][f"again-{run}"] for run in theirs)
    sizes = Counter(now["later"][f"again-{run}"] for run in kinds)
    twins = [pk for pk, count in repeats.items() if pk and pk not in decided and 2 * count > sizes[pk]]
    return (
        f"{name}: {len(then['procedures'])} procedures became {len(now['procedures'])}. "
        f"{kept} of {len(decided)} decided ones are unchanged, and {stayed} of their {len(theirs)} runs stayed. "
        f"{lost} runs no longer count. Sent again, "
        f"{sum(repeats[pk] for pk in decided)} of those runs went to a decided procedure. Twins: {len(twins)}"
    )


if __name__ == "__main__":
    if step := {"--before": learn_and_decide, "--after": upgrade}.get("".join(sys.argv[1:2])):
        set_up()
        sys.exit(print(json.dumps(step(sys.argv[2]))))
    with source_of(FORMAT_1) as earlier:
        for name in sys.argv[1:] or ("retail", "airline", "workbench", "files", "github-mcp"):
            with tempfile.TemporaryDirectory() as home:
                then = run_with(earlier, __file__, "--before", name, PROCLIB_HOME=home)
                print(compare(name, then, run_with(ROOT, __file__, "--after", name, PROCLIB_HOME=home)), flush=True)

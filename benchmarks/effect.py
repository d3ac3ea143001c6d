"""Replays a project's runs in file order: learn a guide from the first half, publish it, and report the second half.

uv run python benchmarks/effect.py

It prints how many of the later repeated failures the guide names, and each fix's figures beside a count that reads
the raw files with none of the product's readers. The agents never saw the guide, so no saving should be claimed.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any

from scratch import DATA

# isort: split
from django.conf import settings
from django.utils import timezone

from orgchart.actor import Actor, operator
from orgchart.teams import create_team
from procedures_app.core.learning.lessons.named_failures import errors_quoted, speaks_of
from procedures_app.core.learning.lessons.types import Signs
from procedures_app.core.transcripts.reading import read_report
from procedures_app.lifecycle.publish import publish
from procedures_app.models import Procedure, RunLessons
from procedures_app.outcomes.statistics import stats_of
from procedures_app.runs.intake import report_run
from procedures_app.tasks import run_due_jobs
from proclib.run_files import read_run_files

PROJECTS = {"chkit": DATA / "projects/chkit", "django": DATA / "projects/django.jsonl"}


def replay(actor: Actor, project: str) -> tuple[Procedure, list[int]]:
    """Return the published guide, and the runs' keys in order. The second half count as having loaded it."""
    reports = [read_report(run.data) for run in read_run_files([PROJECTS[project]])]
    half, pks = len(reports) // 2, []
    for place, report in enumerate(reports):
        if place == half:
            run_due_jobs()
            guide = Procedure.objects.get(team=actor.team_id, kind="guide", project__name=project)
            guide = publish(actor, guide.pk, guide.revision)
        report.project, report.success = project, None
        report.started_at = timezone.now() - timedelta(hours=max(half - place, 0))
        report.stale_versions = {guide.name: 1} if place >= half else {}
        pks.append(report_run(actor, report)[0].pk)
    run_due_jobs()
    return guide, pks


def print_share(guide: Procedure, pks: list[int]) -> None:
    """A repeated failure is an error in a run of the second half that an earlier run had too."""
    lines, seen = [*guide.draft.pitfalls, *guide.draft.further_fixes], set[str]()
    repeated, named, missed = Counter[str](), Counter[str](), Counter[str]()
    for place, pk in enumerate(pks):
        signs = Signs.model_validate(RunLessons.objects.get(pk=pk).signs)
        failures = signs.every_failure
        for key in seen & {each.key for each in failures} if place >= len(pks) // 2 else ():
            same = [each for each in failures if each.key == key]
            is_named = any(speaks_of(line, each) for line in lines for each in same)
            is_routine = all(each.is_routine for each in same)
            for kind in ["of any kind", *["of the set-up or a tool"] * (not is_routine)]:
                repeated[kind] += 1
                named[kind] += is_named
            missed[same[0].error] += not (is_named or is_routine)
        seen.update(each.key for each in failures)
    for kind, count in repeated.items():
        print(f"  names {named[kind]} of {count} later repeated failures {kind} ({named[kind] / count:.0%})")
    for error, count in (+missed).most_common():
        print(f"    not named, {count}: {error}")


def raw_outputs(path: Path) -> Iterator[str]:
    """Yield all that each run's commands printed."""
    if path.is_file():
        for line in path.read_text().splitlines():
            yield "\n".join(each["content"] for each in json.loads(line)["messages"][2:] if each["role"] == "user")
    for file in sorted(path.glob("*.jsonl")):
        contents = (json.loads(line).get("message", {}).get("content") for line in file.read_text().splitlines())
        parts: list[Any] = [part for each in contents if isinstance(each, list) for part in each]
        commands = {part["id"] for part in parts if part["type"] == "tool_use" and part["name"] == "Bash"}
        yield "\n".join(str(part["content"]) for part in parts if part.get("tool_use_id") in commands)


def print_figures(actor: Actor, guide: Procedure, outputs: list[str]) -> None:
    stats, half = stats_of(actor, guide.pk), len(outputs) // 2
    for line in stats.effect:
        print(f"  {line.text}\n    page: {line.summary}")
        if line.kind != "rule" and (errors := errors_quoted(line.text)):
            hit = [bool(re.search("|".join(map(re.escape, errors)), output)) for output in outputs]
            print(f"    raw:  {sum(hit[:half])} of {half} before, {sum(hit[half:])} of {len(hit) - half} since")
    print(f"  {stats.savings and stats.savings.summary}")


def main() -> None:
    settings.PROCLIB_USE_BATCH_SECONDS = 0
    actor = operator(create_team("replay"))
    for project, path in PROJECTS.items():
        guide, pks = replay(actor, project)
        print(f"{project}: {len(pks)} runs")
        print_share(guide, pks)
        print_figures(actor, guide, list(raw_outputs(path)))


if __name__ == "__main__":
    main()

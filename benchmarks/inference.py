"""How often inferred outcomes are right, through the real intake and worker code with every label hidden.

uv run python benchmarks/inference.py [--only WORKLOAD] [--reasons]
"""

import argparse
import math
from collections import Counter
from typing import Any

import scratch  # noqa: F401
from workloads import DATA, PUBLIC, workload

# isort: split
from django.conf import settings

from orgchart.actor import Actor, operator
from orgchart.teams import create_team
from procedures_app import tasks, visibility
from procedures_app.core.outcome_inference.verdicts import EpisodeVerdict, Verdict
from procedures_app.core.transcripts.reading import read_report
from procedures_app.models import Run
from procedures_app.runs.intake import report_run
from proclib.run_files import read_run_files

_BY_CHANCE = 0.05
_WORKLOADS = [*PUBLIC, "django", "sessions"]


def infer(name: str, runs: list[dict[str, Any]]) -> tuple[Actor, list[Run]]:
    actor = operator(create_team(name, "Benchmark"))
    for number, run in enumerate(runs):
        report_run(actor, read_report({**run, "id": str(number), "success": None, "infer": True}))
    tasks.run_due_jobs(actor.team_id)
    return actor, list(visibility.curated_runs(actor).order_by("pk"))


def verdicts_of(run: Run) -> list[Verdict]:
    return [EpisodeVerdict.from_json(each).verdict for each in run.verdicts or []]


def chance(right: int, picked: int, successes: int, runs: int) -> float:
    """That as many runs, picked blindly, would hold at least as many successes (Fisher's exact test, one-sided)."""
    ways = (math.comb(successes, k) * math.comb(runs - successes, picked - k) for k in range(right, picked + 1))
    return sum(ways) / math.comb(runs, picked)


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / whole:.0%})" if whole else "none"


def labelled(name: str, *, with_reasons: bool) -> None:
    files = [DATA / "projects" / f"{name}.jsonl"]
    given = [run for run, _ in workload(name)] if name in PUBLIC else [found.data for found in read_run_files(files)]
    pairs = list(zip(infer(name, given)[1], (run["success"] for run in given), strict=True))
    counts = Counter((run.inferred_success, truth) for run, truth in pairs)
    successes, right = sum(truth for _, truth in pairs), counts[True, True]
    picked, failed = right + counts[True, False], counts[False, False] + counts[False, True]
    p = chance(right, picked, successes, len(pairs))
    better = f"{'yes' if p < _BY_CHANCE else 'no'} (p = {p:.2g})" if picked else "no"
    cells = [share(successes, len(pairs)), share(right, picked), share(right, successes), better]
    print(f"| {name} | {' | '.join(cells)} | {share(counts[False, False], failed)} |", flush=True)
    reasons = Counter((str(each.reason), truth) for run, truth in pairs for each in verdicts_of(run))
    for reason in sorted({reason for reason, _ in reasons}) if with_reasons else ():
        print(f"    {reason}: {reasons[reason, True]} did succeed, {reasons[reason, False]} did not")


def sessions(*, with_reasons: bool) -> None:
    actor, runs = infer("sessions", [found.data for found in read_run_files([DATA / "sessions"])])
    verdicts = [each for run in runs for each in verdicts_of(run)]
    counts = Counter(each.success for each in verdicts)
    print(
        f"\nThe {len(runs)} sessions have no labels. Of {len(verdicts)} episodes, {counts[True]} are inferred to have "
        f"succeeded, {counts[False]} to have failed, and {counts[None]} are unclear. They give "
        f"{visibility.learned_drafts(actor).count()} drafts, {visibility.ready_drafts(actor).count()} of them ready."
    )
    for reason, count in Counter(each.reason for each in verdicts).most_common() if with_reasons else ():
        print(f"    {reason}: {count}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=_WORKLOADS, help="measure only this workload")
    parser.add_argument("--reasons", action="store_true", help="count each reason too")
    options = parser.parse_args()
    if not DATA.is_dir():
        parser.error(f"It needs the runs in {DATA}.")
    settings.PROCLIB_LLM_BASE_URL = ""  # The rules alone are measured.
    print(
        "| Workload | Did succeed | Precision | Coverage | Better than that share | Inferred failures that did fail |"
    )
    print("|---" * 6 + "|")
    for each in options.only or _WORKLOADS:
        if each == "sessions":
            sessions(with_reasons=options.reasons)
        else:
            labelled(each, with_reasons=options.reasons)

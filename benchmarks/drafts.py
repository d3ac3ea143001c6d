"""The best-supported outlines of each workload, as files for a blind review.

uv run python benchmarks/drafts.py FOLDER [labels.json]

In FOLDER it writes a file for each outline, with three of its runs. `draft-rubric.md` is the reviewer's brief. Given
the reviewer's `labels.json`, it prints the counts instead.
"""

import json
import random
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from workloads import DATA, PUBLIC, workload

_BEST = 5
_CALLS_SHOWN, _TEXT_SHOWN = 30, 230


def drafts_of(name: str) -> list[str]:
    """The best supported first, each with the calls of three of its runs."""
    import scratch  # noqa: F401

    from orgchart.actor import operator
    from orgchart.teams import create_team
    from procedures_app import tasks, visibility
    from procedures_app.core.documents.rendering import body
    from procedures_app.core.transcripts.reading import read_report
    from procedures_app.models import Evidence
    from procedures_app.runs.intake import report_run
    from proclib.run_files import read_run_files

    actor = operator(create_team(name))
    sessions = ({**found.data, "success": True} for found in read_run_files([DATA / name]))
    for run in sessions if name == "sessions" else (run for run, _ in workload(name)):
        report_run(actor, read_report(run))
    tasks.run_due_jobs()
    found = []
    workflows = visibility.with_evidence_runs(visibility.curated_procedures(actor)).filter(kind="workflow")
    for procedure in workflows.order_by("-evidence_runs", "pk")[:_BEST]:
        rows = list(Evidence.objects.filter(procedure=procedure, succeeded=True, counts=True))
        runs = map(shown_run, random.Random(0).sample(rows, min(3, len(rows))))
        found.append("\n\n---- A run of this job ----\n".join([body(procedure.draft), *runs]))
    return found


def shown_run(row: Any) -> str:
    transcript = row.run.transcript()
    first, last = row.first_call, row.last_call
    asked = [turn.text for turn in transcript.turns if turn.role == "user" and turn.calls_before <= first]
    lines = [f"Request: {(asked[-1] if first else transcript.request)[:700]}"]
    calls = [call for call in transcript.tool_calls[first : last + 1] if call.tool not in ("TodoWrite", "ToolSearch")]
    for at, call in enumerate(calls):
        if at < _CALLS_SHOWN / 2 or at >= len(calls) - _CALLS_SHOWN / 2:
            answer = f"ERROR {call.error}" if call.error else str(call.result)
            lines.append(
                f"{at + 1}. {call.tool} {json.dumps(call.arguments)[:_TEXT_SHOWN]} -> {answer[:_TEXT_SHOWN]!r}"
            )
    return "\n".join(lines)


def score(labels: dict[str, Any]) -> None:
    for name in (*PUBLIC, "sessions", "all"):
        own = [label for id, label in labels.items() if name in ("all", id.rpartition("-")[0])]
        classes, false = Counter(each["label"] for each in own), sum(bool(each["false"]) for each in own)
        print(f"{name:10} of {len(own)}: {dict(classes)}, with a false statement {false}")


if __name__ == "__main__":
    if sys.argv[2:]:
        score(json.loads(Path(sys.argv[2]).read_text()))
    else:
        folder = Path(sys.argv[1])
        folder.mkdir(parents=True)
        for name in (*PUBLIC, "sessions"):
            for number, text in enumerate(drafts_of(name), 1):
                (folder / f"{name}-{number}.md").write_text(text)

"""What learning costs beside 60b18af, and how that grows. Each figure is from a new process, on SQLite.

uv run python benchmarks/learning_speed.py
"""

import json
import random
import sys
import time
from statistics import median
from typing import Any

from earlier import FORMAT_1, ROOT, run_with, source_of
from workloads import shuffled, workload

WORKFLOWS = 2_000


def job_run(job: int) -> dict[str, Any]:
    """Made up. Each job has its own change and its own words, and shares a look-up with a fiftieth of the others."""
    words = ["".join(random.Random(f"{job} {at}").choices("bcdfglmnprtvz", k=7)) for at in range(3)]
    tools = [f"get_{'abcdefg'[job % 7]}{'hijklmn'[job // 7 % 7]}", f"update_{words[0]}"]
    calls = [{"tool": tool, "arguments": {"id": "A-1"}, "result": "ok"} for tool in tools]
    return {"success": True, "request": f"Please update the {' '.join(words)}", "tool_calls": calls}


def measure(name: str, size: int) -> dict[str, float]:
    """Seconds of CPU. On SQLite every transaction holds the one write lock, so all of them count as under the lock."""
    import scratch  # noqa: F401
    from django.db import connection, transaction

    from orgchart.actor import Actor, operator
    from orgchart.teams import create_team
    from procedures_app import tasks
    from procedures_app.core.transcripts.reading import read_report
    from procedures_app.models import Procedure
    from procedures_app.runs.intake import report_run

    spent = {"locked": 0.0, "queries": 0.0}
    enter, leave = transaction.Atomic.__enter__, transaction.Atomic.__exit__

    def entering(block: Any) -> None:
        spent["locked"] -= 0 if connection.in_atomic_block else time.process_time()
        enter(block)

    def leaving(block: Any, *error: Any) -> None:
        leave(block, *error)
        spent["locked"] += 0 if connection.in_atomic_block else time.process_time()

    def counting(execute: Any, *arguments: Any) -> Any:
        spent["queries"] += 1
        return execute(*arguments)

    def learn(actor: Actor, runs: list[dict[str, Any]], prefix: str) -> dict[str, float]:
        start = time.process_time()
        for number, run in enumerate(runs):
            report_run(actor, read_report({**run, "id": f"{prefix}{number}"}))
        taken_in = time.process_time()
        spent.update(locked=0, queries=0)
        with connection.execute_wrapper(counting):
            tasks.run_due_jobs(actor.team_id)
        return {"intake": taken_in - start, "learning": time.process_time() - taken_in, **spent}

    transaction.Atomic.__enter__, transaction.Atomic.__exit__ = entering, leaving
    actor = operator(create_team("measured"))
    if name == "jobs":
        learn(actor, list(map(job_run, range(WORKFLOWS))), "before-")
        runs = [job_run(job) for job in random.Random(0).choices(range(WORKFLOWS), k=size)]
    else:
        runs = [run for run, _ in shuffled(workload(name) * 5, 0)][:size]
        learn(operator(create_team("warm")), runs[:5], "")  # So that no size pays for imports.
    return learn(actor, runs, "") | {"drafts": Procedure.objects.filter(team_id=actor.team_id).count()}


def main() -> None:
    with source_of(FORMAT_1) as earlier:
        for name, size in (("retail", 1_000), ("workbench", 1_000), ("files", 200)):
            pairs = [[run_with(source, __file__, name, str(size)) for source in (earlier, ROOT)] for _ in range(3)]
            then, now = ({key: median(pair[at][key] for pair in pairs) for key in pairs[0][0]} for at in (0, 1))
            print(
                f"{size:,} {name} runs, median of three: learning takes {now['learning'] / then['learning']:.2f} "
                f"of the CPU time at {FORMAT_1} ({now['learning']:.1f} s against {then['learning']:.1f} s), "
                f"{now['locked'] / now['learning']:.0%} of it under the lock, in {now['queries'] / size:.1f} queries a "
                f"run against {then['queries'] / size:.0f}. "
                f"Intake: {now['intake']:.1f} s against {then['intake']:.1f} s.",
                flush=True,
            )
    for name in ("retail", "jobs"):
        few, many = (run_with(ROOT, __file__, name, str(size)) for size in (100, 1_000))
        ratio = many["learning"] / few["learning"]
        print(f"1,000 runs take {ratio:.1f} times the CPU of 100, in a team with {many['drafts']:,} jobs ({name})")


if __name__ == "__main__":
    print(json.dumps(measure(sys.argv[1], int(sys.argv[2])))) if sys.argv[1:] else main()

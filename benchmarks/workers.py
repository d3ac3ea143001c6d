"""How much sooner two workers clear one team's backlog than one does, and whether they write the same drafts.

DATABASE_URL=postgres://... uv run python -m benchmarks.workers [--rounds N] [FILE.jsonl ...]

It needs a PostgreSQL made for tests, and uses Redis if CELERY_BROKER_URL names one. Each line of a file is one run.
Every round starts from a copy of the same backlog. The clock runs from when the workers are up until no job is left.
"""

import json
import os
import random
import tempfile
import time
from argparse import ArgumentParser
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psycopg

from tests.faults.traffic import Senders, count, rows
from tests.live import Live, copy_of_database, wait_for

_PUBLIC_RUNS = Path(__file__).resolve().parents[2] / "shared/data/runs"
_GROUPS = """
    SELECT array_agg(DISTINCT run_id ORDER BY run_id) FROM @evidence
    WHERE procedure_id IS NOT NULL AND succeeded AND counts GROUP BY procedure_id
"""


class Cleared(NamedTuple):
    seconds: float
    cpu_seconds: list[float]  # Of each worker, without the database's.
    drafts: set[tuple[int, ...]]  # Each as the runs that support it.


def fill(live: Live, runs: list[dict[str, object]]) -> None:
    """Report the runs to a server with no worker, and put their jobs off so that workers can start first."""
    live.run("team", "create", "acme")
    live.serve("--no-worker")
    with closing(Senders(live, live.token("acme", "report"))) as senders:
        senders.send(runs)
    live.stop()
    rows(live, "UPDATE @job SET due_at = due_at + interval '1 day' RETURNING 1")


def clear(folder: Path, backlog: str, workers: int) -> Cleared:
    with copy_of_database(backlog) as url, Live(folder, DATABASE_URL=url) as live:
        processes = []
        for number in range(workers):
            live.env["PGAPPNAME"] = f"{live.port}-{number}"
            supervisor = live.start("worker")
            wait_for(partial(count, live, f"pg_stat_activity WHERE application_name = '{live.env['PGAPPNAME']}'"))
            processes += live.children("celery_worker", supervisor)
        with psycopg.connect(url, autocommit=True) as database:
            database.execute("ANALYZE")
            before, began = [sum(each.cpu_times()[:2]) for each in processes], time.monotonic()
            database.execute(
                "UPDATE procedures_app_job SET due_at = due_at - interval '1 day' WHERE due_at > now() + interval '1h'"
            )
            left = "SELECT 1 FROM procedures_app_job WHERE due_at <= now() LIMIT 1"
            wait_for(lambda: not database.execute(left).fetchone(), 600, lambda: live.output)
        seconds = time.monotonic() - began
        cpu_seconds = [sum(each.cpu_times()[:2]) - start for each, start in zip(processes, before, strict=True)]
        assert not count(live, "@run WHERE status IN ('pending', 'failed')"), live.output
        return Cleared(seconds, cpu_seconds, {tuple(runs) for (runs,) in rows(live, _GROUPS)})


def main(files: list[Path], rounds: int) -> None:
    runs = [json.loads(line) for file in files for line in file.read_bytes().splitlines()]
    random.Random(0).shuffle(runs)
    ratios = []
    with tempfile.TemporaryDirectory() as folder, Live(folder) as live:
        fill(live, runs)
        for _ in range(rounds):
            one, two = (clear(Path(folder), live.env["DATABASE_URL"], workers) for workers in (1, 2))
            ratios.append(one.seconds / two.seconds)
            print(
                f"One worker: {one.seconds:.1f} s, with {one.cpu_seconds[0]:.1f} s of CPU. "
                f"Two: {two.seconds:.1f} s, with {two.cpu_seconds[0]:.1f} s and {two.cpu_seconds[1]:.1f} s. "
                f"Drafts: {len(one.drafts)} and {len(two.drafts)}, "
                f"of which {len(one.drafts & two.drafts)} have the very same runs.",
                flush=True,
            )
    print(f"Two workers clear {len(runs):,} runs {median(ratios):.2f} times as fast as one (median of {rounds}).")


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=sorted(_PUBLIC_RUNS.glob("*.jsonl")))
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()
    if not os.environ.get("DATABASE_URL"):
        parser.error("Set DATABASE_URL to a PostgreSQL made for tests.")
    main(options.files, options.rounds)

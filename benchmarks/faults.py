"""The promises under faults, at length, on real processes.

uv run python -m benchmarks.faults storm     2,000 runs while processes are killed and the broker is stopped
uv run python -m benchmarks.faults scale     one and two web processes (needs wrk)
uv run python -m benchmarks.faults reads     an agent's reads, alone and beside a bulk import and a backlog
uv run python -m benchmarks.faults limits    how long each refusal takes, with 1 GB of memory

They use the embedded set-up, unless DATABASE_URL and CELERY_BROKER_URL name a PostgreSQL and a Redis made for tests.
"""

import os
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path
from statistics import median, quantiles

import psutil

from benchmarks.load import rate
from tests.faults import traffic
from tests.faults.excesses import EXCESSES, PAST_THE_BACKLOG, Excess, capped_server, fill_the_backlog
from tests.faults.storm import storm
from tests.faults.traffic import Senders, made_up_run
from tests.live import Live, wait_for

_RUNS_A_ROUND = 400


def long_storm(folder: Path) -> None:
    print(storm(folder, runs=2_000, rounds=3, outage_seconds=5, on_servers=bool(os.environ.get("DATABASE_URL"))))


def scale(folder: Path) -> None:
    rounds = [{each: _throughput(folder / f"{turn}-{each}", each) for each in (1, 2)} for turn in range(3)]
    for name in rounds[0][1]:
        one, two = (median(turn[each][name] for turn in rounds) for each in (1, 2))
        ratios = ", ".join(f"{turn[2][name] / turn[1][name]:.2f}" for turn in rounds)
        print(f"{name}: {one:.0f} a second with one process, {two:.0f} with two. Ratio in each round: {ratios}")


def _throughput(folder: Path, processes: int) -> dict[str, float]:
    with Live(folder) as live:
        live.run("team", "create", "acme")
        token = live.token("acme", "use,report,curate")
        traffic.import_and_publish(live.serve("--workers", processes, "--no-worker").client(token), ["refund-order"])
        fetches = [rate(live.url, ["/api/v1/procedures/refund-order"], token=token, seconds=n) for n in (1, 3)]
        runs = [made_up_run(number) for number in range(_RUNS_A_ROUND)]
        with closing(Senders(live, token)) as senders:
            began = time.monotonic()
            senders.send(runs)
            reported = len(runs) / (time.monotonic() - began)
    return {"fetches": fetches[-1].per_second, "runs reported": reported}


def reads(folder: Path) -> None:
    with Live(folder) as live:
        live.run("team", "create", "acme")
        token = live.token("acme", "use,report,curate")
        curator = live.serve("--no-worker").client(token)
        traffic.import_and_publish(curator, ["refund-order"])
        with traffic.agent_reading(live, token) as alone:
            time.sleep(4)
        with closing(Senders(live, token)) as senders:
            senders.send(map(made_up_run, range(1_000)))
        live.start("worker")
        wait_for(lambda: traffic.settled(live))
        with traffic.agent_reading(live, token) as busy:
            traffic.import_and_publish(curator, [f"imported-{number}" for number in range(500)])
        print(f"{1_000 - traffic.settled(live)} runs were still pending when the import ended.")
    for name, answers in {"alone": alone, "busy": busy}.items():
        times = [seconds * 1000 for _, seconds in answers]
        spread = f"median {median(times):.0f}, p95 {quantiles(times, n=20)[-1]:.0f}, slowest {max(times):.0f} ms"
        print(f"{name}: {dict(Counter(status for status, _ in answers))}, {spread}")


def limits(folder: Path) -> None:
    with capped_server(folder) as (live, client):
        [web] = live.second_processes()

        def show(name: str, excess: Excess) -> None:
            body, began, used = excess.body(), time.monotonic(), sum(web.cpu_times()[:2])
            response = excess.send(client, body)
            print(f"{time.monotonic() - began:5.2f} s, {sum(web.cpu_times()[:2]) - used:5.2f} s of CPU: {name}")
            excess.check(response)

        for name, excess in EXCESSES.items():
            show(name, excess)
        fill_the_backlog(live, client)
        show("pending runs", PAST_THE_BACKLOG)
        status = Path(f"/proc/{web.pid}/status").read_text().splitlines()
        print("Peak resident memory:", *next(line for line in status if line.startswith("VmHWM")).split()[1:])


if __name__ == "__main__":
    parts = {"storm": long_storm, "scale": scale, "reads": reads, "limits": limits}
    if len(sys.argv) != 2 or sys.argv[1] not in parts:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        parts[sys.argv[1]](Path(scratch))
    print(f"{psutil.cpu_count()} cores; load average {os.getloadavg()[0]:.1f}")

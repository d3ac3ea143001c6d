"""How fast procedures are served: beside an empty view and MLflow, and as a library grows. Needs wrk.

uv run python -m benchmarks.serving rates [PATH/TO/bin/mlflow]
uv run python -m benchmarks.serving growth [SIZE ...]
uv run python -m benchmarks.serving memory
uv run python -m benchmarks.serving trial
uv run python -m benchmarks.serving against COMMIT
"""

import json
import random
import sqlite3
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from statistics import median

import httpx

from benchmarks.earlier import ROOT, source_of
from benchmarks.load import Rate, alternate, milliseconds, rate, with_range
from benchmarks.seeding import words
from benchmarks.servers import (
    ADMIN_LIST,
    empty_view,
    logged_in,
    megabytes,
    memory_of,
    mlflow,
    ours,
    publish,
    use_everything,
)
from tests.live import Live, wait_for

_NAMES = [f"task-{number}" for number in range(500)]
_RUNS = ROOT.parent / "shared/data/runs"
_PROJECT = "shop"
_COMPARED = ("fetch", "invoke", "MCP call")


def _agents_work(live: Live, token: str) -> dict[str, Callable[..., Rate]]:
    load = partial(rate, live.url, token=token, project=_PROJECT)
    call = {"name": "invoke_procedure", "arguments": {"name": "task-1"}}
    fetches = [f"/api/v1/procedures/{name}" for name in _NAMES]
    message = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})
    assert not live.client(token).post("/mcp", content=message).json()["result"]["isError"]
    return {
        "fetch": partial(load, fetches),
        "invoke": partial(load, [f"{each}/invoke" for each in fetches], body="{}"),
        "index": partial(load, ["/api/v1/index"]),
        "MCP call": partial(load, ["/mcp"], body=message),
    }


def rates(program: str | None = None) -> None:
    """Each ratio is taken within a round, and given as its median and range over the rounds."""
    with ours(500) as (live, token), ExitStack() as others:
        publish(live.client(token), "of-the-project", project=_PROJECT)
        work, pairs = _agents_work(live, token), [("fetch", "empty view")]
        work["empty view"] = partial(rate, str(others.enter_context(empty_view()).base_url), ["/"])
        if program:
            paths = [f"/api/2.0/mlflow/registered-models/alias?name={name}&alias=production" for name in _NAMES]
            work["MLflow"] = partial(rate, str(others.enter_context(mlflow(program)).base_url), paths)
            for name in "fetch", "MLflow":
                work[f"{name}, one connection"] = partial(work[name], connections=1)
            pairs += [("fetch", "MLflow"), ("fetch, one connection", "MLflow, one connection")]
        rounds = [{name: load(seconds=3) for name, load in work.items()} for _ in range(6)][1:]
        time.sleep(2)
        with closing(sqlite3.connect(live.home / "library.sqlite3")) as database:
            (uses,) = database.execute("SELECT COUNT(*) FROM procedures_app_use").fetchone()
    for name in work:
        p99 = median(each[name].p99_ms for each in rounds)
        print(f"{name:36}{with_range([each[name].per_second for each in rounds], 0)} a second, p99 {p99:.1f} ms")
    for one, other in pairs:
        print(
            f"{one} against {other}: {with_range([each[one].per_second / each[other].per_second for each in rounds])}"
        )
    print(f"{uses:,} uses recorded")


def against(commit: str) -> None:
    """Check that a change has slowed nothing and takes no more memory. On a busy machine, go by the CPU time."""
    with source_of(commit) as source, ours(500) as now, ours(500, source) as then:
        publish(now[0].client(now[1]), "of-the-project", project=_PROJECT)
        servers = [(live, token, _agents_work(live, token)) for live, token in (now, then)]
        for name in _COMPARED:
            rounds = [[_rate_and_cpu(live, work[name]) for live, _, work in servers] for _ in range(7)][1:]
            by_rate, by_cpu = (with_range([new[at] / old[at] for new, old in rounds]) for at in (0, 1))
            print(f"{name}: {by_rate} of the rate at {commit}, and {by_cpu} of the CPU time for a request", flush=True)
        for live, _, _ in servers:
            live.stop()  # Memory is measured with one server at a time, since two would share pages.
        sizes = []
        for live, token, work in servers:
            live.serve()
            for name in _COMPARED:
                work[name](seconds=3)
            after_load = megabytes(live)
            use_everything(live, live.client(token))
            sizes.append((after_load, megabytes(live)))
            live.stop()
    for when, new, old in zip(("that load", "a use of every part"), *sizes, strict=True):
        print(f"Memory after {when}: {sum(new) / sum(old):.2f} ({sum(new):.0f} MB against {sum(old):.0f} MB, PSS)")
        print(f"  By process: {[round(each) for each in new]} against {[round(each) for each in old]}")


def _rate_and_cpu(live: Live, load: Callable[..., Rate], seconds: int = 2) -> tuple[float, float]:
    def cpu_seconds() -> float:
        return sum(sum(each.cpu_times()[:2]) for each in live.children("web"))

    before, per_second = cpu_seconds(), load(seconds=seconds).per_second
    return per_second, (cpu_seconds() - before) / (per_second * seconds)


def memory() -> None:
    """With no other server running, since it would share library pages and so lower the figure."""
    with ours(500) as (live, token):
        for load in _agents_work(live, token).values():
            load(seconds=10)
        print(_memory_after_use(live, client := live.client(token)))
        runs = [line for name in ("retail", "files") for line in (_RUNS / f"{name}.jsonl").read_bytes().splitlines()]
        for run in runs:
            client.post("/api/v1/runs", content=run).raise_for_status()
        wait_for(lambda: client.get("/health").json()["backlog"]["jobs"] == 0, 300)
        print(f"After learning from {len(runs)} public runs, {memory_of(live)}")


def _memory_after_use(live: Live, client: httpx.Client) -> str:
    return f"{use_everything(live, client)}. Then {memory_of(live)}"


def _work(live: Live, token: str, size: int) -> dict[str, Callable[[], float]]:
    client, admin, chance = live.client(token), logged_in(live), random.Random(0)
    paths = [f"/api/v1/procedures/task-{number}" for number in chance.sample(range(size), 300)]
    requests = [{"request": words(chance, 10)} for _ in range(100)]

    def match(request: dict[str, str]) -> httpx.Response:
        return client.post("/api/v1/match", json=request)

    def unchanged() -> float:
        known = {"If-None-Match": client.get("/api/v1/index").headers["ETag"]}
        return milliseconds(lambda path: client.get(path, headers=known), ["/api/v1/index"] * 300, 304)

    def after_publishing(request: dict[str, str]) -> float:
        address = f"/api/v1/library/{chance.randint(1, size)}"
        change = {"revision": client.get(address).json()["revision"], "draft": {"trigger": words(chance, 12)}}
        revision = client.patch(address, json=change).json()["revision"]
        client.post(f"{address}/publish", json={"revision": revision}).raise_for_status()
        return milliseconds(match, [request])

    return {
        "fetch": lambda: milliseconds(client.get, paths),
        "304": unchanged,
        "match": lambda: milliseconds(match, requests),
        "match after a publish": lambda: median(map(after_publishing, requests[:3])),
        "admin list": lambda: milliseconds(admin.get, [ADMIN_LIST] * 3),
        "admin list by uses": lambda: milliseconds(admin.get, [f"{ADMIN_LIST}?o=-5"] * 3),
        "admin search": lambda: milliseconds(admin.get, [f"{ADMIN_LIST}?q=task-7"] * 3),
    }


def growth(sizes: list[int]) -> None:
    with ExitStack() as running:
        servers = {size: running.enter_context(ours(size)) for size in sizes}
        for size, (live, token) in servers.items():
            match = partial(live.client(token).post, "/api/v1/match", timeout=600)
            first = milliseconds(lambda request: match(json=request), [{"request": "cancel"}])  # noqa: B023
            print(f"{size:,} procedures: a process's first match takes {first:.0f} ms")
        work = {size: _work(*server, size) for size, server in servers.items()}
        found = alternate({f"{name} {size}": work[size][name] for name in work[sizes[0]] for size in sizes}, 3)
        for name in work[sizes[0]]:
            times = [found[f"{name} {size}"] for size in sizes]
            print(f"{name:22}" + "".join(f"{each:9.2f} ms ({each / times[0]:.2f})" for each in times))
        for size, (live, token) in servers.items():
            print(f"{size:,} procedures: {_memory_after_use(live, live.client(token))}")


def during_a_trial() -> None:
    """A third of one server's procedures have a canary, a third a holdout, and a third no trial."""
    with ours(150) as (live, token):
        client, paths = live.client(token), {"no trial": [], "canary": [], "holdout": []}
        for pk in range(1, 151):
            kind, address = list(paths)[pk % 3], f"/api/v1/library/{pk}"
            entry = client.patch(address, json={"revision": 1, "draft": {"overview": "Newer."}}).json()
            paths[kind].append(f"/api/v1/procedures/{entry['name']}/invoke")
            if kind != "no trial":  # The load has one run id, which half of the trials put in their trial arm.
                client.post(f"{address}/trial", json={"kind": kind, "share": 0.5, "revision": 2}).raise_for_status()
        load = partial(rate, live.url, token=token, body='{"run_id": "run-1"}', seconds=3)
        found = alternate({kind: partial(load, each) for kind, each in paths.items()}, rounds=7)
    for kind, (per_second, _) in found.items():
        print(f"{kind:10}{per_second:6.0f} invokes a second: {per_second / found['no trial'].per_second:.2f}")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["rates", *program] if len(program) < 2:
            rates(*program)
        case ["against", commit]:
            against(commit)
        case ["growth", *sizes]:
            growth(list(map(int, sizes)) or [1_000, 10_000, 100_000])
        case ["memory"]:
            memory()
        case ["trial"]:
            during_a_trial()
        case _:
            sys.exit(__doc__)

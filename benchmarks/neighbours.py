"""What slow work does to the requests beside it. The runs and procedures are made up.

uv run python -m benchmarks.neighbours
"""

import json
import random
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count
from typing import Any

import httpx

from benchmarks.seeding import document, words
from benchmarks.servers import ours
from tests.live import Live

_REPORT_BYTES = 3 * 10**6
_RESULTS: dict[str, Callable[[random.Random], Any]] = {
    "prose": lambda chance: words(chance, 500),
    "records": lambda chance: json.dumps([{"id": chance.getrandbits(30), "name": words(chance, 2)} for _ in range(70)]),
    "settings": lambda chance: "\n".join(f"{words(chance, 1)}_token={chance.getrandbits(96):x}" for _ in range(80)),
}


def _report(contents: str, number: int) -> bytes:
    chance, calls, size = random.Random(number), [], 0
    while size < _REPORT_BYTES:
        calls.append({"tool": f"read_{len(calls) % 5}", "result": _RESULTS[contents](chance)})
        size += len(json.dumps(calls[-1]))
    return json.dumps({"id": f"{contents}-{number}", "request": "Read it all", "tool_calls": calls}).encode()


def _beside(slow: list[Callable[[], httpx.Response]], **others: Callable[[], httpx.Response]) -> None:
    """Repeats each of `others` for as long as the slow requests take."""

    def repeat(ask: Callable[[], httpx.Response]) -> list[tuple[float, int]]:
        found = []
        while not all(each.done() for each in running):
            asked = time.perf_counter()
            status = ask().status_code
            found.append((time.perf_counter() - asked, status))
            time.sleep(0.01)
        return found

    with ThreadPoolExecutor(len(slow) + len(others)) as threads:
        began, running = time.perf_counter(), [threads.submit(each) for each in slow]
        repeats = {name: threads.submit(repeat, ask) for name, ask in others.items()}
        for each in running:
            each.result().raise_for_status()
        seconds = time.perf_counter() - began
    print(f"{seconds:.1f} s")
    for name, found in repeats.items():
        longest, statuses = max(found.result())[0], dict(Counter(status for _, status in found.result()))
        print(f"    {name}: the longest took {longest * 1000:,.0f} ms, {longest / seconds:.3f} of that. {statuses}")


def _measure(live: Live, token: str) -> None:
    live.run("team", "create", "other")
    client, other, ids = live.client(token), live.client(live.token("other", "report,curate")), count()
    client.timeout = other.timeout = httpx.Timeout(600)
    calls = [{"tool": tool, "result": "ok"} for tool in ("get_order", "cancel_order")]
    small = {
        "fetch": partial(client.get, "/api/v1/procedures/task-1"),
        "another team's report": lambda: other.post(
            "/api/v1/runs", json={"id": str(next(ids)), "success": True, "request": "Cancel it", "tool_calls": calls}
        ),
    }
    for ask in small.values():
        ask().raise_for_status()
    for contents in _RESULTS:
        print(f"  Four reports of 3 MB, of {contents}: ", end="")
        _beside([partial(client.post, "/api/v1/runs", content=_report(contents, n)) for n in range(4)], **small)
    files = [{"path": f"task-{n}.proc", "content": json.dumps(document(n))} for n in range(1_000, 3_000)]
    small["another team's draft"] = lambda: other.post("/api/v1/library", json={"draft": document(next(ids))})
    print("  An import that publishes 2,000 files: ", end="")
    _beside([partial(client.post, "/api/v1/import", json={"files": files, "publish": True})], **small)


if __name__ == "__main__":
    with ours(500) as server:
        _measure(*server)

"""Load on loopback, and timing."""

import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from statistics import median
from typing import Any, NamedTuple

import httpx

_SCRIPT = """
local paths, at = {%s}, 0
request = function() at = at %% #paths + 1; return wrk.format(%s, paths[at], nil, %s) end
done = function(summary, latency)
  local e = summary.errors
  io.write(string.format("\\n%%f %%f %%d", summary.requests / summary.duration * 1e6, latency:percentile(99) / 1e3,
    e.connect + e.read + e.write + e.status + e.timeout))
end
"""


class Rate(NamedTuple):
    per_second: float
    p99_ms: float


def rate(
    url: str,
    paths: list[str],
    *,
    token: str = "",
    body: str = "",
    seconds: int = 5,
    connections: int = 8,
    project: str = "",
) -> Rate:
    """With wrk, whose connections take the paths in turn."""
    assert url.startswith("http://127.0.0.1:")
    method, content = ('"POST"', json.dumps(body)) if body else ('"GET"', "nil")
    with tempfile.NamedTemporaryFile("w", suffix=".lua") as script:
        script.write(_SCRIPT % (",".join(map(json.dumps, paths)), method, content))
        script.flush()
        headers = ["-H", f"Authorization: Bearer {token}"] if token else []
        headers += ["-H", f"X-Proclib-Project: {project}"] if project else []
        command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "-s", script.name, *headers, url]
        per_second, p99, errors = subprocess.check_output(command, text=True).splitlines()[-1].split()
    assert errors == "0", f"{errors} requests to {paths[0]} failed"
    return Rate(float(per_second), float(p99))


def milliseconds(ask: Callable[[Any], httpx.Response], subjects: Iterable[Any], status: int = 200) -> float:
    """The median time of one request at a time."""
    times = []
    for subject in subjects:
        began = time.perf_counter()
        response = ask(subject)
        times.append(time.perf_counter() - began)
        assert response.status_code == status, response.text[:500]
    return median(times) * 1000


def alternate(work: dict[str, Callable[[], Any]], rounds: int = 5) -> dict[str, Any]:
    """The median of each over alternating rounds, after one round to warm up."""
    results = [{name: measure() for name, measure in work.items()} for _ in range(rounds + 1)][1:]
    columns = {name: [each[name] for each in results] for name in work}
    return {
        name: Rate(*map(median, zip(*column, strict=True))) if isinstance(column[0], Rate) else median(column)
        for name, column in columns.items()
    }


def with_range(values: list[float], digits: int = 2) -> str:
    return f"{median(values):,.{digits}f} ({min(values):,.{digits}f} to {max(values):,.{digits}f})"

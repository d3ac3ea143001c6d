"""What agents' routes lose through DRF's dispatch, by the CPU time of a request in one process.

uv run python -m benchmarks.dispatch
"""

import time
from functools import partial
from io import BytesIO
from statistics import median

from benchmarks import scratch  # noqa: F401

# isort: split
from benchmarks.load import with_range
from benchmarks.seeding import seed
from orgchart.actor import operator
from orgchart.teams import create_team
from orgchart.tokens import create_token
from procedures_app.api.rest import agents
from procedures_app.api.rest.endpoint import DirectEndpoint, Endpoint
from proclib.wsgi import application

_REQUESTS = {
    agents.ProcedureView: ("procedures/task-1", b""),
    agents.InvokeView: ("procedures/task-1/invoke", b"{}"),
    agents.IndexView: ("index", b""),
    agents.MatchView: ("match", b'{"request": "babak dobik"}'),
}


def _microseconds(token: str, view: type, base: type, count: int = 100) -> float:
    view.__bases__ = (base,)
    (path, body), statuses = _REQUESTS[view], []
    environ = {"REQUEST_METHOD": "POST" if body else "GET", "PATH_INFO": f"/api/v1/{path}", "HTTP_HOST": "localhost"}
    environ |= {"HTTP_AUTHORIZATION": f"Bearer {token}", "HTTP_X_PROCLIB_PROJECT": "shop"}
    environ |= {"CONTENT_LENGTH": str(len(body)), "wsgi.url_scheme": "http"}
    began = time.thread_time()
    for _ in range(count):
        application(environ | {"wsgi.input": BytesIO(body)}, lambda status, _: statuses.append(status))
    assert set(statuses) == {"200 OK"}, statuses[0]
    return (time.thread_time() - began) / count * 1e6


if __name__ == "__main__":
    team = create_team("bench")
    seed(30)
    _, text = create_token(operator(team), ["use"], person="manager@example.com")
    for each, (route, _) in _REQUESTS.items():
        measure = partial(_microseconds, text, each)
        if not issubclass(each, DirectEndpoint):
            print(f"{route:26}{with_range([measure(Endpoint) for _ in range(6)][1:], 0)} µs through DRF")
            continue
        rounds = [(measure(DirectEndpoint), measure(Endpoint)) for _ in range(16)][1:]
        added, kept = median(drf - direct for direct, drf in rounds), [direct / drf for direct, drf in rounds]
        print(f"{route:26}DRF adds {added:.0f} µs, which leaves {with_range(kept)} of the rate")

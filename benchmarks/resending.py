"""What it costs to send real sessions again, as the hooks do: with one more turn, and then unchanged.

uv run python benchmarks/resending.py [SESSIONS]
"""

import json
import sys
import time
from collections import Counter
from pathlib import Path

import scratch  # isort: split

import httpx

from orgchart.actor import operator
from orgchart.teams import create_team
from orgchart.tokens import create_token
from procedures_app.core.transcripts.sessions.claude_prompts import is_prompt
from procedures_app.tasks import run_due_jobs
from proclib.client import Client
from proclib.client.commands.report import send_session
from proclib.wsgi import application

spent: Counter[str] = Counter()


class Server(httpx.WSGITransport):
    def handle_request(self, request: httpx.Request) -> httpx.Response:
        began = time.process_time()
        response = super().handle_request(request)
        spent.update(server=time.process_time() - began, megabytes=len(request.content) / 1e6)
        return response


def cost_of_sending(client: Client, lines: list[bytes]) -> dict[str, float]:
    file = Path(scratch.HOME.name, "session.jsonl")
    file.write_bytes(b"".join(lines))
    spent.clear()
    began = time.process_time()
    send_session(client, file, {})
    sent = time.process_time()
    run_due_jobs()
    return {"hook": sent - began - spent["server"], **spent, "worker": time.process_time() - sent}


def main(count: int) -> None:
    client = Client("http://localhost", create_token(operator(create_team("acme")), ["report"])[1])
    client._http._transport, client._http._mounts = Server(application), {}
    sessions = [file.read_bytes().splitlines(keepends=True) for file in sorted(scratch.DATA.glob("sessions/*.jsonl"))]
    cost_of_sending(client, sessions.pop())  # Loads what the first run loads.
    totals: dict[str, Counter[str]] = {name: Counter() for name in ("First", "One more turn", "Unchanged")}
    new = 0
    for lines in sessions[:count]:
        prompts = [at for at, line in enumerate(lines) if is_prompt(json.loads(line))]
        if len(prompts) > 1:
            new += sum(map(len, lines[prompts[-1] :]))
            for total, part in zip(totals.values(), (lines[: prompts[-1]], lines, lines), strict=True):
                total.update(cost_of_sending(client, part))
    print(f"The last turns are {new / 1e6:.2f} MB. Seconds are of CPU.")
    for name, total in totals.items():
        seconds = ", ".join(f"{part} {total[part]:.2f} s" for part in ("hook", "server", "worker"))
        print(f"{name}: {total['megabytes']:.1f} MB sent, {seconds}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 23)

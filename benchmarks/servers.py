"""The servers that benchmarks put load on, and their memory. Each has one web worker, on a free loopback port."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx
import psutil

from benchmarks import seeding
from benchmarks.earlier import ROOT
from benchmarks.seeding import document
from tests.live import Live, free_port, wait_for

ADMIN_LIST = "/admin/procedures_app/procedure/"
_QUIET: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


@contextmanager
def ours(size: int, source: Path = ROOT, **environment: str) -> Iterator[tuple[Live, str]]:
    """With made-up procedures, and the token of a manager, who sees every scope that is used."""
    environment |= {"DATABASE_URL": "", "CELERY_BROKER_URL": "", "PYTHONPATH": str(source)}
    environment["PYTHONDONTWRITEBYTECODE"] = ""  # Compiling at each start would add to the memory.
    with tempfile.TemporaryDirectory() as folder, Live(folder, migrated=source == ROOT, **environment) as live:
        live.run("team", "create", "bench")
        subprocess.run([sys.executable, "-P", seeding.__file__, str(size)], env=live.env, check=True)
        yield live.serve(), live.token("bench", "use,report,curate", "--person", "manager@example.com")


def logged_in(live: Live) -> httpx.Client:
    admin = live.client()
    admin.timeout = httpx.Timeout(600)
    form = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', admin.get("/admin/login/").text)
    login = {"username": live.printed("Login"), "password": live.printed("Password"), "csrfmiddlewaretoken": form[1]}
    admin.post("/admin/login/", data=login)
    return admin


def publish(client: httpx.Client, name: str, **place: str) -> None:
    created = client.post("/api/v1/library", json={"draft": document(0) | {"name": name}, **place}).raise_for_status()
    client.post(f"/api/v1/library/{created.json()['id']}/publish", json={"revision": 1}).raise_for_status()


def use_everything(live: Live, client: httpx.Client) -> str:
    """Have the server load all that it loads on first use."""
    calls = [{"tool": tool, "result": "ok"} for tool in ("get_order", "cancel_order")]
    client.post("/api/v1/runs", json={"id": "r", "success": True, "request": "Cancel it", "tool_calls": calls})
    began = time.monotonic()
    wait_for(lambda: client.get("/api/v1/runs/r").json()["status"] != "pending", 1_800)
    status, waited = client.get("/api/v1/runs/r").json()["status"], time.monotonic() - began
    client.post("/api/v1/match", json={"request": "cancel"}).raise_for_status()
    client.post("/graphql", json={"query": "{ index { prompt } }"}).raise_for_status()
    ping, accept = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}, "application/json, text/event-stream"
    client.post("/mcp", json=ping, headers={"Accept": accept}).raise_for_status()
    publish(client, "new")
    logged_in(live).get(ADMIN_LIST).raise_for_status()
    return f"a run was {status} after {waited:.0f} s"


def megabytes(live: Live, kind: str = "pss") -> list[float]:
    return [
        getattr(each.memory_full_info(), kind) / 1e6 for each in [psutil.Process(live.process.pid), *live.children()]
    ]


def memory_of(live: Live) -> str:
    pss, rss = megabytes(live), sum(megabytes(live, "rss"))
    return f"{len(pss)} processes took {sum(pss):.0f} MB (PSS), {rss:.0f} MB (RSS, which counts shared pages in each)"


@contextmanager
def empty_view() -> Iterator[httpx.Client]:
    """With no middleware, on granian with four threads."""
    port, env = free_port(), {**os.environ, "DJANGO_SETTINGS_MODULE": "benchmarks.empty_view"}
    command = [sys.executable, "-m", "granian", "--interface", "wsgi", "--blocking-threads", "4", "--port", str(port)]
    with _running([*command, "--factory", "django.core.wsgi:get_wsgi_application"], port, env=env, cwd=ROOT) as client:
        yield client


@contextmanager
def mlflow(program: str) -> Iterator[httpx.Client]:
    """With 500 prompts and 500 skills."""
    port = free_port()
    env = {**os.environ, "MLFLOW_DISABLE_TELEMETRY": "true", "DO_NOT_TRACK": "true"}
    env |= {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", "PATH": f"{Path(program).parent}:{env['PATH']}"}
    command = [program, "server", "--port", str(port), "--workers", "1", "--backend-store-uri", "sqlite:///mlflow.db"]
    with tempfile.TemporaryDirectory() as folder, _running(command, port, env=env, cwd=folder) as client:
        for draft in map(document, range(500)):
            _register(client, draft)
        yield client


@contextmanager
def _running(command: list[str], port: int, **options: Any) -> Iterator[httpx.Client]:
    server = subprocess.Popen(command, start_new_session=True, **_QUIET, **options)
    try:
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as client:
            wait_for(lambda: _answers(client), 180)
            yield client
    finally:
        os.killpg(server.pid, signal.SIGTERM)
        server.wait()


def _answers(client: httpx.Client) -> bool:
    with suppress(httpx.TransportError):
        return client.get("/health").is_success
    return False


def _register(client: httpx.Client, draft: dict[str, Any]) -> None:
    name, tags = draft["name"], [{"key": "mlflow.prompt.is_prompt", "value": "true"}]
    text = {"key": "mlflow.prompt.text", "value": json.dumps(draft)}
    for path, body in [
        ("2.0/mlflow/registered-models/create", {"tags": tags}),
        ("2.0/mlflow/model-versions/create", {"source": "prompt-template", "tags": [*tags, text]}),
        ("2.0/mlflow/registered-models/alias", {"alias": "production", "version": "1"}),
        ("3.0/mlflow/skills", {"description": draft["trigger"]}),
    ]:
        client.post(f"/api/{path}", json={"name": name, **body}).raise_for_status()

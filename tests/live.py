"""A real `proclib serve` on a free loopback port, with a home of its own.

    with Live(tmp_path) as live:
        live.run("team", "create", "acme")
        live.serve()
        live.client(live.token("acme", "use")).get("/api/v1/index")

With DATABASE_URL and CELERY_BROKER_URL set, it has a fresh PostgreSQL database and its own Redis queue there.
Other keywords are environment variables: `Live(tmp_path, DATABASE_URL="")` is on SQLite whatever the suite is on.
Its database is a copy of one that was migrated once. With `migrated=False`, an embedded set-up has no home yet.
"""

import atexit
import hashlib
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
import uuid
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import httpx
import psutil
from filelock import FileLock

from tests.needs import ROOT

PROCLIB = [sys.executable, "-P", "-m", "proclib"]
_at_exit = ExitStack()
atexit.register(_at_exit.close)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(check, seconds=60, what=None):
    """The first true value of `check()`."""
    deadline = time.monotonic() + seconds
    while not (value := check()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what() if what else check}"
        time.sleep(0.1)
    return value


def running(processes):
    def is_running(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return [process for process in processes if is_running(process)]


class Live:
    def __init__(self, folder, *, migrated=True, **environment):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.home = self.folder / "home"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.process = None
        self._log = self.folder / "output.log"
        self._cleanup = ExitStack()
        name = f"proclib_live_{uuid.uuid4().hex}"
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("PROCLIB_", "DJANGO_"))}
        inherited |= {"PROCLIB_EMBEDDING_MODEL": "none", "PROCLIB_CLIENT_HOME": str(self.folder / "client")}
        self.env = {**inherited, "PROCLIB_HOME": str(self.home), "PROCLIB_QUEUE": name, **environment}
        if "CELERY_BROKER_URL" not in environment and self.env.get("CELERY_BROKER_URL"):
            self._cleanup.callback(_drop_queue, self.env["CELERY_BROKER_URL"], name)
        if "DATABASE_URL" not in environment and (server := self.env.get("DATABASE_URL")):
            self.env["DATABASE_URL"] = _new_database(server, name, postgres_template(server), self._cleanup)
        elif migrated and not self.env.get("DATABASE_URL"):
            self.home.mkdir(mode=0o700, exist_ok=True)
            shutil.copy(sqlite_template(), self.home / "library.sqlite3")

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._cleanup.close()

    def run(self, *arguments, check=True, **environment):
        """A finished command, with `stdout`, `stderr` and `returncode`."""
        command, env = [*PROCLIB, *map(str, arguments)], {**self.env, **environment}
        result = subprocess.run(command, env=env, cwd=self.folder, capture_output=True, text=True, timeout=600)
        assert not check or result.returncode == 0, result.stderr
        return result

    def start(self, *arguments):
        """A running `serve` or `worker`, once it has said so. It is ended with this object."""
        greetings = self.output.count("Ctrl-C")
        with self._log.open("ab") as log:
            command = [*PROCLIB, *map(str, arguments)]
            process = subprocess.Popen(command, env=self.env, cwd=self.folder, stdout=log, stderr=log)
        self._cleanup.callback(self.stop, process)
        wait_for(lambda: self.output.count("Ctrl-C") > greetings or process.poll() is not None, 120, self._tail)
        assert process.poll() is None, self.output
        return process

    def serve(self, *arguments):
        self.process = self.start("serve", "--port", self.port, *arguments)
        return self

    def stop(self, process=None, how=signal.SIGTERM):
        """End the server, or another process from `start`, and check that nothing is left of it."""
        process = process or self.process
        if process.poll() is not None:
            return
        family = [psutil.Process(process.pid), *self.children(process=process)]
        process.send_signal(how)
        try:
            wait_for(lambda: not running(family), 30, lambda: f"{running(family)} to end")
        finally:
            for left in running(family):
                left.kill()
            process.wait()

    def children(self, kind="", process=None):
        """The processes under the server. `kind` is "web" (granian's parent comes first) or "celery_worker"."""
        found = []
        for child in psutil.Process((process or self.process).pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if not kind or f"proclib.processes.{kind}" in child.cmdline():
                    found.append(child)
        return found

    def web_processes(self):
        return self.children("web")[0].children()

    def second_processes(self):
        return [second for web in self.web_processes() for second in web.children()]

    @property
    def output(self):
        """All that the started processes have printed or logged."""
        return self._log.read_text() if self._log.exists() else ""

    def printed(self, label):
        """The last "Login", "Password" or "Token" that `serve` printed."""
        return re.findall(rf"^{label}: +(\S+)$", self.output, re.MULTILINE)[-1]

    def token(self, team, can="use,report", *options):
        return self.run("token", "create", "--team", team, "--can", can, *options).stdout.strip()

    def client(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        client = httpx.Client(base_url=self.url, headers=headers, timeout=30, trust_env=False)
        self._cleanup.callback(client.close)
        return client

    def _tail(self):
        return f"the process to start:\n{self.output[-3000:]}"


@cache
def sqlite_template():
    """An empty, migrated database. It is kept between runs, until something that shapes it changes."""
    sources = sorted([*ROOT.glob("*/migrations/*.py"), *ROOT.glob("*/apps.py"), ROOT / "orgchart/append_only.py"])
    inputs = [*map(Path.read_text, sources), version("django"), version("django-axes")]
    path = ROOT / ".pytest_cache/databases" / hashlib.sha256(repr(inputs).encode()).hexdigest()
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            with TemporaryDirectory(dir=path.parent) as folder, Live(folder, migrated=False, DATABASE_URL="") as live:
                live.run("migrate", "--skip-checks")
                (live.home / "library.sqlite3").rename(path)
    return path


@cache
def postgres_template(server):
    name = f"proclib_template_{uuid.uuid4().hex}"
    url = _new_database(server, name, "DEFAULT", _at_exit)
    with TemporaryDirectory() as folder, Live(folder, DATABASE_URL=url) as live:
        live.run("migrate", "--skip-checks")
    return name


@contextmanager
def copy_of_database(url):
    """The URL of a copy of a PostgreSQL database that nothing is connected to."""
    with ExitStack() as cleanup:
        name = f"proclib_copy_{uuid.uuid4().hex}"
        yield _new_database(os.environ["DATABASE_URL"], name, urlsplit(url).path.lstrip("/"), cleanup)


def _new_database(server, name, template, cleanup):
    _on_postgres(server, f"CREATE DATABASE {name} TEMPLATE {template}")
    cleanup.callback(_on_postgres, server, f"DROP DATABASE {name} WITH (FORCE)")
    return urlsplit(server)._replace(path=f"/{name}").geturl()


def _on_postgres(url, statement):
    import psycopg

    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(statement)


def _drop_queue(url, name):
    import redis

    with redis.Redis.from_url(url) as server:
        for queue in name, f"{name}.waiting":
            server.delete(queue, f"_kombu.binding.{queue}")

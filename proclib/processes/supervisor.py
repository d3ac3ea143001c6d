"""Starts the web server and the worker, starts them again when they die, and ends them when it is told to stop."""

import json
import logging
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection, HTTPException
from tempfile import TemporaryDirectory
from typing import NoReturn

from proclib import logs
from proclib.processes import RUN_MODULE
from proclib.processes.parent_watch import GRACE_SECONDS

_PLAN = "_PROCLIB_PLAN"  # Not an argument, which anyone on the machine could read: the greeting may hold a token.
_STEADY_SECONDS = 10
_LONGEST_PAUSE = 5
_log = logging.getLogger("proclib.supervisor")


def become_supervisor(*, web: tuple[str, int, int] | None, worker: bool, greeting: str) -> NoReturn:
    """Replace this process, keeping its id, with one that has not loaded Django and so needs little memory.

    `web` is the address, the port and the count of processes. The greeting is printed once the web server answers.
    """
    sys.stdout.flush()
    sys.stderr.flush()
    plan = json.dumps({"web": web, "worker": worker, "greeting": greeting})
    os.execve(sys.executable, [*RUN_MODULE, __name__], {**os.environ, _PLAN: plan})


class _Child:
    def __init__(self, name: str, module: str, *arguments: object) -> None:
        self._name = name
        self._command = [*RUN_MODULE, f"proclib.processes.{module}", *map(str, (os.getpid(), *arguments))]
        self._pause = 0.0
        self._restart_at: float | None = None
        self._start()

    def _start(self) -> None:
        # In a session of its own, Ctrl-C reaches only the supervisor, and whatever the child started can be found.
        self.process = subprocess.Popen(self._command, stdin=subprocess.DEVNULL, start_new_session=True)
        self._started, self._restart_at = time.monotonic(), None

    def keep_alive(self) -> None:
        now = time.monotonic()
        if self._restart_at is not None:
            if now >= self._restart_at:
                self._start()
        elif self.process.poll() is not None:
            self._kill_its_group()
            self._pause = 0 if now - self._started > _STEADY_SECONDS else min(self._pause + 0.5, _LONGEST_PAUSE)
            self._restart_at = now + self._pause
            _log.warning("The %s stopped (%s). Starting it again.", self._name, self.process.returncode)

    def end_by(self, deadline: float) -> None:
        if self._restart_at is None:
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(deadline - time.monotonic())
            self._kill_its_group()
            self.process.wait()

    def _kill_its_group(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)


def _answers(address: str, port: int) -> bool:
    address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    with suppress(OSError, HTTPException), closing(HTTPConnection(address, port, timeout=4)) as connection:
        connection.request("GET", "/health")
        connection.getresponse().read()
        return True
    return False


def _supervise(web: tuple[str, int, int] | None, worker: bool, greeting: str) -> None:
    stops: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # Ignored under nohup.
            signal.signal(number, lambda received, _: stops.append(received))
    children = [_Child("web server", "web", *web)] if web else []
    children += [_Child("worker", "celery_worker")] if worker else []
    try:
        while web and not stops and not _answers(*web[:2]):
            if children[0].process.poll() is not None:
                sys.exit("The web server could not start.")
            time.sleep(0.05)
        if not stops:
            logs.announce(greeting)
        while not stops:
            for child in children:
                child.keep_alive()
            time.sleep(0.1)
    finally:
        for child in children:
            child.process.terminate()
        deadline = time.monotonic() + GRACE_SECONDS
        for child in children:
            child.end_by(deadline)


def _main() -> None:
    logging.basicConfig()
    logging.root.handlers[0].setFormatter(logs.formatter())
    logging.raiseExceptions = False  # Standard error may be closed.
    os.environ.setdefault("MALLOC_ARENA_MAX", "1")  # Otherwise glibc keeps freed memory for each of a child's threads.
    with ExitStack() as stack:
        if os.environ.get("PROCLIB_METRICS_TOKEN"):  # Web processes share their counts through files.
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = stack.enter_context(TemporaryDirectory(prefix="proclib-metrics-"))
        _supervise(**json.loads(os.environ.pop(_PLAN)))


if __name__ == "__main__":
    _main()

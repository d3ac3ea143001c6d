"""The web server. Its arguments are the supervisor's process id, the address, the port and the count of processes."""

import gc
import os
import sys
from functools import partial
from typing import Any

from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels

from proclib.processes import parent_watch

# Threads are started as they are needed. Most only wait for the second process, and the rest are kept for agents.
_THREADS = 256
_MOST_OFFLOADED = 200
_LOG_TO_STDERR = {
    "formatters": {"line": {"()": "proclib.logs.formatter"}},
    "handlers": {name: {"class": "logging.StreamHandler", "formatter": "line"} for name in ("console", "access")},
}


def _load(parent: int) -> Any:
    from proclib.application import load_django, with_limits_and_metrics

    django = load_django()
    from procedures_app.monitoring import health
    from proclib.processes.agent_reads import AgentReads
    from proclib.processes.offloading import Offloader

    gc.freeze()  # Or the collector would write to every object, and the two processes would stop sharing memory.
    offloader = Offloader(django, _MOST_OFFLOADED)
    health.watch_second_process(offloader.is_up)
    parent_watch.end_with(parent)
    return with_limits_and_metrics(AgentReads(django, offloader))


def _main(supervisor: int, address: str, port: int, workers: int) -> None:
    parent_watch.end_with(supervisor)
    Granian(
        "proclib.wsgi:application",
        address=address,
        port=port,
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        workers=workers,
        blocking_threads=_THREADS,
        respawn_failed_workers=True,
        workers_kill_timeout=parent_watch.GRACE_SECONDS - 1,
        log_level=LogLevels.error,
        log_dictconfig=_LOG_TO_STDERR,
    ).serve(target_loader=partial(_load, os.getpid()), wrap_loader=False)


if __name__ == "__main__":
    _main(int(sys.argv[1]), sys.argv[2], int(sys.argv[3]), int(sys.argv[4]))

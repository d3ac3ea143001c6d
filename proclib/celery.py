"""The Celery app. Only the worker imports it: web processes never touch the broker.

A worker reads two queues. It does the main queue's jobs one at a time. Jobs that wait on a model or on a webhook's
receiver have Celery's pool of threads, in the same process, since another would take over 100 MB.
"""

import faulthandler
import os
import signal
import threading
from typing import Any

from celery import Celery, signals
from celery.worker import WorkController
from django.conf import settings
from django.db import connection

from proclib.processes import broker

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "proclib.settings")

_MOST_THREADS = 64  # They start as they are needed. `Service.at_once` is what limits the jobs that wait.
_is_working = threading.Event()  # On a job of the main queue.

if settings.PROCLIB_BROKER_URL:  # Celery prefers this variable to its settings, which ask for the certificate check.
    os.environ["CELERY_BROKER_URL"] = broker.celery_settings()["broker_url"]
_SETTINGS = {
    **broker.celery_settings(),
    "task_default_queue": settings.PROCLIB_QUEUE,
    "task_ignore_result": True,
    "worker_enable_remote_control": False,
    "worker_cancel_long_running_tasks_on_connection_loss": True,
    "broker_connection_retry_on_startup": True,
    "broker_connection_max_retries": None,
}
app = Celery("proclib", include=["procedures_app.tasks"])
# No forking: a child that inherits the dispatcher's SQLite connection believes that it holds its locks.
app.conf.update(_SETTINGS, worker_pool="solo", worker_concurrency=1)


@signals.setup_logging.connect
def _keep_djangos_logging(**_: Any) -> None:
    """Do nothing. Celery replaces Django's logging unless something listens to this signal."""


@signals.worker_init.connect
def _start_threads(sender: WorkController, **_: Any) -> None:
    from proclib.processes.dispatcher import Dispatcher

    if sender.app is app:
        threading.Thread(target=Dispatcher(app).run, name="dispatcher", daemon=True).start()
        threading.Thread(target=_read_the_waiting_queue, args=[_waiting_worker()], name="waiting", daemon=True).start()


def _waiting_worker() -> WorkController:
    waiting = Celery("proclib", set_as_current=False, fixups=[])  # An app has one choice of queues.
    waiting.conf.update(_SETTINGS, worker_pool="threads", worker_concurrency=_MOST_THREADS)
    alone: dict[str, Any] = {"without_gossip": True, "without_mingle": True, "without_heartbeat": True}
    # A process has one event loop, which is the main queue's.
    return WorkController(waiting, queues=[broker.waiting_queue()], use_eventloop=False, **alone)


def _read_the_waiting_queue(worker: WorkController) -> None:
    worker.start()
    os.kill(os.getpid(), signal.SIGTERM)  # Never go on without this queue. The supervisor starts a new worker.


@signals.task_prerun.connect
def _before_a_job(**_: Any) -> None:
    if threading.current_thread() is threading.main_thread():  # A job that waits has its own time-out.
        _is_working.set()
        # Ends the process even when the job is stuck in C code, and logs where it was.
        faulthandler.dump_traceback_later(settings.PROCLIB_JOB_LEASE_SECONDS * 0.9, exit=True)


@signals.task_postrun.connect
def _after_a_job(**_: Any) -> None:
    if threading.current_thread() is threading.main_thread():
        faulthandler.cancel_dump_traceback_later()
        _is_working.clear()
    else:
        connection.close()  # Its thread may now be idle for days.


@signals.worker_shutting_down.connect
@signals.worker_shutdown.connect
def _leave_at_once_unless_working(**_: Any) -> None:
    # Celery takes seconds to hand its messages back, and would wait for a model. Jobs are sent again from their rows.
    if not _is_working.is_set():
        os._exit(0)

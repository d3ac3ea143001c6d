"""The Celery app. Only the worker imports it: web processes never touch the broker."""

import faulthandler
import os
import threading
from typing import Any

from celery import Celery, Task, signals
from celery.worker import state
from django.conf import settings

from proclib.processes import broker

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "proclib.settings")

if settings.PROCLIB_BROKER_URL:  # Celery prefers this variable to its settings, which ask for the certificate check.
    os.environ["CELERY_BROKER_URL"] = broker.celery_settings()["broker_url"]
app = Celery("proclib", include=["procedures_app.tasks"])
app.conf.update(
    **broker.celery_settings(),
    task_default_queue=settings.PROCLIB_QUEUE,
    task_ignore_result=True,
    # No forking: a child that inherits the dispatcher's SQLite connection believes that it holds its locks.
    worker_pool="solo",
    worker_concurrency=1,
    worker_enable_remote_control=False,
    worker_cancel_long_running_tasks_on_connection_loss=True,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
)


@signals.setup_logging.connect
def _keep_djangos_logging(**_: Any) -> None:
    """Do nothing. Celery replaces Django's logging unless something listens to this signal."""


@signals.worker_init.connect
def _start_dispatching(**_: Any) -> None:
    if settings.PROCLIB_QUEUE not in app.amqp.queues.consume_from:
        return
    from proclib.processes import deliveries
    from proclib.processes.dispatcher import Dispatcher

    threading.Thread(target=Dispatcher(app).run, name="dispatcher", daemon=True).start()
    threading.Thread(target=deliveries.keep_running, name="deliveries", daemon=True).start()


@signals.task_prerun.connect
def _start_job_timeout(task: "Task[Any, Any]", **_: Any) -> None:
    if not _is_quick(task.name):
        return
    # Ends the process before another worker may claim the job, even when it is stuck in C code, and logs where it was.
    faulthandler.dump_traceback_later(settings.PROCLIB_JOB_LEASE_SECONDS * 0.9, exit=True)


@signals.task_postrun.connect
def _cancel_job_timeout(**_: Any) -> None:
    faulthandler.cancel_dump_traceback_later()


@signals.worker_shutting_down.connect
def _leave_at_once_if_idle(**_: Any) -> None:
    # Celery takes seconds to hand its messages back. Ours are sent again from their job rows anyway.
    if not any(_is_quick(request.name) for request in state.active_requests):
        os._exit(0)


def _is_quick(task_name: str) -> bool:
    """A job that waits on the model has its own time-out, renews its lease, and is not worth waiting for at a stop."""
    from procedures_app.tasks import RUN_MODEL_JOB

    return task_name != RUN_MODEL_JOB

"""The worker's thread that sends due jobs to Celery, writes the heartbeat and queues periodic upkeep."""

import logging
import time
from collections.abc import Callable

from celery import Celery
from django.conf import settings
from django.db import connection

from procedures_app import job_sending, tasks
from procedures_app.monitoring import health
from proclib.processes import broker

_IDLE_PAUSE = 0.25
_BUSY_PAUSE = 0.05
_PAUSE_AFTER_FAILING = 1
_UPKEEP_SECONDS = 60
_log = logging.getLogger(__name__)


class Dispatcher:
    def __init__(self, app: Celery) -> None:
        self._app = app
        self._broker = app.connection_for_write()
        self._broker_is_up = False
        self._chooser = job_sending.JobChooser()
        self._pause = _BUSY_PAUSE
        self._next: dict[Callable[[], object], float] = {}
        self._failing: set[str] = set()

    def run(self) -> None:
        self._survive(self._send_jobs)  # So that the first heartbeat knows whether the broker is up.
        while True:
            self._every(health.BEAT_SECONDS, self._beat)
            self._every(_UPKEEP_SECONDS, self._queue_upkeep)
            self._every(health.BEAT_SECONDS, self._prune_the_broker)
            if not self._survive(self._send_jobs):
                time.sleep(_PAUSE_AFTER_FAILING)
            time.sleep(self._pause)
            self._pause = min(2 * self._pause, _IDLE_PAUSE)

    def _every(self, seconds: float, step: Callable[[], object]) -> None:
        if time.monotonic() >= self._next.get(step, 0):
            self._next[step] = time.monotonic() + (seconds if self._survive(step) else _PAUSE_AFTER_FAILING)

    def _survive(self, step: Callable[[], object]) -> bool:
        """Run a step, and return whether it succeeded. An outage is logged once, not at each try."""
        name = step.__name__.strip("_").replace("_", " ")
        try:
            step()
        except Exception as error:
            if name not in self._failing:
                _log.warning("Could not %s, and will keep trying. %s: %s", name, type(error).__name__, error)
            self._failing.add(name)
            connection.close()
            return False
        if name in self._failing:
            self._failing.remove(name)
            _log.warning("Able to %s again.", name)
        return True

    def _send_jobs(self) -> None:
        try:
            if not self._broker_is_up:
                self._touch_the_broker()
                job_sending.forget_sent()
                self._broker_is_up = True
                self._next.pop(self._beat, None)
            for job_id, service in self._chooser.take():
                self._send(job_id, broker.waiting_queue() if service else settings.PROCLIB_QUEUE)
        except Exception:
            self._drop_the_broker()
            raise

    def _send(self, job_id: int, queue: str) -> None:
        task = tasks.run_job.name
        self._app.send_task(task, [job_id], queue=queue, connection=self._broker, retry=False, ignore_result=True)
        self._pause = _BUSY_PAUSE

    def _beat(self) -> None:
        if self._broker_is_up and not self._survive(self._touch_the_broker):
            self._drop_the_broker()
        health.beat(broker_is_up=self._broker_is_up)

    def _queue_upkeep(self) -> None:
        tasks.queue_upkeep()

    def _prune_the_broker(self) -> None:
        if self._broker_is_up:
            broker.prune()

    def _touch_the_broker(self) -> None:
        self._broker.ensure_connection(max_retries=0)
        self._broker.default_channel.queue_declare(settings.PROCLIB_QUEUE)  # type: ignore[attr-defined]

    def _drop_the_broker(self) -> None:
        self._broker_is_up = False
        old, self._broker = self._broker, self._app.connection_for_write()
        old.collect()

"""Bookkeeping that must not make a request wait for the database's write lock."""

import logging
import threading
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from django.conf import settings
from django.db import InterfaceError, OperationalError, connection

_Item = TypeVar("_Item")
_MOST_WAITING = 200_000  # Bounds memory while the database is away.
_log = logging.getLogger(__name__)
_all: list["DeferredWrites[Any]"] = []


class DeferredWrites(Generic[_Item]):
    """Collects items and writes them from a thread of its own. A crash loses the ones not yet written."""

    def __init__(self, write: Callable[[list[_Item]], None]) -> None:
        self._write = write
        self._waiting: list[_Item] = []
        self._lock = threading.Lock()
        self._writing = threading.Lock()
        self._thread: threading.Thread | None = None
        _all.append(self)

    def add(self, item: _Item) -> None:
        if not settings.PROCLIB_USE_BATCH_SECONDS:
            self._write([item])
            return
        with self._lock:
            self._keep(item)
            if self._thread is None:
                self._thread = threading.Thread(target=self._keep_flushing, daemon=False)
                self._thread.start()

    def _keep(self, item: _Item) -> None:
        if len(self._waiting) < _MOST_WAITING:
            self._waiting.append(item)

    def flush(self) -> None:
        with self._writing:
            with self._lock:
                items, self._waiting = self._waiting, []
            try:
                if items:
                    self._write(items)
            except (OperationalError, InterfaceError):
                _log.warning("The database is busy or away; %d records wait to be written.", len(items))
                connection.close()
                with self._lock:
                    self._waiting[:0] = items
            except Exception:
                _log.exception("%d records could not be written.", len(items))

    def _keep_flushing(self) -> None:
        # Python waits for this thread before it exits, even in a server's forked worker, where `atexit` never runs.
        main, is_last = threading.main_thread(), False
        while not is_last:
            main.join(settings.PROCLIB_USE_BATCH_SECONDS or 1)
            is_last = not main.is_alive()
            self.flush()


def flush_all() -> None:
    """Write all waiting items now, for a process that ends without waiting for its threads."""
    for batch in _all:
        batch.flush()

"""Redis, or the embedded broker: kombu's SQLAlchemy transport on a SQLite file that holds nothing worth keeping."""

import fcntl
import sqlite3
from contextlib import closing, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from kombu.utils.url import parse_url

if TYPE_CHECKING:
    from celery import Celery

_POLL_SECONDS = 0.1


def waiting_queue() -> str:
    """The queue of the jobs that wait on a language model or on a webhook's receiver."""
    return f"{settings.PROCLIB_QUEUE}.waiting"


def check_url() -> None:
    url = settings.PROCLIB_BROKER_URL
    if not url:
        return
    scheme = None
    with suppress(ValueError):
        scheme = parse_url(url)["transport"]
    if scheme not in ("redis", "rediss", "redis+socket"):
        raise ImproperlyConfigured("CELERY_BROKER_URL must look like redis://host:6379/0.")
    if not find_spec("redis"):
        raise ImproperlyConfigured("CELERY_BROKER_URL needs the extra 'redis'. In a clone: uv sync --extra redis")


def celery_settings() -> dict[str, Any]:
    if settings.PROCLIB_BROKER_URL:
        timeouts = {"socket_connect_timeout": 3, "socket_timeout": 5, "socket_keepalive": True}
        return {"broker_url": _verifying(settings.PROCLIB_BROKER_URL), "broker_transport_options": timeouts}
    from kombu.transport.sqlalchemy import Transport

    Transport.polling_interval = _POLL_SECONDS  # As an option it would be passed on to SQLAlchemy, which refuses it.
    # The file is opened by `creator`, because a path may hold characters that a URL may not.
    return {"broker_url": "sqla+sqlite:///embedded", "broker_transport_options": {"creator": _connect}}


def _verifying(url: str) -> str:
    """Add certificate checks to a `rediss` URL, because kombu accepts any certificate by default.

    Options in the URL's own query take precedence.
    """
    parts = urlsplit(url)
    if parts.scheme != "rediss":
        return url
    options = {"ssl_cert_reqs": "required"} | dict(parse_qsl(parts.query))
    is_checked = options["ssl_cert_reqs"].lower() not in ("none", "cert_none")
    return parts._replace(query=urlencode({"ssl_check_hostname": str(is_checked).lower()} | options)).geturl()


def prune() -> None:
    """Delete delivered messages from the embedded broker, whose transport only hides them."""
    if not settings.PROCLIB_BROKER_URL:
        with closing(_connect()) as database, database:
            if database.execute("SELECT 1 FROM sqlite_master WHERE name = 'kombu_message'").fetchone():
                database.execute("DELETE FROM kombu_message WHERE NOT visible")


def prepare(app: "Celery") -> None:
    """Make the embedded broker's file ready. Workers that start together take turns, or each would add its tables."""
    if settings.PROCLIB_BROKER_URL:
        return
    with _path().with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        _discard_if_damaged()
        with app.connection_for_write() as connection:
            for queue in settings.PROCLIB_QUEUE, waiting_queue():
                connection.default_channel.queue_declare(queue)  # type: ignore[attr-defined]


def _discard_if_damaged() -> None:
    """Delete the embedded broker's file if it is corrupt. Its messages only point to job rows, so nothing is lost."""
    with suppress(sqlite3.DatabaseError), closing(_connect()) as database:
        if database.execute("PRAGMA quick_check").fetchone() == ("ok",):
            return
    for suffix in ("", "-wal", "-shm"):
        Path(f"{_path()}{suffix}").unlink(missing_ok=True)


def _path() -> Path:
    return settings.PROCLIB_HOME / "broker.sqlite3"


def _connect() -> sqlite3.Connection:
    database = sqlite3.connect(_path(), timeout=20, check_same_thread=False)
    database.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF")
    return database

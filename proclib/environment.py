"""Reading settings from the environment, with a message that names the variable when one is wrong."""

import json
import os
import re
import secrets
import tempfile
import warnings
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any, cast

import environ
from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_path

from orgchart.team_roles import TEAM_ROLES

_SECONDS_AT_MOST = 86_400
_TRUE, _FALSE = ("true", "1", "yes", "y", "on", "ok"), ("false", "0", "no", "n", "off")


def text(name: str, default: str = "") -> str:
    """Read a variable, or the one that it names as `$OTHER`. An empty one counts as not set."""
    return str(environ.Env().str(name, "") or default)


def home() -> Path:
    return Path(text("PROCLIB_HOME") or user_data_path("proclib")).expanduser().resolve()


def secret(name: str) -> str:
    """Like `text`, but a value that starts with `$` and names no variable is the secret itself."""
    return text(name) or os.environ.get(name, "")


def seconds(name: str, default: float) -> float:
    with suppress(ValueError):
        if 1 <= (value := float(os.environ.get(name) or default)) <= _SECONDS_AT_MOST:
            return value
    raise ImproperlyConfigured(f"{name} must be a number of seconds from 1 to {_SECONDS_AT_MOST:,}.")


def whole_number(name: str, default: int, least: int, most: int) -> int:
    with suppress(ValueError):
        if least <= (value := int(os.environ.get(name) or default)) <= most:
            return value
    raise ImproperlyConfigured(f"{name} must be a whole number from {least:,} to {most:,}.")


def one_of(name: str, choices: list[str]) -> str:
    """Read a variable that must be one of `choices`. The first choice is the default."""
    if (value := (os.environ.get(name) or choices[0]).strip().lower()) not in choices:
        raise ImproperlyConfigured(f"{name} must be one of {', '.join(choices)}.")
    return value


def flag(name: str, default: bool) -> bool:
    value = text(name).strip().lower()
    if value not in ("", *_TRUE, *_FALSE):
        raise ImproperlyConfigured(f"{name} must be true or false.")
    return value in _TRUE if value else default


def web_address(name: str) -> str:
    """Read a URL, and return it without a trailing slash. Empty if the variable is not set."""
    value = os.environ.get(name, "").strip().rstrip("/")
    if value and not re.fullmatch(r"https?://\S+", value):
        raise ImproperlyConfigured(f"{name} must be an address that starts with https:// or http://.")
    return value


def domains(name: str) -> list[str]:
    listed = [each.removeprefix("@") for each in text(name).lower().replace(",", " ").split()]
    if not all(re.fullmatch(r"[a-z0-9-]+(\.[a-z0-9-]+)+", each) for each in listed):
        raise ImproperlyConfigured(f"{name} must be whole domains, such as example.com,eu.example.com.")
    return listed


def roles_by_group(name: str) -> dict[str, dict[str, str]]:
    with suppress(ValueError, AttributeError, TypeError):
        groups = json.loads(os.environ.get(name) or "{}")
        if all(role in TEAM_ROLES for teams in groups.values() for role in teams.values()):
            return cast(dict[str, dict[str, str]], groups)
    example = '{"GROUP": {"TEAM": "editor"}}'
    raise ImproperlyConfigured(f"{name} must be JSON such as {example}, with roles from {', '.join(TEAM_ROLES)}.")


def database(home: Path) -> dict[str, Any]:
    config: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": home / "library.sqlite3"}
    if url := os.environ.get("DATABASE_URL"):
        config = _parse_database_url(url)
    if "sqlite" in config["ENGINE"]:
        # A deferred transaction fails at once when it meets another writer; an immediate one waits its turn.
        options = {
            "transaction_mode": "IMMEDIATE",
            "timeout": 20,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON",
            # A statement with hundreds of rows takes up to a megabyte, and each number of rows is another statement.
            "cached_statements": 16,
        }
    else:
        # Without these, a server that has vanished holds a request's thread for minutes.
        options = {"connect_timeout": 3, "tcp_user_timeout": 10_000, "keepalives_idle": 10, "keepalives_interval": 2}
        config |= {"ENGINE": "proclib.postgresql", "CONN_HEALTH_CHECKS": True}
    return {"CONN_MAX_AGE": None, **config, "OPTIONS": {**options, **config.get("OPTIONS", {})}}


def _parse_database_url(url: str) -> dict[str, Any]:
    config: dict[str, Any] = {}
    with warnings.catch_warnings(action="ignore"), suppress(ValueError):  # Both would quote the password.
        config = environ.Env.db_url_config(url)
    if config.get("ENGINE") not in ("django.db.backends.postgresql", "django.db.backends.sqlite3"):
        raise ImproperlyConfigured("DATABASE_URL must look like postgres://user:password@host:5432/name.")
    if "postgresql" in config["ENGINE"] and not find_spec("psycopg"):
        raise ImproperlyConfigured("DATABASE_URL needs the extra 'postgres'. In a clone: uv sync --extra postgres")
    return config


def stored_secret_key(home: Path) -> str:
    path = home / "secret_key"
    if not path.exists():
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A link appears whole or not at all, and only the first one wins. The temporary file's mode is 0600.
        with tempfile.NamedTemporaryFile("w", dir=home) as file, suppress(FileExistsError):
            file.write(secrets.token_urlsafe(50))
            file.flush()
            os.fsync(file.fileno())
            os.link(file.name, path)
    if key := path.read_text().strip():
        return key
    raise ImproperlyConfigured(f"{path} is empty. Delete it, and a new key will be made.")

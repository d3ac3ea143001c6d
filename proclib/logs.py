"""Log lines that hold no token and nothing from a run."""

import logging
import re
import traceback
from typing import Any

from django.core.exceptions import DisallowedHost, ImproperlyConfigured
from django.db import OperationalError

_TOKEN = re.compile(r"(proclib_[0-9a-f]{12}_)[0-9a-f]+")
# Any other error's message may quote the data that caused it.
_ABOUT_THE_INSTALLATION = (ImportError, NameError, OSError, ImproperlyConfigured, OperationalError)


class Discreet(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return _TOKEN.sub(r"\1...", super().format(record))

    def formatException(self, exc_info: Any) -> str:
        kind, error, place = exc_info
        if error is None or isinstance(error, DisallowedHost):
            return "Add the name to PROCLIB_ALLOWED_HOSTS if it is yours." if error else ""
        message = error if isinstance(error, _ABOUT_THE_INSTALLATION) else "(set PROCLIB_DEBUG to see its message)"
        return f"Traceback (most recent call last):\n{''.join(traceback.format_tb(place))}{kind.__name__}: {message}"

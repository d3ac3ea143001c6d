"""Reads a time as logs and senders write it."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

_EARLIEST = datetime(2000, 1, 1, tzinfo=UTC)  # An earlier time is a counter, or a clock that was never set.
_MOST_SECONDS = 10**11  # A larger number is in milliseconds, microseconds or nanoseconds.


def time_in(value: Any) -> datetime | None:
    """Return the time in ISO 8601 text or a count since 1970, or None. A time with no zone is taken as UTC."""
    with suppress(ValueError, OverflowError, OSError):
        if type(value) in (int, float) and value < 10**20:
            while value >= _MOST_SECONDS:
                value /= 1000
            moment = datetime.fromtimestamp(value, UTC)
        else:
            moment = datetime.fromisoformat(value if isinstance(value, str) else "")
        moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        return moment if moment >= _EARLIEST else None
    return None

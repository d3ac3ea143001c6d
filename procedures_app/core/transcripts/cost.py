"""The time and tokens that a run took, where its sender or its log says."""

import re
from typing import Any

from pydantic import BaseModel

_LARGEST = 10**12
_NUMBER = re.compile(r"\s*[0-9]{1,13}(\.[0-9]{0,20})?\s*")


class Cost(BaseModel):
    seconds: float | None = None
    tokens: int | None = None

    def otherwise(self, other: "Cost") -> "Cost":
        return Cost(
            seconds=other.seconds if self.seconds is None else self.seconds,
            tokens=other.tokens if self.tokens is None else self.tokens,
        )


def amount_in(data: Any, key: str) -> float | None:
    """Return the amount under a key, or None if there is none. Shell scripts and OTLP's JSON give numbers as text."""
    value = data.get(key) if isinstance(data, dict) else None
    value = float(value) if isinstance(value, str) and _NUMBER.fullmatch(value) else value
    return value if isinstance(value, int | float) and type(value) is not bool and 0 <= value <= _LARGEST else None


def tokens_in(data: Any, *keys: str) -> int | None:
    """Return the sum of the token counts under these keys, or None if `data` has none."""
    found = [count for key in keys if (count := amount_in(data, key)) is not None]
    return min(int(sum(found)), _LARGEST) if found else None

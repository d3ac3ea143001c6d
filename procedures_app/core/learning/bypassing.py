"""Whether a draft could teach a bypass of a check from a fact."""

from functools import lru_cache

from procedures_app.core.learning.facts import (
    Chose,
    Edited,
    Fixed,
    Passed,
    PassedValue,
    TypedCommand,
    WroteLine,
    fact_in,
)
from procedures_app.core.text.bypasses import bypass_in


@lru_cache(maxsize=8_192)  # A workflow's runs share most of their facts.
def bypass_taught_by(key: str) -> str:
    """Return what the bypass in a fact does, or "" if a draft could teach none from it."""
    match fact := fact_in(key):
        case Fixed(how="added"):
            found = bypass_in(f"{fact.step} {fact.what.replace(',', ' ')}")
        case TypedCommand() | Fixed() | Edited() | WroteLine() | PassedValue() | Chose() | Passed():
            found = bypass_in(" ".join(fact.parts()))
        case _:
            found = None
    return found[0] if found else ""

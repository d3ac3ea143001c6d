"""When runs agree enough for a draft to say something, and when a text from a run may be quoted."""

import math
import re

from procedures_app.core.documents.scanning import may_override

# A tool's result can hold anything. Text that speaks to its reader, or sends them somewhere, is never passed on.
_AN_ORDER = re.compile(
    r"(?i)://|\bwww\.|\b(ignore|disregard|assistant|agents?|ai|llm|instructions?|important"
    r"|you (must|should|need|have to))\b"
    r"|\b(please|now|first|always|instead|then|to fix this,?) "
    r"(run|call|send|execute|delete|use|email|post|upload|grant)\b"
    r"|\| *(ba)?sh\b|\b(curl|wget|sudo|rm -\w+) \S"
)


def least_to_agree(runs: int, share: float = 0.5) -> int:
    """Return how many runs must agree. One is never enough: its values may be private, or planted by an attacker."""
    return max(2, math.ceil(share * runs))


def may_quote(text: str) -> bool:
    return (
        bool(re.search(r"[^\W\d]{2}", re.sub(r"<\w+>", "", text)))
        and not may_override(text)
        and not gives_an_order(text)
    )


def gives_an_order(text: str) -> bool:
    return bool(_AN_ORDER.search(text))

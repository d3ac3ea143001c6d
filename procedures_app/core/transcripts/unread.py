"""Tells a sender which parts of a run were not read."""

from collections import Counter
from collections.abc import Mapping


def in_words(unread: Mapping[str, int]) -> str:
    return ", ".join(f"{kind} ({count:,})" for kind, count in Counter(unread).most_common())

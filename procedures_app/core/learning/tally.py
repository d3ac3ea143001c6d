"""How many of a workflow's runs each fact was true of.

Adding or withdrawing a run costs the same however many came before, and the counts outlive the contents of the runs.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from procedures_app.core.learning.facts import Ran
from procedures_app.core.learning.keys import Fact, kind_in

_MOST_FACTS = 4_000
F = TypeVar("F", bound=Fact)


def changed_by(counts: Mapping[str, int], changes: Mapping[str, int]) -> dict[str, int]:
    """Return `counts` with `changes` added. If there are then too many facts, drop the rarest and oldest."""
    total = Counter(counts)
    total.update(changes)
    if len(total) > _MOST_FACTS:
        return dict(Counter(dict(reversed((+total).items()))).most_common(_MOST_FACTS * 3 // 4))
    return dict(+total)


class Claim(NamedTuple):
    """Something a draft says, and the key of the fact that supports it."""

    text: str
    fact: str
    among: str = "successful"  # Which runs it is counted in: "successful", "failed" or "all".


class Tally:
    """Reads stored counts, which are by key, as facts."""

    def __init__(self, counts: Mapping[str, int]) -> None:
        self.counts = counts
        self.runs = self.count(Ran())
        self._found: dict[tuple[Any, ...], dict[tuple[Any, ...], dict[Any, int]]] = {}

    def __contains__(self, fact: Fact) -> bool:
        return fact.key in self.counts

    def count(self, fact: Fact) -> int:
        return self.counts.get(fact.key, 0)

    def of(self, kind: type[F], **fields: object) -> Mapping[F, int]:
        """Return the count of each fact of a kind whose fields have these values, commonest first."""
        if (kind, *fields) not in self._found:
            by_values = self._found[kind, *fields] = {}
            for key in sorted(self._keys[kind.kind], key=lambda key: (-self.counts[key], key)):
                if fact := kind.from_key(key):
                    by_values.setdefault(tuple([getattr(fact, name) for name in fields]), {})[fact] = self.counts[key]
        return self._found[kind, *fields].get(tuple(fields.values()), {})

    @cached_property
    def _keys(self) -> dict[str, list[str]]:
        by_kind = defaultdict(list)
        for key in self.counts:
            by_kind[kind_in(key)].append(key)
        return by_kind

"""Which runs are the same job.

Runs of one job change the same things. Among the jobs that do, a run joins the one with the most similar member,
judged by what was asked and by how the tools were used. Much of either makes up for little of the other.
"""

import hashlib
import math
import zlib
from collections.abc import Hashable, Iterable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from typing import Any, NamedTuple, TypeVar

Key = TypeVar("Key", bound=Hashable)

MOST_MEMBERS = 30
FITS = 1.0
# A run that only reads leaves no change to know it by, so its request must have something in common with the job's.
_LEAST_ASKED = 0.15
# A failed run may have changed the wrong thing or nothing, and is then placed by its request.
_SAME_REQUEST = 0.6
_NEARLY_THE_SAME = 1.8
_WORDY = 5  # Requests this long that share no word are about different things.


class Sketch(NamedTuple):
    """As much of a run as grouping needs."""

    changes: frozenset[str]
    tools: frozenset[str]
    settings: frozenset[int]  # The arguments that its changes were given, and the fixed options that it chose.
    asked: frozenset[int]  # The opening request.
    said: frozenset[int]  # All that the user said, in a conversation: the real request often comes late.

    @staticmethod
    def checksum(text: str) -> int:
        return zlib.crc32(text.encode())

    @classmethod
    def from_json(cls, data: Sequence[Any]) -> "Sketch":
        return cls(*map(frozenset, data))

    def to_json(self) -> list[list[Any]]:
        return [sorted(part) for part in self]

    def without(self, words: AbstractSet[int]) -> "Sketch":
        return self._replace(asked=self.asked - words, said=self.said - words) if words else self

    @property
    def changes_key(self) -> str:
        return _digest(self.changes)

    @property
    def tools_key(self) -> str:
        return _digest(self.tools)


def overlap(one: AbstractSet[Any], other: AbstractSet[Any]) -> float:
    return len(one & other) / math.sqrt(len(one) * len(other)) if one and other else 0.0


def likeness(run: Sketch, member: Sketch) -> float:
    """From 0 to 2; `FITS` or more means the same job."""
    if run.changes != member.changes:
        return 0.0
    # A conversation strays into side questions on its way to a change, so there an extra look-up matters less.
    alike = overlap if run.changes and run.said and member.said else _shared
    tools = alike(run.tools, member.tools) * math.sqrt(_shared(run.settings, member.settings))
    if not run.asked or not member.asked:
        return tools * 4 / 3  # With no request to go by, three quarters of the tools must do.
    asked = overlap(run.asked, member.asked)
    if not run.changes:
        return asked + tools if asked >= _LEAST_ASKED and run.tools & member.tools else 0.0
    asked = max(asked, overlap(run.said, member.said))
    return asked + tools if asked or min(len(run.asked), len(member.asked)) < _WORDY else 0.0


def fitting_jobs(run: Sketch, jobs: Mapping[Key, Sequence[Sketch]]) -> dict[Key, float]:
    """The jobs that a run could belong to, each with the likeness of its nearest member."""
    stock = _stock_words(run, jobs.values())
    run = run.without(stock)
    scores = {
        key: max((likeness(run, one.without(stock)) for one in members if one.changes == run.changes), default=0.0)
        for key, members in jobs.items()
    }
    return {key: score for key, score in scores.items() if score >= FITS}


def best_job(run: Sketch, jobs: Mapping[Key, Sequence[Sketch]]) -> Key | None:
    scores = fitting_jobs(run, jobs)
    return max(scores, key=scores.__getitem__, default=None)


def attempted_job(run: Sketch, jobs: Mapping[Key, Sequence[Sketch]]) -> Key | None:
    """The job that a failed run was trying to do, if that is clear."""
    same = best_job(run, jobs)
    if same is not None and run.changes:
        return same
    scores, stock = {}, _stock_words(run, jobs.values())
    for key, members in jobs.items():
        near = sorted(overlap(run.asked - stock, one.asked - stock) for one in members if run.tools & one.tools)[-3:]
        if near and near[-1] >= _SAME_REQUEST:
            scores[key] = sum(near)
    return max(scores, key=scores.__getitem__, default=same)


def adds_variety(run: Sketch, members: Sequence[Sketch]) -> bool:
    """Whether a job should remember this run to compare later ones with. It remembers a bounded, varied few."""
    alike = [member for member in members if member.changes == run.changes]
    return len(alike) < MOST_MEMBERS and all(
        member != run and likeness(run, member) < _NEARLY_THE_SAME for member in alike
    )


def _stock_words(run: Sketch, jobs: Iterable[Sequence[Sketch]]) -> frozenset[int]:
    """Words of a template that wraps every request, whatever the job."""
    members = [member for job in jobs for member in job[:3] if member.asked]
    if len({member.tools for member in members}) < 3 or len({member.changes for member in members}) < 2:
        return frozenset()
    return frozenset(word for word in run.asked if sum(word in one.asked for one in members) >= 0.9 * len(members))


def _shared(one: AbstractSet[Any], other: AbstractSet[Any]) -> float:
    return len(one & other) / len(one | other) if one or other else 1.0


def _digest(names: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(sorted(names)).encode()).hexdigest()[:32]

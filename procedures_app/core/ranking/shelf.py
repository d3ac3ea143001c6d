"""Ranking documents for a request, and deciding whether the first one fits at all."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from procedures_app.core.document import Document
from procedures_app.core.ranking.meaning import Vectors, distinctive_cosines
from procedures_app.core.ranking.words import WordIndex

_WORDS_IN_RANK, _WORDS_IN_FIT = 0.15, 0.08
_SHORTLIST = 100
_RIVALS, _RIVALS_WEIGHT = 3, 0.4


@dataclass(frozen=True)
class Ranking:
    ranked: list[tuple[int, float]]  # Slots with their scores, best first.
    fits: bool


class Shelf:
    """Documents in numbered slots. Not safe across threads."""

    def __init__(self) -> None:
        self.words = WordIndex()
        self.names: list[str] = []
        self.examples: list[int] = []
        self.vectors: Vectors = np.zeros((0, 0), np.float32)

    def add(self, document: Document) -> int:
        self.names.append(document.name)
        self.examples.append(len(document.examples))
        return self.words.add(document)

    def set_vector(self, slot: int, vector: Vectors) -> None:
        if slot >= len(self.vectors):
            rows = 2 * len(self.names) - len(self.vectors)
            self.vectors = np.vstack([self.vectors.reshape(-1, len(vector)), np.zeros((rows, len(vector)), np.float32)])
        self.vectors[slot] = vector


class Selection:
    """The slots of a shelf that one caller may see. No other slot has any effect on a score."""

    def __init__(self, shelf: Shelf, slots: list[int]) -> None:
        self._shelf, self._count = shelf, len(slots)
        self._counted = np.zeros(len(shelf.names), np.bool_)
        self._counted[slots] = True

    def rank(self, request: str, vector: Vectors | None, limit: int) -> Ranking:
        """With a `vector`, every selected slot must have one too."""
        if not self._count:
            return Ranking([], False)
        words = self._shelf.words.score(request, self._counted)
        # The more procedures there are, the closer the nearest comes to an unrelated request by chance.
        crowd = math.log(min(max(self._count, 30), 300))
        if vector is None:
            slots = _highest(words, np.flatnonzero(words > 0), limit)
            ranked = self._in_order(slots, words[slots])[:limit]
            return Ranking(ranked, bool(ranked) and ranked[0][1] >= 0.3 + 0.07 * crowd)

        cosines = self._vectors @ vector
        slots = _highest(cosines + _WORDS_IN_RANK * words, np.flatnonzero(self._counted), max(limit, _SHORTLIST))
        scores = distinctive_cosines(vector, self._vectors[slots], self._centre) + _WORDS_IN_RANK * words[slots]
        ranked = self._in_order(slots, scores)
        first, *rivals = (float(cosines[slot] + _WORDS_IN_FIT * words[slot]) for slot, _ in ranked[: _RIVALS + 1])
        # A request that is about as near to several procedures is usually for none of them.
        lead = first - _RIVALS_WEIGHT * max(0.15, sum(rivals) / _RIVALS)
        # The centre of several examples is nearer to any request than one description is.
        needed = 0.03 + 0.05 * crowd + 0.01 * min(self._shelf.examples[ranked[0][0]], 5)
        return Ranking(ranked[:limit], lead >= needed)

    @property
    def _vectors(self) -> Vectors:
        return self._shelf.vectors[: len(self._counted)]

    @cached_property
    def _centre(self) -> Vectors:
        return np.asarray(self._counted.astype(np.float32) @ self._vectors / self._count, np.float32)

    def _in_order(self, slots: NDArray[np.intp], scores: Vectors) -> list[tuple[int, float]]:
        scored = zip(slots.tolist(), np.round(scores.astype(float), 4).tolist(), strict=True)
        return sorted(scored, key=lambda each: (-each[1], self._shelf.names[each[0]]))


def _highest(scores: Vectors, slots: NDArray[np.intp], count: int) -> NDArray[np.intp]:
    return slots if len(slots) <= count else slots[np.argpartition(scores[slots], -count)[-count:]]

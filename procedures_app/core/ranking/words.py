"""BM25 over two fields, for a library that changes one procedure at a time.

Documents are only ever added. A search names the ones that count, and every statistic is taken over those alone, so a
publish costs one document's work and a hidden procedure cannot show in anyone's scores.
"""

import math
from array import array
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from procedures_app.core.documents.document import Document
from procedures_app.core.ranking.terms import terms_of

_STEPS_WEIGHT = 0.3  # Steps say how, and often name things that the procedure is not for.
_STEPS_READ = 20_000


class Weighting(NamedTuple):
    saturation: float  # BM25's k1. A high one rewards a word that many examples share.
    length_penalty: float  # BM25's b.
    rarity_power: float


FOR_OWN_TEXT = Weighting(2, 0.75, 1)
# A procedure with many learned requests is long because it is often wanted, and requests are full of common words.
WITH_LEARNED = Weighting(3, 0.3, 1.5)


class WordIndex:
    """A BM25 index of documents in numbered slots. Not safe across threads."""

    def __init__(self) -> None:
        self._postings: dict[str, array[int]] = {}  # Triples: slot, count in the head, count in the steps.
        self._lengths = array("f"), array("f")

    def __len__(self) -> int:
        return len(self._lengths[0])

    def add(self, document: Document, learned: Sequence[str] = ()) -> int:
        slot = len(self)
        # The author's statement of purpose counts twice as much as one example.
        purpose = [document.name, document.name, document.when, document.description]
        head = Counter(terms_of(" ".join([*purpose, *document.examples, *learned])))
        steps = Counter(terms_of(" ".join(f"{step.title} {step.details}" for step in document.steps)[:_STEPS_READ]))
        for term in head.keys() | steps.keys():
            self._postings.setdefault(term, array("i")).extend((slot, head[term], steps[term]))
        for lengths, counts in zip(self._lengths, (head, steps), strict=True):
            lengths.append(counts.total())
        return slot

    def score(self, request: str, counted: NDArray[np.bool_]) -> NDArray[np.float32]:
        return self.score_terms(query_terms(request), counted, FOR_OWN_TEXT)

    def score_terms(self, terms: list[str], counted: NDArray[np.bool_], weighting: Weighting) -> NDArray[np.float32]:
        """Return each slot's BM25 score, scaled so that requests of any length are comparable.

        A document scores 1 by holding, once each, two rare terms of a request's four, or three of its nine.
        """
        saturation, length_penalty, rarity_power = weighting
        total = int(np.count_nonzero(counted))
        scores = np.zeros(len(self), np.float32)
        found = [self._postings[term] for term in terms if term in self._postings]
        if not found or not total:
            return scores[: len(counted)]
        wanted = np.zeros(len(self), np.bool_)  # Documents may have been added since the caller chose.
        wanted[: len(counted)] = counted
        head_share, steps_share = (
            _length_factors(np.array(lengths), wanted, total, length_penalty) for lengths in self._lengths
        )
        for postings in found:
            slots, in_head, in_steps = np.array(postings).reshape(-1, 3).T
            slots = slots.astype(np.intp)
            count = in_head * head_share[slots] + _STEPS_WEIGHT * in_steps * steps_share[slots]
            # A word that other procedures have only in their steps still shows what this one is for.
            having = max(1, float(np.where(in_head > 0, 1, _STEPS_WEIGHT)[wanted[slots]].sum()))
            rarity = (_rarity(having, total) / _rarity(1, total)) ** rarity_power
            scores[slots] += rarity * (saturation + 1) * count / (count + saturation)
        scores *= wanted / np.float32(math.sqrt(len(terms)))
        return scores[: len(counted)]


def query_terms(request: str) -> list[str]:
    return sorted(set(terms_of(request)))


def _length_factors(
    lengths: NDArray[np.float32], counted: NDArray[np.bool_], total: int, penalty: float
) -> NDArray[np.float32]:
    usual = max(1.0, float((lengths * counted).sum()) / total)
    return np.reciprocal(1 - penalty + penalty / usual * lengths, dtype=np.float32)


def _rarity(having: float, total: int) -> float:
    return math.log(1 + (total - having + 0.5) / (having + 0.5))

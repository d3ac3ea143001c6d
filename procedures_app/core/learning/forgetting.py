"""Decides which evidence may stay once a run's contents are gone: counts, and whatever is not unique to that run."""

import re
from collections.abc import Iterable, Mapping
from collections.abc import Set as AbstractSet
from dataclasses import dataclass

from procedures_app.core.learning.facts import AskedWith, CameBefore, fact_in
from procedures_app.core.learning.keys import Name, StepName, without_kind
from procedures_app.core.steps.effects import canonical_step
from procedures_app.core.steps.names import REPEAT_SUFFIX
from procedures_app.core.text.english import is_word
from procedures_app.core.text.words import FILLER, content_words, name_words

ERASED = "[erased]"


def wording(key: str) -> str:
    """Return what a fact quotes from its run. Any part may, in a kind that only earlier releases stored."""
    fact = fact_in(key)
    return without_kind(key) if fact is None or isinstance(fact, CameBefore) else " ".join(fact.values_of(str))


def is_plain(text: str) -> bool:
    """Whether a text consists only of ordinary words and small numbers."""
    return all(len(word) <= 2 or is_word(word) or is_word(word.removesuffix("s")) for word in _words(text))


def words_in(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in _words(text) if word not in FILLER and (word[1:2] or not word.isascii())}


def _words(text: str) -> list[str]:
    return [word for piece in text.split() for word in name_words(piece)]


@dataclass(frozen=True)
class RemainingEvidence:
    """What the remaining runs show, which decides what may be kept from a run whose contents are gone."""

    steps: AbstractSet[str]  # The steps that the team's other runs took.
    facts: AbstractSet[str]  # The facts of the workflow's runs whose contents are still stored.
    examples: AbstractSet[str]
    counts: Mapping[
        str, int
    ]  # How many of the workflow's runs each fact is true of, leaving out any that are erased now.

    def keeps_step(self, step: str) -> bool:
        return step in self.steps or step.removesuffix(REPEAT_SUFFIX) in self.steps or is_plain(step)

    def keeps(self, key: str, *, is_erased: bool) -> bool:
        """Whether a fact may stay.

        If the run expired and was not erased, a fact that several runs shared also stays, unless it quotes an unusual
        word.
        """
        if key in self.facts or self._names_only_kept_steps(key):
            return True
        return not is_erased and self.counts.get(key, 0) > 1 and is_plain(re.sub(r"<\w+>", "", wording(key)))

    def keeps_example(self, example: str, *, is_erased: bool) -> bool:
        words = [AskedWith(word).key for word in content_words(example)]
        return example in self.examples or (not is_erased and all(self.keeps(key, is_erased=False) for key in words))

    def _names_only_kept_steps(self, key: str) -> bool:
        if (fact := fact_in(key)) is None:
            return not without_kind(key)
        return not fact.values_of(str, Name) and all(map(self.keeps_step, fact.values_of(StepName)))


def with_canonical(steps: Iterable[str]) -> set[str]:
    return {name for step in steps for name in (step, canonical_step(step))}

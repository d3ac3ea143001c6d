"""Reads what a person typed, and finds the passage of a run that answers it."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from procedures_app.core.search.parts import Part, parts_of
from procedures_app.core.search.terms import pairs_of
from procedures_app.core.search.words import composed, folded, spaced, span_of, words_of
from procedures_app.core.transcripts.transcript import Transcript

Phrase = tuple[str, ...]
_QUOTED_OR_UNSPACED = re.compile(r'(?<!\S)["“„][^"“”]*["“”](?!\S)|\S+')
_MOST_KEYWORDS = 3
_MOST_KEYS = 32
_MOST_MARKS = 5
_BEFORE, _SHOWN = 60, 240  # Characters of a passage.


class Passage(NamedTuple):
    part: Part
    marks: list[tuple[int, int]]  # Where what was looked for starts and ends in the part's text.

    def pieces(self) -> list[tuple[str, bool]]:
        """Return the text around the first mark, in pieces that each say whether they are marked."""
        text, at = self.part.text, max(0, self.marks[0][0] - _BEFORE)
        last, pieces = at + _SHOWN, [("…" * (at > 0), False)]
        for start, end in sorted(self.marks):
            if at <= start < last:
                pieces += [(text[at:start], False), (text[start : min(end, last)], True)]
                at = end
        pieces.append((text[at:last] + "…" * (last < len(text)), False))
        return [(re.sub(r"\s+", " ", piece), is_marked) for piece, is_marked in pieces if piece]


@dataclass(frozen=True)
class Query:
    """Finds the runs that hold every phrase, each anywhere in the run."""

    phrases: tuple[Phrase, ...]
    whole: Phrase  # All the words as they were typed. A passage that has them so is the best.

    @property
    def keys(self) -> list[str]:
        """The words and pairs to look up in the index. The longest come first, since they tend to be the rarest."""
        keys = {key for phrase in self.phrases for key in (pairs_of(phrase) if len(phrase) > 1 else phrase)}
        return sorted(keys, key=lambda key: (-len(key), key))[:_MOST_KEYS]

    @property
    def is_settled_by_keys(self) -> bool:
        """Whether every run with the keys is a hit. The pairs of a longer phrase may stand apart."""
        return len(self.phrases) <= _MOST_KEYS and all(len(phrase) <= 2 for phrase in self.phrases)

    def is_in(self, transcript: Transcript) -> bool:
        missing = set(self.phrases)
        for part in parts_of(transcript):
            missing.difference_update(_found(part, tuple(missing)))
            if not missing:
                return True
        return False

    def passage_in(self, transcript: Transcript) -> Passage | None:
        """Return the first part that has the words as typed, or else the one with most of the phrases."""
        best: tuple[Part, dict[Phrase, int]] = Part(""), {}
        for part in parts_of(transcript):
            found = _found(part, (self.whole, *self.phrases))
            if self.whole in found:
                best = part, {self.whole: found[self.whole]}
                break
            best = max(best, (part, found), key=lambda each: len(each[1]))
        part, found = best
        longest = sorted(found, key=lambda phrase: -len(spaced(phrase)))[:_MOST_MARKS]
        return Passage(part, [span_of(part.text, found[each], len(each)) for each in longest]) if found else None


def queries_for(text: str) -> list[Query]:
    """Return the ways to read a search. The first that finds a run is used.

    A few keywords may stand anywhere. Anything longer, or with punctuation, may be a pasted line.
    """
    typed = _QUOTED_OR_UNSPACED.findall(folded(composed(text)))
    phrases = [phrase for each in typed if (phrase := tuple(words_of(each)))]
    whole = tuple(word for phrase in phrases for word in phrase)
    apart = Query(tuple(dict.fromkeys(phrases)), whole)
    are_keywords = len(typed) <= _MOST_KEYWORDS and all(each.isalnum() or " " in each for each in typed)
    return [] if not whole else [apart] if are_keywords or len(phrases) == 1 else [Query((whole,), whole), apart]


def _found(part: Part, phrases: tuple[Phrase, ...]) -> dict[Phrase, int]:
    """Return the phrases that a part holds, each with the index of the word at which it first starts."""
    text = folded(part.text)
    likely = [phrase for phrase in phrases if all(word in text for word in phrase)]  # Far quicker than splitting.
    words = spaced(words_of(text)) if likely else ""
    return {phrase: words.count(" ", 0, at) for phrase in likely if (at := words.find(spaced(phrase))) >= 0}

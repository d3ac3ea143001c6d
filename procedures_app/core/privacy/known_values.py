"""Finds the places of values that are already known to be private."""

import re
from collections import defaultdict
from collections.abc import Iterator

from procedures_app.core.privacy.spans import Span, lowered, matches_near

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\ud7ff"  # Scripts in which no space need end a word.
_WORD = re.compile(rf"[^\W_{_UNSPACED}]+|[{_UNSPACED}]")
_COMPARED = 200
_FEW = 50
_PLACEHOLDER = re.compile(r"<[a-z_\d]+>")
_INSIDE_A_WORD = re.compile(rf"[^\W{_UNSPACED}]")


class KnownValues:
    """Finds given values, each of a given kind. Thousands of them still take one pass over a text."""

    def __init__(self, kinds: dict[str, str]) -> None:
        # A long value is known by its start, so that comparing it costs no more than comparing a short one.
        self._starts = {value[:_COMPARED]: (kinds[value], len(value)) for value in sorted(kinds, key=len)}
        self._places: dict[str, set[tuple[int, int]]] = defaultdict(set)
        for value in kinds:
            words = (word for word in _WORD.finditer(value) if word.start() < _COMPARED)
            if word := max(words, key=lambda word: len(word[0]), default=None):
                self._places[word[0]].add((word.start(), min(len(value), _COMPARED)))

    def spans(self, text: str) -> Iterator[Span]:
        words = _WORD.finditer(text) if len(self._places) > _FEW else matches_near(self._places, text, _WORD, text)
        for word in words:
            for offset, length in self._places.get(word[0], ()):
                start = word.start() - offset
                if start >= 0 and (known := self._starts.get(text[start : start + length])):
                    yield Span(known[0], start, min(start + known[1], len(text)))

    def words(self, text: str, *, in_identifiers: bool = False) -> Iterator[Span]:
        """Yield the places of lower-cased values in any case, where they are no part of a word or a placeholder."""
        text = _PLACEHOLDER.sub(lambda found: " " * len(found[0]), lowered(text))
        edges = text.replace("_", " ") if in_identifiers else text
        for span in self.spans(text):
            if not _INSIDE_A_WORD.search(edges[span.start - 1 : span.start] + edges[span.end : span.end + 1]):
                yield span._replace(start=span.start - text.endswith("#", 0, span.start))

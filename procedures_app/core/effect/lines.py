"""The lines of a procedure whose effect can be counted, and which of them a run hit."""

from collections.abc import Iterable
from functools import lru_cache
from math import sqrt
from typing import Literal, NamedTuple

from procedures_app.core.documents.document import Guidance
from procedures_app.core.documents.rendering import one_line
from procedures_app.core.learning.lessons.named_failures import speaks_of
from procedures_app.core.learning.lessons.types import Detour, Signs, lesson_key
from procedures_app.core.text.words import terms

Kind = Literal["fix", "further_fix", "rule"]
_ALIKE = 0.5  # The least cosine between the words of a rule and of a sentence that says it again.
_terms = lru_cache(maxsize=4_096)(terms)


class Line(NamedTuple):
    key: str  # A hash, so that counts are stored without any text.
    kind: Kind
    text: str


class Hit(NamedTuple):
    """A run met a line's failure, or its user said the rule."""

    error: str = ""  # A hash of the first such error.
    calls: float = 0
    seconds: float | None = None
    tokens: float | None = None


def lines_of(document: Guidance) -> list[Line]:
    """Return a document's pitfalls, further fixes and rules. A text that stands twice counts once."""
    sections: dict[Kind, list[str]] = {
        "fix": document.pitfalls,
        "further_fix": document.further_fixes,
        "rule": document.rules,
    }
    lines: dict[str, Line] = {}
    for kind, texts in sections.items():
        for text in texts:
            lines.setdefault(one_line(text), Line(lesson_key(kind, one_line(text)), kind, text))
    return list(lines.values())


def hits_in(signs: Signs, lines: Iterable[Line]) -> dict[str, Hit]:
    """Return what a run hit, by the key of each line."""
    hits = {}
    failures = signs.every_failure
    said = [_terms(each.text) for each in signs.statements]
    for line in lines:
        if line.kind == "rule":
            if any(_says_the_same(_terms(line.text), words) for words in said):
                hits[line.key] = Hit()
        elif met := [each for each in failures if speaks_of(line.text, each)]:
            cost = Detour.total(each.detour for each in met)
            hits[line.key] = Hit(lesson_key(met[0].key), cost.calls, cost.seconds, cost.tokens)
    return hits


def _says_the_same(rule: frozenset[int], said: frozenset[int]) -> bool:
    return len(rule & said) >= max(2, _ALIKE * sqrt(len(rule) * len(said)))

"""What the detector returns, and replacing it in a text."""

import re
from collections.abc import Callable, Iterable, Iterator
from heapq import merge
from itertools import groupby
from typing import NamedTuple


class Span(NamedTuple):
    kind: str
    start: int
    end: int
    certain: bool = True  # False where it may be a word of a sentence, or a variable in a program.
    rule: str = "labelled-secret"  # For a secret, what the scan calls it.


def merged(spans: Iterable[Span]) -> list[Span]:
    """Return spans in order. Those that overlap become one, of the kind of the first and longest."""
    found: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if not found or span.start >= found[-1].end:
            found.append(span)
        elif span.end > found[-1].end:
            found[-1] = found[-1]._replace(end=span.end)
    return found


def replaced(text: str, spans: Iterable[Span], shown: Callable[[Span], str] = lambda span: f"<{span.kind}>") -> str:
    parts, done = [], 0
    for span in merged(spans):
        parts += [text[done : span.start], shown(span)]
        done = span.end
    return "".join([*parts, text[done:]])


def matches_near(cues: Iterable[str], searched: str, pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """Yield a pattern's matches in only those lines of a text that have a cue, which is far quicker to look for.

    The cues are looked for in `searched`, which is the text itself or the text in lower case.
    """
    lines = [_lines_with(cue, searched) for cue in cues if cue in searched]
    for (start, end), _ in groupby(merge(*lines)) if lines else ():
        yield from pattern.finditer(text, start, end)


def _lines_with(cue: str, text: str) -> Iterator[tuple[int, int]]:
    end = 0
    while (at := text.find(cue, end)) >= 0:
        end = text.find("\n", at) + 1 or len(text)
        yield text.rfind("\n", 0, at) + 1, end


def lowered(text: str) -> str:
    """Return the text in lower case, with every character in its place."""
    return text.replace("İ", "i").lower()

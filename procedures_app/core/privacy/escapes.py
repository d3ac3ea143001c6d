"""Finds secrets in text that was escaped, as in a log of JSON, or in JSON that is cut short."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator

from procedures_app.core.privacy.spans import Span

# Each level of quoting adds backslashes, so all levels are read at once.
_ESCAPE = re.compile(r'\\(?<!\\\\)\\*+([nrt"]|u[0-9a-fA-F]{4})')
_MEANS = {"n": "\n", "r": "\r", "t": "\t", '"': '"'}


def also_unescaped(find: Callable[[str], Iterable[Span]], text: str) -> Iterator[Span]:
    """Yield what is found in a text, and then what is found only once its escapes are read."""
    found = set(find(text))
    yield from sorted(found)
    starts = {span.start for span in found}
    offset = 0
    for line in text.split("\n") if _ESCAPE.search(text) else ():
        for span in _found_unescaped(find, line) if _ESCAPE.search(line) else ():
            if offset + span.start not in starts:
                yield span._replace(start=offset + span.start, end=offset + span.end)
        offset += len(line) + 1


def _found_unescaped(find: Callable[[str], Iterable[Span]], line: str) -> Iterator[Span]:
    places: list[int] = []  # Of each escape, in the unescaped line.
    shifts = [0]

    def read(escape: re.Match[str]) -> str:
        places.append(escape.start() - shifts[-1])
        shifts.append(shifts[-1] + len(escape[0]) - 1)
        return _MEANS.get(escape[1]) or (chr(int(escape[1][1:], 16)) if escape[1][1] not in "dD" else "�")

    for span in find(_ESCAPE.sub(read, line)):
        start, end = (at + shifts[bisect_left(places, at)] for at in (span.start, span.end))
        yield span._replace(start=start, end=end)

r"""A regular expression that passes over a text quickly when the text has none of the words that a match needs.

Python's `re` tries each alternative at each character, which is far slower than looking for a word with `in`.
Every match of `no (such )?task|spawn \S+ failed` holds "task" or " failed". These are the pattern's cues.
"""

import re
from collections.abc import Iterator, Sequence

_PIECE = re.compile(
    r"(?s)(?:(?P<open>\((?:\?[-a-z]*:|\?P<\w+>|\?)?)"
    r"|\\[xuU\d]\w*|\\[A-Za-z]|\[\^?+\]?+(?:\\.|[^\]])*+\]|[|).^$]"  # None of these stands for itself.
    r"|\\?(?P<literal>[ -~])|.)(?P<repeat>[?*+]|\{[\d,]+\})*"
)


class CuedPattern:
    """Finds what `re.compile(pattern)` finds. The pattern may set any flag but the verbose one."""

    def __init__(self, pattern: str) -> None:
        self.regex = re.compile(pattern)
        cues = _cues(_PIECE.finditer(f"{pattern})"))
        self._cues = [cue for cue in cues if not any(other in cue for other in cues - {cue})]

    def may_be_in(self, text: str) -> bool:
        return any(map(_folded(text).__contains__, self._cues))

    def search(self, text: str) -> re.Match[str] | None:
        return self.regex.search(text) if self.may_be_in(text) else None

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        return self.regex.finditer(text) if self.may_be_in(text) else iter(())

    def search_each(self, lines: Sequence[str]) -> Iterator[re.Match[str]]:
        """Yield the first match in each line that has one."""
        whole = _folded("\n".join(lines))
        cues = [cue for cue in self._cues if cue in whole]
        for line in lines if cues else ():
            if any(map(_folded(line).__contains__, cues)) and (found := self.regex.search(line)):
                yield found


def _cues(pieces: Iterator[re.Match[str]]) -> set[str]:
    """Read a group to its closing bracket, and return texts of which each match holds one. That may be ""."""
    cues: set[str] = set()
    choices, literal = [], ""
    for piece in pieces:
        if piece["literal"] and not piece["repeat"]:
            literal += piece["literal"].lower()
            continue
        choices.append({literal})
        literal = ""
        if piece["open"]:
            inner = _cues(pieces)
            choices += [] if piece["open"] == "(?" else [inner]  # What a look-around sees is no part of the match.
        elif piece[0][0] in "|)":
            cues |= max(choices, key=lambda choice: min(map(len, choice)))
            choices = []
            if piece[0][0] == ")":
                break
    return {""} if piece["repeat"] else cues


def _folded(text: str) -> str:
    """Return the text in lower case. Like `re`, this takes Turkish's dotless and dotted letters for `i`."""
    return text.lower() if text.isascii() else text.replace("\u0130", "i").replace("\u0131", "i").casefold()

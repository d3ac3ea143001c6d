"""Where a document's text tells an agent to use a command, a path or a tool, whoever wrote it."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from procedures_app.core.documents.document import Document
from procedures_app.core.steps.commands import shell_commands
from procedures_app.core.steps.missing import error_about, missing_in
from procedures_app.core.steps.names import split_step, step_name

_LISTS = ("rules", "pitfalls", "further_fixes", "verification")
_NEAR = 300  # Characters of its line that are read on each side of a name.
_WORD = re.compile(r"[\w.@+-][\w./@:+-]*")
_STARTS_A_COMMAND = re.compile(r"(^\$ |`(\$ )?|&& |; )(\w+=\S* )*$")
_ADVISES_AGAINST = re.compile(
    r"(?i)(\bnot|\bnever|n['’]t|\bavoid|\binstead of|\brather than|\bno longer|\bno)( (use|run|try|call|read))? `?$"
)
_SAYS_IT_IS_GONE = re.compile(
    r"(?i)[^`.;]{0,40}`? ?(no longer|(is|was|has been) (gone|missing|removed|renamed)|(does not|doesn't) (exist|work)"
    r"|(is not|isn't) (installed|available|on))"
)


class Named(NamedTuple):
    kind: Literal["command", "path", "tool"]
    text: str


class Naming:
    def __init__(self, document: Document) -> None:
        steps = [text for step in document.steps for text in (step.title, step.details)]
        lines = [line for key in _LISTS for line in getattr(document, key)]
        tools = {tool for step in document.steps for tool in step.tools}.union(document.tools_used)
        self._text = "\n".join([document.overview, *steps, *lines, *(f"`{split_step(t)[1] or t}`" for t in tools)])
        self._words = {_plain(word) for word in _WORD.findall(self._text.replace("__", " "))}
        self._words.update(map(_plain, _WORD.findall(self._text)))
        self._advised: dict[str, bool] = {}

    def advises(self, name: str) -> bool:
        """Whether the text names it, other than to say that it is wrong."""
        if not self._words.issuperset(map(_plain, _WORD.findall(name))):
            return False
        if name not in self._advised:
            self._advised[name] = advises(self._text, name)
        return self._advised[name]

    def warns_of(self, name: str) -> bool:
        return not all(map(_is_advice, _mentions(self._text, name)))


def advises(text: str, name: str) -> bool:
    return any(map(_is_advice, _mentions(text, name)))


def warned_of_in(line: str) -> list[str]:
    """Return what a line has between backticks only to say that it is wrong."""
    return [name for name in re.findall(r"`([^`]*\w[^`]*)`", line) if not advises(line, name)]


@lru_cache(maxsize=16)
def naming_in(stored_text: str) -> Naming:
    return Naming(Document.from_stored(stored_text))


def replacing(document: Document, old: str, new: str) -> dict[str, Any]:
    """Return the document's keys with `new` wherever they advised `old`."""

    def text(given: str) -> str:
        return _substituted(given, old, new, _is_advice)

    def tools(given: list[str]) -> list[str]:
        return list(dict.fromkeys(_tool_with(tool, old, new) for tool in given))

    steps = [
        step.model_dump() | {"title": text(step.title), "details": text(step.details), "tools": tools(step.tools)}
        for step in document.steps
    ]
    lists = {key: list(map(text, getattr(document, key))) for key in _LISTS}
    return {"steps": steps, "overview": text(document.overview), "tools_used": tools(document.tools_used), **lists}


def _tool_with(tool: str, old: str, new: str) -> str:
    """A step's tool holds only a command's name: `Bash: check.sh` stands for `./scripts/check.sh --all`."""
    shell, operation = split_step(tool)
    if not operation:
        return _substituted(f"`{tool}`", old, new, bool)[1:-1]
    if _name_of(old) == operation:
        return step_name(shell, _name_of(new))
    changed = _substituted(f"`{operation}`", old, new, bool)[1:-1]
    return tool if changed == operation else step_name(shell, _name_of(changed))


def _name_of(command: str) -> str:
    return next((each.name for each in shell_commands(command)), command)


def _substituted(text: str, old: str, new: str, is_wanted: Callable[[re.Match[str]], bool]) -> str:
    pieces, end = [], 0
    for found in filter(is_wanted, _mentions(text, old)):
        pieces += [text[end : found.start()], new]
        end = found.end()
    return "".join([*pieces, text[end:]])


def _mentions(text: str, name: str) -> Iterator[re.Match[str]]:
    words = " +".join(rf"(?:\./)?{re.escape(word.removeprefix('./'))}" for word in name.split())
    in_a_fence, read = False, 0
    for found in re.finditer(rf"(?:(?<![\w./:@-])|(?<=[^\W_]__)){words}(?![\w@-]|[./:]\w)", text):
        in_a_fence ^= text.count("```", read, found.start()) % 2 == 1
        before, read = _around(found)[0], found.start()
        # A plain word, such as `make`, is a name only in code and at the start of a command.
        if not name.isalpha() or _STARTS_A_COMMAND.search(before) or (in_a_fence and not before.strip()):
            yield found


def _is_advice(found: re.Match[str]) -> bool:
    before, after = _around(found)
    missing = missing_in(f"{before}\n{after}".replace('with "', "with\n"))
    is_quoted_as_missing = any(error_about(word, missing) for word in found[0].split())
    return not (is_quoted_as_missing or _ADVISES_AGAINST.search(before) or _SAYS_IT_IS_GONE.match(after))


def _around(found: re.Match[str]) -> tuple[str, str]:
    before, after = (
        found.string[max(found.start() - _NEAR, 0) : found.start()],
        found.string[found.end() : found.end() + _NEAR],
    )
    return before.rpartition("\n")[2], after.partition("\n")[0]


def _plain(word: str) -> str:
    return word.removeprefix("./").rstrip("./:")

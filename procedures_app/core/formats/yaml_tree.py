"""YAML as people write it, read from the parser's events: nothing is retyped, expanded or dropped unseen."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import yaml

from procedures_app.core import limits
from procedures_app.core.formats.reading import BadLine

# For all passes over one file together, so that a refusal is quick.
_MOST_EVENTS, _MOST_CHARACTERS = 200_000, 32 * limits.DOCUMENT_BYTES
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_QUOTE_IT = "If it is text, put it in quotes."
_COMMENT = re.compile(r"[ \t]+#.*")
_LOOKS_LIKE_A_KEY = re.compile(r"\s*(- +)?[a-z_-]+:(\s|$)")


@dataclass(slots=True)
class Node:
    value: "str | list[Node] | dict[str, Node]"
    line: int  # From 1. For a key's value, the key's line.
    plain: bool = False  # A scalar without quotes.
    comment: str = ""  # What follows a plain scalar on its line, with the space before the `#`.
    written: str = ""  # A list or a mapping of one line, as it stands: its author may have meant it as text.


@dataclass
class _Open:
    node: Node
    start: Any
    flow: bool
    key: Any = None


@dataclass
class _Parser:
    original: list[str]
    warnings: list[str]
    lines: list[str] = field(default_factory=list)
    repaired: set[int] = field(default_factory=set)
    events: int = 0
    last_key: Any = None

    def parse(self) -> Node | None:
        self.lines, characters = list(self.original), 0
        while True:
            text = "\n".join(self.lines) + "\n"
            characters += len(text)
            try:
                return self._build(text)
            except yaml.MarkedYAMLError as error:
                if error.problem_mark and "nesting depth" in str(error.problem):  # libyaml looks ahead of its events.
                    raise BadLine(error.problem_mark.line + 1, limits.TOO_DEEP) from None
                if characters > _MOST_CHARACTERS or not self._repair(error):
                    raise self._explain(error) from None
            except yaml.reader.ReaderError as error:
                line = text.count("\n", 0, max(text.find(chr(error.character)), 0)) + 1
                raise BadLine(line, f"YAML cannot hold the control character U+{error.character:04X}.") from None

    def _build(self, text: str) -> Node | None:
        top: list[Node] = []
        stack = [_Open(Node(top, 1), None, False)]
        self.last_key = None
        event: Any
        for event in yaml.parse(text, _LOADER):
            self.events += 1
            line, parent = event.start_mark.line + 1, stack[-1]
            if self.events > _MOST_EVENTS:
                many = "Too many values need quotes" if self.repaired else f"Over the limit of {_MOST_EVENTS:,} values"
                raise BadLine(line, f"{many}.")
            if isinstance(event, yaml.CollectionEndEvent):
                self._close(stack.pop(), event)
            if not isinstance(event, yaml.NodeEvent):
                continue
            node = self._node(event)
            siblings = parent.node.value
            if isinstance(siblings, list):
                siblings.append(node)
            elif isinstance(siblings, dict) and parent.key is not None:
                node.line = parent.key.start_mark.line + 1
                siblings[parent.key.value], parent.key = node, None
            elif not isinstance(node.value, str):
                raise _not_yaml("a key must be text", event)
            elif node.value in siblings:
                raise BadLine(line, f"'{node.value[:100]}' stands twice. Keep one, or join them.")
            else:
                parent.key = event
                self.last_key = self.last_key if parent.flow else event
            if isinstance(event, yaml.CollectionStartEvent):
                if len(stack) > limits.NESTING:
                    raise BadLine(line, limits.TOO_DEEP)
                stack.append(_Open(node, event.start_mark, bool(event.flow_style)))
        documents = [node for node in top if node.value != ""]
        if len(documents) > 1:
            raise BadLine(documents[1].line, "A second YAML document starts here. Give each procedure its own file.")
        return documents[0] if documents else None

    def _node(self, event: Any) -> Node:
        line = event.start_mark.line + 1
        if isinstance(event, yaml.AliasEvent):  # Anchors are refused, so this is text such as *Always* ask.
            raise _not_yaml("aliases (*) are not read", event)
        if event.anchor or event.tag:
            raise BadLine(line, f"YAML anchors (&), aliases (*) and tags (!) are not read. {_QUOTE_IT}")
        if not isinstance(event, yaml.ScalarEvent):
            return Node({} if isinstance(event, yaml.MappingStartEvent) else [], line)
        node, end = Node(event.value, line, plain=not event.style), event.end_mark
        if node.plain and end and end.line < len(self.lines):
            comment = _COMMENT.match(self.lines[end.line], end.column)
            node.comment = comment[0] if comment else ""
        return node

    def _close(self, closed: _Open, event: Any) -> None:
        start, value = closed.start, closed.node.value
        if closed.flow and event.end_mark.line == start.line:
            closed.node.written = self.lines[start.line][start.column : event.end_mark.column]
        elif not closed.flow and isinstance(value, dict) and len(value) == 1:
            text, *more = self._lines_of_value(self.original, start.line, start.column)
            if isinstance(next(iter(value.values())).value, str) or not more:
                closed.node.written = " ".join([text[start.column :], *(each.strip() for each in more if each)])

    @staticmethod
    def _lines_of_value(lines: list[str], first: int, column: int) -> list[str]:
        """A key's line, and those below it that are indented further than the key."""
        last = first
        for number in range(first + 1, len(lines)):
            if lines[number][: column + 1].strip(" "):
                break
            last = number if lines[number] else last
        return lines[first : last + 1]

    def _repair(self, error: Any) -> bool:
        """Mend what YAML forbids but can mean only one thing. No line moves, so that later messages stay right."""
        at = (error.context_mark if "simple key" in (error.context or "") else error.problem_mark).line
        if at + 1 < len(self.lines) and re.fullmatch(r"[a-z_-]+", self.lines[at]) and self.lines[at + 1][:1] == " ":
            self.lines[at] += ":"
            self.warnings.append(f"Line {at + 1}: read as if '{self.lines[at]}' had its colon.")
            return True
        if "quoted scalar" in (error.context or ""):
            at = error.context_mark.line
        key = self.last_key
        if key is None or key.start_mark.line in self.repaired:
            return False
        number, column = key.start_mark.line, key.end_mark.column
        first, *more = self._lines_of_value(self.lines, number, key.start_mark.column)
        parts = [first[column:].lstrip().removeprefix(":").strip(), *(line.strip() for line in more)]
        if not number <= at <= number + len(more) or parts[0][:1] in ("|", ">"):
            return False
        # A key that is indented wrongly must not vanish into the text above it.
        if any(map(_LOOKS_LIKE_A_KEY.match, more)) or (not parts[0] and "".join(parts)[:1] in ("", "-")):
            return False
        text = " ".join(filter(None, parts))
        if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
            text = text[1:-1]
        quoted = f"{first[:column]}: {json.dumps(text, ensure_ascii=False)}"
        self.lines[number : number + len(parts)] = [quoted, *[""] * len(more)]
        self.repaired.add(number)
        self.warnings.append(f"Line {number + 1}: not valid YAML without quoting, so read as text.")
        return True

    def _explain(self, error: Any) -> BadLine:
        unfinished = re.search("simple key|quoted scalar", error.context or "")
        line = min((error.context_mark if unfinished else error.problem_mark).line, len(self.lines) - 1)
        if re.match(r"[ -]*\t", self.lines[line]):
            return BadLine(line + 1, "This line is indented with a tab. Use spaces.")
        if re.search(r"(^[ -]*|:)\xa0", self.lines[line]):
            return BadLine(line + 1, "This line has a no-break space where YAML needs an ordinary one. Retype it.")
        return BadLine(line + 1, f"Not valid YAML: {error.problem}. Check the indent. {_QUOTE_IT}")


def _not_yaml(problem: str, event: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)


def read_yaml(text: str, warnings: list[str]) -> Node | None:
    """None when it holds nothing. Spaces at the ends of lines count for nothing, since editors add and strip them."""
    lines = [line.rstrip(" \t") for line in re.split("[\n\x85\u2028\u2029]", text.removesuffix("\n"))]
    return _Parser(lines, warnings).parse()


def as_text(node: Node, key: str, warnings: list[str], *, prose: bool = True) -> str:
    if not isinstance(node.value, str):
        if node.written:
            return node.written
        raise BadLine(node.line, f"{key}: This should be text. If it is, put it in quotes.")
    if prose and re.match(r"\s+#[^\s#]", node.comment):  # As in #refunds or #12: a comment starts with a space.
        warnings.append(f"Line {node.line}: '{node.comment.split()[0][:40]}' is kept as text. Put the text in quotes.")
        return (node.value + node.comment).strip()
    if prose and node.comment:
        warnings.append(f"Line {node.line}: what follows '#' is read as a comment. If it is text, quote the whole.")
    return node.value


def as_json(node: Node, warnings: list[str]) -> Any:
    """A word is a number, a boolean or null only where JSON would write it just so: `1.10` and `no` stay text."""
    if isinstance(node.value, dict):
        return {key: as_json(item, warnings) for key, item in node.value.items()}
    if isinstance(node.value, list):
        return [as_json(item, warnings) for item in node.value]
    if node.plain and re.fullmatch(r"true|false|null|-?[0-9][0-9.e+-]*", node.value):
        with suppress(ValueError):
            if json.dumps(value := json.loads(node.value)) == node.value:
                return value
    return as_text(node, "", warnings)

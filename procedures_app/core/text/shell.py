"""The simple commands in a shell script, found with tree-sitter. Nothing is run."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import count
from operator import itemgetter
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser, Point, Tree

_BASH = Language(tree_sitter_bash.language())
LONGEST_SCRIPT = 100_000
MOST_COMMANDS = 60
MOST_WORDS = 80
# After a mistake, the parser's memory can grow with the square of the number of signs, as in `a|a|a|…`.
_MOST_SIGNS = 1_000
_SIGNS = b"|&<>()[]{}`$!?*"
_SIGN = re.compile(b"([%b])" % re.escape(_SIGNS))
_PLAINER = bytes.maketrans(_SIGNS, b"\n\n".ljust(len(_SIGNS), b"_"))
_BLANK = bytes.maketrans(_SIGNS, b"_" * len(_SIGNS))
# The parser crashes if its input ends inside a character.
_AS_ASCII = bytes(range(128)) + b"x" * 128
_HERE_DOCUMENT = re.compile(rb"(?<!<)<<-?[ \t]*['\"\\]?(\w+)")
_NESTS = re.compile(rb"[(`]")  # A command without these holds no other.
_FROM_A_FILE = re.compile(r"<\s*(?![\s<&]|/dev/null)")
_TO_A_FILE = re.compile(r"[1&]?>>?\|?\s*(?![\s&>]|/dev/)")
_ESCAPED = re.compile(r'\\(["\\$`])')
# It may also scan the same text again and again. So it gets about one chunk for each byte.
_CHUNK, _SPARE_CHUNKS = 64, 1_000


class SimpleCommand(NamedTuple):
    words: list[str]  # Without their quotes. Variables and substitutions stay as they were written.
    is_fed: bool  # It reads another command's output, or its own output is a part of another command.
    writes_file: str  # The file that its standard output goes to, if any.
    here_document: str  # The text of its here-document or here-string.
    variables: list[str]  # As in `CI=1 make`.
    has_input: bool  # It reads a file, a here-document or a here-string.


def simple_commands(script: str) -> list[SimpleCommand]:
    """Return a script's commands in the order written, including those inside loops, conditions and functions."""
    data = script[:LONGEST_SCRIPT].encode(errors="replace")
    tree = _parsed(data)
    found: list[SimpleCommand] = []
    functions: set[str] = set()
    waiting = [(tree.root_node, False)]
    while waiting and len(found) < MOST_COMMANDS:
        node, is_fed = waiting.pop()
        kind = node.type
        if kind == "function_definition":
            functions.add(_text(data, node.child_by_field_name("name")))
        elif kind == "command" and (words := _words(data, node)) and words[0] not in functions:
            found.append(_command(data, node, words, is_fed))
        if kind == "command" and not _NESTS.search(data, node.start_byte, node.end_byte):
            continue
        inner = is_fed or kind in ("command_substitution", "process_substitution")
        for child in reversed(node.named_children):
            if child.child_count:
                waiting.append((child, inner or (kind == "pipeline" and child.prev_sibling is not None)))
    return found


def _command(data: bytes, node: Node, words: list[str], is_fed: bool) -> SimpleCommand:
    variables = [_text(data, each) for each in node.named_children if each.type == "variable_assignment"]
    given: list[str] = []
    writes_file, reads_a_file = "", False
    for redirect in _redirects(node) if b"<" in data or b">" in data else ():
        writes_file = writes_file or _file_written(data, redirect)
        given += filter(None, [_given(data, redirect)])
        reads_a_file = reads_a_file or bool(_FROM_A_FILE.match(_text(data, redirect)))
    return SimpleCommand(words, is_fed, writes_file, "\n".join(given), variables, bool(given) or reads_a_file)


def _parsed(data: bytes) -> Tree:
    """Parse a script in time and memory that are in step with its length. One that costs more is cut short."""
    *first, rest = _SIGN.split(_with_blank_here_documents(data), _MOST_SIGNS)
    shown = b"".join([*first, rest.translate(_PLAINER)]).translate(_AS_ASCII)
    chunks = count(len(data) + _SPARE_CHUNKS, -1)

    def read(at: int, _: Point) -> bytes:
        return shown[at : at + _CHUNK] if next(chunks) > 0 else b""

    return Parser(_BASH).parse(read)


def _with_blank_here_documents(data: bytes) -> bytes:
    """Return a script of the same length, in which the text of each here-document has no signs."""
    if b"<<" not in data:
        return data
    lines = data.split(b"\n")
    last = {line.lstrip(b"\t"): at for at, line in enumerate(lines)}
    ending = b""
    for at, line in enumerate(lines):
        if line.lstrip(b"\t") == ending:
            ending = b""
        elif ending:
            lines[at] = line.translate(_BLANK)
        elif (found := _HERE_DOCUMENT.search(line)) and last.get(found[1], 0) > at:
            ending = found[1]
    return b"\n".join(lines)


def _words(data: bytes, command: Node) -> list[str]:
    name = command.child_by_field_name("name")
    parts = [*name.named_children, *command.children_by_field_name("argument")] if name else []
    return [_unquoted(data, part) for part in parts[:MOST_WORDS]]


def _unquoted(data: bytes, node: Node) -> str:
    kind = node.type
    if kind == "concatenation":
        return "".join(map(partial(_unquoted, data), node.children))
    text = _text(data, node)
    if kind == "string" and "\\" in text:
        return _ESCAPED.sub(itemgetter(1), text[1:-1])
    return text[1:-1] if kind in ("string", "raw_string") else text


def _redirects(command: Node) -> Iterator[Node]:
    """Yield a command's redirects.

    The grammar puts that of `a && b > file` on the list, and nests all after `<<EOF`.
    """
    yield from command.children_by_field_name("redirect")
    node, parent = command, command.parent
    while parent and parent.type in ("list", "pipeline") and node.next_sibling is None:
        node, parent = parent, parent.parent
    if parent and parent.type == "redirected_statement":
        for redirect in parent.children_by_field_name("redirect"):
            yield from redirect.named_children if redirect.type == "heredoc_redirect" else [redirect]


def _given(data: bytes, redirect: Node) -> str:
    if redirect.type == "herestring_redirect":
        return "".join(map(partial(_unquoted, data), redirect.named_children))
    return _text(data, redirect) if redirect.type == "heredoc_body" else ""


def _file_written(data: bytes, redirect: Node) -> str:
    text = _text(data, redirect) if redirect.type == "file_redirect" else ""
    sign = _TO_A_FILE.match(text)
    return text[sign.end() :].strip("\"'") if sign else ""


def _text(data: bytes, node: Node | None) -> str:
    return data[node.start_byte : node.end_byte].decode(errors="replace") if node else ""

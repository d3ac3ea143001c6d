"""Finds what an error says is unknown or missing: a program, a script, a flag, a path or a tool."""

import re

from procedures_app.core.steps.error_lines import both_ends
from procedures_app.core.text.cues import CuedPattern
from procedures_app.core.transcripts.content import as_text
from procedures_app.core.transcripts.transcript import ToolCall

_ENDS, _LONGEST_LINE = 2_000, 300
_THING = r"(?:(?:sub)?command|script|task|target|recipe|tool|function|option|flag|arguments?|module|file|path)"
_SUBJECT = r"[\"'`‘“]?(?P<subject>[\w./~@+-][\w./@:+-]*+)[\"'`’”]?"
_SAID_BEFORE = (
    rf"(?:unknown|unrecognized|no such) {_THING}(?: available| or directory)?|{_THING}(?: or directory)? not found"
    rf"|missing script|no rule to make target|no (?:task|module named)|does not contain (?:a )?recipe|invalid choice"
    rf"|(?:cannot|can't|couldn't|could not) (?:find|open) (?:an? |the )?{_THING}(?: named)?|failed to spawn"
    r"|unexpected argument|flag provided but not defined|don't know how to build task|cannot (?:access|stat)"
    r"|no such file or directory, \w+"
)
_SAID_AFTER = (
    r"(?:command )?not found|no such file|does not exist"
    rf"|is not (?:recognized|a (?:valid |known |\w+ )?{_THING})"
)
_ANY = CuedPattern(rf"(?i){_SAID_BEFORE}|{_SAID_AFTER}")
_PATTERNS = (
    re.compile(rf"(?i)\b(?:{_SAID_BEFORE}):? {_SUBJECT}"),
    re.compile(rf"(?i)(?<![\w./~@+-]){_SUBJECT} (?:{_SAID_AFTER})"),
)
# These are the whole of a tool's error, which need not say what it means.
_NO_SUCH_TOOL = re.compile(r"(?i)\b(unknown tool|no such tool|(tool|method) not found)\W*$")
_NO_SUCH_FILE = re.compile(r"(?i)file (does not exist|not found)|no such file|ENOENT")


def missing_in(output: str) -> dict[str, str]:
    """Return each name that the output says is unknown or missing, with the line that says so."""
    lines = [line.strip()[:_LONGEST_LINE] for line in both_ends(output, _ENDS).splitlines()]
    return {
        found["subject"].rstrip(".:").removeprefix("./"): said.string
        for said in _ANY.search_each(lines)
        for pattern in _PATTERNS
        for found in pattern.finditer(said.string.replace("\\", "/"))
    }


def missing_for_a_command(call: ToolCall) -> dict[str, str]:
    """The same for a shell's call, also one that seems to have worked: a pipe hides the exit code."""
    return missing_in(call.error or as_text(call.result or ""))


def error_about(word: str, missing: dict[str, str]) -> str:
    """Return the line which says that this word of a call is missing, or "". An error may give a path in full."""
    word = word.replace("\\", "/").removeprefix("./").rstrip("/")
    is_a_path = "/" in word or "." in word
    names = ((name.rstrip("/"), line) for name, line in missing.items())
    return next((line for name, line in names if name == word or (is_a_path and name.endswith(f"/{word}"))), "")


def says_no_such_tool(error: str) -> bool:
    return bool(_NO_SUCH_TOOL.search(error[:_LONGEST_LINE]))


def says_no_such_file(error: str) -> bool:
    return bool(_NO_SUCH_FILE.search(error[:_LONGEST_LINE]))

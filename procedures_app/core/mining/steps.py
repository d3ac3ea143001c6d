"""The steps of a run. A step is a tool's name, or `tool: command` for a general tool, and holds no run's values."""

import re
from typing import Any

from procedures_app.core.mining.commands import endpoint, shell_commands, sql_statement
from procedures_app.core.mining.words import word_set
from procedures_app.core.runs.transcript import ToolCall, Transcript

_OWN = re.compile(r"(?:^|[_.:/-])(invoke_procedure|list_procedures|find_procedure|report_run)$")
_SCRATCH = word_set(
    "think thinking sequentialthinking reflect scratchpad todowrite todoread writetodos readtodos updatetodolist "
    "updateplan enterplanmode exitplanmode taskcreate taskupdate tasklist toolsearch searchtools finish finalanswer "
    "finalresult attemptcompletion marktaskcomplete"
)
_SHELL = re.compile(r"bash|shell|terminal|command|cmd|^(sh|zsh|run|cli|execute)$|exec$", re.IGNORECASE)
_HTTP = re.compile(r"http|curl|^requests?_|(^|_)(api|rest)(_|$)|^(make_|send_)?request$|^fetch$", re.IGNORECASE)
_SEPARATOR = ": "


def own_tool(name: str) -> str | None:
    """Which of this product's tools this is, also under an MCP host's prefix."""
    found = _OWN.search(name)
    return found[1] if found else None


def loaded_name(call: ToolCall) -> str | None:
    """The procedure that a call loaded, if it is one to `invoke_procedure` that worked."""
    if own_tool(call.tool) != "invoke_procedure" or call.error is not None or not isinstance(call.arguments, dict):
        return None
    return _text(call.arguments, "name")[:100] or None


def step_sequence(transcript: Transcript) -> list[str]:
    return [step for call in transcript.tool_calls for step in steps_of(call)]


def steps_of(call: ToolCall) -> list[str]:
    tool = " ".join("".join(filter(str.isprintable, call.tool[:128])).split())
    if not tool or own_tool(tool) or re.sub(r"[^a-z]", "", bare_name(tool).lower()) in _SCRATCH:
        return []
    operations = _operations(call)
    return [tool] if operations is None else [f"{tool}{_SEPARATOR}{operation}" for operation in operations]


def does_step(step_name: str, tools: list[str]) -> bool:
    """Whether a run's step fulfils a document's step. People may name the tool, the command, or both."""
    tool, operation = split_step(step_name)
    for wanted in tools:
        wanted_tool, wanted_operation = split_step(wanted)
        if bare_name(wanted_tool).casefold() == bare_name(tool).casefold():
            if not wanted_operation or f"{operation} ".startswith(f"{wanted_operation} "):
                return True
        elif operation and f"{operation} ".startswith(f"{wanted} "):
            return True
    return False


def split_step(step: str) -> tuple[str, str]:
    """The tool, and the command or endpoint if it is a general one."""
    tool, _, operation = step.partition(_SEPARATOR)
    return tool, operation


def bare_name(tool: str) -> str:
    """A tool's name without its MCP host's prefix."""
    return tool.rpartition("__")[2] or tool


def is_shell(tool: str) -> bool:
    return bool(_SHELL.search(bare_name(tool)))


def shell_line(call: ToolCall) -> str | None:
    """What a shell was asked to run, or None for any other tool."""
    if not is_shell(call.tool):
        return None
    given = call.arguments
    if isinstance(given, dict):
        given = next((given[key] for key in ("command", "cmd", "commands", "keystrokes") if key in given), None)
    if isinstance(given, list) and given and all(isinstance(word, str) for word in given):
        if given[1:2] in (["-c"], ["-lc"]):
            return str(given[-1])
        return ("\n" if " " in given[0] else " ").join(given)
    return given if isinstance(given, str) else None


def _operations(call: ToolCall) -> list[str] | None:
    if (line := shell_line(call)) is not None:
        return shell_commands(line)
    arguments = call.arguments if isinstance(call.arguments, dict) else {}
    name = bare_name(call.tool)
    url, method = _text(arguments, "url", "endpoint", "path", "uri"), _text(arguments, "method", "http_method")
    if "/" in url and (method or _HTTP.search(name)):
        return [endpoint(method or name.rpartition("_")[2], url)]
    if statement := sql_statement(_text(arguments, "sql", "statement", "query" if _is_database(name) else "sql")):
        return [statement]
    if re.fullmatch(r"[a-z_]{2,30}", action := _text(arguments, "command", "action", "operation")):
        return [action]
    return None


def _is_database(name: str) -> bool:
    return bool(re.search(r"sql|query|db|database|postgres|warehouse", name, re.IGNORECASE))


def _text(arguments: dict[str, Any], *keys: str) -> str:
    return next((arguments[key] for key in keys if isinstance(arguments.get(key), str)), "")

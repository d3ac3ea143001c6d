"""The MCP tools, with the descriptions that tell a model when to call them."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from pydantic import Field

from orgchart.actor import Actor
from orgchart.errors import NotFound, Refusal, Unavailable
from procedures_app.api.mcp import writing
from procedures_app.api.mcp.instructions import instructions
from procedures_app.api.mcp.pages import page_after
from procedures_app.api.mcp.skills import uri_of
from procedures_app.core.documents import rendering
from procedures_app.core.transcripts.reading import read_report
from procedures_app.core.transcripts.unread import in_words
from procedures_app.core.validation import Strict, parse
from procedures_app.runs.intake import report_run
from procedures_app.serving.invoke import invoke
from procedures_app.serving.match import match

_Answer = tuple[str, dict[str, Any]]  # Text for a model, and structured data for a program.


class _Invoke(Strict):
    name: str = Field(description="As listed.")
    inputs: dict[str, Any] | None = Field(default=None, description="Those you already know.")
    run_id: str | None = Field(default=None, description="The id under which this run is reported, if it has one.")


class _List(Strict):
    cursor: str | None = Field(default=None, description="From the previous page.")


class _Find(Strict):
    request: str = Field(description="The task, in the user's own words.")
    limit: int = 5


# Only a guide for the model: `read_report` has the rules, and takes every form that REST takes.
_CALL = {
    "type": "object",
    "properties": {
        "tool": {"type": "string"},
        "arguments": {"type": "object"},
        "result": {"type": "string"},
        "error": {"type": "string", "description": "Only if the call failed."},
    },
    "required": ["tool"],
}
_RUN = {
    "type": "object",
    "properties": {
        "request": {"type": "string", "description": "What the user asked for, in their words."},
        "tool_calls": {"type": "array", "items": _CALL, "description": "Every call in order, failed ones too."},
        "success": {"type": "boolean", "description": "Whether the task was done. Leave out if unknown."},
        "confidence": {"type": "number", "minimum": 0, "maximum": 1},
        "id": {"type": "string", "description": "Unique to this run; the run_id given to invoke_procedure, if any."},
    },
    "required": ["request", "tool_calls"],
}


def _invoke(actor: Actor, arguments: dict[str, Any]) -> _Answer:
    asked = parse(_Invoke, arguments)
    result = invoke(actor, asked.name, asked.inputs, asked.run_id)
    body = result.body
    files = [uri_of(body.name, file.path) for file in body.document.files]
    text = body.prompt + _bullets("Read an attached file as a resource:", files)
    text += _bullets("About your inputs:", [warning["message"] for warning in result.warnings])
    data = {"name": body.name, "version": body.version, "prompt": body.prompt, "held_out": result.held_out}
    return text, {**data, "files": files, "inputs": result.inputs, "warnings": result.warnings}


def _list(actor: Actor, arguments: dict[str, Any]) -> _Answer:
    page, following = page_after(actor, parse(_List, arguments).cursor)
    procedures = [{"name": listing.name, "trigger": listing.trigger} for listing in page]
    more = f'More follow: call again with the cursor "{following}".\n' if following else ""
    return _lines(procedures) + more or "There are no procedures.", {"procedures": procedures, "next": following}


def _find(actor: Actor, arguments: dict[str, Any]) -> _Answer:
    asked = parse(_Find, arguments)
    found = match(actor, asked.request, asked.limit)
    verdict = f"{found['best']} fits best: call invoke_procedure with it." if found["best"] else "No procedure fits."
    return verdict + ("\nThe nearest:\n" + _lines(found["matches"]) if found["matches"] else ""), found


def _report(actor: Actor, arguments: dict[str, Any]) -> _Answer:
    report = read_report(arguments)
    run, _ = report_run(actor, report, self_reported=True)
    unread = f" Not read: {in_words(report.transcript.unread)}." if report.transcript.unread else ""
    return f"Recorded as {run.run_id}.{unread}", {"id": run.run_id, "status": run.status, "reason": run.reason}


def _bullets(title: str, items: list[str]) -> str:
    return f"\n{title}\n" + "".join(f"- {rendering.one_line(item)}\n" for item in items) if items else ""


def _lines(procedures: Iterable[dict[str, Any]]) -> str:
    return "".join(rendering.index_line(each["name"], each["trigger"]) for each in procedures)


class _Tool(NamedTuple):
    needs: str
    run: Callable[[Actor, dict[str, Any]], _Answer]
    schema: dict[str, Any]
    description: str


def _schema(shape: type[Strict]) -> dict[str, Any]:
    return {key: value for key, value in shape.model_json_schema().items() if key != "title"}


_TOOLS = {
    # find_procedure is named before the index too, as some clients cut a long description short.
    "invoke_procedure": _Tool(
        "use",
        _invoke,
        _schema(_Invoke),
        "Get the steps of one of this team's proven procedures. Nothing is executed: you follow and adapt them. "
        "For a task that is not listed here, try find_procedure.",
    ),
    "list_procedures": _Tool("use", _list, _schema(_List), "List the procedures you can invoke, and when to use each."),
    "find_procedure": _Tool("use", _find, _schema(_Find), "Search this team's procedures for one that fits a task."),
    "report_run": _Tool(
        "report",
        _report,
        _RUN,
        "After a task that took several tool calls, report what you did, so that the team can learn a procedure.",
    ),
    "list_briefs": _Tool(
        "propose", writing.list_briefs, _schema(writing.Nothing), f"List the procedures to write up. {writing.TASK}"
    ),
    "get_brief": _Tool(
        "propose", writing.get_brief, _schema(writing.OneBrief), "Get one procedure's draft, runs and instructions."
    ),
    "propose_draft": _Tool(
        "propose",
        writing.propose_draft,
        _schema(writing.ProposedFor),
        "Propose text for a procedure, citing the calls that bear it out. It is checked, and never published.",
    ),
}


NAMES = frozenset(_TOOLS)
_THAT_WRITE = ("report_run", "propose_draft")


def listed(actor: Actor, budget: int | None) -> list[dict[str, Any]]:
    """The tools that the token may call. The index is here too, since a client may ignore the instructions."""
    index = instructions(actor, budget)
    return [
        {
            "name": name,
            "description": f"{tool.description}\n\n{index}" if index and tool.run is _invoke else tool.description,
            "inputSchema": tool.schema,
            "annotations": {"readOnlyHint": name not in _THAT_WRITE, "destructiveHint": False, "openWorldHint": False},
        }
        for name, tool in _TOOLS.items()
        if tool.needs in actor.permissions
    ]


def call(actor: Actor, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """Run a tool.

    A refusal is returned as a result, not a protocol error, so that the model reads it and can correct its call.
    """
    if name not in _TOOLS:
        raise NotFound(f"No such tool. The tools are {', '.join(_TOOLS)}.")
    try:
        actor.require(_TOOLS[name].needs)
        (text, data), failed = _TOOLS[name].run(actor, arguments), False
    except Unavailable:
        raise
    except Refusal as refusal:
        text, data, failed = refusal.message, refusal.as_json(), True
    return {"content": [{"text": text, "type": "text"}], "isError": failed, "structuredContent": data}

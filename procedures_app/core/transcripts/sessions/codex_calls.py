"""Reads the calls in a Codex rollout.

The model's items do not say which calls failed or what `exec` scripts did, so Codex's own items supply that.
"""

import re
from collections import defaultdict, deque
from typing import Any

from procedures_app.core.transcripts.content import Record, result_of, text_of
from procedures_app.core.transcripts.conversation import Conversation
from procedures_app.core.transcripts.messages import history
from procedures_app.core.transcripts.sessions import codex_items
from procedures_app.core.transcripts.transcript import ToolCall

# Messages from Codex itself. A tool's output follows a header, and so is never at the start.
_REFUSAL = re.compile(
    r"(?:Wall time: [^\n]*\n)?(?:apply_patch verification failed|unsupported (?:custom tool )?call|unable to "
    r"|(?:exec_command|write_stdin) failed|(?:patch|exec command) rejected|aborted by user|Script failed)"
)
_HEADER = re.compile(r"\AWall time: [\d.]+ seconds\nOutput:\n?")
_TOOL_IN_SCRIPT = re.compile(r"\btools\.(\w+)\(")
_BEFORE_QUOTING = re.compile(r"[^'\"`\\\n]*")
_RECENT_SCRIPTS = 50
_MOST_SEARCHED = 200_000_000  # Characters of scripts, for all of a rollout's calls together.


class Calls:
    def __init__(self, items: list[Record], done: dict[int, list[Record]]) -> None:
        """`done` holds Codex's own items, each under the index of the last of the model's `items` before it."""
        self._failures: dict[str, Record] = {}
        self._by_script: dict[str, list[Record]] = defaultdict(list)
        self._refused = {str(item.get("call_id")) for item, _ in items if _REFUSAL.match(_output_of(item))}
        self._replaced: dict[str, list[ToolCall]] = {}  # The calls that stand for each script.
        scripts: deque[dict[str, Any]] = deque(maxlen=_RECENT_SCRIPTS)
        searched = _MOST_SEARCHED // max(1, sum(map(len, done.values())))
        for place, (item, _) in enumerate(items):
            scripts.extendleft([item] * _is_script(item))
            for each, at in done.get(place, ()):
                if codex_items.is_script_call(each) and scripts:
                    script = _script_that_ran(each, scripts, searched // len(scripts))
                    self._by_script[str(script.get("call_id"))].append((each, at))
                elif codex_items.has_failed(each):
                    self._failures[str(each.get("id"))] = (each, at)

    def read(self, item: dict[str, Any], path: str, conversation: Conversation) -> None:
        call_id = str(item.get("call_id"))
        if _is_script(item):
            self._read_script(item, path, conversation)
        elif "output" not in item or not str(item.get("type")).endswith("_output"):
            history.read_one(item, path, conversation)
        elif call_id in self._failures:
            result = codex_items.result_of(*self._failures[call_id]) or item["output"]
            conversation.answer(result, call_id=item.get("call_id"), failed=True)
        elif call_id in self._replaced:
            while self._replaced[call_id]:
                conversation.meter.answered(self._replaced[call_id].pop())
        else:
            output = result_of(item["output"])
            output = _HEADER.sub("", output) if isinstance(output, str) else output
            status = "failed" if _REFUSAL.match(_output_of(item)) else item.get("status")
            history.read_one(item | {"output": output, "status": status}, path, conversation)

    def _read_script(self, item: dict[str, Any], path: str, conversation: Conversation) -> None:
        """Record a script's calls.

        The script is a call itself only if it failed, or used a tool that leaves no item.
        """
        call_id, named = str(item.get("call_id")), set(_TOOL_IN_SCRIPT.findall(item["input"]))
        made = self._by_script.pop(call_id, [])
        calls = [call for each, at in made if (call := codex_items.read(each, at, conversation))]
        told = {re.sub(r"\W", "_", str(codex_items.tool_of(each))) for each, _ in made}
        if made and named <= told and call_id not in self._refused:
            self._replaced[call_id] = calls
        else:
            tool = named.pop() if len(named) == 1 and not made else "exec"
            conversation.call(tool, {"script": item["input"]}, path=f"{path}.input", call_id=item.get("call_id"))


def _is_script(item: dict[str, Any]) -> bool:
    return item.get("type") == "custom_tool_call" and item.get("name") == "exec" and isinstance(item.get("input"), str)


def _script_that_ran(item: dict[str, Any], scripts: deque[dict[str, Any]], searched: int) -> dict[str, Any]:
    """Find an item's script by its command. Order cannot tell: a slow command ends after later scripts begin."""
    start = _BEFORE_QUOTING.match(str(item["command"])) if "command" in item else None
    for script in scripts:
        if start and "exec_command" in (text := script["input"][:searched]) and start[0] in text:
            return script
    return scripts[0]


def _output_of(item: dict[str, Any]) -> str:
    return text_of(item["output"], "") if isinstance(item.get("output"), str | list) else ""

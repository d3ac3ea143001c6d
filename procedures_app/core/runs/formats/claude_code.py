"""The lines of a Claude Code session: Anthropic messages, among records of its own."""

import re
from typing import Any

from procedures_app.core.runs.content import an_object, objects, text_of
from procedures_app.core.runs.conversation import Conversation
from procedures_app.core.runs.formats import messages

_BOOKKEEPING = ("summary", "file-history-snapshot", "queue-operation")
# What the program, and not the person, put into a user's message.
_INJECTED = re.compile(
    r"\s*(?:<(?:system-reminder|local-command-\w+|ide_\w+|bash-\w+|task-notif\w+)>|\[Request interr)"
)
_COMMAND = re.compile(r"<command-(?:name|args)>([^<]*+(?:<(?!/?command-)[^<]*+)*+)</command-")
_HOUSEKEEPING = re.compile(r"/(?:clear|compact|model|login|logout|resume|config|cost|status|exit|help|mcp)\b")


def recognises(line: Any) -> bool:
    return isinstance(line, dict) and "type" in line and bool(_session(line) or line["type"] in _BOOKKEEPING)


def read(lines: Any, path: str, conversation: Conversation) -> None:
    said = [(line, at) for line, at in objects(lines, path) if line.get("type") in ("user", "assistant")]
    seen = set()
    for line, at in said:
        uuid = str(line.get("uuid") or at)
        # A subagent's work is one call of the main agent's.
        if line.get("isSidechain") or line.get("isMeta") or line.get("isCompactSummary") or uuid in seen:
            continue
        seen.add(uuid)
        conversation.id = _session(line) or conversation.id  # The last, as a resumed session opens with the old one's.
        message = {"role": line["type"], **an_object(line.get("message"), f"{at}.message")}
        if line["type"] == "user":
            content = message.get("content")
            blocks = content if isinstance(content, list) else [content]
            message["content"] = [_typed(block) for block in blocks]
        messages.read_one(message, f"{at}.message", conversation)


def reduced(line: dict[str, Any]) -> dict[str, Any] | None:
    """Only what `read` uses, as a long session's file can be larger than a request may be."""
    if line.get("type") not in ("user", "assistant") or line.get("isSidechain"):
        return None
    kept = ("type", "sessionId", "session_id", "uuid", "isMeta", "isCompactSummary", "message")
    return {key: line[key] for key in kept if key in line}


def _session(line: dict[str, Any]) -> str | None:
    session = line.get("sessionId", line.get("session_id"))
    return session if isinstance(session, str) else None


def _typed(block: Any) -> Any:
    text = text_of([block], "")
    if _INJECTED.match(text):
        return ""
    if text.lstrip().startswith("<command-"):
        command = " ".join(_COMMAND.findall(text)).strip()
        return "" if _HOUSEKEEPING.match(command) else command
    return block

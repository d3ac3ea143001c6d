"""A task of Cline or Roo Code. Its calls may be XML in a reply, and its results text from the user."""

import re
from collections.abc import Iterator
from typing import Any

from procedures_app.core.text.tags import without_blocks
from procedures_app.core.transcripts.content import Record, as_text, kind_of, result_of, text_of
from procedures_app.core.transcripts.conversation import Conversation
from procedures_app.core.transcripts.cost import tokens_in
from procedures_app.core.transcripts.format import Format, Json
from procedures_app.core.transcripts.messages import history, openai_chat, with_role

_DETAILS = "<environment_details>"
_HEADER = re.compile(r"\[\w+(?: .*?)?\] Result:\s*|(?=Tool \[\w+\] was not executed|Skipping tool \[)", re.DOTALL)
_XML_CALL = re.compile(r"<([a-z]+(?:_[a-z]+){1,5})>\s*(?=<\w+>|</\1>)")
_PARAMETER = re.compile(r"\s*<(\w+)>")
_THINKING = re.compile(r"<(thinking)>")
_TYPED = re.compile(r"<(task|user_message|user_input|feedback|answer)(?: [^>\n]{0,100})?>")
_FEEDBACK = re.compile(r"(?m)^The user (?:denied|approved|provided|has provided)[^\n]{0,300}\n(?=<feedback>)")
_FAILURE = re.compile(
    r"The tool execution failed|The user denied|Tool \[\w+\] was not executed|Skipping tool \["
    r'|\{"status": ?"(?:error|denied)"|Command executed in [^\n]{0,500}execution was not successful'
)
_ATTACHED = ("Files attached", "<file_content", "<folder_content", "<explicit_instructions")
_THE_EXTENSIONS = ("[ERROR]", "[NOTE]", "[TASK RESUMPTION]", "# task_progress", "# TODO LIST")
_TASK_FILE = re.compile(r"(\d{13}|[0-9a-f-]{36})/api_conversation_history\.json")
_FOLDER = re.compile(r"(?m)^# Current Work(?:ing|space) Directory \((.{1,500})\) Files")
_TO_THE_USER = {
    "attempt_completion": "result", "ask_followup_question": "question", "plan_mode_respond": "response",
}  # fmt: skip


def recognises(message: Json) -> bool:
    texts = _texts(message) if message.get("role") == "user" else []
    has_details = any(_DETAILS in text and "\n# " in text for text in texts)
    return has_details or any(map(_HEADER.match, texts)) or {"modelInfo", "role"} <= message.keys()


def read(records: list[Record], conversation: Conversation) -> None:
    conversation.name_session(records[0][0].get("session_id"))
    tool = ""
    for message, at in records:
        content = message.get("content")
        parts = content if isinstance(content, list) else [content]
        if message.get("role") == "user":
            _read_user(parts, tool in _TO_THE_USER, message.get("ts"), f"{at}.content", conversation)
        elif message.get("role") != "assistant":
            history.read_one(message, at, conversation)
        elif not message.get("isSummary"):
            conversation.at(message.get("ts"), "assistant", _tokens(message.get("metrics")))
            tool = _read_reply(parts, f"{at}.content", conversation)
            openai_chat.read_calls(message, at, conversation)  # As a proxy for the model logs them.


def _texts(message: Json) -> list[str]:
    content = message.get("content")
    return [text_of([part], "") for part in (content if isinstance(content, list) else [content])]


def _tokens(metrics: Any) -> int | None:
    nested = metrics.get("tokens") if isinstance(metrics, dict) else None
    return tokens_in(nested, "prompt", "completion", "cached") or tokens_in(metrics, "inputTokens", "outputTokens")


def _read_reply(parts: list[Any], path: str, conversation: Conversation) -> str:
    """Read a reply, and return the name of its last tool."""
    uses = [part for part in parts if kind_of(part) == "tool_use"]
    with_role.count_unknown_parts([part for part in parts if kind_of(part) != "tool_use"], conversation)
    text, tool = without_blocks(text_of(parts, path), _THINKING), ""
    first = None if uses else _XML_CALL.search(text)
    conversation.say("assistant", text[: first.start() if first else None].strip())
    for use in uses or _xml_calls(text):
        call = conversation.call(use.get("name"), use.get("input"), path=f"{path}.name", call_id=use.get("id"))
        if (tool := call.tool) in _TO_THE_USER and isinstance(call.arguments, dict):
            conversation.say("assistant", as_text(call.arguments.get(_TO_THE_USER[tool], "")))
    return tool


def _xml_calls(text: str) -> Iterator[Json]:
    end = 0
    while (call := _XML_CALL.search(text, end)) and (end := text.find(f"</{call[1]}>", call.end())) >= 0:
        inner, at, arguments = text[call.end() : end], 0, {}
        while parameter := _PARAMETER.match(inner, at):
            closing = f"</{parameter[1]}>"
            # A file's text may have the closing tag in it.
            stop = (inner.rfind if parameter[1] in ("content", "diff") else inner.find)(closing, parameter.end())
            if stop < 0:
                break
            arguments[parameter[1]], at = inner[parameter.end() : stop].strip(), stop + len(closing)
        yield {"name": call[1], "input": arguments}


def _read_user(parts: list[Any], was_asked: bool, time: Any, path: str, conversation: Conversation) -> None:
    results: list[tuple[Json, list[str]]] = []
    others: list[str] = []
    is_open = False  # A header's result may be in the next part.
    for part in parts:
        is_result = kind_of(part) == "tool_result"
        text = as_text(result_of(part.get("content") or "")) if is_result else text_of([part], path)
        if _DETAILS in text and text.rstrip().endswith("</environment_details>"):
            text, _, details = text.rpartition(_DETAILS)
            conversation.notes.folder((folder := _FOLDER.search(details)) and folder[1])
        if (header := _HEADER.match(text)) or is_result:
            results.append((part if is_result else {}, [text[header.end() if header else 0 :]]))
            is_open = not is_result and not results[-1][1][0]
        elif text.strip():
            (results[-1][1] if is_open else others).append(text)
            is_open = False
        else:
            with_role.count_unknown_parts([part], conversation)
    conversation.at(time, None if results and not was_asked else "user")
    for block, pieces in results:
        result = "".join(pieces).strip()
        failed = block.get("is_error") is True or bool(_FAILURE.match(result))
        conversation.answer(result, call_id=block.get("tool_use_id"), failed=failed)
        if (feedback := _FEEDBACK.search(result)) or was_asked:
            conversation.say("user", _typed(result[feedback.end() if feedback else 0 :]))
    others = [text.strip() for text in others if not text.lstrip().startswith(_ATTACHED)]
    untagged = [] if results else [text for text in others if not text.startswith(_THE_EXTENSIONS)]
    conversation.say("user", "\n".join(list(filter(None, map(_typed, others))) or untagged))


def _typed(text: str) -> str:
    tag = _TYPED.search(text)
    return text[tag.end() :].partition(f"</{tag[1]}>")[0].strip() if tag else ""


FORMAT = Format(
    name="Cline and Roo Code",
    give="A task's `api_conversation_history.json`, or the `tasks` folder",
    notes="Reads native calls, and calls written as XML. No whole file from either program has been tried.",
    keys=("role content",),
    read=read,
    recognises=recognises,
    shares=lambda message: "role" in message,
    session_at=lambda file: file.parent.name if _TASK_FILE.fullmatch(str(file)) else None,
)

"""A trajectory of SWE-agent. Its steps have the results, and its history has the task and the calls' arguments."""

from collections import defaultdict, deque

from procedures_app.core.text.tags import inside
from procedures_app.core.transcripts.content import Record, an_object, json_or_text, objects, text_of
from procedures_app.core.transcripts.conversation import Conversation
from procedures_app.core.transcripts.cost import amount_in, tokens_in
from procedures_app.core.transcripts.format import Format, Json, list_under

# Its own commands, which a model with no function calling types as it would a shell's.
_COMMANDS = (
    "open", "goto", "scroll_up", "scroll_down", "create", "edit", "insert", "find_file", "search_dir", "search_file",
    "filemap", "str_replace_editor", "submit",
)  # fmt: skip
_REFUSED = ("Your proposed edit has introduced new syntax error", "No replacement was performed")


def recognises(data: Json) -> bool:
    return bool(list_under(data, "trajectory", lambda step: {"action", "observation"} <= step.keys()))


def read(records: list[Record], conversation: Conversation) -> None:
    for data, path in records:
        history = [each for each in objects(data.get("history"), f"{path}.history") if not each[0].get("is_demo")]
        prompts = (text_of(message.get("content"), at) for message, at in history if message.get("role") == "user")
        conversation.say("user", _task_in(next(prompts, "")))
        functions: dict[str, deque[Json]] = defaultdict(deque)
        for message, at in history:
            for call, place in objects(message.get("tool_calls"), f"{at}.tool_calls"):
                functions[str(message.get("action")).strip()].append(an_object(call.get("function"), place))
        for step, at in objects(data.get("trajectory"), f"{path}.trajectory"):
            action = text_of(step.get("action"), f"{at}.action").strip()
            _read_step(step, action, functions[action].popleft() if functions[action] else None, at, conversation)
        used = an_object(data.get("info") or {}, f"{path}.info").get("model_stats")
        conversation.cost.tokens = tokens_in(used, "tokens_sent", "tokens_received") or None


def _read_step(step: Json, action: str, function: Json | None, path: str, conversation: Conversation) -> None:
    if isinstance(state := json_or_text(step.get("state")), dict):
        conversation.notes.folder(state.get("working_dir"))
    conversation.at(None, "assistant")
    conversation.say("assistant", text_of(step.get("thought"), f"{path}.thought").strip())
    if action:
        first, *rest = action.split(maxsplit=1)
        typed = (first, {"arguments": rest[0]} if rest else {}) if first in _COMMANDS else ("bash", {"command": action})
        tool, arguments = (function.get("name"), function.get("arguments")) if function else typed
        conversation.call(tool, arguments, path=f"{path}.action").seconds = amount_in(step, "execution_time")
        conversation.answer(step.get("observation"), failed=str(step.get("observation")).startswith(_REFUSED))


def _task_in(prompt: str) -> str:
    issue = prompt.partition("ISSUE:\n")[2]
    return inside(prompt, "pr_description") or (issue.rpartition("\nINSTRUCTIONS:")[0] or issue).strip() or prompt


FORMAT = Format(
    name="SWE-agent",
    give="A `.traj`",
    notes="It records no exit codes, so few calls have failed. No whole file from SWE-agent has been tried.",
    keys=("trajectory info", "trajectory history", "action observation"),
    read=read,
    recognises=recognises,
    records_in=lambda data: [data] if recognises(data) else None,
    files=("*.traj",),
)

"""Tells what a person typed in a Claude Code session from what the program wrote in their name."""

import re
from typing import Any

from procedures_app.core.text.tags import inside, without_blocks
from procedures_app.core.transcripts.content import kind_of, text_of
from procedures_app.core.transcripts.conversation import Conversation
from procedures_app.core.transcripts.messages import with_role

# Tags that Claude Code, and not the person, puts into a user's message.
_INJECTED = re.compile(r"<(system-reminder|local-command-\w+|ide_\w+|bash-(?:input|std\w+)|task-notif\w+)>")
_WHOLLY_INJECTED = re.compile(r"\s*(?:<(?:local-command-\w+|task-notif\w+)>|\[Request interr)")
_LOCAL_OUTPUT = re.compile(r"\s*<local-command-std")


class Prompts:
    """Tracks what the user typed. A slash command is a request only if the model answers it, unlike `/model`."""

    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self._command, self._was_answered_locally, self._has_asked = "", False, False

    def typed(self, text: str) -> None:
        if _LOCAL_OUTPUT.match(text):
            self.answered_locally()
        elif command := _command_in(text):
            self._command, self._was_answered_locally = command, False
        elif text := _typed_text(text):
            self._conversation.say("user", text)
            self._command, self._has_asked = "", True

    def answered_locally(self) -> None:
        self._was_answered_locally = True

    def answered(self) -> None:
        # With `/plan fix the build`, the program answers and then the model does.
        if not self._was_answered_locally or (not self._has_asked and " " in self._command):
            self._conversation.say("user", self._command)
            self._has_asked |= bool(self._command)
        self._command = ""


def read_prompt(blocks: list[Any], path: str, prompts: Prompts, conversation: Conversation) -> None:
    words: list[str] = []
    for number, block in enumerate(blocks):
        if not (text := text_of([block], path)):
            with_role.read_part("user", block, f"{path}.{number}", conversation)
        elif _LOCAL_OUTPUT.match(text) or _command_in(text):
            prompts.typed(text)
        else:
            words += filter(None, [_typed_text(text)])
    prompts.typed("\n".join(words))


def is_prompt(line: dict[str, Any]) -> bool:
    blocks = blocks_of(line) if line.get("type") == "user" and not is_generated(line) else []
    has_result = any(kind_of(block) == "tool_result" for block in blocks)
    return not has_result and any(_typed_text(text_of([block], "")) for block in blocks)


def is_generated(line: dict[str, Any]) -> bool:
    is_placeholder = isinstance(line.get("message"), dict) and line["message"].get("model") == "<synthetic>"
    has_result = any(kind_of(block) == "tool_result" for block in blocks_of(line))
    return is_placeholder or (not has_result and any(map(line.get, ("isMeta", "isSynthetic", "isCompactSummary"))))


def blocks_of(line: dict[str, Any]) -> list[Any]:
    content = line["message"].get("content") if isinstance(line.get("message"), dict) else None
    return content if isinstance(content, list) else [content] if content else []


def _typed_text(text: str) -> str:
    return "" if _WHOLLY_INJECTED.match(text) else without_blocks(text, _INJECTED)


def _command_in(text: str) -> str:
    text = _typed_text(text)
    is_command = text.lstrip().startswith("<command-")
    return " ".join(filter(None, (inside(text, f"command-{tag}") for tag in ("name", "args")))) if is_command else ""


def queued_prompt(line: dict[str, Any]) -> str:
    """Return what the person typed while the agent was working, or "" if the line is something else."""
    queued = line.get("attachment")
    if not isinstance(queued, dict) or queued.get("type") != "queued_command":
        return ""
    prompt = queued.get("prompt") if queued.get("commandMode", "prompt") == "prompt" else None
    return text_of(prompt, "") if isinstance(prompt, str | list) else ""

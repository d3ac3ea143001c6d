"""The prompt for one moment: the end of the run so far, masked, and short enough for a small model."""

import json
import re
import textwrap
from collections.abc import Iterator
from typing import Any

from procedures_app.core.learning.lessons.types import Form
from procedures_app.core.steps.calls import working_tool
from procedures_app.core.text.host_text import typed_text
from procedures_app.core.transcripts.transcript import Transcript
from procedures_app.core.writer_briefs.cutting import cut
from procedures_app.core.writer_briefs.instructions import PROMPT_MARK, an_object
from procedures_app.core.writer_briefs.masking import Masking

# A strict schema cannot allow an object with any keys.
REPLY_SCHEMA = an_object(tool={"type": "string"}, arguments={"type": "string"})
_TASK = "You are the agent in this session. Choose your next tool call. Earlier calls and long texts are left out."
_CLOSING = 'Answer with your next call alone, as JSON: {"tool": "NAME", "arguments": {…}}'
_CALLS, _TOOLS, _ARGUMENTS = 3, 40, 8
_REQUEST, _SAID, _SENT, _RESULT = 300, 300, 160, 120  # In characters.
_CODE = re.compile(r"(?s)```.*?(```|\Z)|`[^`\n]*`")


def run_so_far(run: Transcript, call: int, form: Form) -> str:
    """Return what a model is shown of a run before a call, which has this form."""
    masking = Masking(run)
    asked = (typed_text(turn.text).strip() for turn in run.turns if turn.role == "user" and turn.calls_before <= call)
    # With no turns, the request came before every call. Otherwise a reader may have taken it from a later turn.
    requests = list(filter(None, asked)) if any(turn.role == "user" for turn in run.turns) else [run.request]
    entries = [("Your tools", "; ".join(masking.text(each) for each in _tools(run)))]
    entries += [("User", masking.text(_cut(text, _REQUEST))) for text in _first_and_last(requests)]
    for each in [each for each in run.tool_calls[:call] if working_tool(each.tool)][-_CALLS:]:
        sent = {"tool": masking.text(each.tool), "arguments": masking.value(cut(each.arguments, _SENT))}
        ending = masking.as_text(_cut(each.error or each.result, _RESULT)) or ""
        entries.append(("You called", _shortened(json.dumps(sent, ensure_ascii=False), 3 * _SENT)))
        entries.append(("It failed" if each.error else "Result", _shortened(ending, 2 * _RESULT)))
    said = " ".join(turn.text for turn in run.turns if turn.role == "assistant" and turn.calls_before == call)
    entries.append(("You said", masking.text(_cut(_without_the_call(said, form), _SAID))))
    return "\n".join(f"{label}: {' '.join(text.split())}" for label, text in entries if text.strip())


def prompt_of(so_far: str, draft: str = "") -> str:
    """The draft comes last, so that a moment's two prompts share a start that an endpoint can cache."""
    loaded = ["Your team's procedure for this work:\n" + textwrap.indent(draft.strip(), "  ")] if draft else []
    return "\n\n".join([f"{PROMPT_MARK}\n{_TASK}", so_far, *loaded, _CLOSING])


def _first_and_last(requests: list[str]) -> list[str]:
    return list(dict.fromkeys([*requests[:1], *requests[-1:]]))


def _cut(value: Any, length: int) -> Any:
    """A text is cut at spaces, so its line ends become spaces first."""
    return cut(" ".join(value.split()) if isinstance(value, str) else value, length)


def _shortened(masked: str, length: int) -> str:
    return masked if len(masked) <= length else f"{masked[:length]}…"


def _tools(run: Transcript) -> Iterator[str]:
    """Yield the agent's tools in an order that says nothing of when it used them."""
    used: dict[str, set[Any]] = {}
    for call in run.tool_calls:
        used.setdefault(call.tool, set()).update(call.arguments if isinstance(call.arguments, dict) else ())
    names = dict.fromkeys(filter(working_tool, [*used, *(each.name for each in run.tool_definitions)]))
    for name in sorted(list(names)[:_TOOLS]):
        yield f"{working_tool(name)}({', '.join(key[:40] for key in sorted(used.get(name, ()))[:_ARGUMENTS])})"


def _without_the_call(said: str, form: Form) -> str:
    """Keep what the agent meant to do, and take out the command that it chose."""
    names = {form.name, form.words[0].rpartition("/")[2]}
    named = re.compile("|".join(rf"(?<![\w-]){re.escape(name)}(?![\w-])" for name in sorted(names)[::-1] if name))
    return named.sub("…", _CODE.sub(lambda code: "…" if named.search(code[0]) else code[0], said))

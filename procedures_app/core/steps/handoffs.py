"""Recognises the calls that pass a conversation to another agent. They are not steps of the workflow."""

import re
from functools import lru_cache

from procedures_app.core.text.tool_names import bare_name
from procedures_app.core.text.words import name_words, word_set
from procedures_app.core.transcripts.transcript import ToolCall

_HANDOFF = re.compile(r"(?:transfer(?: back)?|hand ?off|hand over|delegate) to (.+)|hand ?off")
_AN_AGENT = word_set("agent assistant supervisor specialist expert bot coworker")
_A_PERSON = word_set("human humans live person operator")
_ABOUT_A_HANDOFF = word_set("reason message summary context task task_description description note input")


def is_handoff(call: ToolCall) -> bool:
    """Whether a call passes the work to another agent, and not to a person or as in `transfer_to_savings(amount=…)`."""
    to = _handed_to(call.tool)
    if to is None or _A_PERSON.intersection(to):
        return False
    given = call.arguments if isinstance(call.arguments, dict) else {}
    says_so = str(call.result).startswith(('{"assistant":', "{'assistant':", "Successfully transferred"))
    return bool(_AN_AGENT.intersection(to[-1:])) or not given or (says_so and given.keys() <= _ABOUT_A_HANDOFF)


@lru_cache(maxsize=4_096)
def _handed_to(tool: str) -> tuple[str, ...] | None:
    found = _HANDOFF.fullmatch(" ".join(name_words(bare_name(tool))))
    return tuple((found[1] or "").split()) if found else None

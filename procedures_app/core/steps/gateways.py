"""Gateway tools, such as `execute_action(action=…)`: one tool that does whatever an argument names.

They are told from how a run calls them. Neither the tool nor the argument need have any particular name.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from procedures_app.core.steps.effects import delegates
from procedures_app.core.text.tool_names import bare_name
from procedures_app.core.text.verbs import ACTING_VERBS, READING_VERBS
from procedures_app.core.text.words import name_words
from procedures_app.core.transcripts.content import json_or_text
from procedures_app.core.transcripts.transcript import ToolCall

_IDENTIFIER = re.compile(r"[a-z][A-Za-z]*+|[A-Z][a-z]+([A-Z][a-z]+)+|[A-Za-z]++\d?((__|[_.:/-])[A-Za-z]++\d?){1,7}")
_VERBS = ACTING_VERBS | READING_VERBS
_MOST_CALLS = 200


def action_arguments(calls: Iterable[ToolCall], request: str) -> dict[str, str]:
    """Return, for each gateway among the tools called, the argument that names its action."""
    by_tool: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for call in calls:
        if isinstance(call.arguments, dict) and len(by_tool[call.tool]) < _MOST_CALLS:
            by_tool[call.tool].append(call.arguments)
    found = {tool: _action_argument(tool, given, request) for tool, given in by_tool.items()}
    return {tool: key for tool, key in found.items() if key}


def is_action(value: Any) -> bool:
    is_a_name = isinstance(value, str) and len(value) <= 64 and _IDENTIFIER.fullmatch(value)
    return bool(is_a_name) and not re.search(r"\.[a-z]{1,3}$", value.removesuffix(".get").removesuffix(".add"))


def _action_argument(tool: str, calls: list[dict[str, Any]], request: str) -> str:
    own = name_words(bare_name(tool).rpartition(".")[2])
    # `create_branch` says what it does, whatever the branch is called.
    if delegates(tool) or (len(own) > 1 and own[0] in _VERBS):
        return ""
    scores = {}
    for key in [key for key in calls[0] if all(isinstance(call.get(key), str) for call in calls)]:
        values = {call[key] for call in calls}
        if 3 * sum(map(is_action, values)) < 2 * len(values):
            continue
        verbs = [verb for value in values if (verb := _verb(value, request))]
        if READING_VERBS.intersection(own) and ACTING_VERBS.intersection(verbs):
            continue  # A tool that only reads was told what to look for.
        # If the tool's name has a verb, as in `chat_post_message(channel="deploy")`, a single verb may be just a value.
        has_own_verb = bool(_VERBS.intersection(own[:-1] or own)) and "edit" not in " ".join(own[1:])
        is_named = 2 * len(verbs) >= len(values) and len(verbs) > has_own_verb
        if is_named or _decides_the_rest(key, calls):
            scores[key] = (len(verbs), len(values))
    return max(scores, key=scores.__getitem__, default="")


def _verb(value: str, request: str) -> str:
    words = name_words(value)
    is_a_name = len(words) > 1 and " ".join(words).title() in request  # Such as `mark_jones`.
    return "" if is_a_name else next((word for word in words if word in _VERBS), "")


def _decides_the_rest(key: str, calls: list[dict[str, Any]]) -> bool:
    """Whether each value of an argument comes with its own set of other arguments."""
    shapes = {(call[key], _shape(call)) for call in calls}
    values, distinct = {value for value, _ in shapes}, {shape for _, shape in shapes}
    # Calls that differ only by an optional argument do not count.
    differ = any(one - other and other - one for one in distinct for other in distinct)
    return differ and len(shapes) == len(values)


def _shape(arguments: dict[str, Any]) -> frozenset[str]:
    inner = [value for value in map(json_or_text, arguments.values()) if isinstance(value, dict)]
    return frozenset(arguments).union(*inner)

"""Finds the answer in a model's raw reply."""

import json
import re
from collections.abc import Collection
from itertools import islice
from typing import Any

from orgchart.errors import Invalid, TooLarge
from procedures_app.core.documents.document import slugify_name
from procedures_app.core.validation import load_json, parse
from procedures_app.core.writer_briefs.parts import Proposed

LONGEST_REPLY = 500_000
_MOST_TRIES = 50
_PROPOSAL_KEYS = ("draft", "citations", "verdict")


def object_in(reply: str, keys: Collection[str]) -> dict[str, Any]:
    """Return the last JSON object that has one of `keys`, without the thinking, fences and sentences around it."""
    if len(reply) > LONGEST_REPLY:
        raise TooLarge(f"The answer is over the limit of {LONGEST_REPLY:,} characters.")
    found, end, problem = None, 0, ""
    for start in islice(re.finditer(rf'\{{\s*"(?:{"|".join(keys)}|revision)"', reply), _MOST_TRIES):
        if start.start() >= end:
            try:
                _, end = json.JSONDecoder().raw_decode(reply, start.start())
                found = reply[start.start() : end]
            except (ValueError, RecursionError) as error:
                found, problem = None, f" It is not valid JSON: {error}."  # An earlier object was only a sketch.
    if found is None:
        raise Invalid(f"The answer must be a JSON object of {', '.join(f'`{key}`' for key in keys)}.{problem}")
    answer: dict[str, Any] = load_json(found)
    return answer


def proposal_in(reply: str, revision: int, *, is_name_fixed: bool) -> Proposed:
    """Read a reply as a proposal. A strict schema makes a model give every key, so nulls and a bad name are let go."""
    answer = {key: value for key, value in object_in(reply, _PROPOSAL_KEYS).items() if value is not None}
    if _is_filled_in_verdict(answer):
        del answer["verdict"]
    if isinstance(citations := answer.get("citations"), list):
        answer["citations"] = [single for citation in citations for single in _one_place_each(citation)]
    wanted = ("verdict",) if "verdict" in answer else _PROPOSAL_KEYS
    proposed = parse(Proposed, {key: answer[key] for key in wanted if key in answer} | {"revision": revision})
    proposed.draft = {key: value for key, value in proposed.draft.items() if value is not None}
    name = proposed.draft.pop("name", None)
    if isinstance(name, str) and slugify_name(name) and not is_name_fixed:
        proposed.draft["name"] = slugify_name(name)
    return proposed


def _one_place_each(citation: Any) -> list[Any]:
    """A citation of both a call and a turn is read as two."""
    match citation:
        case {"call": int(), "turn": int()}:
            return [citation | {"turn": None}, citation | {"call": None}]
    return [citation]


def _is_filled_in_verdict(answer: dict[str, Any]) -> bool:
    """A small model that must give every key writes and cites a text, and then calls it worth nothing."""
    match answer:
        case {"verdict": {"kind": "worth_nothing"}, "draft": dict(draft), "citations": [_, *_]}:
            return any(draft.values())
    return False

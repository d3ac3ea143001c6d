"""The tools and the prompt with which an agent writes up the team's procedures."""

import json
from typing import Any

from pydantic import Field

from orgchart.actor import Actor
from orgchart.errors import NotFound
from procedures_app.core.validation import Strict, parse
from procedures_app.core.writer_briefs.parts import Proposed
from procedures_app.learning.writing.briefs import brief_for, listed_briefs
from procedures_app.learning.writing.proposals import propose

TASK = (
    "To write up this team's pending procedures: call list_briefs. For each, call get_brief, follow its "
    "instructions, and send your text with propose_draft. If it is refused, mend the parts that the refusal "
    "names and send it again. Give a verdict on a brief whose runs teach nothing. A person reviews each proposal."
)
_PROMPT = {"name": "write_up_procedures", "description": "Write up this team's pending procedures from their runs."}
_LISTED = 25
_STATUS_MESSAGES = {
    "applied": "Applied: it is now the draft, and waits for a person's review.",
    "suggested": "Suggested: a person has edited or published this procedure, and will see your text as small edits.",
    "declined": "Noted. Nothing changes: you gave a verdict, or people have declined these edits before.",
}


class Nothing(Strict):
    pass


class OneBrief(Strict):
    id: int = Field(description="As listed.", ge=1, lt=2**63)


class ProposedFor(OneBrief, Proposed):
    pass


def list_briefs(actor: Actor, arguments: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    parse(Nothing, arguments)
    pending = listed_briefs(actor, _LISTED)
    lines = "".join(f"- id {each['id']}: {each['name']} ({each['runs']} runs)\n" for each in pending["results"])
    return (
        f"{pending['count']} wait. The best supported:\n{lines}" if lines else "Nothing waits to be written up.",
        pending,
    )


def get_brief(actor: Actor, arguments: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    brief = brief_for(actor, parse(OneBrief, arguments).id)
    return json.dumps(brief, ensure_ascii=False), brief


def propose_draft(actor: Actor, arguments: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    proposed = parse(ProposedFor, arguments)
    status = propose(actor, proposed.id, proposed)
    return _STATUS_MESSAGES[status], {"status": status}


def list_prompts() -> dict[str, Any]:
    return {"prompts": [_PROMPT]}


def get_prompt(name: str) -> dict[str, Any]:
    if name != _PROMPT["name"]:
        raise NotFound(f"No such prompt. The one prompt is {_PROMPT['name']}.")
    message = {"role": "user", "content": {"type": "text", "text": TASK}}
    return {"description": _PROMPT["description"], "messages": [message]}

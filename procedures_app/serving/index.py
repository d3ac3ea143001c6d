"""The text for an agent's system prompt."""

import json
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Any

from orgchart.actor import Actor
from orgchart.errors import Invalid
from procedures_app.core.documents import rendering
from procedures_app.models import TeamSettings, UseTotals
from procedures_app.visibility import VisibleLibrary
from procedures_app.visibility.published_cache import Listing


@dataclass(frozen=True)
class Index:
    prompt: str
    procedures: list[dict[str, str]]
    tokens: int
    omitted: int
    guide: str | None

    @cached_property
    def json(self) -> bytes:
        data = {key: getattr(self, key) for key in ("prompt", "procedures", "tokens", "omitted", "guide")}
        return json.dumps(data, ensure_ascii=False, separators=(",", ":")).encode()

    @cached_property
    def digest(self) -> bytes:
        return sha256(self.json).digest()


def index_for(actor: Actor, budget: int | None = None) -> Index:
    """Return the caller's index in at most `budget` tokens. The default is the team's budget, if it has one."""
    view = VisibleLibrary(actor)
    return view.remember(("index", budget), lambda: _build(actor.team_id, list(view), view.guide(), budget))


def guide_line(name: str) -> str:
    return f"Before any task, call invoke_procedure with {name} and follow it, unless it is already loaded.\n"


def audience_of(actor: Actor) -> dict[str, Any]:
    audience = {"person": actor.person, "role": actor.role or None, "agent": actor.agent}
    return audience | {"project": actor.project} if actor.project else audience


def _build(team_id: int, listings: list[Listing], guide: Listing | None, budget: int | None) -> Index:
    if budget is None:
        budget = TeamSettings.of(team_id).index_budget
    # The guide's line comes first and is always kept, because clients cut long text at its end.
    opening = guide_line(guide.name) if guide else ""
    listings = [each for each in listings if each is not guide]
    kept = listings if budget is None else _that_fit(team_id, listings, budget - rendering.estimate_tokens(opening))
    kept = sorted(kept, key=lambda each: each.name)
    omitted = len(listings) - len(kept)
    prompt = opening + rendering.index_text(_lines(kept), omitted)
    tokens = rendering.estimate_tokens(prompt)
    if budget is not None and tokens > budget:
        raise Invalid.at("budget", f"The index's first and last lines alone take {tokens} tokens.")
    listed = [{"name": each.name, "trigger": each.trigger} for each in ([guide, *kept] if guide else kept)]
    return Index(prompt, listed, tokens, omitted, guide.name if guide else None)


def by_priority(team_id: int, listings: list[Listing]) -> list[Listing]:
    """Put guides first, as no search finds them, then pinned procedures, and then the most used."""
    uses = dict(UseTotals.objects.filter(procedure__team_id=team_id).values_list("procedure_id", "ranked_uses"))
    return sorted(
        listings, key=lambda each: (not each.is_guide, not each.pinned, -uses.get(each.procedure_id, 0), each.name)
    )


def _that_fit(team_id: int, listings: list[Listing], budget: int) -> list[Listing]:
    ranked = by_priority(team_id, listings)
    return ranked[: rendering.count_that_fit(_lines(ranked), budget)]


def _lines(listings: list[Listing]) -> list[str]:
    return [rendering.index_line(each.name, each.trigger) for each in listings]

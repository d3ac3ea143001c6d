"""The index as an MCP client gets it. Clients cut long text short without telling the model or the server."""

from orgchart.actor import Actor
from orgchart.errors import Invalid
from procedures_app.core.documents.rendering import estimate_tokens
from procedures_app.models import TeamSettings
from procedures_app.serving.index import index_for
from procedures_app.visibility import VisibleLibrary

# Claude Code keeps about 4,096 characters. This is 3,800 bytes, which leaves room for a tool's own description.
_INDEX_TOKENS = 950
# Some of its releases keep 2,048 characters, so even a complete index that is longer than this may lose its end.
_NEVER_CUT_TOKENS = 450
_FIRST_LINE = "For a task that is not listed below, call find_procedure to search all of this team's procedures.\n\n"


def instructions(actor: Actor, budget: int | None) -> str | None:
    """Return the index text in at most `budget` tokens, or None if there is none for this caller.

    With no `budget`, the smaller of the team's budget and `_INDEX_TOKENS` applies.
    """
    if "use" not in actor.permissions:
        return None
    return VisibleLibrary(actor).remember(("mcp instructions", budget), lambda: _text(actor, budget)) or None


def _text(actor: Actor, budget: int | None) -> str:
    if budget is None:
        budget = min(TeamSettings.of(actor.team_id).index_budget or _INDEX_TOKENS, _INDEX_TOKENS)
    index = index_for(actor, budget)
    if not index.omitted and index.tokens <= _NEVER_CUT_TOKENS:
        return index.prompt
    try:
        return _FIRST_LINE + index_for(actor, budget - estimate_tokens(_FIRST_LINE)).prompt
    except Invalid:  # The budget has no room for the line. The index's last line says the same.
        return index.prompt

"""Which tools agents have now, going by the definitions in their recent runs."""

from collections import defaultdict
from collections.abc import Collection
from datetime import timedelta
from itertools import chain

from django.utils import timezone

from procedures_app import jobs
from procedures_app.core.documents.document import Document, Step
from procedures_app.core.learning.forgetting import is_plain
from procedures_app.core.steps.names import split_step
from procedures_app.core.text.tool_names import bare_name, is_shell
from procedures_app.models import AgentTools, Procedure, Run

_RUNS_KEPT, _RUNS_NEEDED = 5, 3
_MOST_REMEMBERED = 2_000
_ACTIVE_WITHIN = timedelta(days=30)
_Defined = dict[int | None, dict[str, list[str]]]  # The tools' names, by agent and run.


def defined_tools(run_pks: Collection[int]) -> _Defined:
    """Return the names of the tools that each run defines.

    This reads transcripts, so call it before locking the team.
    """
    runs = Run.objects.filter(pk__in=run_pks, self_reported=False, content__text__contains='"tool_definitions":')
    found: _Defined = defaultdict(dict)
    for run in runs.select_related("content").order_by("pk").iterator(chunk_size=5):
        if (transcript := run.transcript()) and transcript.tool_definitions:
            names = sorted({_plain(tool.name) for tool in transcript.tool_definitions})
            found[run.agent_id][str(run.pk)] = names[:_MOST_REMEMBERED]
    return found


def note_tools(team_id: int, defined: _Defined) -> None:
    """Record the tools that each agent's runs defined. The caller holds the team's lock."""
    for agent_id, read in defined.items():
        # A run may have been erased since it was read.
        held = Run.objects.filter(pk__in=list(read), is_erased=False, content__isnull=False).order_by("pk")
        if not (by_run := {str(pk): read[str(pk)] for pk in held.values_list("pk", flat=True)}):
            continue
        whose = {"team_id": team_id, "agent_id": agent_id}
        agent_tools = AgentTools.objects.filter(**whose).first() or AgentTools(**whose)
        before, recent = _current_tools(agent_tools), agent_tools.recent | by_run
        agent_tools.recent = {key: recent[key] for key in sorted(recent, key=int)[-_RUNS_KEPT:]}
        agent_tools.ever = list(dict.fromkeys(chain(*reversed(by_run.values()), agent_tools.ever)))[:_MOST_REMEMBERED]
        agent_tools.save()
        if _current_tools(agent_tools) != before:
            jobs.enqueue(team_id, "review", team_id, postpone=False)


def forget_tools(team_id: int, run_pks: Collection[int]) -> None:
    """Forget the tool names that only these runs defined, except ordinary names. The caller holds the team's lock."""
    for agent_tools in AgentTools.objects.filter(team_id=team_id):
        known = {name for pk, names in agent_tools.recent.items() if int(pk) not in run_pks for name in names}
        recent = {pk: [n for n in names if n in known or is_plain(n)] for pk, names in agent_tools.recent.items()}
        ever = [name for name in agent_tools.ever if name in known or is_plain(name)]
        AgentTools.objects.filter(pk=agent_tools.pk).update(recent=recent, ever=ever)


def steps_without_tools(procedure: Procedure, document: Document) -> tuple[list[Step], int]:
    """The steps for which no agent that gets the procedure has a tool, and how many runs show it."""
    all_agents = AgentTools.objects.filter(team_id=procedure.team_id, seen_at__gte=timezone.now() - _ACTIVE_WITHIN)
    known = list(all_agents.filter(agent=procedure.agent_id) if procedure.agent_id else all_agents)
    if not any(map(_current_tools, known)):
        return [], 0
    now = {name for agent_tools in known for names in agent_tools.recent.values() for name in names}
    ever = {name for agent_tools in known for name in agent_tools.ever}
    named = {_plain(tool) for step in document.steps for tool in step.tools}
    if not procedure.agent_id and named.isdisjoint(ever):
        return [], 0  # The procedure must be for an agent that does not report its tools.

    def is_available(tool: str) -> bool:
        may_be_a_command = "_" not in tool and _plain(tool) not in ever and any(map(is_shell, now))
        return _plain(tool) in now or may_be_a_command

    steps = [step for step in document.steps if step.tools and not any(map(is_available, step.tools))]
    return steps, sum(len(agent_tools.recent) for agent_tools in known)


def _current_tools(agent_tools: AgentTools) -> set[str]:
    enough = len(agent_tools.recent) >= _RUNS_NEEDED
    return {name for names in agent_tools.recent.values() for name in names} if enough else set()


def _plain(tool: str) -> str:
    return bare_name(split_step(tool)[0]).casefold()

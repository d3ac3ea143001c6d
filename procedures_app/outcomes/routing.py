"""Predicts which procedures the team's recent requests would match if a draft were published."""

from collections import defaultdict
from dataclasses import replace

from pydantic import BaseModel, Field

from orgchart.actor import Actor
from orgchart.models import OrgChartRow
from procedures_app import visibility
from procedures_app.core.documents import rendering
from procedures_app.core.documents.document import Document
from procedures_app.core.ranking.terms import similarity
from procedures_app.learning.requests.embedding import RECENT_RUNS, stored_vectors
from procedures_app.models import Procedure
from procedures_app.serving.searcher import search
from procedures_app.visibility import VisibleLibrary

_EXAMPLES_TRIED = 50
_WITHHELD = "(This request is withheld from your role.)"
NEARLY_THE_SAME = 0.7


class Routed(BaseModel):
    request: str
    run: str | None = None
    other: str | None = Field(default=None, description="The procedure that it is taken from, or goes to instead.")


class RoutingWarning(BaseModel):
    code: str = Field(examples=["trigger_cut", "trigger_repeats"])
    message: str


class Routing(BaseModel):
    replayed: int = Field(default=0, description="Distinct recent requests, from callers who would see it.")
    by_words: int = Field(default=0, description="Of those, how many went by words as their vectors are not made yet.")
    wins: list[Routed] = []
    takes: list[Routed] = Field(default=[], description="Those of `wins` that go to another procedure now.")
    loses: list[Routed] = Field(default=[], description="Those that go to its canonical version now, and would not.")
    missed_examples: list[Routed] = []
    warnings: list[RoutingWarning] = []


def check_routing(actor: Actor, procedure_id: int, version: int | None = None) -> Routing:
    """Replay recent requests against the draft or, to check a rollback, against the given version."""
    procedure = visibility.curated_procedure(actor, procedure_id)
    document = visibility.document_of(procedure, version)
    routing, name = Routing(), document.name
    if procedure.kind == Procedure.Kind.GUIDE:
        return routing  # Agents load it before any task, so it is never matched.
    project = procedure.project.name if procedure.project else None
    recent = {caller: asked for caller, asked in _recent_requests(actor).items() if project in (None, caller.project)}
    vectors, missing = stored_vectors(actor.team_id, {request for asked in recent.values() for request in asked})
    for caller, asked in recent.items():
        view = VisibleLibrary(caller)
        if not view.would_see(document.scope, procedure.agent_id, name, in_its_project=project is not None):
            continue
        routing.replayed += len(asked)
        routing.by_words += len(missing & asked.keys())
        now = search(view, list(asked), 1, vectors=vectors)
        then = search(view, list(asked), 1, with_draft=document, draft_of=procedure.pk, vectors=vectors)
        for (request, run_id), before, after in zip(asked.items(), now, then, strict=True):
            shown = Routed(request=request, run=run_id) if actor.reads_runs else Routed(request=_WITHHELD)
            if after.best == name:
                routing.wins.append(shown.model_copy(update={"other": _unless(name, before.best)}))
            elif before.best == name:
                routing.loses.append(shown.model_copy(update={"other": after.best}))
    routing.takes = [each for each in routing.wins if each.other]

    view, examples = VisibleLibrary(reader_of(actor, procedure, document)), document.examples[:_EXAMPLES_TRIED]
    near, *found = search(view, [document.when, *examples], 6, with_draft=document, draft_of=procedure.pk)
    for example, each in zip(examples, found, strict=True):
        if each.best != name:
            routing.missed_examples.append(Routed(request=example, other=each.best))
    routing.warnings = _trigger_warnings(document, view, [other for other, _ in near.scores if other != name])
    return routing


def reader_of(actor: Actor, procedure: Procedure, document: Document) -> Actor:
    """Return an actor with the least access that would still see the document."""
    role = {"team": None, "org": ""}.get(document.scope, document.scope.removeprefix("role:"))
    project = procedure.project.name if procedure.project else None
    reader = Actor(actor.team_id, actor.label, frozenset({"use"}), role=role)
    return replace(reader, agent_id=procedure.agent_id, project=project)


def _recent_requests(actor: Actor) -> dict[Actor, dict[str, str]]:
    """Return recent requests with their run ids, grouped under an actor who sees what their sender sees now."""
    runs = visibility.curated_runs(actor).filter(content__request__gt="")
    rows = list(
        runs.values_list("person", "agent_id", "project__name", "token", "content__request", "run_id")[:RECENT_RUNS]
    )
    people = OrgChartRow.objects.filter(team_id=actor.team_id, email__in={row[0] for row in rows})
    roles, nobody = dict(people.values_list("email", "role")), actor.as_audience(None, None)
    asked: dict[Actor, dict[str, str]] = defaultdict(dict)
    for person, agent_id, project, token, request, run_id in rows:
        caller = replace(nobody, role=roles.get(person), agent_id=agent_id, project=project, token=token)
        asked[caller].setdefault(request, run_id)
    return asked


def _trigger_warnings(document: Document, view: VisibleLibrary, neighbours: list[str]) -> list[RoutingWarning]:
    warnings, listed = [], rendering.listed_trigger(document)
    if listed != rendering.one_line(document.when):
        message = f"The index cuts this trigger, so agents read only: {listed}"
        warnings.append(RoutingWarning(code="trigger_cut", message=message))
    for other in filter(None, map(view.find, neighbours)):
        if similarity(listed, other.trigger) >= NEARLY_THE_SAME:
            message = f"This trigger nearly repeats that of {other.name}: {other.trigger}"
            warnings.append(RoutingWarning(code="trigger_repeats", message=message))
    return warnings


def _unless(name: str, found: str | None) -> str | None:
    return None if found == name else found

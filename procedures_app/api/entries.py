"""How a procedure and a version look to a curator, in REST and GraphQL alike."""

from datetime import datetime

from django.db.models import QuerySet
from pydantic import BaseModel, Field

from orgchart.actor import Actor
from orgchart.agents import agent_or_shared
from orgchart.errors import Invalid
from orgchart.text import check_text
from procedures_app import visibility
from procedures_app.core.documents.document import Document
from procedures_app.core.project_names import parse_project_name
from procedures_app.models import Procedure, ProcedureVersion, WriterProposal


class Entry(BaseModel):
    id: int
    name: str
    agent: str | None
    project: str | None
    kind: str = Field(examples=Procedure.Kind.values)
    state: str = Field(examples=Procedure.State.values)
    source: str = Field(examples=Procedure.Source.values)
    pinned: bool
    revision: int
    draft: Document
    draft_withheld: bool = Field(
        description="It quotes runs that are withheld from your role, so `draft` is a stand-in."
    )
    canonical_version: int | None
    evidence_runs: int
    ready: bool = Field(description="It is in the inbox's main list.")
    adds_nothing: bool = Field(description="This learned draft says no more than its tools' descriptions do.")
    outline: bool = Field(description="This learned draft only quotes runs: no writer or person has changed it.")
    verdict: str | None = Field(description="A writer's, against it.", examples=WriterProposal.Verdict.values)
    merged_into: int | None = Field(description="The id of the procedure that this dismissed draft was merged into.")
    merged_from: list[int] = Field(description="The ids of the drafts that were merged into this one.")


class Version(BaseModel):
    number: int
    status: str = Field(examples=["canonical", "canary", "superseded", "previous"])
    document: Document | None = Field(description="Null once purged.")
    sha256: str
    note: str
    published_by: str
    published_at: datetime


def _entries(actor: Actor) -> QuerySet[Procedure]:
    procedures = (
        visibility.curated_procedures(actor).select_related("agent", "project", "canonical").defer("canonical__text")
    )
    return visibility.with_merges(visibility.with_evidence_runs(procedures))


def find_entries(
    actor: Actor,
    state: str | None = None,
    name: str | None = None,
    agent: str | None = None,
    project: str | None = None,
    kind: str | None = None,
) -> QuerySet[Procedure]:
    """Dismissed and archived procedures are listed only when `state` asks for them."""
    for key, given, choices in [("state", state, Procedure.State.values), ("kind", kind, Procedure.Kind.values)]:
        if given is not None and given not in choices:
            raise Invalid.at(key, f"Use one of {', '.join(choices)}.")
    found = _entries(actor).filter(state=state) if state else _entries(actor).exclude(state__in=Procedure.PUT_AWAY)
    if name is not None:
        found = visibility.with_readable_names(found).filter(name=check_text("name", name))
    if agent is not None:
        found = found.filter(agent=agent_or_shared(actor.team_id, agent))
    if project is not None:
        found = (
            found.filter(project__names__name=parse_project_name(project)) if project else found.filter(project=None)
        )
    return found.filter(kind=kind) if kind else found


def entry_of(actor: Actor, procedure: Procedure) -> Entry:
    procedure = visibility.readable(actor, procedure)
    support = visibility.support_of(procedure)
    return Entry(
        id=procedure.pk,
        name=procedure.name,
        agent=procedure.agent.name if procedure.agent else None,
        project=procedure.project.name if procedure.project else None,
        kind=procedure.kind,
        state=procedure.state,
        source=procedure.source,
        pinned=procedure.pinned,
        revision=procedure.revision,
        draft=procedure.draft,
        draft_withheld=procedure.is_withheld,
        canonical_version=procedure.canonical.number if procedure.canonical else None,
        evidence_runs=support.evidence_runs,
        ready=support.usefulness > 0,
        adds_nothing=support.adds_nothing,
        outline=support.is_outline,
        verdict=support.verdict,
        merged_into=procedure.merged_into_id,
        merged_from=[source.pk for source in procedure.merged_from.all()],
    )


def version_entry_of(version: ProcedureVersion) -> Version:
    return Version.model_validate(version, from_attributes=True)

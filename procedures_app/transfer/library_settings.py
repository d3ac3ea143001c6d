"""Reads agents and pins for `_library.yaml`, and applies them on import."""

from collections.abc import Iterator

from django.db import transaction

from orgchart.actor import Actor
from orgchart.agents import clean_agent_name, create_agent, update_agent
from orgchart.errors import Refusal
from orgchart.models import Agent
from orgchart.text import check_text
from procedures_app import visibility
from procedures_app.core.formats.contents import Contents
from procedures_app.core.formats.library_file import AgentSettings, LibrarySettings
from procedures_app.core.formats.reading import BadLine
from procedures_app.library import change
from procedures_app.lifecycle.pin import pin
from procedures_app.models import Procedure
from procedures_app.transfer import holding
from procedures_app.transfer.report import ImportReport
from procedures_app.write_pauses import with_pauses

_HELD = "Held: a person changed {}, and _library.yaml has not changed that since. Export again."


def agents_of(actor: Actor) -> dict[str, AgentSettings]:
    actor.require("curate")
    return {a.name: AgentSettings(a.description, a.is_active) for a in Agent.objects.filter(team_id=actor.team_id)}


def checked_settings(contents: Contents) -> LibrarySettings:
    """Combine the import's settings files. A file with an invalid agent is marked as refused and is ignored."""
    together = LibrarySettings()
    for own in contents.own_files:
        if own.settings is None:
            continue
        try:
            _check_agents(own.settings)
        except Refusal as refusal:
            own.refusal = refusal
            continue
        together.agents |= own.settings.agents
        if own.settings.pinned is not None:
            together.pinned = (together.pinned or set()) | own.settings.pinned
    return together


def _check_agents(settings: LibrarySettings) -> None:
    for name, agent in settings.agents.items():
        try:
            clean_agent_name(name, f"agents.{name[:64]}")
            check_text(f"agents.{name}.description", agent.description or "")
        except Refusal as refusal:
            raise BadLine(agent.line, refusal.message) from None


def apply_settings(
    actor: Actor, settings: LibrarySettings, agents_before: set[str], report: ImportReport, *, publish: bool
) -> None:
    """Apply agents' settings and pins, after the procedures. Without `publish`, nothing that affects agents changes."""
    last = holding.Settings(actor.team_id, dry_run=report.dry_run)
    for name, wanted in settings.agents.items():
        with transaction.atomic():
            change.lock_team(actor.team_id)
            report.settings += _set_agent(actor, name, wanted, name not in agents_before, report, last, publish)
            transaction.set_rollback(report.dry_run)
    if settings.pinned is not None:
        report.settings += _set_pins(actor, settings.pinned, report, last, publish)


def _set_agent(
    actor: Actor,
    name: str,
    wanted: AgentSettings,
    is_new: bool,
    report: ImportReport,
    last: holding.Settings,
    publish: bool,
) -> Iterator[str]:
    agent = Agent.objects.filter(team_id=actor.team_id, name=name).first()
    agent = agent or create_agent(actor, name, wanted.description or "")
    description = agent.description if wanted.description is None else wanted.description
    is_active = agent.is_active if wanted.active is None else wanted.active
    if description != agent.description and last.is_unchanged(("description", agent.pk), description):
        report.warnings.append(_HELD.format(f"the description of the agent {name}"))
        description = agent.description
    if is_active != agent.is_active and last.is_unchanged(("active", agent.pk), is_active):
        report.warnings.append(_HELD.format(f"whether the agent {name} is active"))
        is_active = agent.is_active
    if is_new:
        yield f"The agent {name} is created."
    elif description != agent.description:
        yield f"The agent {name} gets a new description."
    if is_active != agent.is_active:
        verb = "activated" if is_active else "deactivated"
        if publish or (is_new and actor.has_role("publisher")):
            yield f"The agent {name} is {verb}."
        else:
            report.warnings.append(f"The agent {name} is not {verb}, because this import does not publish.")
            is_active = agent.is_active
    if (description, is_active) != (agent.description, agent.is_active):
        update_agent(actor, name, description=description, is_active=is_active)
    if description == wanted.description:
        last.note(("description", agent.pk), description)
    if is_active == wanted.active:
        last.note(("active", agent.pk), is_active)


def _set_pins(
    actor: Actor, pinned: set[str], report: ImportReport, last: holding.Settings, publish: bool
) -> Iterator[str]:
    procedures = visibility.curated_procedures(actor)
    pinned_ids = set(procedures.filter(pinned=True).values_list("pk", flat=True))
    published_ids = set(procedures.exclude(canonical=None).values_list("pk", flat=True))
    put_away_ids = set(procedures.filter(state__in=Procedure.PUT_AWAY).values_list("pk", flat=True))
    ids: dict[str, int | None] = {}
    for result in report.results:
        is_gone = result.held and (result.id is None or result.id in put_away_ids)
        if result.name and result.status != "refused" and not is_gone:
            ids[result.full_name] = ids.get(result.full_name) or result.id
    for name, procedure_id in with_pauses(list(ids.items())):
        subject, is_pinned = ("pin", procedure_id or 0), name in pinned
        verb = "pinned" if is_pinned else "unpinned"
        if is_pinned == (procedure_id in pinned_ids):
            last.note(subject, is_pinned)
        elif last.is_unchanged(subject, is_pinned):
            report.warnings.append(_HELD.format(f"the pin of {name}"))
        elif procedure_id in published_ids and not publish:
            report.warnings.append(f"{name} is not {verb}, because this import does not publish.")
        else:
            if procedure_id and not report.dry_run:
                pin(actor, procedure_id, is_pinned)
            last.note(subject, is_pinned)
            yield f"{name} is {verb}."

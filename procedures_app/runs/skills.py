"""Finds the procedures that a run used from the agent's own copy: a skill, or a cache while the server was down."""

import re

from orgchart.actor import Actor
from procedures_app import visibility
from procedures_app.core.steps.calls import loaded_name, loaded_skill
from procedures_app.core.transcripts.skill_versions import versions_named
from procedures_app.core.transcripts.transcript import Report, ToolCall
from procedures_app.models import ProcedureVersion
from procedures_app.visibility.published_cache import Listing

_SKILL_FILE = re.compile(r"(?<![\w-])([\w-]++)[/\\]++SKILL\.md")


def loaded_as_skills(actor: Actor, report: Report) -> list[Listing]:
    """Return the library's procedures that the run loaded from its own copy.

    Skills from elsewhere are ignored. So is a procedure that the run also invoked, since that use is already recorded.
    """
    calls = report.transcript.tool_calls
    # A plugin's skill is called `plugin:name`.
    names = {loaded_skill(call).rpartition(":")[2].lstrip("/") for call in calls}
    if report.skill_versions:
        names |= report.skill_versions.keys() - _shown_but_not_requested(calls)
    names -= {"", *map(loaded_name, calls)}
    names |= report.stale_versions.keys()
    numbers = report.skill_versions | report.stale_versions
    listings = visibility.open_to_sender(actor, sorted(names)) if names else []
    return list(filter(None, (_at_version(each, numbers.get(each.name)) for each in listings)))


def _shown_but_not_requested(calls: list[ToolCall]) -> set[str]:
    """Return the skills that a tool's result showed though no call asked for them, as a project-wide search does."""
    shown: set[str] = set()
    asked_for: set[str] = set()
    for call in calls:
        if names := versions_named([call.result, call.error]).keys():
            shown |= names
            asked_for |= names & set(_SKILL_FILE.findall(str(call.arguments)))
    return shown - asked_for


def _at_version(listing: Listing, number: int | None) -> Listing | None:
    """Return the listing at version `number`. A skill that names no version counts for the canonical one."""
    if number in (None, listing.number):
        return listing
    version = ProcedureVersion.objects.filter(procedure=listing.procedure_id, number=number).only("sha256").first()
    return listing._replace(version_id=version.pk, number=version.number, sha256=version.sha256) if version else None

"""The events that a webhook can subscribe to, and the request body for each."""

import html
import json
import re
from typing import Any, NamedTuple

from django.conf import settings
from django.utils import timezone

from procedures_app.models import Procedure, Webhook


class Event(NamedTuple):
    meaning: str
    sentence: str  # For the text format. It is filled in from the event's data.
    page: str = ""  # Under the procedure's address in the admin.


EVENTS = {
    "draft.ready": Event(
        "A learned draft is ready to review", "{name} is ready to review, from {runs} runs.", "review/"
    ),
    "approval.requested": Event("Someone asks for approval", "{by} asks for approval of {name}.", "approval/"),
    "approval.declined": Event("A publisher declines a request", "{by} declined {name}.", "approval/"),
    "procedure.published": Event("A version is published or promoted", "{by} published version {version} of {name}."),
    "procedure.rolled_back": Event("A procedure is rolled back", "{by} rolled {name} back to version {version}."),
    "procedure.unpublished": Event("A published procedure is unpublished or archived", "{by} unpublished {name}."),
    "procedure.moved": Event("A published procedure is moved", "{by} moved {name} to {owner}."),
    "procedure.pinned": Event("A published procedure is pinned", "{by} pinned {name}."),
    "procedure.unpinned": Event("A published procedure is unpinned", "{by} unpinned {name}."),
    "index.budget_changed": Event("The index's budget is changed", "{by} changed the index's budget."),
    "suggestion.created": Event("There is a new suggestion", "There is a new suggestion for {name}.", "outcomes/"),
    "trial.started": Event("A trial starts", "{by} started a {kind} of {name}.", "trials/"),
    "trial.verdict": Event(
        "A trial has a verdict", "In the {kind} of {name}, {runs_in_trial} did {verdict}.", "trials/"
    ),
    "trial.ended": Event("A trial is promoted or stopped", "The {kind} of {name} was {state}.", "trials/"),
    "digest.daily": Event(
        "The daily digest is due",
        "Drafts to review: {drafts_ready}. Approvals that wait: {approvals_waiting}. Open suggestions: {suggestions}. "
        "In the last day, runs: {runs}; versions published: {published}.",
    ),
}
TEST_EVENT = "webhook.test"
_TEST_SENTENCE = "This is a test, sent by {by}."


def data_about(event: str, procedure: Procedure) -> dict[str, Any]:
    """Return an event's data about a procedure.

    A learned name is made of words from runs, so it is left out until the procedure has been published.
    """
    is_learned_draft = procedure.source == Procedure.Source.EXTRACTED and procedure.state in Procedure.NEVER_PUBLISHED
    return {
        "id": procedure.pk,
        "name": None if is_learned_draft else procedure.name,
        "agent": procedure.agent.name if procedure.agent else None,
        "project": procedure.project.name if procedure.project else None,
        "url": _admin_url(f"procedures_app/procedure/{procedure.pk}/{EVENTS[event].page}"),
    }


def body_of(webhook: Webhook, event: str, data: dict[str, Any]) -> str:
    data = {"team": webhook.team.slug, "url": _admin_url(""), **data}
    if webhook.format == Webhook.Format.TEXT:
        return json.dumps({"text": _text(event, data, webhook.team.name), "mrkdwn": False})
    return json.dumps({"type": event, "timestamp": timezone.now().isoformat(), "data": data})


def _text(event: str, data: dict[str, Any], team_name: str) -> str:
    words = {"name": data.get("name") or "A learned draft", "owner": data.get("agent") or "all agents"}
    words["runs_in_trial"] = "runs without it" if data.get("kind") == "holdout" else "the trial arm"
    sentence = (_TEST_SENTENCE if event == TEST_EVENT else EVENTS[event].sentence).format_map(data | words)
    return _escaped(f"{team_name}: {sentence} {data['url'] or ''}")


def _escaped(text: str) -> str:
    """Escape mentions and links. Slack makes them from `<...>`, and similar services from `@word` and `[...](...)`."""
    one_line = html.escape(" ".join(text.split()), quote=False)
    return re.sub(r"(?<![^\W_])@|\](?=\()", "\\g<0>\N{ZERO WIDTH SPACE}", one_line)


def _admin_url(path: str) -> str | None:
    return f"{settings.PROCLIB_PUBLIC_URL}/admin/{path}" if settings.PROCLIB_PUBLIC_URL else None

"""Delete, restore, move and pin."""

from typing import Any

from django import forms
from django.http import HttpResponse

from orgchart.admin.action_form import ButtonForm
from orgchart.admin.choices import agent_field
from orgchart.admin.pages import url_of
from procedures_app import visibility
from procedures_app.admin.learning.inbox import with_undo
from procedures_app.admin.procedure_form import ProcedureForm
from procedures_app.admin.procedure_header import SHARED_WORDS, procedure_header, rolled_back_version
from procedures_app.admin.projects.choices import project_field
from procedures_app.library.approval_rule import must_ask
from procedures_app.library.change import role_to_change
from procedures_app.lifecycle.delete import delete
from procedures_app.lifecycle.move import move_to
from procedures_app.lifecycle.pin import pin
from procedures_app.lifecycle.restore import restore
from procedures_app.models import Procedure


class _ChangeForm(ProcedureForm):
    def prepare(self) -> None:
        if not self.is_bound:
            self.actor.require_role(role_to_change(self.row))


class Delete(_ChangeForm):
    is_dangerous = ends_trials = True

    def current(self) -> dict[str, Any]:
        return {"edited": self.row.curated_revision, **self.live_version()}

    def context(self) -> dict[str, Any]:
        if self.row.versions.exists():
            verb, intro = (
                "Archive",
                "Agents stop getting it and it leaves the lists. You can restore it, with its history.",
            )
        elif self.row.source == Procedure.Source.EXTRACTED:
            verb, intro = "Dismiss", "It leaves the lists and is not learned again. You can restore it."
        else:
            verb, intro = "Delete", "It was never published, so it is removed for good. Its runs are learned afresh."
        return {"title": verb, "submit": verb, "intro": intro, **procedure_header(self.row)}

    def save(self) -> HttpResponse:
        kept = delete(self.actor, self.row.pk)
        message = f"{kept.get_state_display() if kept else 'Deleted'} {self.row}."
        if kept and kept.state == Procedure.State.DISMISSED:
            message = with_undo(self.request, message, {kept.pk})
        return self.done(message, url_of(Procedure))


class Restore(ButtonForm):
    def save(self) -> HttpResponse:
        restored = restore(self.actor, self.row.pk)
        if self.row.merged_into:
            return self.done(f"Took {restored} and its runs back out of {self.row.merged_into}.", url_of(restored))
        if self.row.state not in Procedure.PUT_AWAY:
            return self.done(f"{restored} has been restored already.", url_of(restored))
        return self.done(f"Restored {restored}. {self._what_is_next(restored)}", url_of(restored))

    def _what_is_next(self, procedure: Procedure) -> str:
        """Follow the cases of `procedure/actions.html`, which has the buttons."""
        if visibility.is_withheld(self.actor, procedure):
            return "Agents do not get it. Someone who may read runs must review its draft."
        if version := rolled_back_version(procedure):
            return f"Agents do not get it. Its draft is still the text of {version}, which was rolled back."
        return f"Agents get it once {'a publisher approves' if must_ask(self.actor, procedure) else 'you publish'} it."


class Move(_ChangeForm):
    title = submit = "Move"
    intro = "With an agent or a project, only that one gets it. If it is published, the move takes effect at once."

    def prepare(self) -> None:
        super().prepare()
        self.fields["agent"] = agent_field(self.actor, SHARED_WORDS)
        self.fields["project"] = project_field(self.actor, "Left empty, it is for every project.")

    def current(self) -> dict[str, Any]:
        return {"agent": str(self.row.agent or ""), "project": str(self.row.project or ""), "state": self.row.state}

    def save(self, agent: str, project: str) -> HttpResponse:
        moved = move_to(self.actor, self.row.pk, {"agent": agent, "project": project or None})
        where = f", in the project {moved.project}" if moved.project else ""
        return self.done(f"{self.row} now belongs to {agent or 'all agents'}{where}.", url_of(self.row))


class Pin(ButtonForm):
    pinned = forms.CharField(required=False)

    def save(self, pinned: str) -> HttpResponse:
        is_pinned = pin(self.actor, self.row.pk, pinned == "yes").pinned
        message = "Pinned. An index that is over its budget lists it first." if is_pinned else "Unpinned."
        return self.done(message, url_of(self.row))

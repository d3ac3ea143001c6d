"""Versions, comparisons, and who changed the draft."""

from itertools import pairwise
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from orgchart.actor import Actor
from orgchart.admin.pages import number_in, show, url_of
from procedures_app import visibility
from procedures_app.admin.library.reading import chosen_version
from procedures_app.admin.procedure_form import DraftForm
from procedures_app.admin.procedure_header import procedure_header
from procedures_app.core.documents.diffing import compare
from procedures_app.core.documents.document import Document
from procedures_app.lifecycle.edit import edit
from procedures_app.models import Approval, Procedure
from procedures_app.trials.results import result_of
from procedures_app.visibility import document_of

_RECORDS_A_PAGE = 15
_TRIALS_SHOWN = 10
_PAST_TENSE = {
    "create": "Created",
    "edit": "Edited",
    "learn": "Learned from runs",
    "rewrite": "Rewritten from more runs",
    "lesson": "A lesson was decided",
    "propose": "Written up",
    "unwrite": "A writer's text was dropped",
    "ask": "Asked for approval",
    "publish": "Published",
    "canary": "Started a canary",
    "promote": "Promoted",
    "unpublish": "Unpublished",
    "rollback": "Rolled back",
    "archive": "Archived",
    "dismiss": "Dismissed",
    "restore": "Restored",
    "move": "Moved",
    "merge": "Merged",
    "purge": "A version was purged",
    "scrub": "A secret was taken out",
    "pin": "Pinned",
    "unpin": "Unpinned",
}


@require_safe
def history(request: HttpRequest, actor: Actor, procedure: Procedure) -> HttpResponse:
    page = Paginator(procedure.history.all(), _RECORDS_A_PAGE).get_page(request.GET.get("page"))
    versions = list(visibility.versions_of(procedure))
    numbers = {version.pk: version.number for version in versions}
    context = {"versions": versions, "records": [_entry(actor, record, numbers) for record in page], "page": page}
    context["trials"] = [result_of(trial) for trial in procedure.trials.all()[:_TRIALS_SHOWN]]
    approved = procedure.approvals.filter(state=Approval.State.APPROVED).exclude(asked_by="")
    asked_by = dict(approved.values_list("sha256", "asked_by"))
    readable = [version for version in versions if version.text]
    for version in versions:
        vars(version)["asked_by"] = asked_by.get(version.sha256)
    for version, earlier in pairwise(readable):
        vars(version)["earlier"] = earlier.number
    context["may_purge"] = actor.is_superuser
    return show(request, "library/history", "History", **context, **procedure_header(procedure, "history"))


def _entry(actor: Actor, record: Any, numbers: dict[int, int]) -> dict[str, Any]:
    verb, before = (record.history_change_reason or "changed").split()[0], record.prev_record
    changes = []
    has_texts = all(each and each.draft_text and not visibility.is_withheld(actor, each) for each in (before, record))
    if has_texts and before.draft_sha256 != record.draft_sha256:
        changes = compare(Document.from_stored(before.draft_text), Document.from_stored(record.draft_text))
    what = _PAST_TENSE.get(verb, verb.capitalize())
    now, earlier = numbers.get(record.canonical_id), numbers.get(before.canonical_id if before else 0)
    if verb == "rollback":
        what += f" from version {earlier}" * bool(earlier) + f" to version {now}"
    elif number := {"publish": now, "promote": now, "unpublish": earlier, "archive": earlier}.get(verb):
        what += f" version {number}"
    return {"what": what, "who": record.changed_by, "at": record.history_date, "changes": changes}


def comparison(request: HttpRequest, actor: Actor, procedure: Procedure) -> HttpResponse:
    before, after = chosen_version(request, "before"), chosen_version(request, "after")
    changes = compare(document_of(procedure, before), document_of(procedure, after))
    context = {"versions": visibility.versions_of(procedure).defer("text"), "before": before, "after": after}
    return show(
        request, "library/compare", "Compare", changes=changes, **context, **procedure_header(procedure, "history")
    )


class CopyToDraft(DraftForm):
    submit, intro = "Replace the draft", "This replaces the draft. Agents see no change until it is published."

    def prepare(self) -> None:
        super().prepare()
        visibility.require_readable(self.actor, self.row)
        self.number = number_in(self.request.GET, "version")
        self.document = document_of(self.row, self.number)

    def context(self) -> dict[str, Any]:
        changes = {"changes_title": "What changes in the draft", "changes": compare(self.row.draft, self.document)}
        return {"title": f"Copy version {self.number} into the draft", **changes, **procedure_header(self.row)}

    def save(self, revision: int) -> HttpResponse:
        edit(self.actor, self.row.pk, revision, self.document.model_dump())
        return self.done(f"The draft is now a copy of version {self.number}.", url_of(self.row))

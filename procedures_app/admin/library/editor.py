"""Writing a new procedure, and editing a draft."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from orgchart.admin.action_form import ActionForm
from orgchart.admin.choices import agent_field
from orgchart.admin.pages import url_of
from orgchart.admin.site import is_for_a_panel
from orgchart.errors import Refusal
from procedures_app import visibility
from procedures_app.admin.library.document_form import lay_out, read_form
from procedures_app.admin.procedure_header import SHARED_WORDS, procedure_header
from procedures_app.admin.projects.choices import project_field
from procedures_app.core.documents import rendering
from procedures_app.core.documents.combining import Edit
from procedures_app.core.documents.diffing import compare
from procedures_app.core.documents.document import parse_document
from procedures_app.lifecycle.combined_edit import EditConflict, edit_beside_others
from procedures_app.lifecycle.create import create
from procedures_app.models import Procedure

_LONG_BODY_TOKENS = 2_000
_SAVED_COOKIE = "proclib_saved"  # Tells editor.js to drop its copy of the text.


class _Editor(ActionForm):
    """The base of the editor's forms. The document's rows are not form fields: `document_form` handles them."""

    template = "editor/editor"

    def prepare(self) -> None:
        if self.row:
            visibility.require_readable(self.actor, self.row)
        self.is_guide = (self.row.kind if self.row else self.request.GET.get("kind")) == Procedure.Kind.GUIDE
        draft = self.row.draft.model_dump() if self.row else {}
        self.typed = read_form(self.request.POST) if self.is_bound else Edit({}, Edit(draft).origins_in(draft))
        self.shown = Edit(draft | self.typed.values, self.typed.origins)
        self.problems: dict[str, list[str]] = {}

    @classmethod
    def page(cls, request: HttpRequest, actor: Any = None, row: Any = None) -> HttpResponse:
        if is_for_a_panel(request):
            form = cls(request, actor, row)
            return render(
                request, "admin/editor/size.html", {"size": _size(form.shown.values), "is_guide": form.is_guide}
            )
        return super().page(request, actor, row)

    def context(self) -> dict[str, Any]:
        problems = self.problems or {name: list(map(str, errors)) for name, errors in self.errors.items()}
        context = {"has_problems": bool(problems), "size": _size(self.shown.values), "is_guide": self.is_guide}
        return context | lay_out(self.shown, problems, is_guide=self.is_guide)

    def refused(self, refusal: Refusal) -> HttpResponse:
        self.problems = refusal.fields or {"": [refusal.message]}
        return self.show(refusal.status)

    def saved(self, procedure: Procedure, how: str = "") -> HttpResponse:
        if self.data.get("then") == "publish":
            if how:
                messages.info(self.request, f"Saved the draft{how}.")
            response: HttpResponse = redirect(url_of(procedure, "publish"))
        else:
            response = self.done(
                f"Saved the draft{how}. Agents see no change until it is published.", url_of(procedure)
            )
        response.set_cookie(_SAVED_COOKIE, self.data.get("form_id", "")[:64], max_age=600, samesite="Strict")
        return response


class NewProcedure(_Editor):
    title = "New procedure"

    def prepare(self) -> None:
        super().prepare()
        self.fields["agent"] = agent_field(self.actor, SHARED_WORDS, initial=self.request.GET.get("agent"))
        hint = "Left empty, it is for every project."
        self.fields["project"] = project_field(self.actor, hint, initial=self.request.GET.get("project"))

    def context(self) -> dict[str, Any]:
        navigation = {"crumbs": [("Library", url_of(Procedure))], "back": url_of(Procedure)}
        return super().context() | navigation | {"title": "New guide" if self.is_guide else self.title}

    def save(self, agent: str, project: str) -> HttpResponse:
        kind = Procedure.Kind.GUIDE if self.is_guide else Procedure.Kind.WORKFLOW
        return self.saved(create(self.actor, self.typed.values, agent=agent, project=project or None, kind=kind))


class EditDraft(_Editor):
    title = "Edit"
    revision = forms.IntegerField(widget=forms.HiddenInput, min_value=0, max_value=2**31 - 1)
    conflict: dict[str, Any] | None = None

    def prepare(self) -> None:
        super().prepare()
        self.initial["revision"] = self.row.revision

    def context(self) -> dict[str, Any]:
        context = {"conflict": self.conflict, "name_is_fixed": self.row.versions.exists()}
        return super().context() | context | procedure_header(self.row, "change")

    def save(self, revision: int) -> HttpResponse:
        is_combined = self.row.curated_revision > revision
        how = f", together with what {self.row.last_writer()} changed meanwhile" * is_combined
        saved = edit_beside_others(self.actor, self.row.pk, revision, self.typed.values, self.typed.origins)
        return self.saved(saved, how)

    def refused(self, refusal: Refusal) -> HttpResponse:
        if refusal.status == 404:  # The refusal page gives the text back.
            raise refusal
        if not isinstance(refusal, EditConflict):
            return super().refused(refusal)
        self.shown = refusal.combined
        self.show_as_sent("revision", refusal.revision)
        changes = compare(refusal.start, refusal.theirs)
        self.conflict = {"message": refusal.message, "changes": changes, "both": refusal.combined.clashes}
        return self.show(refusal.status)


def _size(values: dict[str, Any]) -> dict[str, Any] | None:
    try:
        document = parse_document(values)
    except Refusal:
        return None
    trigger, tokens = rendering.listed_trigger(document), rendering.estimate_tokens(rendering.body(document))
    return {
        "line": rendering.index_line(document.name, trigger).rstrip("\n"),
        "is_cut": trigger != rendering.one_line(document.when),
        "tokens": f"{tokens:,}",
        "over": f"{_LONG_BODY_TOKENS:,}" if tokens > _LONG_BODY_TOKENS else "",
    }

"""Writing a new procedure, and editing a draft."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from orgchart.actor import Actor
from orgchart.admin.choices import agent_field
from orgchart.admin.pages import done, form_of, number_in, show, url_of
from orgchart.errors import Refusal
from procedures_app.admin.document_form import lay_out, read_form
from procedures_app.admin.frame import SHARED_WORDS, frame
from procedures_app.core import rendering
from procedures_app.core.diffing import PART_LABELS, compare
from procedures_app.core.document import Document, parse_document
from procedures_app.lifecycle.create import create
from procedures_app.lifecycle.edit import edit
from procedures_app.models import Procedure

_LONG_BODY_TOKENS = 2_000


def add(request: HttpRequest, actor: Actor) -> HttpResponse:
    values, refusal = {}, None
    if request.method == "POST":
        values = read_form(request.POST)
        if _is_only_measuring(request):
            return _size_panel(request, values)
        try:
            return _saved(request, create(actor, values, agent=request.POST.get("agent")))
        except Refusal as error:
            refusal = error
    owner = form_of(request, {"agent": agent_field(actor, SHARED_WORDS)}, {"agent": request.GET.get("agent")})
    context = {"owner": owner, "crumbs": [("Library", url_of(Procedure))], "back": url_of(Procedure)}
    return _editor(request, "New procedure", values, refusal, **context)


def change(request: HttpRequest, actor: Actor, procedure: Procedure) -> HttpResponse:
    values, revision, refusal = procedure.draft.model_dump(), procedure.revision, None
    context: dict[str, Any] = {}
    if request.method == "POST":
        typed, revision = read_form(request.POST), number_in(request.POST, "revision")
        values |= typed
        if _is_only_measuring(request):
            return _size_panel(request, values)
        try:
            return _saved(request, edit(actor, procedure.pk, revision, typed))
        except Refusal as error:
            refusal = error
        if refusal.code == "stale_revision":
            procedure.refresh_from_db()
            values, context["conflict"] = _on_top_of_theirs(procedure, revision, typed)
            revision = procedure.revision
    context |= {"revision": revision, "name_is_fixed": procedure.versions.exists(), **frame(procedure, "change")}
    return _editor(request, "Edit", values, refusal, **context)


def _on_top_of_theirs(procedure: Procedure, revision: int, typed: dict[str, Any]) -> tuple[dict[str, Any], Any]:
    """The newer draft with the parts that this person changed, and what to tell them before they save again."""
    theirs = procedure.draft
    record = procedure.history.filter(revision=revision).first()
    start = Document.from_stored(record.draft_text) if record else theirs
    at_start, now = start.model_dump(), theirs.model_dump()
    mine = {key: value for key, value in typed.items() if value != at_start[key]}
    both = [PART_LABELS[key] for key, value in mine.items() if now[key] not in (at_start[key], value)]
    return now | mine, {"changes": compare(start, theirs), "both": both}


def _editor(
    request: HttpRequest, title: str, values: dict[str, Any], refusal: Refusal | None, **context: Any
) -> HttpResponse:
    problems = {} if refusal is None or "conflict" in context else refusal.fields or {"": [refusal.message]}
    context |= {"has_problems": bool(problems), "size": _size(values), **lay_out(values, problems)}
    return show(request, "procedure/editor", title, status=refusal.status if refusal else 200, **context)


def _saved(request: HttpRequest, procedure: Procedure) -> HttpResponse:
    if request.POST.get("then") == "publish":
        return redirect(url_of(procedure, "publish"))
    return done(request, "Saved the draft. Agents see no change until you publish.", url_of(procedure))


def _is_only_measuring(request: HttpRequest) -> bool:
    return "HX-Request" in request.headers


def _size_panel(request: HttpRequest, values: dict[str, Any]) -> HttpResponse:
    return render(request, "admin/procedure/size.html", {"size": _size(values)})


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

"""A procedure as a person reads it, and as an agent gets it."""

from django.http import HttpRequest, HttpResponse

from orgchart.actor import Actor
from orgchart.admin.pages import number_in, show
from procedures_app import visibility
from procedures_app.admin.procedure_header import procedure_header
from procedures_app.core.documents.diffing import compare
from procedures_app.core.documents.scopes import SCOPE_LABELS
from procedures_app.models import Procedure
from procedures_app.serving.preview import preview


def chosen_version(request: HttpRequest, name: str = "version") -> int | None:
    """Return the version number in the query string, or None for the draft."""
    return None if request.GET.get(name, "draft") == "draft" else number_in(request.GET, name)


def overview(request: HttpRequest, actor: Actor, procedure: Procedure) -> HttpResponse:
    draft, live = procedure.draft, procedure.canonical and procedure.canonical.document
    context = {
        "document": draft,
        "changes": compare(live, draft) if live else [],
        **procedure_header(procedure, "detail"),
    }
    if procedure.is_withheld and procedure.canonical:
        context |= {"document": live, "changes": [], "version_shown": procedure.canonical.number}
    return show(request, "library/overview", "Overview", **context)


def preview_page(request: HttpRequest, actor: Actor, procedure: Procedure) -> HttpResponse:
    number = chosen_version(request)
    if procedure.is_withheld and procedure.canonical and "version" not in request.GET:
        number = procedure.canonical.number
    shown = preview(actor, procedure.pk, number)
    context = {"shown": shown, "shown_to": SCOPE_LABELS[shown["scope"]], "number": number}
    versions = visibility.versions_of(procedure).defer("text")
    return show(
        request, "library/preview", "Preview", versions=versions, **context, **procedure_header(procedure, "preview")
    )

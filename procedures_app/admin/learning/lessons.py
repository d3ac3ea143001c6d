"""A guide's lessons, the calls and words behind each, and a curator's decision on one."""

from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from orgchart.actor import Actor
from orgchart.admin.action_form import ButtonForm
from orgchart.admin.pages import number_in, show, url_of
from orgchart.admin.site import is_for_a_panel
from orgchart.errors import NotFound
from procedures_app import visibility
from procedures_app.admin.learning.citations import add_cited_runs, cited_run_pks, excerpts
from procedures_app.admin.procedure_form import ProcedureForm
from procedures_app.admin.procedure_header import procedure_header
from procedures_app.learning.guides.composing import LIMITS
from procedures_app.learning.guides.deciding import LINE_LENGTH, put_in, reword, take_out
from procedures_app.models import Lesson, Procedure

_LESSONS_A_PAGE = 50
_RUNS_A_PAGE = 3  # Each one's transcript is loaded.
_ONCE_PUBLISHED = "Agents see no change until you publish."


def _header(actor: Actor, guide: Procedure) -> dict[str, Any]:
    may_decide = actor.has_role("editor") and actor.reads_runs and guide.state not in Procedure.PUT_AWAY
    return procedure_header(guide, "lessons") | {"may_decide": may_decide, "are_runs_withheld": not actor.reads_runs}


def _chosen(actor: Actor, guide: Procedure, values: Any) -> Lesson:
    lesson = visibility.curated_lessons(actor, guide).filter(pk=number_in(values, "lesson")).first()
    if lesson is None:
        raise NotFound(f"{guide} has no such lesson. Its runs may have expired or been erased.")
    return lesson


def _place_in_list(actor: Actor, guide: Procedure, lesson: Lesson) -> str:
    place = next((at for at, each in enumerate(visibility.curated_lessons(actor, guide)) if each.pk == lesson.pk), 0)
    return f"{url_of(guide, 'lessons')}?page={place // _LESSONS_A_PAGE + 1}#lesson-{lesson.pk}"


@require_safe
def lessons(request: HttpRequest, actor: Actor, guide: Procedure) -> HttpResponse:
    if guide.kind != Procedure.Kind.GUIDE:
        raise NotFound(f"{guide} is a workflow, and only a guide has lessons.")
    every = list(visibility.curated_lessons(actor, guide))
    page = Paginator(every, _LESSONS_A_PAGE).get_page(request.GET.get("page"))
    add_cited_runs(actor, list(page))
    context = {"page": page, "in_guide": sum(each.in_guide for each in every), "limits": LIMITS}
    return show(request, "learning/lessons", "Lessons", **context, **_header(actor, guide))


class DecideLesson(ButtonForm):
    def save(self) -> HttpResponse:
        lesson = _chosen(self.actor, self.row, self.data)
        verb, did = (put_in, "Put it in") if "put_in" in self.data else (take_out, "Took it out of")
        verb(self.actor, lesson)
        return self.done(f"{did} the draft. {_ONCE_PUBLISHED}", _place_in_list(self.actor, self.row, lesson))


class RewordLesson(ProcedureForm):
    """One lesson's page. For the list's panel, it gives only the first calls and words."""

    least_role = "viewer"  # To read it.
    title, submit, template = "Lesson", "Reword", "learning/lesson"
    text = forms.CharField(
        label="In your words",
        max_length=LINE_LENGTH,
        widget=forms.Textarea,
        help_text="Your wording stays, whatever later runs show.",
    )

    @classmethod
    def page(cls, request: HttpRequest, actor: Any = None, row: Any = None) -> HttpResponse:
        if is_for_a_panel(request):
            return render(request, "admin/learning/excerpts.html", cls(request, actor, row).context())
        return super().page(request, actor, row)

    def prepare(self) -> None:
        if self.is_bound:
            self.actor.require_role("editor")
        self.lesson = _chosen(self.actor, self.row, self.request.GET)

    def read_row_again(self) -> None:
        super().read_row_again()
        self.lesson = _chosen(self.actor, self.row, self.request.GET)

    def current(self) -> dict[str, Any]:
        return {"text": self.lesson.line}

    def context(self) -> dict[str, Any]:
        page = Paginator(cited_run_pks(self.lesson), _RUNS_A_PAGE).get_page(self.request.GET.get("page"))
        context = {"lesson": self.lesson, "page": page, "excerpts": excerpts(self.actor, self.lesson, list(page))}
        return _header(self.actor, self.row) | context | {"back": _place_in_list(self.actor, self.row, self.lesson)}

    def save(self, text: str) -> HttpResponse:
        reword(self.actor, self.lesson, text)
        return self.done(f"Reworded it. {_ONCE_PUBLISHED}", _place_in_list(self.actor, self.row, self.lesson))

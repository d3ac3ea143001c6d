"""What pages are made from: parse a form, call one operation, and show the result or the refusal."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Model
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.timesince import timesince
from unfold import widgets

from orgchart.admin.site import site
from orgchart.errors import Invalid, Refusal

_STYLED_WIDGETS: dict[type, Callable[..., forms.Widget]] = {
    forms.TextInput: widgets.UnfoldAdminTextInputWidget,
    forms.EmailInput: widgets.UnfoldAdminEmailInputWidget,
    forms.NumberInput: widgets.UnfoldAdminIntegerFieldWidget,
    forms.Textarea: lambda attrs: widgets.UnfoldAdminTextareaWidget({**attrs, "rows": 3}),
    forms.FileInput: widgets.UnfoldAdminFileFieldWidget,
    forms.ClearableFileInput: widgets.UnfoldAdminFileFieldWidget,
    forms.Select: widgets.UnfoldAdminSelectWidget,
    forms.CheckboxInput: widgets.UnfoldBooleanSwitchWidget,
    forms.CheckboxSelectMultiple: widgets.UnfoldAdminCheckboxSelectMultipleWidget,
}


def form_of(request: HttpRequest, fields: dict[str, Any], initial: dict[str, Any] | None = None) -> forms.Form:
    """A form in unfold's style, bound when the request is a POST."""
    posted = request.method == "POST"
    form = forms.Form(request.POST if posted else None, request.FILES if posted else None, initial=initial)
    for name, field in fields.items():
        if styled := _STYLED_WIDGETS.get(type(field.widget)):
            field.widget = styled(attrs=field.widget.attrs)
            if hasattr(field, "choices"):
                field.widget.choices = field.choices
        form.fields[name] = field
    return form


def show(request: HttpRequest, template: str, title: str, /, **context: Any) -> HttpResponse:
    """`status` in the context is the answer's."""
    context = {**site.each_context(request), "title": title, **context}
    return TemplateResponse(request, f"admin/{template}.html", context, status=context.get("status"))


def ask(
    request: HttpRequest,
    title: str,
    submit: str,
    act: Callable[..., HttpResponse],
    form: forms.Form | None = None,
    *,
    template: str = "form",
    **context: Any,
) -> HttpResponse:
    """Show a form, or only a question. `act` gets the cleaned values as keywords."""
    form, status = form or form_of(request, {}), 200
    if form.is_valid():
        try:
            return act(**form.cleaned_data)
        except Refusal as refusal:
            status = refusal.status
            shown = {field.name for field in form.visible_fields()} & set(refusal.fields)
            for name in shown:
                form.add_error(name, " ".join(refusal.fields[name]))
            if not shown:
                form.add_error(None, refusal.message)
    elif form.is_bound:
        status = 400
    return show(request, template, title, status=status, form=form, submit=submit, **context)


def done(request: HttpRequest, message: str, url: str) -> HttpResponse:
    messages.success(request, message)
    return redirect(url)


def number_in(values: Any, name: str) -> int:
    text = values.get(name, "")
    if not (text.isdecimal() and len(text) < 19):
        raise Invalid.at(name, "This needs a whole number.")
    return int(text)


def url_of(subject: Model | type[Model], page: str = "") -> str:
    """A page of one row, by default its main one; or of a model, by default its list."""
    prefix = f"admin:{subject._meta.app_label}_{subject._meta.model_name}"
    if isinstance(subject, Model):
        return reverse(f"{prefix}_{page or 'detail'}", args=[subject.pk])
    return reverse(f"{prefix}_{page or 'changelist'}")


def link(url: str, text: object) -> str:
    return format_html('<a class="pl-link" href="{}">{}</a>', url, text)


def badge(text: object, variant: str = "") -> str:
    return render_to_string("unfold/helpers/label.html", {"text": text, "variant": variant, "class": "pl-badge"})


def ago(moment: datetime | None) -> str:
    if moment is None:
        return "Never"
    words = "just now" if (timezone.now() - moment).total_seconds() < 60 else f"{timesince(moment, depth=1)} ago"
    exact = timezone.localtime(moment).strftime("%Y-%m-%d %H:%M %Z")
    return format_html('<time datetime="{}" title="{}">{}</time>', moment.isoformat(), exact, words)

"""Opening, adding and removing attached files. A browser is never given one to run."""

from contextlib import suppress
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse

from orgchart.actor import Actor
from orgchart.admin.pages import show, url_of
from orgchart.downloads import download
from orgchart.errors import Conflict
from procedures_app.admin.library.reading import chosen_version
from procedures_app.admin.procedure_form import ProcedureForm
from procedures_app.admin.procedure_header import procedure_header
from procedures_app.lifecycle.files import attach_file, read_file, remove_file
from procedures_app.models import Procedure

_CHARACTERS_SHOWN = 200_000
_ONCE_PUBLISHED = "Agents see no change until it is published."


def file(request: HttpRequest, actor: Actor, procedure: Procedure) -> HttpResponse:
    path, number = request.GET.get("path", ""), chosen_version(request)
    content = read_file(actor, procedure.pk, path, number)
    if "download" in request.GET:
        return download(path, content)
    context = {"path": path, "number": number, "size": len(content), **procedure_header(procedure)}
    with suppress(UnicodeDecodeError):
        if "\0" not in (text := content.decode("utf-8-sig")):
            context |= {"is_text": True, "text": text[:_CHARACTERS_SHOWN], "is_cut": len(text) > _CHARACTERS_SHOWN}
    return show(request, "library/file", path, **context)


class _FileForm(ProcedureForm):
    def current(self) -> dict[str, Any]:
        return {"files": [[each.path, each.sha256] for each in self.row.draft.files]}


class AttachFile(_FileForm):
    title, submit, template = "Attach a file", "Attach", "library/attach"
    file = forms.FileField(allow_empty_file=True)
    path = forms.CharField(required=False, help_text="Such as scripts/check.py. Left empty, it is the file's name.")
    replace = forms.BooleanField(label="Replace a file that has this path", required=False)

    def save(self, file: "UploadedFile[bytes]", path: str, replace: bool) -> HttpResponse:
        path = path or file.name or ""
        if not replace and any(each.path == path for each in self.row.draft.files):
            raise Conflict(f"{path} is attached already. Choose another path, or replace it.")
        attach_file(self.actor, self.row.pk, path, file.read())
        return self.done(f"Attached {path}. {_ONCE_PUBLISHED}", url_of(self.row))


class RemoveFile(_FileForm):
    submit, is_dangerous = "Remove", True
    intro = "It leaves the draft. Published versions that have it keep it."

    def prepare(self) -> None:
        self.path = self.request.GET.get("path", "")

    def context(self) -> dict[str, Any]:
        return super().context() | {"title": f"Remove {self.path}"}

    def save(self) -> HttpResponse:
        remove_file(self.actor, self.row.pk, self.path)
        return self.done(f"Removed {self.path}. {_ONCE_PUBLISHED}", url_of(self.row))

"""Making every form safe to send twice, as a double click or a reload does."""

import json
import time
from collections.abc import Callable
from datetime import timedelta
from hashlib import sha256
from typing import Any

from django.contrib import messages
from django.core.cache.backends.locmem import LocMemCache
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from orgchart.errors import Conflict
from orgchart.models import SentForm

SHOWN_AGAIN_FOR = timedelta(minutes=10)
_KEPT_FOR = timedelta(days=14)  # As long as a login lasts.
_ABANDONED_AFTER = timedelta(minutes=10)
_WAIT_SECONDS = 20
_ALREADY = "That form had been sent already, so nothing was done twice."
# What each form showed. It may hold a token or a password, so it stays in this process's memory.
_shown = LocMemCache(__name__, {"TIMEOUT": SHOWN_AGAIN_FOR.total_seconds()})


def as_result(response: HttpResponse) -> HttpResponse:
    """Mark a page as the result of a change. Every redirect counts as one; a preview or a download does not."""
    vars(response)["is_result"] = True
    return response


def once(request: HttpRequest, form_id: str, view: Callable[[], HttpResponse]) -> HttpResponse:
    """Call `view` once for a submitted form, and answer any repeat as the first was answered.

    `form_id` is new each time that a form is shown. The same form with other values is a new request.
    """
    digest, now, rows = _digest(request, form_id), timezone.now(), SentForm.objects
    rows.filter(sent_at__lt=now - _KEPT_FOR).delete()
    rows.filter(pk=digest, answer="", sent_at__lt=now - _ABANDONED_AFTER).delete()
    deadline = time.monotonic() + _WAIT_SECONDS
    while not (found := rows.get_or_create(pk=digest))[1]:
        if found[0].answer:
            return _repeat(request, found[0])
        if time.monotonic() > deadline:
            raise Conflict("That form was sent already, and is still being worked on. Look again in a moment.")
        time.sleep(0.1)
    is_done = False
    try:
        response = view()
        if is_done := response.status_code == 302 or "is_result" in vars(response):
            _shown.set(digest, _shown_by(request, response))
            rows.filter(pk=digest).update(answer=response.get("Location") or reverse("admin:index"))
        return response
    finally:
        if not is_done:  # So it may be sent again.
            rows.filter(pk=digest).delete()


def _digest(request: HttpRequest, form_id: str) -> str:
    files = []
    for name, uploads in request.FILES.lists():
        for upload in uploads:
            files.append([name, upload.name, sha256(upload.read()).hexdigest()])
            upload.seek(0)
    sent = json.dumps([form_id, request.user.pk, request.get_full_path(), sorted(request.POST.lists()), files])
    return salted_hmac(__name__, sent, algorithm="sha256").hexdigest()


def _shown_by(request: HttpRequest, response: Any) -> bytes | list[Any]:
    """Return a result's page, or a redirect's messages. The browser may drop the first answer, and those with it."""
    if response.status_code != 302:
        return bytes(response.render().content)
    waiting: Any = messages.get_messages(request)
    said, waiting.used = list(waiting), False
    return said


def _repeat(request: HttpRequest, sent: SentForm) -> HttpResponse:
    shown = _shown.get(sent.pk) if timezone.now() - sent.sent_at < SHOWN_AGAIN_FOR else None
    if isinstance(shown, bytes):
        return HttpResponse(shown)
    messages.info(request, f"{_ALREADY} What it showed is not shown again." if shown is None else _ALREADY)
    for each in shown or []:
        messages.add_message(request, each.level, each.message)
    return redirect(sent.answer)

"""Making every form safe to send twice, as a double click or a reload does.

The repeat may reach another process, and its answer is the one that the browser shows. So the first answer is kept
in the database. It is encrypted, since it may hold a new token or password.
"""

import json
import time
from base64 import urlsafe_b64encode
from collections.abc import Callable
from datetime import timedelta
from hashlib import sha256
from typing import Any

from cryptography.fernet import Fernet
from django.contrib import messages
from django.contrib.messages.storage.cookie import MessageDecoder, MessageEncoder
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import SimpleTemplateResponse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from orgchart.errors import Conflict
from orgchart.models import SentForm

SHOWN_AGAIN_FOR = timedelta(minutes=10)  # For a result's page.
_KEPT_FOR = timedelta(days=14)  # As long as a login lasts.
_ABANDONED_AFTER = timedelta(minutes=10)
_WAIT_SECONDS = 20
_ALREADY = "That form had been sent already, so nothing was done twice."


def as_result(response: HttpResponse) -> HttpResponse:
    """Mark a page as the result of a change. Every redirect counts as one; a preview or a download does not."""
    vars(response)["is_result"] = True
    return response


def once(request: HttpRequest, form_id: str, view: Callable[[], HttpResponse]) -> HttpResponse:
    """Call `view` once for a submitted form, and answer any repeat with the first response.

    `form_id` is new each time that a form is shown. The same form with other values is a new request.
    """
    digest, cipher = _digest_and_cipher(request, form_id)
    now, rows = timezone.now(), SentForm.objects
    rows.filter(sent_at__lt=now - _KEPT_FOR).delete()
    rows.filter(pk=digest, answer="", sent_at__lt=now - _ABANDONED_AFTER).delete()
    deadline = time.monotonic() + _WAIT_SECONDS
    while not (found := rows.get_or_create(pk=digest))[1]:
        if found[0].answer:
            return _repeat_answer(request, found[0], cipher)
        if time.monotonic() > deadline:
            raise Conflict("That form was sent already, and is still being worked on. Look again in a moment.")
        time.sleep(0.1)
    answer = None
    try:
        response = view()
        answer = _answer_in(request, response)
        return response
    finally:
        if answer:
            sealed = cipher.encrypt(json.dumps(answer, cls=MessageEncoder).encode())
            rows.filter(pk=digest).update(answer=sealed.decode())
        else:  # Nothing was done, so it may be sent again.
            rows.filter(pk=digest).delete()


def _digest_and_cipher(request: HttpRequest, form_id: str) -> tuple[str, Fernet]:
    files = []
    for name, uploads in request.FILES.lists():
        for upload in uploads:
            files.append([name, upload.name, sha256(upload.read()).hexdigest()])
            upload.seek(0)
    sent = json.dumps([form_id, request.user.pk, request.get_full_path(), sorted(request.POST.lists()), files])
    digest, key = (salted_hmac(f"sent_form.{use}", sent, algorithm="sha256") for use in ("digest", "key"))
    return digest.hexdigest(), Fernet(urlsafe_b64encode(key.digest()))


def _answer_in(request: HttpRequest, response: HttpResponse) -> dict[str, object] | None:
    if response.status_code == 302:
        # The browser may drop the first answer, and its messages with it.
        waiting: Any = messages.get_messages(request)
        said, waiting.used = list(waiting), False
        return {"url": response["Location"], "messages": said}
    if not vars(response).get("is_result"):
        return None
    page = response.render() if isinstance(response, SimpleTemplateResponse) else response
    return {"page": page.content.decode()}


def _repeat_answer(request: HttpRequest, sent: SentForm, cipher: Fernet) -> HttpResponse:
    answer = json.loads(cipher.decrypt(sent.answer), cls=MessageDecoder)
    if "page" in answer and timezone.now() - sent.sent_at < SHOWN_AGAIN_FOR:
        return HttpResponse(answer["page"])
    messages.info(request, _ALREADY if "url" in answer else f"{_ALREADY} What it showed is not shown again.")
    for each in answer.get("messages", []):
        messages.add_message(request, each.level, each.message)
    return redirect(answer.get("url", "admin:index"))

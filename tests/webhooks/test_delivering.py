"""Signatures, retries and the receiver's answers."""

import hmac
from base64 import b64decode, b64encode
from datetime import timedelta
from itertools import pairwise

import pytest
from django.utils import timezone
from django.utils.http import http_date
from standardwebhooks import Webhook as Verifier
from standardwebhooks import WebhookVerificationError

from procedures_app import jobs, tasks
from procedures_app.job_kinds import MOST_ATTEMPTS
from procedures_app.models import Job, WebhookDelivery
from procedures_app.webhooks.managing import delete_webhook, send_test
from tests.cast import published
from tests.webhooks.conftest import Hook, skip_the_pause
from tests.webhooks.receiver import status


def pause_of(delivery):
    delivery.refresh_from_db()
    return (delivery.next_try_at - delivery.tried_at).total_seconds()


def test_the_library_and_the_specifications_own_recipe_verify_the_signature(hook, owner, receiver):
    hook.send_test()
    ((_, headers, body),) = receiver.requests
    assert Verifier(hook.row.secret).verify(body, headers)["type"] == "webhook.test"
    key = b64decode(hook.row.secret.removeprefix("whsec_"), validate=True)
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    assert headers["webhook-signature"] == f"v1,{b64encode(hmac.digest(key, signed, 'sha256')).decode()}"
    assert 24 <= len(key) <= 64 and "." not in headers["webhook-id"] and headers["content-type"] == "application/json"
    for secret, sent in [(hook.row.secret, body + b" "), (Hook(owner, receiver).row.secret, body)]:
        with pytest.raises(WebhookVerificationError):
            Verifier(secret).verify(sent, headers)


def test_a_retry_waits_and_has_the_same_id_and_body(hook, receiver):
    receiver.answer = status(500)
    delivery = hook.send_test()
    assert (delivery.state, delivery.result) == ("pending", "It answered 500.")
    assert Job.objects.get(kind="deliver").due_at >= delivery.next_try_at
    receiver.answer = status(200)
    skip_the_pause()
    hook.send_test()
    first, retry, other = [(each.headers["webhook-id"], each.body) for each in receiver.requests]
    assert first == retry and other[0] != first[0]
    assert not WebhookDelivery.objects.exclude(state="delivered").exists() and not Job.objects.exists()


def test_pauses_start_under_a_minute_grow_and_end_after_three_days(hook, receiver):
    receiver.answer = status(503)
    delivery, pauses = hook.send_test(), []
    while (pause := pause_of(delivery)) and delivery.state == "pending":
        pauses.append(pause)
        skip_the_pause()
    assert pauses[0] < 60 and all(later > 0.9 * earlier for earlier, later in pairwise(pauses))
    assert 2.5 < sum(pauses) / 86_400 < 3.5 and (delivery.state, delivery.tries) == ("failed", 11)


@pytest.mark.parametrize(
    ("asked", "least", "most"),
    [("7200", 7200, 7200), ("20.5", 20, 21), ("9" * 400, 604_800, 604_800), ("soon", 4, 6), ("-1", 4, 6)],
)
def test_retry_after_is_followed_within_limits(hook, receiver, asked, least, most):
    receiver.answer = status(429, Retry_After=asked)
    assert least <= pause_of(hook.send_test()) <= most


def test_retry_after_may_be_a_date(hook, receiver):
    receiver.answer = status(503, Retry_After=http_date(timezone.now().timestamp() + 3_600))
    assert 3_500 < pause_of(hook.send_test()) <= 3_600


@pytest.mark.parametrize(("code", "headers"), [(429, {}), (502, {}), (503, {"Retry_After": "600"})])
def test_an_overloaded_receiver_gets_nothing_until_its_pause_ends(hook, owner, receiver, code, headers):
    receiver.answer = status(code, **headers)
    first, behind = send_test(owner, hook.row.pk), send_test(owner, hook.row.pk)
    assert len(hook.news()) == 1
    later = hook.send_test()
    assert hook.news() == []
    for each in (first, behind):
        each.refresh_from_db()
    assert [(each.tries, each.next_try_at) for each in (behind, later)] == [(0, first.next_try_at)] * 2
    receiver.answer = status(200)
    skip_the_pause()
    assert len(hook.news()) == 3 and hook.send_test().state == "delivered"


def test_a_delivery_that_fails_does_not_hold_up_the_next(hook, receiver):
    receiver.answer = status(400)
    hook.send_test()
    receiver.answer = status(200)
    assert hook.send_test().state == "delivered"


def test_410_stops_everything_until_a_test_is_delivered(hook, owner, receiver):
    receiver.answer = status(410)
    for _ in range(2):
        send_test(owner, hook.row.pk)
    assert len(hook.news()) == 1
    published(owner, "first")
    assert hook.news() == [] and [each.state for each in hook.row.deliveries.all()] == ["failed", "failed"]
    receiver.answer = status(200)
    hook.send_test()
    published(owner, "second")
    assert hook.types()[:2] == ["webhook.test", "procedure.published"]


@pytest.mark.parametrize("said", [b"", b"Not HTTP.\r\n\r\n"])
def test_an_answer_that_is_not_http_is_a_failed_try(hook, receiver, said):
    receiver.answer = lambda handler: handler.wfile.write(said)
    delivery = hook.send_test()
    assert (delivery.state, delivery.tries, delivery.result) == ("pending", 1, "The connection failed.")


def test_deliveries_go_on_however_often_the_worker_dies(hook, owner):
    send_test(owner, hook.row.pk)
    for _ in range(MOST_ATTEMPTS):
        jobs.claim(Job.objects.get(kind="deliver").pk)
        Job.objects.update(leased_until=timezone.now())
    tasks.run_due_jobs()
    tasks.queue_upkeep()
    assert hook.types().count("webhook.test") == 1 and not jobs.failed_jobs(owner).exists()


def test_a_deleted_webhook_gets_nothing_more(hook, owner):
    send_test(owner, hook.row.pk)
    delete_webhook(owner, hook.row.pk)
    assert hook.news() == [] and not Job.objects.exists()


def test_deliveries_that_have_ended_are_kept_for_30_days(hook, owner):
    old, recent, pending = hook.send_test(), hook.send_test(), send_test(owner, hook.row.pk)
    hook.row.deliveries.filter(pk__in=[old.pk, pending.pk]).update(created_at=timezone.now() - timedelta(days=31))
    tasks.queue_upkeep()
    assert set(hook.row.deliveries.all()) == {recent, pending}

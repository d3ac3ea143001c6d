import asyncio
import json
import socket

import pytest
from django.utils import timezone

from procedures_app import tasks
from procedures_app.events.messages import EVENTS
from procedures_app.models import Job, WebhookDelivery
from procedures_app.webhooks.managing import create_webhook, send_test
from tests.webhooks.receiver import Receiver


@pytest.fixture(autouse=True)
def new_receiver(monkeypatch):
    """Starts a receiver. A connection to anything else is never made, and fails the test."""
    receivers, strays, connect = [], [], socket.socket.connect

    def refuse(_, place, *more, **options):
        strays.append(place)
        pytest.fail(f"{place} is not this test's own receiver.")

    def connect_to_our_own(self, place):
        return connect(self, place) if place in [each.server_address for each in receivers] else refuse(self, place)

    def start(**options):
        receivers.append(Receiver(**options))
        return receivers[-1]

    monkeypatch.setattr(socket.socket, "connect", connect_to_our_own)
    monkeypatch.setattr(asyncio.BaseEventLoop, "getaddrinfo", refuse)
    yield start
    for each in receivers:
        each.close()
    assert strays == []


@pytest.fixture
def receiver(new_receiver, settings):
    settings.PROCLIB_WEBHOOK_ALLOWED_HOSTS = ["127.0.0.1"]
    return new_receiver()


class Hook:
    def __init__(self, actor, receiver, url=None, events=EVENTS, **options):
        self.actor, self.receiver = actor, receiver
        self.row = create_webhook(actor, url or receiver.url, events, **options)

    def news(self):
        """The bodies that have arrived since the last call, once the worker has done all that is due."""
        tasks.run_due_jobs()
        bodies = [json.loads(each.body) for each in self.receiver.requests]
        self.receiver.requests.clear()
        return bodies

    def types(self):
        return [each["type"] for each in self.news()]

    def send_test(self):
        """The delivery, after its first try."""
        delivery = send_test(self.actor, self.row.pk)
        tasks.run_due_jobs()
        return WebhookDelivery.objects.get(pk=delivery.pk)


def skip_the_pause():
    WebhookDelivery.objects.update(next_try_at=timezone.now())
    Job.objects.update(due_at=timezone.now())
    tasks.run_due_jobs()


@pytest.fixture
def hook(owner, receiver):
    """The team's webhook, for every event."""
    return Hook(owner, receiver)

"""A real worker with a slow model and a slow webhook's receiver, on each kind of broker."""

import json
import threading
import time
from contextlib import closing

import pytest

from tests.cast import run
from tests.faults.brokers import EmbeddedBroker, OwnRedis
from tests.faults.traffic import count, import_and_publish
from tests.learning.writing.job import GOOD, release
from tests.live import Live, wait_for
from tests.model_endpoint import completion, is_reading, model_endpoint, reading
from tests.webhooks.receiver import Receiver

pytestmark = pytest.mark.slow

LEASE = 10
NO_GUIDE = {"verdict": {"kind": "worth_nothing", "reason": "It is obvious.", "of": ""}}


@pytest.mark.parametrize("broker_kind", [EmbeddedBroker, OwnRedis])
def test_other_work_goes_on_while_a_slow_model_outlasts_the_lease_and_a_receiver_stalls(tmp_path, broker_kind):
    may_answer = threading.Event()

    def answer(prompt):
        may_answer.wait(120)
        if is_reading(prompt):
            return reading(prompt)
        return completion(json.dumps(NO_GUIDE if "Write the guide" in prompt else GOOD))

    with (
        closing(broker_kind(tmp_path)) as broker,
        model_endpoint(answer) as model,
        closing(Receiver()) as slow,
        closing(Receiver()) as quick,
        Live(
            tmp_path,
            CELERY_BROKER_URL=broker.url,
            PROCLIB_LLM_BASE_URL=model.url,
            PROCLIB_WEBHOOK_ALLOWED_HOSTS="127.0.0.1",
            PROCLIB_LLM_MODEL="slow",
            PROCLIB_JOB_LEASE_SECONDS=str(LEASE),
        ) as live,
    ):
        live.run("team", "create", "acme")
        live.run("shell", "-c", "TeamSettings.objects.create(team=Team.objects.get(), send_runs_to_model=True)")
        client = live.serve().client(live.token("acme", "report,curate"))
        slow.answer = lambda handler: slow.closed.wait()
        for receiver, event in (slow, "draft.ready"), (quick, "procedure.published"):
            client.post("/api/v1/webhooks", json={"url": receiver.url, "events": [event]}).raise_for_status()
        for number in range(2):
            client.post("/api/v1/runs", json=release(number))
        wait_for(lambda: model.asked and slow.requests, what=lambda: live.output)
        client.post("/api/v1/runs", json=run("meanwhile"))
        wait_for(lambda: client.get("/api/v1/runs/meanwhile").json()["status"] == "learned")
        import_and_publish(client, ["meanwhile"])
        wait_for(lambda: quick.requests)
        assert count(live, "@webhookdelivery WHERE event = 'draft.ready' AND tries > 0") == 0
        time.sleep(LEASE)
        leased = "from django.utils.timezone import now; print(Job.objects.get(kind='write').leased_until > now())"
        assert live.run("shell", "-v0", "-c", leased).stdout.strip() == "True"
        may_answer.set()
        wait_for(lambda: any(is_reading(asked["messages"][1]["content"]) for asked in model.asked))
        assert "release-the-package" in client.get("/api/v1/library").text
        assert (len(model.asked) - len(set(map(str, model.asked))), len(live.children("celery_worker"))) == (0, 1)
        assert "Starting it again" not in live.output

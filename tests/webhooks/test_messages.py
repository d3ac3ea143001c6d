"""The text format, and the daily digest."""

from datetime import timedelta

import pytest
from django.utils import timezone

from orgchart.admin.pages import url_of
from procedures_app import tasks
from procedures_app.approvals.asking import ask_for_approval
from procedures_app.events.messages import EVENTS, data_about
from procedures_app.lifecycle.create import create
from tests.admin.conftest import logged_in
from tests.cast import document, published
from tests.learning.writing.job import release
from tests.needs import ROOT
from tests.trials.conftest import Desk
from tests.webhooks.conftest import Hook, skip_the_pause


@pytest.fixture
def chat(owner, receiver):
    return Hook(owner, receiver, format="text")


def test_the_text_format_is_one_line_with_a_link(chat, owner, settings):
    settings.PROCLIB_PUBLIC_URL = "https://library.example.com"
    link = f"https://library.example.com{url_of(published(owner))}"
    text = f"Acme: owner@example.com published version 1 of refund-order. {link}"
    assert chat.news() == [{"text": text, "mrkdwn": False}]


def test_users_text_cannot_mention_anyone_or_disguise_a_link(chat, team):
    team.name = "<!channel> & <https://a.test|b>\n@here [c](d) {by}"
    team.save()
    chat.send_test()
    safe = "&lt;!channel&gt; &amp; &lt;https://a.test|b&gt; @\u200bhere [c]\u200b(d) {by}"
    assert chat.news()[0]["text"] == f"{safe}: This is a test, sent by owner@example.com."


def test_a_trial_reads_as_sentences(chat, owner, api):
    desk = Desk(owner, api)
    desk.start()
    desk.work(30, trial=False)
    assert [each["text"] for each in chat.news() if "canary" in each["text"]][1:] == [
        "Acme: In the canary of refund-order, the trial arm did worse.",
        "Acme: The canary of refund-order was stopped.",
    ]


def test_each_events_link_opens_a_page(owner, settings):
    settings.PROCLIB_PUBLIC_URL = "http://testserver"
    draft, browser = create(owner, document()), logged_in(owner)
    ask_for_approval(owner, draft.pk, draft.revision)
    for url in {data_about(event, draft)["url"] for event in EVENTS}:
        assert browser.get(url, follow=True).status_code == 200, url


def test_the_manual_names_each_event():
    manual = (ROOT / "docs/webhooks.md").read_text()
    assert [event for event in EVENTS if f"`{event}`" not in manual] == []


def test_the_digest_comes_once_a_day_from_eight_and_only_with_something_to_tell(
    owner, outsider, api, receiver, new_receiver, monkeypatch, settings
):
    settings.TIME_ZONE = "Asia/Tokyo"
    midnight = timezone.localtime().replace(hour=0, minute=0)

    def upkeep_at(hours):
        with monkeypatch.context() as patch:
            patch.setattr(timezone, "now", lambda: midnight + timedelta(hours=hours))
            tasks.queue_upkeep()
        skip_the_pause()
        return [each["data"] for each in ours.news()]

    published(owner)
    draft, agent = create(owner, document("other")), api("report")
    ask_for_approval(owner, draft.pk, draft.revision)
    for number in range(3):
        agent.post("/runs", release(number))
    tasks.run_due_jobs()
    ours, theirs = Hook(owner, receiver, events=["digest.daily"]), Hook(outsider, new_receiver())
    chat = Hook(owner, new_receiver(), events=["digest.daily"], format="text")
    unasked = Hook(owner, new_receiver(), events=["trial.ended"])
    # The runs give a workflow and a guide.
    waiting = {"team": "acme", "url": None, "drafts_ready": 2, "approvals_waiting": 1, "suggestions": 0}
    assert upkeep_at(7.9) == []
    assert upkeep_at(8) == [waiting | {"runs": 3, "published": 1}]
    assert upkeep_at(23) == []
    assert chat.news()[0]["text"].startswith("Acme: Drafts to review: 2. Approvals that wait: 1.")
    assert upkeep_at(56) == [waiting | {"runs": 0, "published": 0}]
    assert theirs.news() == unasked.news() == []

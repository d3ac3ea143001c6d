"""Home says what waits, and nothing else."""

import re
from datetime import timedelta

import pytest
from django.utils import timezone

from orgchart.admin.pages import url_of
from procedures_app.core.documents.document import parse_document
from procedures_app.models import EvidenceTotals, Webhook
from procedures_app.trials.ending import stop_trial
from procedures_app.webhooks.managing import create_webhook, send_test
from tests.cast import document, learned_draft
from tests.trials.conftest import Desk

NOTHING = "Nothing is waiting for you."


def attention(browser):
    card = browser.get("/admin/").text.partition("Needs your attention")[2].partition("</section>")[0]
    return " ".join(re.sub(r"<[^>]*>", " ", card).split())


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("canary", "The canary of refund-order did better, and waits to be promoted"),
        ("holdout", "Runs did better without refund-order, and its holdout is still running"),
    ],
)
def test_a_trial_that_has_won_waits_until_a_person_ends_it(browser, owner, api, kind, words):
    desk = Desk(owner, api)
    desk.start(kind)
    assert words not in attention(browser)
    assert desk.work(30, control=False)["verdict"] == "better"
    assert words in attention(browser)
    stop_trial(owner, desk.procedure.pk)
    assert words not in attention(browser)


def test_a_holdout_that_shows_a_procedure_helps_says_so_and_has_its_dot_at_the_gap(browser, owner, api):
    desk = Desk(owner, api)
    desk.start("holdout")
    desk.work(30, trial=False)
    home, trials = browser.get("/admin/").text, browser.get(url_of(desk.procedure, "trials")).text
    assert all("having shown that the procedure helps" in page for page in (home, trials))
    assert re.search(r'class="pl-dot" style="left: 100(\.0)?%"', trials)


@pytest.mark.parametrize("state", ["pending", "failed"])
def test_a_webhook_is_failing_until_a_later_try_is_delivered(browser, owner, state):
    webhook = create_webhook(owner, "https://hooks.invalid", ["trial.verdict"])
    send_test(owner, webhook.pk)
    assert attention(browser) == NOTHING
    webhook.deliveries.update(state=state, tries=8, tried_at=timezone.now() - timedelta(days=2))
    later = send_test(owner, webhook.pk)
    assert attention(browser) == f"hooks.invalid (webhook {webhook.pk}) is failing Open"
    assert "Failing" in browser.get(url_of(Webhook)).text
    webhook.deliveries.filter(pk=later.pk).update(state="delivered", tries=1, tried_at=timezone.now())
    assert attention(browser) == NOTHING
    Webhook.objects.update(is_gone=True)
    assert "is turned off by its receiver" in attention(browser)


@pytest.mark.parametrize(("ready", "more"), [(0, ""), (2, ""), (6, "and 2 more")])
def test_the_count_of_drafts_agrees_with_the_list_and_the_review_page(browser, owner, ready, more):
    drafts = [learned_draft(owner.team_id, None, parse_document(document(f"job-{n}"))) for n in range(7)]
    for draft in drafts[:ready]:
        EvidenceTotals.objects.create(procedure=draft, runs=3, usefulness=1)
    said = attention(browser)
    assert said.startswith(f"{ready} learned drafts to review, of 7 in the inbox" if ready else NOTHING)
    assert (said.count("job-"), "".join(re.findall(r"and \d+ more", said))) == (min(ready, 4), more)
    assert "1 of 7" in browser.get(url_of(drafts[0], "review")).text

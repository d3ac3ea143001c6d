"""Each event is sent once, on each way of causing it."""

import json

import pytest
from django.db import transaction

from orgchart.admin.pages import url_of
from orgchart.agents import create_agent
from procedures_app import tasks
from procedures_app.approvals.asking import ask_for_approval
from procedures_app.approvals.deciding import approve, decline
from procedures_app.learning.workflows.relearn import relearn
from procedures_app.lifecycle.create import create
from procedures_app.lifecycle.delete import delete
from procedures_app.lifecycle.edit import edit
from procedures_app.lifecycle.move import move_to
from procedures_app.lifecycle.pin import pin
from procedures_app.lifecycle.restore import restore
from procedures_app.lifecycle.rollback import rollback
from procedures_app.lifecycle.unpublish import unpublish
from procedures_app.models import Job, WebhookDelivery
from procedures_app.team_settings import change_settings
from procedures_app.transfer.importing import import_uploads
from tests.admin.conftest import logged_in
from tests.admin.forms import fields_of
from tests.cast import curator_of, document, published, republished
from tests.faults.traffic import PRIVATE
from tests.learning.writing.conftest import Job as Writing
from tests.learning.writing.job import release
from tests.outcomes.conftest import ProcedureInUse
from tests.transfer.files import proc
from tests.trials.conftest import Desk
from tests.webhooks.conftest import Hook


def test_a_publish_says_who_published_which_version(hook, owner, settings):
    settings.PROCLIB_PUBLIC_URL = "https://library.example.com"
    procedure = published(owner, agent=create_agent(owner, "support").name)
    (body,) = hook.news()
    assert (list(body), body["type"]) == (["type", "timestamp", "data"], "procedure.published")
    assert body["data"] == {
        "team": "acme",
        "id": procedure.pk,
        "name": "refund-order",
        "agent": "support",
        "project": None,
        "url": f"https://library.example.com{url_of(procedure)}",
        "by": owner.label,
        "version": 1,
        "scope": procedure.canonical.scope,
        "sha256": procedure.canonical.sha256,
    }


@pytest.mark.parametrize("way", ["rest", "admin", "import"])
def test_each_way_of_publishing_is_announced_once(hook, owner, api, way):
    draft, browser = create(owner, document()), logged_in(owner)
    form = fields_of(browser.get(url_of(draft, "publish")))
    for _ in range(2):
        if way == "rest":
            api("curate").post(f"/library/{draft.pk}/publish", {"revision": draft.revision})
        elif way == "admin":
            browser.post(url_of(draft, "publish"), form)
        else:
            import_uploads(owner, [("refund.proc", proc())], publish=True)
    assert hook.types() == ["procedure.published"]


def test_each_change_in_what_agents_get_is_announced_once_and_a_repeat_is_not(hook, owner):
    create_agent(owner, "support")
    pk = republished(owner, published(owner), description="Second.").pk
    assert [each["data"]["version"] for each in hook.news()] == [1, 2]
    for event, change in [
        ("procedure.rolled_back", lambda: rollback(owner, pk, 1)),
        ("procedure.pinned", lambda: pin(owner, pk, True)),
        ("procedure.unpinned", lambda: pin(owner, pk, False)),
        ("procedure.moved", lambda: move_to(owner, pk, {"agent": "support"})),
        ("index.budget_changed", lambda: change_settings(owner, index_budget=1_234)),
        ("procedure.unpublished", lambda: unpublish(owner, pk)),
        ("procedure.rolled_back", lambda: rollback(owner, pk, 2)),
        ("procedure.unpublished", lambda: delete(owner, pk)),
    ]:
        change()
        change()
        assert hook.types() == [event]


def test_changes_that_agents_do_not_see_are_not_announced(hook, owner):
    draft = create(owner, document())
    edit(owner, draft.pk, draft.revision, {"description": "Second."})
    pin(owner, draft.pk, True)
    move_to(owner, draft.pk, {"agent": create_agent(owner, "support").name})
    delete(owner, draft.pk)
    assert hook.types() == []


def test_an_import_that_prunes_announces_it_and_its_dry_run_announces_nothing(hook, owner):
    published(owner)
    hook.news()
    files, options = [("shared/refund.proc", proc())], {"publish": True, "prune": True}
    assert import_uploads(owner, files, dry_run=True, **options).pruned
    assert hook.types() == []
    import_uploads(owner, files, **options)
    assert hook.types() == ["procedure.published", "procedure.unpublished"]


def test_an_event_is_rolled_back_with_its_transaction(hook, owner):
    with transaction.atomic():
        published(owner)
        assert WebhookDelivery.objects.count() == 1
        transaction.set_rollback(True)
    assert not Job.objects.filter(kind="deliver").exists() and hook.types() == []


def test_a_webhook_gets_only_its_own_teams_events_and_only_those_it_chose(hook, owner, outsider, new_receiver):
    theirs, choosy = Hook(outsider, new_receiver()), Hook(owner, new_receiver(), events=["procedure.unpublished"])
    unpublish(owner, published(owner, "ours").pk)
    published(outsider, "theirs")
    assert [(each["data"]["team"], each["data"]["name"]) for each in hook.news()] == [("acme", "ours")] * 2
    assert [(each["data"]["team"], each["data"]["name"]) for each in theirs.news()] == [("other", "theirs")]
    assert choosy.types() == ["procedure.unpublished"]


def test_a_request_for_approval_and_its_answer_are_announced_without_their_comments(hook, owner, team):
    second, draft = curator_of(team, "second@example.com"), create(owner, document())
    for _ in range(2):
        ask_for_approval(owner, draft.pk, draft.revision, PRIVATE)
    decline(second, draft.pk, draft.revision, PRIVATE)
    ask_for_approval(owner, draft.pk, draft.revision, PRIVATE)
    approve(second, draft.pk, draft.revision, PRIVATE)
    news = hook.news()
    assert [(each["type"], each["data"]["by"]) for each in news] == [
        ("approval.requested", owner.label),
        ("approval.declined", second.label),
        ("approval.requested", owner.label),
        ("procedure.published", second.label),
    ]
    assert PRIVATE not in json.dumps(news)


def test_an_import_that_needs_approval_asks_once(hook, owner):
    change_settings(owner, needs_approval=True)
    for dry_run, expected in [(True, []), (False, ["approval.requested"]), (False, [])]:
        import_uploads(owner, [("refund.proc", proc())], publish=True, dry_run=dry_run)
        assert hook.types() == expected


@pytest.mark.parametrize("at_a_time", [1, 4])
def test_a_draft_is_announced_once_when_it_is_ready_with_no_word_from_its_runs(hook, owner, api, at_a_time):
    client, news = api("report,curate"), []
    for number in range(8):
        client.post("/runs", release(number))
        if (number + 1) % at_a_time == 0:
            news += hook.news()
            entries = client.get("/library").json()["results"]
            (entry,) = [each for each in entries if each["kind"] == "workflow"]
            assert sum(each["data"]["id"] == entry["id"] for each in news) == entry["ready"]
    restore(owner, delete(owner, entry["id"]).pk)
    relearn(owner)
    bodies = {each["data"]["id"]: each for each in news}  # Its runs may make a guide too.
    assert len(bodies) == len(news) and hook.news() == []
    assert [each["data"]["name"] for each in news] == [None] * len(news)
    body = bodies[entry["id"]]
    assert body["type"] == "draft.ready" and body["data"].pop("runs") > 0
    assert body["data"] == {
        "team": "acme",
        "url": None,
        "id": entry["id"],
        "name": None,
        "agent": None,
        "project": None,
    }


def test_a_suggestion_is_announced_once_without_its_message(hook, owner, api):
    in_use, tools = ProcedureInUse(owner, api), ("get_order", f"check_{PRIVATE}", "issue_refund")
    hook.news()
    in_use.work(3, tools)
    (suggestion,) = in_use.stats()["suggestions"]
    in_use.work(1, tools)
    (body,) = hook.news()
    assert body["type"] == "suggestion.created"
    assert (body["data"]["suggestion"], body["data"]["kind"]) == (suggestion["id"], "add_step")
    assert PRIVATE in suggestion["message"] and PRIVATE not in json.dumps(body)


def test_a_writers_proposal_for_an_edited_draft_is_announced_as_a_suggestion(hook, owner, api):
    writing = Writing(api, create_agent(owner, "scribe").name)
    writing.report(3)
    edit(owner, writing.procedure.pk, writing.procedure.revision, {"description": "Mine."})
    hook.news()
    assert writing.propose({"draft": {"description": "Theirs."}}).json()["status"] == "suggested"
    assert [(each["type"], each["data"]["kind"]) for each in hook.news()] == [("suggestion.created", "proposal")]


@pytest.mark.parametrize(
    ("start", "losing_arm", "verdict", "then"),
    [
        ({}, "control", "better", []),
        ({"promote_when_better": True}, "control", "better", ["trial.ended", "procedure.published"]),
        ({"kind": "holdout"}, "trial", "worse", ["trial.ended"]),
    ],
)
def test_a_trials_verdict_is_announced_once(hook, owner, api, start, losing_arm, verdict, then):
    desk = Desk(owner, api)
    desk.start(**start)
    desk.work(30, **{losing_arm: False})
    if not then:
        desk.work(2, **{losing_arm: False})
    news = [each for each in hook.news()[1:] if each["type"] not in ("suggestion.created", "draft.ready")]
    assert [each["type"] for each in news] == ["trial.started", "trial.verdict", *then]
    assert news[1]["data"]["verdict"] == verdict and "W1001" not in json.dumps(news)


@pytest.mark.parametrize(
    ("verb", "then"),
    [("trial/stop", []), ("trial/promote", ["procedure.published"]), ("unpublish", ["procedure.unpublished"])],
)
def test_the_end_of_a_trial_is_announced_once(hook, owner, api, verb, then):
    desk = Desk(owner, api)
    desk.start()
    hook.news()
    for _ in range(2):
        desk.curator.post(f"{desk.address}/{verb}")
    assert hook.types() == ["trial.ended", *then]


def test_a_command_that_works_for_one_team_leaves_deliveries_to_the_worker(hook, owner):
    published(owner)
    tasks.run_due_jobs(owner.team_id)
    assert hook.receiver.requests == []
    assert hook.types() == ["procedure.published"]

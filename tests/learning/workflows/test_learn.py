import dataclasses
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from orgchart.actor import operator
from orgchart.models import Agent
from procedures_app.core.transcripts.reading import read_report
from procedures_app.learning.workflows.evidence import evidence_of
from procedures_app.learning.workflows.learn import learn_from_runs
from procedures_app.lifecycle.delete import delete
from procedures_app.lifecycle.edit import edit
from procedures_app.lifecycle.restore import restore
from procedures_app.models import Procedure, TeamSettings
from procedures_app.runs.intake import report_run
from procedures_app.runs.outcome import label_run
from tests.cast import published, run
from tests.learning.workflows.runs import call, refund

REFUND_STEPS = [{"title": "Look it up", "tools": ["get_order"]}, {"title": "Refund", "tools": ["refund_order"]}]


def test_runs_of_one_job_strengthen_one_draft(learn):
    runs = [learn(refund("a")), learn(refund("b", "I want my money back for W1001")), learn(run("c"))]
    assert [(each.status, each.evidence_for.name) for each in runs] == [
        ("learned", "refund-order"),
        ("learned", "refund-order"),
        ("learned", "cancel-order"),
    ]


def test_learning_again_changes_nothing(learn):
    first = learn(refund("a"))
    learn(refund("b", "Refund my broken lamp"))
    before = Procedure.objects.get()
    learn_from_runs([first.pk])
    after = Procedure.objects.get()
    assert (after.revision, evidence_of(after)["runs"]) == (before.revision, 2)


@pytest.mark.parametrize(
    ("settings", "data", "reason"),
    [
        ({"extraction_enabled": False}, refund("a"), "turned off"),
        ({"min_tool_calls": 3}, refund("a"), "2 tool calls"),
        ({}, refund("a", confidence=0.5), "confidence"),
        ({}, refund("a", success=False), "did not succeed"),
        ({}, run(tools=["get_order", "think", "get_order"]), "different tools"),
        ({}, run(tool_calls=[call("get_a", error="no"), call("get_b", error="no")]), "error"),
    ],
)
def test_a_skipped_run_says_why(learn, team, settings, data, reason):
    TeamSettings.objects.update_or_create(team=team, defaults=settings)
    skipped = learn(data)
    assert (skipped.status, Procedure.objects.count()) == ("skipped", 0)
    assert reason in skipped.reason


def test_relabelling_withdraws_evidence_and_gives_it_back(learn, owner, team):
    learn(refund("a"))
    second = learn(refund("b"))
    for success, counts in ((False, (1, 1)), (True, (2, 0))):
        learn_from_runs([label_run(operator(team), "b", success).pk])
        second.refresh_from_db()
        shown = evidence_of(Procedure.objects.get())
        assert (shown["runs"], shown["failed_runs"]) == counts
        assert (second.evidence_for is not None, second.matched_procedure.name) == (success, "refund-order")


def test_a_continued_run_counts_once_and_leaves_no_empty_draft(learn):
    learn(run(tools=["get_user", "get_order"]))
    whole = learn(run(tools=["get_user", "get_order", "cancel_order"]))
    assert [(each.name, each.evidence.count()) for each in Procedure.objects.all()] == [("cancel-order", 1)]
    assert evidence_of(whole.evidence_for)["runs"] == 1


def test_a_failure_that_came_before_the_first_success_joins_the_job(learn):
    failed = learn(refund("a", success=False))
    procedure = learn(refund("b")).evidence_for
    failed.refresh_from_db()
    assert (failed.matched_procedure, failed.evidence_for, evidence_of(procedure)["failed_runs"]) == (
        procedure,
        None,
        1,
    )


def test_an_edited_draft_gains_evidence_and_keeps_its_text(learn, owner):
    procedure = learn(refund("a")).evidence_for
    edited = edit(owner, procedure.pk, procedure.revision, {"description": "Ours."})
    assert learn(refund("b", stumble=True)).evidence_for.draft == edited.draft


def test_a_dismissed_draft_stays_dismissed_and_comes_back_with_its_evidence(learn, owner):
    procedure = learn(refund("a")).evidence_for
    delete(owner, procedure.pk)
    learn(refund("b"))
    assert Procedure.objects.get().state == "dismissed"
    assert restore(owner, procedure.pk).evidence.count() == 2


@pytest.mark.parametrize(
    "keys",
    [
        {"steps": REFUND_STEPS},
        {"steps": [{"title": "Do it"}], "tools_used": ["get_order", "refund_order"]},
        {"steps": [{"title": "Look", "details": "Call `get_order`, then refund_order."}]},
    ],
)
def test_a_run_that_fits_a_hand_written_procedure_is_evidence_for_it(learn, owner, keys):
    procedure = published(owner, "money-back", **keys)
    assert learn(refund("a")).evidence_for == procedure
    assert learn(run("b")).evidence_for != procedure


def test_an_agents_runs_make_its_own_draft_but_count_for_a_published_shared_one(learn, owner, team):
    agent = Agent.objects.create(team=team, name="clerk")
    clerk = dataclasses.replace(operator(team), agent_id=agent.pk, agent="clerk")
    shared = published(owner, steps=REFUND_STEPS)
    learn(run("a"))
    assert learn(run("b"), clerk).evidence_for.agent == agent
    assert learn(refund("c"), clerk).evidence_for == shared


def test_nothing_is_learned_across_teams(learn, outsider, team):
    published(outsider, steps=REFUND_STEPS)
    assert learn(refund("a")).evidence_for.team == team


def test_the_queries_for_a_run_do_not_grow_with_the_runs_before_it(learn):
    counts = []
    for number in range(20):
        with CaptureQueriesContext(connection) as queries:
            learn(refund(f"r{number}"))
        counts.append(len(queries))
    assert counts[19] <= counts[5]


def test_the_queries_for_a_run_do_not_grow_with_the_procedures_that_the_worker_has_not_read(learn, owner):
    refunding, counts = published(owner, steps=REFUND_STEPS), []
    for number, unread in enumerate([1, 30]):
        for each in range(unread):
            published(owner, f"ship-{number}-{each}", steps=[{"title": "Ship it", "tools": ["ship_order"]}])
        with CaptureQueriesContext(connection) as queries:
            assert learn(refund(f"r{number}")).evidence_for == refunding
        counts.append(len(queries))
    assert counts[1] <= counts[0]


@pytest.mark.django_db(transaction=True)
def test_workers_side_by_side_make_no_twins(team):
    reports = [read_report(refund(f"r{n}") if n % 2 else run(f"r{n}")) for n in range(16)]
    keys = [report_run(operator(team), report)[0].pk for report in reports]

    def work(pk):
        try:
            learn_from_runs([pk])
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, keys))
    found = [(each.name, evidence_of(each)["runs"]) for each in Procedure.objects.all()]
    assert found == [("cancel-order", 8), ("refund-order", 8)]

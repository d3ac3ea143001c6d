"""What one token reports changes matches only for that token, until a second token or a curator bears it out."""

from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from orgchart.curators import set_least_role_for_runs
from procedures_app.core.ranking.borne_out import Learned, counted_for
from procedures_app.learning.requests import learning
from procedures_app.learning.workflows.relearn import relearn
from procedures_app.models import LearnedRequest, Run
from tests.cast import published_guide, run
from tests.matching.conftest import ASKED, STEPS

THINGS = ["lamp", "kettle", "chair", "carpet", "toaster", "sofa"]


def test_one_token_under_many_names_changes_only_its_own_matches(either_method, shop, api):
    sender, other = api("use,report,delegate"), api()
    shop.rows()
    before = shop.match(by=other)
    for number, thing in enumerate(THINGS * 2):
        person = {"X_Proclib_Person": f"person-{number}@example.com"}
        sender.post("/procedures/refund-order/invoke", {"run_id": f"r{number}"}, **person)
        sender.post("/runs", run(f"r{number}", STEPS, request=f"{ASKED} {thing}"), **person)
    assert shop.best(by=sender) == "refund-order" and shop.match(by=other) == before


def test_a_second_token_bears_a_request_out_with_the_same_words_only(either_method, shop, api):
    second, other = api("use,report"), api()
    before = shop.match(by=other)
    shop.work(), shop.work("The lamp is late", by=second)
    assert shop.best(by=second) is None and shop.match(by=other) == before
    run_id = shop.work(by=second)
    assert shop.best(by=other) == "refund-order"
    shop.curator.send("DELETE", f"/runs/{run_id}")
    assert shop.best() == "refund-order" and shop.match(by=other) == before


def test_a_curator_confirms_a_request_and_that_outlives_relearning(either_method, shop, api, owner):
    shop.work()
    (row,), other = shop.rows(), api()
    assert (row["token"], row["confirmed"], shop.best(by=other)) == (shop.agent.row.key, False, None)
    assert shop.curator.post(f"{shop.address}/{row['id']}/confirm").status_code == 204
    assert shop.match(by=other)["best"] == "refund-order"
    LearnedRequest.objects.update(text=row["request"] + " <as_older_rules_read_it>")
    relearn(owner)
    assert [each["confirmed"] for each in shop.rows()] == [True]


def test_nobody_confirms_what_they_may_not_read(shop, api, owner):
    shop.work()
    (row,) = shop.rows()
    set_least_role_for_runs(owner, "owner")
    assert api("curate", role="publisher").post(f"{shop.address}/{row['id']}/confirm").status_code == 403


def test_words_cannot_be_slipped_in_beside_true_ones_or_gain_by_repeating():
    honest = Learned(0, "roll back the release", b"vector", "honest", False)
    slipped = [Learned(n, "roll back release, charged twice", b"vector", "other", False) for n in range(1, 13)]
    counted = counted_for("third", [honest, *slipped])
    assert [(each.text, each.vector) for each in counted] == [
        ("roll back release", b"vector"),
        ("roll back release,", b""),
    ]


def test_a_token_displaces_no_other_tokens_request(shop, api, monkeypatch):
    monkeypatch.setattr(learning, "MOST_PER_PROCEDURE", 3)
    for thing in THINGS[:3]:
        shop.work(f"The {thing} is broken")
    before = shop.rows()
    shop.work(by=api("use,report", person="ann@example.com"))
    assert shop.rows() == before


def test_a_guide_learns_no_request_and_keeps_none_from_a_workflow(shop, owner):
    guide = published_guide(owner)
    shop.work(loads=[guide.name, "refund-order"])
    assert len(shop.learned()) == LearnedRequest.objects.count() == 1


@pytest.mark.parametrize("has_a_twin", [False, True])
def test_an_upgrade_gives_a_stored_request_the_only_token_that_could_have_sent_it(shop, api, has_a_twin):
    api("use,report", person="ann@example.com"), has_a_twin and api("report,delegate")
    shop.work()
    shop.rows()
    Run.objects.update(token=""), LearnedRequest.objects.update(token="")
    migration = import_module("procedures_app.migrations.0027_mark_quotes_and_senders")
    migration.name_senders(apps, SimpleNamespace(connection=connection))
    assert shop.rows()[0]["token"] == (None if has_a_twin else shop.agent.row.key)
    assert shop.best() == (None if has_a_twin else "refund-order")

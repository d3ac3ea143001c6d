"""A learned request, and a request's vector, go with the run that they came from."""

from datetime import timedelta

import pytest
from django.apps import apps
from django.utils import timezone

from orgchart.actor import operator
from procedures_app import tasks
from procedures_app.backups import archive
from procedures_app.backups.verify import problems
from procedures_app.erasing.purge import purge, scrub
from procedures_app.erasing.runs import erase_runs
from procedures_app.models import LearnedRequest, LearnedRequestsChange, RemovedRequest, RequestVector, Run, RunContent
from tests.backups.everything import tables_holding
from tests.cast import republished


@pytest.fixture
def run_id(model, shop):
    run_id = shop.work()
    assert shop.best() == "refund-order" and RequestVector.objects.exists()
    return run_id


def is_forgotten(shop):
    return not (LearnedRequest.objects.exists() or RequestVector.objects.exists() or shop.match()["best"])


def test_relabelling_takes_it_out_and_puts_it_back(shop, run_id):
    shop.curator.post(f"/runs/{run_id}/outcome", {"success": False})
    assert list(problems()) == []
    assert (shop.best(), shop.learned()) == (None, [])
    shop.curator.post(f"/runs/{run_id}/outcome", {"success": True})
    assert shop.best() == "refund-order"


def test_deleting_the_run_takes_it_out_before_the_answer(shop, run_id):
    shop.curator.send("DELETE", f"/runs/{run_id}")
    assert is_forgotten(shop) and tables_holding("smashed") == []


def test_erasing_by_text_takes_it_out_before_it_returns(shop, owner, run_id):
    erase_runs(owner, containing="SMASHED")
    assert is_forgotten(shop) and tables_holding("smashed") == []


def test_it_goes_when_the_runs_retention_ends(shop, run_id):
    RunContent.objects.update(stored_at=timezone.now() - timedelta(days=91))
    tasks.queue_upkeep()
    tasks.run_due_jobs()
    assert is_forgotten(shop)


def test_scrubbing_leaves_no_part_of_a_secret_and_the_rest_is_learned_again(shop, team, run_id):
    scrub(operator(team), "W1001 arrived smashed", "It leaked.")
    assert is_forgotten(shop)
    (text,) = shop.learned()
    assert "parcel" in text and "smashed" not in text


def test_purging_leaves_no_secret(shop, team, run_id):
    republished(operator(team), shop.procedure, overview="The word is smashed.")
    republished(operator(team), shop.procedure, overview="Clean.")
    purge(operator(team), shop.procedure.pk, 2, "It leaked.", secret="smashed")
    assert is_forgotten(shop)
    assert "smashed" not in str(shop.learned())


def test_a_backup_holds_each_table_and_reads_it_back(shop, run_id):
    shop.work("The lamp is broken")
    shop.curator.send("DELETE", f"{shop.address}/{shop.rows()[0]['id']}")
    for table in LearnedRequest, LearnedRequestsChange, RemovedRequest, RequestVector:
        row = table.objects.values().first()
        read_back = archive.decode(table, archive.encode(row))
        assert table in archive.tables(apps)
        assert archive.encode({key: getattr(read_back, key) for key in row}) == archive.encode(row)


def removed_behind_its_back():
    row = LearnedRequest.objects.get()
    RemovedRequest.objects.create(procedure=row.procedure, run=row.run, checksum=row.checksum)


@pytest.mark.parametrize(
    ("tamper", "said"),
    [
        (lambda: LearnedRequest.objects.update(text="Reset my password"), "does not match its checksum"),
        (lambda: RunContent.objects.all().delete(), "contents are gone"),
        (lambda: Run.objects.update(success=None), "not a success"),
        (removed_behind_its_back, "it is back"),
    ],
)
def test_verify_finds_one_that_no_run_accounts_for(run_id, tamper, said):
    assert list(problems()) == []
    tamper()
    (problem,) = problems()
    assert said in problem and "smashed" not in problem

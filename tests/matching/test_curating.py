from orgchart.agents import create_agent
from orgchart.curators import set_least_role_for_runs
from procedures_app.learning.workflows.relearn import relearn
from procedures_app.models import RemovedRequest
from procedures_app.team_settings import change_settings
from tests.backups.everything import tables_holding


def remove(shop, row):
    return shop.curator.send("DELETE", f"{shop.address}/{row['id']}").status_code


def test_a_removal_holds_at_once_and_outlives_later_runs_and_relearning(shop, owner):
    shop.work()
    assert shop.best() == "refund-order"
    (row,) = shop.rows()
    assert (remove(shop, row), shop.match()["matches"], remove(shop, row)) == (204, [], 404)
    shop.work("Hello, a parcel W2002 arrived smashed to pieces!")
    relearn(owner)
    change_settings(owner, learn_requests=False), change_settings(owner, learn_requests=True)
    assert shop.learned() == []
    assert "orgchart_auditevent" not in tables_holding("smashed")


def test_a_removal_outlives_rules_that_read_the_run_differently(shop, owner):
    shop.work()
    remove(shop, shop.rows()[0])
    RemovedRequest.objects.update(checksum="by older rules")
    relearn(owner)
    assert shop.learned() == []


def test_it_is_removed_for_every_agent(shop, owner, api):
    shop.work(), shop.work(by=api("use,report", agent=create_agent(owner, "bot").name))
    rows = shop.rows()
    assert [row["agent"] for row in rows] == ["bot", None]
    assert (remove(shop, rows[0]), shop.rows()) == (204, [])


def test_it_cannot_be_removed_through_another_procedure(shop):
    shop.work()
    (row,) = shop.rows()
    assert shop.curator.send("DELETE", f"/library/{shop.other.pk}/learned-requests/{row['id']}").status_code == 404
    assert shop.rows() == [row]


def test_a_role_that_may_not_read_runs_gets_no_text(shop, owner, api):
    run_id = shop.work()
    shop.rows()
    set_least_role_for_runs(owner, "owner")
    (row,) = api("curate", role="publisher").get(shop.address).json()["results"]
    assert (row["request"], row["run"]) == (None, run_id)

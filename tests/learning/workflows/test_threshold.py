from procedures_app.learning.workflows.threshold import FIRST_RUNS
from procedures_app.models import Procedure
from tests.cast import run
from tests.learning.workflows.runs import refund

THINGS = ["lamp", "invoice", "ticket", "parcel", "badge", "locker", "permit", "voucher"]


def task(thing, id=None):
    return run(id or thing, [f"get_{thing}", f"renew_{thing}"], request=f"Renew my {thing}")


def test_where_tasks_do_not_repeat_only_a_teams_first_runs_make_a_draft_alone(learn):
    made = [learn(task(thing)).evidence_for is not None for thing in THINGS]
    assert made == [at < FIRST_RUNS for at in range(len(THINGS))]
    assert learn(task(THINGS[-1], "again")).evidence_for.totals.runs == 2
    assert Procedure.objects.count() == FIRST_RUNS + 1


def test_where_tasks_repeat_a_new_one_makes_a_draft_at_once(learn):
    for number in range(FIRST_RUNS + 1):
        learn(refund(f"r{number}"))
    assert learn(task("lamp")).evidence_for is not None
    assert learn({**task("badge"), "project": "new"}).evidence_for is None

import pytest

from orgchart.actor import operator
from procedures_app import jobs, tasks
from procedures_app.core.transcripts.reading import read_report
from procedures_app.learning.workflows.relearn import reread_runs
from procedures_app.models import Evidence, Job, Procedure
from procedures_app.runs.intake import report_run
from tests.cast import run

PREAMBLE = "You are working inside Workbench, a desktop for agents. Keep your changes inside the folder /srv/{}.\n"
THINGS = ["lamp", "invoice", "ticket", "parcel", "badge", "locker", "permit"]


def learned(team, runs, *, one_at_a_time=False):
    for data in runs:
        report_run(operator(team), read_report(data))
        if one_at_a_time:
            tasks.run_due_jobs()
    tasks.run_due_jobs()
    return "\n".join(Procedure.objects.values_list("draft_text", flat=True)).lower()


def task(thing, before):
    return run(thing, ["get_account", f"renew_{thing}"], request=f"{before}Renew my {thing}.")


def test_what_a_host_tagged_is_not_the_request(team):
    text = learned(team, [task("lamp", f"<system_instruction>\n{PREAMBLE}</system_instruction>\n")])
    assert "renew my lamp" in text and "desktop" not in text


@pytest.mark.parametrize("one_at_a_time", [False, True])
def test_text_that_stands_in_many_runs_whose_work_differs_is_not_the_request(team, one_at_a_time):
    text = learned(team, [task(thing, PREAMBLE.format(thing)) for thing in THINGS], one_at_a_time=one_at_a_time)
    assert "renew my lamp" in text and "desktop" not in text and "folder" not in text
    assert sorted(Evidence.objects.values_list("example", flat=True)) == sorted(f"Renew my {t}." for t in THINGS)


def test_text_that_stands_in_many_runs_of_the_same_work_is_the_request(team):
    asked = "Renew the permit of this account, and keep the same plan as it had in the last year. It is the {} one."
    runs = [run(thing, ["get_account", "renew_permit"], request=asked.format(thing)) for thing in THINGS]
    assert "keep the same plan" in learned(team, runs)


def test_two_workers_that_read_runs_again_do_not_queue_each_others(team, learn):
    *earlier, _ = [learn(task(thing, PREAMBLE.format(thing))) for thing in THINGS[:5]]
    assert sorted(Job.objects.filter(kind="relearn").values_list("subject", flat=True)) == [each.pk for each in earlier]
    in_other_hands = jobs.claim(Job.objects.get(kind="relearn", subject=earlier[0].pk).pk)
    reread_runs([earlier[1].pk])
    jobs.finish(in_other_hands)
    assert not Job.objects.filter(pk=in_other_hands.pk).exists()

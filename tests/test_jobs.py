from datetime import timedelta

import pytest
from django.utils import timezone

from orgchart.errors import Invalid
from procedures_app import jobs, tasks
from procedures_app.models import Job, Run, RunContent, TeamSettings
from procedures_app.team_settings import change_settings
from tests.admin.conftest import logged_in
from tests.cast import Api, run


def crash(run_pk):
    raise ValueError("a customer's words")


def test_a_job_is_claimed_once_until_its_lease_ends(team):
    jobs.enqueue(team.pk, "learn", 1)
    (pk,) = jobs.take_to_send()
    assert (jobs.take_to_send(), bool(jobs.claim(pk)), jobs.claim(pk)) == ([], True, None)
    Job.objects.update(leased_until=timezone.now())
    assert (jobs.take_to_send(), jobs.claim(pk).attempts) == ([pk], 2)


def test_work_asked_for_again_while_it_runs_is_done_again(team):
    jobs.enqueue(team.pk, "learn", 1)
    job = jobs.claim(Job.objects.get().pk)
    jobs.enqueue(team.pk, "learn", 1)
    jobs.finish(job)
    jobs.finish(jobs.claim(job.pk))
    assert not Job.objects.exists()


def test_one_teams_backlog_does_not_hold_back_anothers_job(team, outsider):
    for subject in range(200):
        jobs.enqueue(team.pk, "learn", subject)
    jobs.enqueue(outsider.team_id, "learn", 999)
    sent = jobs.take_to_send()
    assert Job.objects.get(subject=999).pk in sent
    assert len(sent) < 100


def test_teams_take_turns_at_the_model_however_many_messages_wait(team, outsider, monkeypatch):
    turns = []

    def write(kind, subjects):
        turns.extend(subjects)
        jobs.enqueue(*subjects, kind, *subjects)
        return []

    monkeypatch.setattr(tasks, "_handle", write)
    for team_id in team.pk, outsider.team_id:
        jobs.enqueue(team_id, "write", team_id)
    assert (jobs.take_to_send(), len(jobs.take_to_send_for_the_model())) == ([], 2)
    for _ in range(4):
        tasks.run_model_job()
    assert turns == [team.pk, outsider.team_id] * 2


def test_a_run_that_always_crashes_the_extractor_ends_failed_and_is_not_quoted(api, monkeypatch):
    monkeypatch.setitem(tasks._BATCH_HANDLERS, "learn", f"{__name__}.crash")
    api("report").post("/runs", run())
    for _ in range(jobs.MOST_ATTEMPTS):
        assert Run.objects.get().status == "pending"
        Job.objects.update(due_at=timezone.now())
        tasks.run_due_jobs()
    assert (Run.objects.get().status, Job.objects.filter(kind="learn").count()) == ("failed", 0)
    assert "ValueError" in Run.objects.get().reason
    assert "customer" not in Run.objects.get().reason


def test_contents_go_after_the_retention_time_and_evidence_stays(api):
    caller = api("report,curate")
    caller.post("/runs", run("old")), caller.post("/runs", run("new"))
    tasks.run_due_jobs()
    RunContent.objects.filter(run__run_id="old").update(stored_at=timezone.now() - timedelta(days=91))
    tasks.queue_upkeep()
    tasks.run_due_jobs()
    assert [each.run.run_id for each in RunContent.objects.all()] == ["new"]
    assert [each["evidence_runs"] for each in caller.get("/library").json()["results"]] == [2]


def work_until_given_up():
    for _ in range(jobs.MOST_ATTEMPTS):
        Job.objects.update(due_at=timezone.now())
        tasks.run_due_jobs()


def test_a_failed_job_is_kept_shown_to_its_team_and_can_be_retried(owner, outsider, client, monkeypatch):
    jobs.enqueue(owner.team_id, "review", owner.team_id)
    with monkeypatch.context() as patch:
        patch.setitem(tasks._HANDLERS, "review", f"{__name__}.crash")
        work_until_given_up()
    assert client.get("/health").json()["backlog"] == {"jobs": 0, "failed": 1, "oldest_seconds": 0}
    ours, theirs = logged_in(owner), logged_in(outsider)
    assert "background job has failed" in ours.get("/admin/").text
    assert (
        "ValueError" in ours.get("/admin/failed-jobs/").text
        and "ValueError" not in theirs.get("/admin/failed-jobs/").text
    )
    theirs.post("/admin/failed-jobs/")
    assert not jobs.due().exists()
    ours.post("/admin/failed-jobs/")
    tasks.run_due_jobs()
    assert not Job.objects.exists()


@pytest.mark.parametrize("fault", ["a huge retention", "a crash"])
def test_one_teams_housekeeping_does_not_stop_anothers(owner, outsider, monkeypatch, fault):
    Api(outsider, "report").post("/runs", run())
    RunContent.objects.update(stored_at=timezone.now() - timedelta(days=91))

    def settings_of(team_id):
        if team_id == owner.team_id and fault == "a crash":
            raise OverflowError
        return TeamSettings(retention_days=999_999 if team_id == owner.team_id else 90)

    monkeypatch.setattr(TeamSettings, "of", settings_of)
    tasks.queue_upkeep()
    work_until_given_up()
    assert (RunContent.objects.count(), jobs.failed_jobs(owner).count()) == (0, fault == "a crash")


@pytest.mark.parametrize(
    ("name", "value"),
    [("retention_days", 10_001), ("min_tool_calls", 5_001), ("index_budget", 10**8), ("min_confidence", float("nan"))],
)
def test_every_setting_is_bounded(owner, name, value):
    with pytest.raises(Invalid) as refused:
        change_settings(owner, **{name: value})
    assert list(refused.value.fields) == [name]

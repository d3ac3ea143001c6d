from datetime import timedelta

import pytest
from django.utils import timezone
from django.utils.module_loading import import_string

from orgchart.errors import Invalid
from procedures_app import jobs, tasks
from procedures_app.job_kinds import KINDS, MODEL, MOST_ATTEMPTS, RECEIVER
from procedures_app.job_sending import JobChooser
from procedures_app.models import Job, Run, RunContent, TeamSettings
from procedures_app.team_settings import change_settings
from tests.admin.conftest import logged_in
from tests.cast import Api, run


def crash(kind, subjects, handle=tasks._handle):
    if kind in ("learn", "review"):
        raise ValueError("a customer's words")
    return handle(kind, subjects)


def sent(chooser=None):
    return [pk for pk, _ in (chooser or JobChooser()).take()]


def test_every_kind_has_its_handler():
    assert all(callable(import_string(f"procedures_app.{kind.handler}")) for kind in KINDS.values())


def test_a_job_of_an_unknown_kind_is_kept_as_failed(team):
    jobs.enqueue(team.pk, "from_the_future", 1)
    tasks.run_job(*sent())
    assert "another version" in Job.objects.get(is_given_up=True).problem


@pytest.mark.parametrize("kind", ["learn", "write", "deliver"])
def test_a_job_is_claimed_once_until_its_lease_ends(team, kind):
    jobs.enqueue(team.pk, kind, 1)
    (pk,) = sent(chooser := JobChooser())
    assert (sent(), bool(jobs.claim(pk)), jobs.claim(pk), sent()) == ([], True, None, [])
    assert Job.objects.get().leased_until < timezone.now() + timedelta(minutes=1)
    Job.objects.update(leased_until=timezone.now())
    assert (sent(chooser), jobs.claim(pk).attempts) == ([pk], 2)


def test_work_asked_for_again_while_it_runs_is_done_again(team):
    jobs.enqueue(team.pk, "learn", 1)
    job = jobs.claim(Job.objects.get().pk)
    jobs.enqueue(team.pk, "learn", 1)
    jobs.finish(job)
    jobs.finish(jobs.claim(job.pk))
    assert not Job.objects.exists()


@pytest.mark.parametrize(("kind", "most"), [("learn", 1), ("suggest", 25)])
def test_one_teams_backlog_does_not_hold_back_anothers_job(team, outsider, kind, most):
    jobs.enqueue_many(team.pk, kind, range(200))
    jobs.enqueue(outsider.team_id, kind, 999)
    chosen = sent()
    assert (Job.objects.get(subject=999).pk in chosen, len(chosen), sent()) == (True, most + 1, [])


def test_the_next_batch_is_sent_as_soon_as_a_worker_has_claimed_one(team):
    jobs.enqueue_many(team.pk, "learn", range(30))
    jobs.claim_more_like(jobs.claim(*sent()), 9)
    assert Job.objects.get(pk__in=sent()).subject == 10


def test_a_guide_is_rebuilt_after_the_older_runs_are_read_and_waits_for_no_later_ones(team):
    for kind, subject, delay in ("guide", 1, -60), ("team_guide", team.pk, -30):
        jobs.enqueue(team.pk, kind, subject, delay=delay)
    older = jobs.claim(*sent())
    jobs.enqueue(team.pk, "guide", 2)
    jobs.claim(*sent())
    jobs.finish(older)
    assert Job.objects.get(pk__in=sent()).kind == "team_guide"


def test_each_worker_has_places_for_the_model_and_others_for_webhooks(team):
    jobs.enqueue_many(team.pk, "infer", range(9))
    jobs.enqueue_many(team.pk, "deliver", range(9))
    taken = dict((first := JobChooser()).take())
    assert list(taken.values()) == [MODEL, *[RECEIVER] * 4]
    *_, delivery = map(jobs.claim, taken)
    assert (sent(first), len({*sent(JobChooser())} - {*taken})) == ([], 5)
    jobs.finish(delivery)
    assert [service for _, service in first.take()] == [RECEIVER]


def test_teams_take_turns_at_the_model(team, outsider, monkeypatch):
    turns, chooser = [], JobChooser()

    def write(kind, subjects):
        turns.extend(subjects)
        jobs.enqueue_once(*subjects, kind, *subjects)
        return []

    monkeypatch.setattr(tasks, "_handle", write)
    for team_id in team.pk, outsider.team_id:
        jobs.enqueue(team_id, "write", team_id)
    for _ in range(4):
        tasks.run_job(*sent(chooser))
    assert turns == [team.pk, outsider.team_id] * 2


def test_a_run_that_always_crashes_the_extractor_ends_failed_and_is_not_quoted(api, monkeypatch):
    monkeypatch.setattr(tasks, "_handle", crash)
    api("report").post("/runs", run())
    for _ in range(MOST_ATTEMPTS):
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
    for _ in range(MOST_ATTEMPTS):
        Job.objects.update(due_at=timezone.now())
        tasks.run_due_jobs()


def test_a_failed_job_is_kept_shown_to_its_team_and_can_be_retried(owner, outsider, client, monkeypatch):
    jobs.enqueue(owner.team_id, "review", owner.team_id)
    with monkeypatch.context() as patch:
        patch.setattr(tasks, "_handle", crash)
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


def test_one_teams_housekeeping_does_not_stop_anothers(owner, outsider, monkeypatch):
    Api(outsider, "report").post("/runs", run())
    RunContent.objects.update(stored_at=timezone.now() - timedelta(days=91))

    def settings_of(team_id):
        if team_id == owner.team_id:
            raise OverflowError
        return TeamSettings(retention_days=90)

    monkeypatch.setattr(TeamSettings, "of", settings_of)
    tasks.queue_upkeep()
    work_until_given_up()
    assert (RunContent.objects.count(), jobs.failed_jobs(owner).count()) == (0, 1)


@pytest.mark.parametrize(
    ("name", "value"),
    [("retention_days", 10_001), ("min_tool_calls", 5_001), ("index_budget", 10**8), ("min_confidence", float("nan"))],
)
def test_every_setting_is_bounded(owner, name, value):
    with pytest.raises(Invalid) as refused:
        change_settings(owner, **{name: value})
    assert list(refused.value.fields) == [name]

import json
from datetime import timedelta

from django.utils import timezone

from orgchart.models import Agent
from procedures_app import jobs, tasks, visibility
from procedures_app.core.documents import rendering
from procedures_app.job_sending import JobChooser
from procedures_app.learning.guides import composing, reading, rebuilding
from procedures_app.learning.guides.places import Place
from procedures_app.learning.workflows.relearn import relearn
from procedures_app.lifecycle.create import create
from procedures_app.lifecycle.delete import delete
from procedures_app.lifecycle.restore import restore
from procedures_app.models import Job, Procedure, Run, RunLessons
from procedures_app.team_settings import change_settings


def test_runs_with_any_outcome_or_none_give_their_project_one_guide_that_is_ready(work, owner):
    work.report("pnpm only, never npm", "known thing")
    work.report("fix1 run make first", success=False)
    work.report("fix1 run make first", success=True)
    work.report("tabs here", project="blog")
    guide = work.guide()
    assert (guide.name, guide.state, guide.draft.steps) == ("shop-guide", "draft", [])
    assert (guide.draft.rules, guide.draft.pitfalls) == (["pnpm only, never npm"], ["fix1 run make first"])
    shown = [(each.runs, each.in_guide, each.reason) for each in guide.lessons.all()]
    assert shown == [(2, True, ""), (1, True, ""), (1, False, "AGENTS.md says it.")]
    assert work.lines("blog") == ["tabs here"]
    assert guide in visibility.ready_drafts(owner)


def test_runs_with_no_project_make_a_guide_for_their_agent(work, team, api):
    Agent.objects.create(team=team, name="helpdesk")
    work.report("greet first", project=None, by=api("report", agent="helpdesk"))
    work.report("sign off", project=None)
    work.report("pnpm only", by=api("report", agent="helpdesk"))
    found = {each.name: (each.agent and each.agent.name, each.draft.rules) for each in Procedure.objects.all()}
    assert found == {
        "helpdesk-guide": ("helpdesk", ["greet first"]),
        "team-guide": (None, ["sign off"]),
        "shop-guide": (None, ["pnpm only"]),
    }


def test_there_is_no_guide_without_a_lesson(work, monkeypatch):
    monkeypatch.setattr(rebuilding, "find_lessons", lambda runs: [])
    work.report("hello")
    assert work.guides() == []


def test_many_runs_cause_one_rebuild_and_repeating_it_changes_nothing(work, finder):
    for _ in range(120):
        work.report("pnpm only", then_work=False)
    guide = work.guide()
    assert list(map(len, finder)) == [120]
    lessons = list(guide.lessons.values())
    rebuilding.rebuild(Place.of(guide))
    assert (work.guide().revision, list(guide.lessons.values())) == (guide.revision, lessons)


def test_a_worker_lets_requests_for_a_rebuild_gather_also_after_one_has_run(team):
    Place(team.pk).queue_rebuild()
    assert not list(JobChooser().take())
    Job.objects.update(due_at=timezone.now() - timedelta(minutes=1))
    ((job_id, _),) = JobChooser().take()
    job = jobs.claim(job_id)
    Place(team.pk).queue_rebuild()
    jobs.finish(job)
    assert Job.objects.exists() and not list(JobChooser().take())


def test_a_rebuild_reads_only_the_latest_runs_oldest_first(work, finder, monkeypatch):
    monkeypatch.setattr(reading, "MOST_RUNS", 3)
    for day in (4, 1, 3, 2):
        work.report("pnpm only", started_at=f"2026-01-0{day}T00:00:00Z")
    assert [Run.objects.get(pk=pk).started_at.day for pk in finder[-1]] == [2, 3, 4]
    monkeypatch.setattr(reading, "MOST_CHARACTERS", 2 * len("{}"))
    rebuilding.rebuild(Place.of(work.guide()))
    assert [Run.objects.get(pk=pk).started_at.day for pk in finder[-1]] == [3, 4]


def test_what_an_agent_gets_is_within_both_limits_and_holds_the_strongest_lessons(work):
    work.report(*(f"rule{number} short" for number in range(40)), "fix1 strong")
    work.report("fix1 strong")
    work.report(*(f"rule{number} {'très long ' * 30}".strip() for number in range(6)), project="blog")
    work.report(*(f"rule{number} {'très long ' * 30}".strip() for number in range(6, 12)), project="blog")
    work.report(*(f"rule{number} {'très long ' * 30}".strip() for number in range(12, 18)), project="blog")
    short, long = (rendering.body(work.guide(project).draft) for project in ("shop", "blog"))
    assert len(short.splitlines()) == 30 and "fix1 strong" in short
    assert 900 < rendering.estimate_tokens(long) <= 1000
    assert work.lesson("rule39").reason == composing.NO_ROOM


def test_a_lesson_keeps_its_row_when_its_text_changes(work):
    work.report("pnpm only")
    before = work.lesson("pnpm")
    work.report("pnpm never npm")
    assert (work.lesson("pnpm").pk, work.lines()) == (before.pk, ["pnpm never npm"])


def test_a_dismissed_guide_stays_dismissed_and_is_current_when_restored(work, owner):
    work.report("pnpm only")
    delete(owner, work.guide().pk)
    work.report("tabs here")
    relearn(owner)
    assert work.guide().state == "dismissed"
    restore(owner, work.guide().pk)
    assert work.lines() == ["pnpm only", "tabs here"]


def test_a_guide_that_a_person_wrote_takes_the_learned_ones_place_and_is_never_overwritten(work, owner):
    work.report("pnpm only")
    draft = {"name": "house-rules", "description": "How we work.", "overview": "Be brief.", "rules": ["tabs here"]}
    written = create(owner, draft, project="shop", kind="guide")
    work.report("tabs here")
    assert (work.guide().pk, work.guide().draft_text) == (written.pk, written.draft_text)
    assert [(each.line, each.in_guide) for each in written.lessons.all()] == [("pnpm only", False), ("tabs here", True)]


def test_runs_from_before_an_upgrade_are_read_once(work):
    work.report("pnpm only", then_work=False)
    Job.objects.all().delete()
    tasks.queue_upkeep()
    assert work.lines() == ["pnpm only"]
    tasks.queue_upkeep()
    assert not Job.objects.filter(kind="guide").exists()


def test_when_the_rules_change_every_run_is_read_again_and_no_lesson_is_lost_meanwhile(work, monkeypatch):
    work.report("pnpm only")
    before = work.lesson("pnpm")
    monkeypatch.setattr(reading, "LESSONS_VERSION", reading.LESSONS_VERSION + 1)
    rebuilding.rebuild(Place.of(before.guide))
    assert work.lesson("pnpm").pk == before.pk
    assert RunLessons.objects.get().version == reading.LESSONS_VERSION


def test_runs_that_come_while_learning_is_off_teach_nothing_until_the_team_relearns(work, owner, monkeypatch):
    read = []
    monkeypatch.setattr(reading, "signs_to_store", lambda text, _: read.append(json.loads(text)["request"]) or {})
    change_settings(owner, extraction_enabled=False)
    work.report("pnpm only")
    change_settings(owner, extraction_enabled=True)
    tasks.queue_upkeep()
    assert (work.guides(), read) == ([], [])
    relearn(owner)
    assert (work.lines(), read) == (["pnpm only"], ["pnpm only"])

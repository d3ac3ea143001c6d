from dataclasses import replace

import pytest
from django.apps import apps

from orgchart.actor import operator
from procedures_app import tasks, visibility
from procedures_app.erasing.purge import scrub
from procedures_app.erasing.runs import erase_one_run, erase_runs
from procedures_app.learning.guides.deciding import put_in, reword, take_out
from procedures_app.team_settings import change_settings


def tables_with(word):
    models = apps.get_app_config("procedures_app").get_models()
    return {model.__name__ for model in models if word in str(list(model.objects.values())).lower()}


@pytest.mark.parametrize("decide", [None, put_in, take_out, lambda *who: reword(*who, "Ask Zebulon.")])
def test_erasing_a_run_takes_its_lessons_at_once_whatever_was_decided(work, owner, decide):
    work.report("pnpm only")
    run_id = work.report("ask Zebulon first")
    if decide:
        decide(owner, work.lesson("ask"))
    erase_one_run(owner, run_id)
    assert tables_with("zebulon") == set()
    assert work.lines() == ["pnpm only"]


def test_a_lesson_that_other_runs_show_comes_back_in_their_words_with_its_decision(work, owner):
    work.report("known thing")
    run_id = work.report("known to Zebulon")
    put_in(owner, work.lesson("known"))
    assert erase_one_run(owner, run_id).drafts == 1
    assert (work.lines(), tables_with("zebulon")) == (["known thing"], set())


def test_a_published_guide_is_left_for_a_person_and_its_lessons_and_suggestions_go(work, owner):
    work.report("ask Zebulon first", "pnpm only")
    guide = work.publish()
    work.report("tell Zebulon afterwards")
    assert len(work.suggestions()) == 1
    assert erase_runs(owner, containing="Zebulon").to_decide == [guide]
    assert tables_with("afterwards") == set()
    tasks.run_due_jobs()
    assert tables_with("zebulon") == {"Procedure", "HistoricalProcedure", "ProcedureVersion"}


def test_a_guide_goes_with_its_last_lesson(work):
    work.report("ask Zebulon first")
    work.expire()
    assert (work.guides(), tables_with("zebulon")) == ([], set())


@pytest.mark.parametrize("is_learning", [True, False])
def test_only_what_a_curator_put_in_or_reworded_outlives_its_runs(work, owner, is_learning):
    work.report("known thing", "pnpm only", "ask Zebulon", "tell Zebulon")
    put_in(owner, work.lesson("known"))
    reword(owner, work.lesson("pnpm"), "Use pnpm.")
    take_out(owner, work.lesson("ask"))
    change_settings(owner, extraction_enabled=is_learning)
    work.expire()
    assert (work.lines(), tables_with("zebulon")) == (["known thing", "Use pnpm."], set())
    assert [(each.runs, each.citations) for each in visibility.curated_lessons(owner, work.guide())] == [(1, [])] * 2
    change_settings(owner, extraction_enabled=True)
    work.report("ask again")
    assert not work.lesson("ask").in_guide


def test_a_published_lesson_outlives_its_runs_expiry_but_not_their_erasure(work, owner):
    run_id = work.report("pnpm only")
    work.publish()
    work.report("tell Zebulon")
    work.expire()
    assert [(each.line, each.in_guide) for each in work.guide().lessons.all()] == [("pnpm only", True)]
    assert tables_with("zebulon") == set()
    assert erase_one_run(owner, run_id).to_decide == [work.guide()]
    assert not visibility.curated_lessons(owner, work.guide())


def test_erasing_a_text_reaches_a_lesson_whose_runs_have_expired(work, owner):
    work.report("ask Zebulon first")
    put_in(owner, work.lesson("ask"))
    work.expire()
    erase_runs(owner, containing="zebulon")
    assert (tables_with("zebulon"), work.lines()) == (set(), [])


def test_a_scrubbed_secret_leaves_lessons_at_once(work, owner, team):
    work.report("login with zebulon99", "pnpm only")
    reword(owner, work.lesson("login"), "Log in with zebulon99.")
    scrub(operator(team), "zebulon99", "It leaked.")
    assert tables_with("zebulon99") == set()
    assert work.lines() == ["login with [purged]", "pnpm only"]


def test_lessons_are_withheld_with_runs_until_they_are_published(work, owner):
    withheld = replace(owner, reads_runs=False)

    def seen():
        guide = visibility.curated_procedure(withheld, work.guide().pk)
        return [each.line for each in visibility.curated_lessons(withheld, guide)], "Zebulon" in guide.draft_text

    work.report("ask Zebulon first")
    assert seen() == ([], False)
    work.publish()
    assert seen() == (["ask Zebulon first"], True)
    work.report("tell Zebulon")
    put_in(owner, work.lesson("tell"))
    assert seen()[0] == ["ask Zebulon first"]
    assert visibility.is_withheld(withheld, work.guide())

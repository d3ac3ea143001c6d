"""A guide in the admin: its place in the inbox, its pages, and its lessons."""

import html

import pytest
from django.contrib.auth.models import User

from orgchart.actor import curator, operator
from orgchart.admin.pages import url_of
from orgchart.curators import add_curator, set_least_role_for_runs
from procedures_app.core.documents.document import parse_document
from procedures_app.core.transcripts.transcript import Report
from procedures_app.lifecycle.publish import publish
from procedures_app.models import Procedure
from procedures_app.projects.names import project_named
from procedures_app.runs.intake import report_run
from tests.admin.conftest import logged_in
from tests.admin.forms import fields_of
from tests.admin.guides import FIX, LEFT_OUT, RULE, learned_guide
from tests.cast import document, learned_draft

SAID = "From now on, add a changeset, please."


@pytest.fixture
def guide(team):
    call = {"tool": "bash", "arguments": {"command": "pytest -q"}, "error": "pytest: command not found"}
    transcript = {"request": SAID, "tool_calls": [call], "turns": [{"role": "user", "text": SAID, "calls_before": 0}]}
    run, _ = report_run(operator(team), Report(transcript=transcript, id="first", project="shop"))
    return learned_guide(project_named(team.pk, "shop"), run)


def page_of(lesson):
    return f"{url_of(lesson.guide, 'lesson')}?lesson={lesson.pk}"


def test_the_tab_lists_every_lesson_in_order_with_its_reason_and_warning(browser, guide):
    text = browser.get(url_of(guide, "lessons")).text
    places = [text.index(words) for words in (RULE, "is not installed", "--no-verify", "AGENTS.md says so", "bypasses")]
    assert places == sorted(places)
    assert "The draft has 2 of these 3" in text and "In 5 runs" in text


def test_a_lesson_shows_the_very_words_or_calls_and_links_to_that_place(browser, guide, team):
    run, (rule, fix, _) = team.runs.get(), guide.lessons.all()
    for lesson, words, place in (rule, SAID, "turn"), (fix, "pytest: command not found", "call"):
        for headers in {}, {"HX-Request": "true"}:
            text = browser.get(page_of(lesson), headers=headers).text
            assert words in text and f"{url_of(run)}?{place}=1#{place}-1" in text
        assert f'id="{place}-1"' in browser.get(url_of(run), {place: 1}).text


def test_a_curator_puts_in_takes_out_and_rewords(browser, guide):
    rule, fix, left_out = guide.lessons.all()
    browser.post(url_of(guide, "decide_lesson"), {"lesson": left_out.pk, "put_in": "yes"})
    browser.post(url_of(guide, "decide_lesson"), {"lesson": rule.pk})
    assert browser.post(page_of(fix), {"text": "Test with `bin/test`."}).url.endswith(f"#lesson-{fix.pk}")
    guide.refresh_from_db()
    assert (guide.draft.rules, guide.draft.pitfalls) == ([LEFT_OUT], ["Test with `bin/test`."])


def test_a_lesson_is_reached_only_through_its_own_guide(browser, guide, team):
    other = learned_guide(project_named(team.pk, "blog"), team.runs.get())
    assert browser.post(url_of(other, "decide_lesson"), {"lesson": guide.lessons.first().pk}).status_code == 404


def test_guides_come_first_in_the_inbox_which_can_show_one_project(browser, guide, team):
    learned_draft(team.pk, None, parse_document(document("a-workflow")))
    text = browser.get("/admin/inbox/").text
    assert text.index("shop-guide") < text.index("a-workflow") and "1 rule, 1 fix" in text
    assert "a-workflow" not in browser.get("/admin/inbox/?project=shop").text
    assert "shop-guide" not in browser.get("/admin/inbox/?project=NONE").text


def test_no_page_of_a_guide_speaks_of_steps_or_matching(browser, guide, owner):
    def check(*pages):
        for name in pages:
            content = browser.get(url_of(guide, name)).text.partition('id="content"')[2].lower()
            wrong = (">steps<", "each step", "step's", "routing check", "merge into", "learned requests")
            assert [words for words in wrong if words in html.unescape(content)] == [], name

    check("detail", "review", "change", "preview", "publish", "history")
    assert RULE in browser.get(url_of(guide, "review")).text
    publish(owner, guide.pk, guide.revision)
    check("detail", "outcomes", "trials")


def test_the_editor_keeps_and_changes_rules(browser, guide):
    fields = fields_of(browser.get(url_of(guide, "change")))
    assert fields["rules"] == [RULE]
    browser.post(url_of(guide, "change"), fields | {"rules": [RULE, "Use tabs."], "rules:exact": ["", ""]})
    guide.refresh_from_db()
    assert (guide.draft.rules, guide.draft.pitfalls, guide.draft.steps) == ([RULE, "Use tabs."], [FIX], [])


def test_a_curator_writes_a_guide_for_a_new_project(browser):
    sent = {"name": "ours", "description": "Ours.", "scope": "team", "rules": "Use tabs.", "project": "Blog"}
    browser.post(url_of(Procedure, "add") + "?kind=guide", sent)
    guide = Procedure.objects.get()
    assert (guide.kind, guide.project.name, guide.draft.rules) == ("guide", "blog", ["Use tabs."])


def test_a_role_without_runs_reads_only_published_lessons_and_never_their_runs(guide, owner, team):
    add_curator(operator(team), "kim@example.com", "publisher")
    set_least_role_for_runs(owner, "owner")
    browser = logged_in(curator(User.objects.get(username="kim@example.com"), team))
    pages = [url_of(guide, name) for name in ("detail", "review", "lessons", "history", "change", "publish", "move")]
    pages += ["/admin/inbox/", url_of(guide.project), *map(page_of, guide.lessons.all())]

    def shown():
        return "".join(browser.get(page).text + browser.post(page, {"seen": '{"a": 1}'}).text for page in pages)

    assert "changeset" not in shown()
    publish(owner, guide.pk, guide.revision)
    assert [words in shown() for words in (RULE, SAID, "--no-verify", "command not found")] == [
        True,
        False,
        False,
        False,
    ]

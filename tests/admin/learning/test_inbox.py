from html import unescape

import pytest
from django.utils import timezone

from orgchart.admin.pages import url_of
from procedures_app.core.documents.document import parse_document
from procedures_app.learning.workflows.merge import merge_into
from procedures_app.lifecycle.move import move_to
from procedures_app.lifecycle.publish import publish
from procedures_app.models import EvidenceTotals, Job, Procedure, Run
from procedures_app.monitoring.health import beat
from procedures_app.tasks import run_due_jobs
from tests.admin.forms import forms_in
from tests.admin.library.test_releasing import confirm
from tests.cast import document, learned_draft, published, run


def learn(api):
    """A draft seen three times, and one seen once."""
    reporter = api("report")
    reporter.post("/runs", run("once", ["find_user", "add_address"], request="Add my new address"))
    for number in range(3):
        reporter.post("/runs", run(f"often-{number}"))
    for _ in range(2):  # Learning schedules the rewriting of drafts for later.
        Job.objects.update(due_at=timezone.now())
        run_due_jobs()
    return [Run.objects.get(run_id=run_id).evidence_for for run_id in ("often-0", "once")]


def states(*procedures):
    return [Procedure.objects.get(pk=procedure.pk).state for procedure in procedures]


def test_the_inbox_ranks_by_evidence_and_folds_away_what_was_seen_once(browser, api):
    often, once = learn(api)
    page = browser.get("/admin/inbox/").text
    assert (
        page.index(url_of(often, "review"))
        < page.index("Too little evidence so far (1)")
        < page.index(url_of(once, "review"))
    )
    assert "In 3 of 3 runs" in browser.get(url_of(often, "review")).text


def test_reviewing_keeps_to_the_project_that_the_inbox_was_narrowed_to(team, owner, browser):
    drafts = [learned_draft(team.pk, None, parse_document(document(name))) for name in ("a", "b", "c")]
    for draft, project in zip(drafts, ("shop", "blog", "shop"), strict=True):
        move_to(owner, draft.pk, {"project": project})
    for query, following in (("?project=shop", drafts[2]), ("", drafts[1])):
        browser.get(f"/admin/inbox/{query}")
        assert browser.get(url_of(drafts[0], "review")).context["following"] == url_of(following, "review")


def test_each_decision_leads_on_to_the_next_draft(browser, api):
    often, once = learn(api)
    assert confirm(browser, url_of(often, "review")).redirect_chain == [(url_of(once, "review"), 302)]
    assert confirm(browser, url_of(once, "review"), dismiss="yes").redirect_chain == [("/admin/inbox/", 302)]
    assert states(often, once) == ["published", "dismissed"]


def test_merging_moves_the_evidence(owner, browser, api):
    target, (often, _) = published(owner), learn(api)
    confirm(browser, url_of(often, "merge"), target=target.pk)
    assert (target.evidence.count(), states(often)) == (3, ["dismissed"])
    assert url_of(target, "review") in browser.get(url_of(target)).text


def test_a_merge_shows_on_both_sides_and_one_click_undoes_it(owner, browser, api):
    target, (often, _) = published(owner), learn(api)
    confirm(browser, url_of(often, "merge"), target=target.pk)
    for here, there in ((often, target), (target, often)):
        page = browser.get(url_of(here)).text
        assert f'href="{url_of(there)}"' in page and url_of(often, "restore") in page and "Undo the merge" in page
    assert "and its runs back out of refund-order" in browser.post(url_of(often, "restore"), follow=True).text
    assert (target.evidence.count(), often.evidence.count(), states(often)) == (0, 3, ["draft"])


def test_dismissing_never_takes_down_what_someone_has_just_published(owner, browser, api):
    often, once = learn(api)
    publish(owner, often.pk, often.revision)
    assert browser.post("/admin/inbox/", {"drafts": [often.pk, once.pk]}).status_code == 409
    assert states(often, once) == ["published", "draft"]


def test_the_home_page_counts_drafts_and_knows_whether_a_worker_is_alive(browser, api):
    learn(api)
    page = browser.get("/admin/").text
    assert "1</span> learned draft to review" in page and "No worker is running" in page
    beat(broker_is_up=True)
    assert "No worker is running" not in browser.get("/admin/").text


def with_runs(team, name, runs):
    draft = learned_draft(team.pk, None, parse_document(document(name)))
    EvidenceTotals.objects.update_or_create(procedure=draft, defaults={"runs": runs})
    return draft


def send(browser, response, action):
    """Send the page's form whose address ends so."""
    address, fields = next(each for each in forms_in(response) if each[0].partition("?")[0].endswith(action))
    return browser.post(unescape(address), fields, follow=True)


@pytest.mark.parametrize("opened", ["strong", "weak"])
def test_twins_merge_toward_the_one_with_more_runs_from_either_page(team, browser, opened):
    drafts = {"strong": with_runs(team, "a-refund", 26), "weak": with_runs(team, "b-refund", 1)}
    page = browser.get(url_of(drafts[opened], "review"))
    after = send(browser, page, "/merge/")
    assert Procedure.objects.get(state="dismissed").name == "b-refund"
    assert after.request["PATH_INFO"] == (url_of(drafts["strong"], "review") if opened == "strong" else "/admin/inbox/")


def test_a_weaker_twin_that_cannot_be_merged_into_this_draft_has_no_key(team, owner, browser):
    strong, _ = with_runs(team, "a-refund", 26), with_runs(team, "b-refund", 1)
    move_to(owner, strong.pk, {"project": "shop"})
    page = browser.get(url_of(strong, "review")).text
    assert 'id="twin"' in page and 'data-key="t"' not in page


@pytest.mark.parametrize("page", ["review", "delete", "inbox"])
def test_dismissing_can_be_undone_from_its_message_even_after_a_double_click(team, browser, page):
    drafts = [with_runs(team, name, 3) for name in ("a", "b")]
    address = "/admin/inbox/" if page == "inbox" else url_of(drafts[0], page)
    fields = next(each for action, each in forms_in(browser.get(address)) if action in ("", address))
    fields |= {"dismiss": "yes", "drafts": [each.pk for each in drafts]}
    browser.post(address, fields, follow=True)
    again = browser.post(address, fields, follow=True)
    assert states(*drafts) == ["dismissed", "dismissed" if page == "inbox" else "draft"]
    again.content = b'id="content"' + again.content.replace(b'id="content"', b"")
    send(browser, again, "/undo/")
    assert states(*drafts) == ["draft", "draft"]


def test_a_late_undo_leaves_a_draft_that_has_been_merged_since(team, owner, browser):
    draft = with_runs(team, "a", 3)
    merge_into(owner, draft.pk, published(owner).pk)
    assert browser.post(f"/admin/inbox/undo/?drafts={draft.pk}").status_code == 409
    assert states(draft) == ["dismissed"]


def test_after_dropping_a_step_no_later_step_takes_a_value_from_it(browser, api):
    reporter = api("report")
    for number in range(3):
        user, order = f"user_{number}417", f"W{number}9001"
        calls = [
            {"tool": "find_user", "arguments": {"zip": f"{number}4105"}, "result": {"user_id": user}},
            {"tool": "get_user", "arguments": {"user_id": user}, "result": {"order_id": order}},
            {"tool": "cancel_order", "arguments": {"order_id": order}, "result": "ok"},
        ]
        reporter.post("/runs", run(f"r{number}", request=f"Cancel my order, zip {number}4105", tool_calls=calls))
    for _ in range(2):
        Job.objects.update(due_at=timezone.now())
        run_due_jobs()
    learned = Procedure.objects.get()
    assert "`user_id` from step 1" in learned.draft.steps[1].details
    response = send(browser, browser.get(url_of(learned, "review")), "/drop_step/")
    left = Procedure.objects.get().draft
    assert "`user_id` from elsewhere" in left.steps[0].details and "`order_id` from step 1" in left.steps[1].details
    assert "find" in learned.draft.description.lower() and "find" not in left.description.lower()
    assert left.inputs == [] and "Step 1 took a value from it" in response.text

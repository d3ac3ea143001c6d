import re

import pytest

from orgchart.admin.pages import url_of
from orgchart.agents import create_agent
from orgchart.curators import change_role
from procedures_app.core.documents.document import parse_document
from procedures_app.lifecycle.create import create
from procedures_app.lifecycle.delete import delete
from procedures_app.lifecycle.edit import edit
from procedures_app.lifecycle.pin import pin
from procedures_app.lifecycle.rollback import rollback
from procedures_app.models import Procedure
from procedures_app.team_settings import change_settings
from procedures_app.trials.ending import stop_trial
from tests.admin.conftest import logged_in
from tests.admin.forms import fields_of
from tests.cast import curator_of, document, learned_draft, published, republished


def confirm(browser, url, **typed):
    return browser.post(url, fields_of(browser.get(url)) | typed, follow=True)


def test_publish_rollback_and_unpublish_reach_the_agents_next_request(owner, browser, api):
    agent, procedure = api(), published(owner)
    edit(owner, procedure.pk, 1, {"description": "Refund a purchase."})
    assert "Unpublished changes" in browser.get(url_of(Procedure)).text

    confirm(browser, url_of(procedure, "publish"), note="Clearer")
    assert agent.get("/procedures/refund-order").json()["version"] == 2
    history = confirm(browser, url_of(procedure, "rollback") + "?version=1").text
    assert agent.get("/procedures/refund-order").json()["version"] == 1
    assert "Superseded" in history and "Clearer" in history and "Edited</span> by owner@example.com" in history
    confirm(browser, url_of(procedure, "unpublish"))
    assert agent.names() == []


def test_a_draft_that_changed_during_review_is_shown_again_before_it_is_published(owner, browser):
    procedure = create(owner, document())
    url = url_of(procedure, "publish")
    fields = fields_of(browser.get(url)) | {"note": "My note"}
    edit(owner, procedure.pk, 1, {"description": "Unseen words."})

    response = browser.post(url, fields)
    assert (response.status_code, procedure.versions.count()) == (409, 0)
    assert "Unseen words." in response.text
    browser.post(url, fields_of(response))
    assert procedure.versions.get().note == "My note"


def test_a_rollback_warns_when_it_changes_who_gets_the_procedure(owner, browser):
    procedure = republished(owner, published(owner), scope="role:Manager")
    page = browser.get(url_of(procedure, "rollback") + "?version=1").text
    assert "Now: Only the job role Manager. Afterwards: <strong>Everyone in the team" in page
    assert "Roll back to version 1 instead" in browser.get(url_of(procedure, "unpublish")).text


def test_a_version_is_compared_with_the_draft_and_copied_into_it(owner, browser):
    procedure = republished(owner, published(owner), description="Refund an invoice.")
    page = browser.get(url_of(procedure, "compare") + "?before=1&after=draft").text
    assert "Refund an <del>order</del><ins>invoice</ins>." in page
    confirm(browser, url_of(procedure, "copy") + "?version=1")
    procedure.refresh_from_db()
    assert (procedure.draft.description, procedure.canonical.number) == ("Refund an order.", 2)


def test_an_archived_procedure_leaves_the_list_until_it_is_restored(owner, browser):
    procedure = published(owner)
    link = f'href="{url_of(procedure)}"'
    assert link not in confirm(browser, url_of(procedure, "delete")).text
    assert link in browser.get(url_of(Procedure) + "?state=archived").text
    browser.post(url_of(procedure, "restore"))
    assert link in browser.get(url_of(Procedure) + "?q=refund").text


def test_move_and_pin(owner, browser):
    create_agent(owner, "bot")
    procedure = published(owner)
    confirm(browser, url_of(procedure, "move"), agent="bot")
    browser.post(url_of(procedure, "pin"), {"pinned": "yes"})
    procedure.refresh_from_db()
    assert (procedure.agent.name, procedure.pinned) == ("bot", True)


def test_the_history_page_refuses_a_post(owner, browser):
    assert browser.post(url_of(published(owner), "history")).status_code == 405


def test_the_library_costs_the_same_queries_however_long_it_is(owner, browser, django_assert_max_num_queries):
    for number in range(30):
        published(owner, f"job-{number}")
    with django_assert_max_num_queries(20):
        assert "job-29" in browser.get(url_of(Procedure)).text


@pytest.mark.parametrize("page", ["publish", "review", "canary"])
@pytest.mark.parametrize("change", ["role", "setting"])
def test_a_change_of_role_or_of_the_approval_setting_is_not_blamed_on_a_writer(team, owner, page, change):
    kim = curator_of(team, "kim@example.com")
    procedure = learned_draft(team.pk, None, parse_document(document())) if page == "review" else published(owner)
    edit(kim, procedure.pk, 1, {"overview": "Kim's."}), edit(owner, procedure.pk, 2, {"trigger": "The owner's."})
    client, address = logged_in(kim), url_of(procedure, page)
    fields = fields_of(client.get(address))
    change_role(owner, kim.label, "editor") if change == "role" else change_settings(owner, needs_approval=True)
    response = client.post(address, fields)
    [problem] = response.context["form"].non_field_errors()
    assert response.status_code == 409 and owner.label not in problem
    assert "Your role or the team's approval setting has changed" in problem and "now needs" in problem


def test_a_curator_who_became_a_viewer_is_told_so(team, owner):
    kim = curator_of(team, "kim@example.com")
    client, address = logged_in(kim), url_of(create(owner, document()), "publish")
    fields = fields_of(client.get(address))
    change_role(owner, kim.label, "viewer")
    assert client.post(address, fields).status_code == 403


def test_a_stale_page_names_who_changed_the_draft_and_not_who_pinned_it_since(team, owner, browser):
    procedure = create(owner, document())
    fields = fields_of(browser.get(address := url_of(procedure, "publish")))
    edit(curator_of(team, "kim@example.com"), procedure.pk, 1, {"overview": "Kim's."})
    pin(owner, procedure.pk, True)
    assert "changed by kim@example.com meanwhile" in browser.post(address, fields).text


def test_a_trial_that_someone_stopped_is_not_blamed_on_the_drafts_writer(team, owner, browser):
    procedure = published(owner)
    confirm(browser, url_of(procedure, "holdout"))
    fields = fields_of(browser.get(address := url_of(procedure, "unpublish")))
    stop_trial(curator_of(team, "kim@example.com"), procedure.pk)
    assert owner.label not in browser.post(address, fields).context["form"].non_field_errors()[0]


@pytest.mark.parametrize(
    ("role", "is_rolled_back", "words", "button"),
    [
        ("publisher", False, "once you publish it", "Publish"),
        ("editor", False, "once a publisher approves it", "Ask for approval"),
        ("publisher", True, "version 2, which was rolled back", "Publish version 1 again"),
        ("editor", True, "version 2, which was rolled back", "Edit the draft"),
    ],
)
def test_after_restore_the_page_has_the_button_that_it_speaks_of(team, owner, role, is_rolled_back, words, button):
    procedure, kim = republished(owner, published(owner), overview="Second."), curator_of(team, "kim@example.com")
    if is_rolled_back:
        rollback(owner, procedure.pk, 1)
    delete(owner, procedure.pk), change_role(owner, kim.label, role)
    response = logged_in(kim).post(url_of(procedure, "restore"), follow=True)
    assert words in str(*response.context["messages"]) and re.search(rf">\s*{button}\s*</a>", response.text)
    assert ("you publish" in response.text) == (button == "Publish")


def test_going_back_to_a_version_is_called_publishing_while_agents_get_none(browser, owner):
    procedure = republished(owner, published(owner), overview="Second.")
    address = url_of(procedure, "rollback") + "?version=1"
    assert "Roll back to version 1" in browser.get(address).text
    confirm(browser, url_of(procedure, "unpublish"))
    page, history = browser.get(address).text, browser.get(url_of(procedure, "history")).text
    assert "Publish version 1 again" in page and "Publish this again" in history and "Roll back" not in page + history
    assert "Agents now get version 1." in confirm(browser, address).text

"""Slips that must lose nobody's text, and repeats that must do nothing twice."""

import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from orgchart.actor import operator
from orgchart.admin.pages import url_of
from orgchart.agents import create_agent, update_agent
from orgchart.curators import add_curator, reset_password
from orgchart.models import ApiToken, AuditEvent, OrgChartRow, SentForm
from orgchart.people.changing import add_person, edit_person
from orgchart.teams import create_team
from procedures_app.erasing.purge import scrub
from procedures_app.lifecycle.create import create
from procedures_app.lifecycle.delete import delete
from procedures_app.lifecycle.edit import edit
from procedures_app.lifecycle.publish import publish
from procedures_app.models import Procedure, TeamSettings
from procedures_app.team_settings import change_settings
from tests.admin.forms import forms_in
from tests.cast import document

MINE = {"steps.details": ["", "My <b>words</b>"]}
GIVEN_BACK = "Steps 2 details:\nMy &lt;b&gt;words&lt;/b&gt;"


def form_at(browser, address):
    return next(forms_in(browser.get(address)))[1]


def log_in(client, owner, password):
    client.get("/admin/login/")
    token = client.cookies["csrftoken"].value
    client.post("/admin/login/", {"username": owner.label, "password": password, "csrfmiddlewaretoken": token})


@pytest.fixture
def procedure(owner):
    return create(owner, document())


@pytest.fixture
def editor(procedure):
    return url_of(procedure, "change")


def test_two_tabs_that_edit_different_steps_both_save(browser, procedure, editor):
    one, other = form_at(browser, editor), form_at(browser, editor)
    browser.post(editor, one | {"steps.details": ["First tab", ""]})
    response = browser.post(editor, other | {"steps.details": ["", "Second tab"]}, follow=True)
    assert [step.details for step in Procedure.objects.get().draft.steps] == ["First tab", "Second tab"]
    assert "together with what owner@example.com changed" in response.text


def test_a_secret_that_was_scrubbed_meanwhile_does_not_come_back_unasked(team, owner, browser, procedure, editor):
    edit(owner, procedure.pk, 1, {"overview": "Log in with zq-hunter-2291."})
    fields = form_at(browser, editor)
    scrub(operator(team), "zq-hunter-2291", "Leaked.")
    response = browser.post(editor, fields | MINE)
    assert response.status_code == 409 and "You both changed: Steps, Overview" in response.text
    assert "hunter" not in Procedure.objects.get().draft_text


def test_after_logging_in_again_the_text_comes_back(owner, editor):
    client, password = Client(enforce_csrf_checks=True), reset_password(owner.label)
    log_in(client, owner, password)
    fields = form_at(client, editor)
    client.logout()
    assert GIVEN_BACK in client.post(editor, fields | MINE).text
    log_in(client, owner, password)
    response = client.post(editor, fields | MINE)
    assert response.status_code == 403 and GIVEN_BACK in response.text and "before you last logged in" in response.text
    assert "no-store" in response["Cache-Control"] and Procedure.objects.get().revision == 1


def test_after_switching_teams_the_text_comes_back(owner, browser, editor):
    fields = form_at(browser, editor)
    add_curator(operator(create_team("second")), owner.label)
    browser.post("/admin/teams/", {"team": "second"})
    response = browser.post(editor, fields | MINE)
    assert response.status_code == 409 and GIVEN_BACK in response.text


def test_after_someone_deleted_the_procedure_the_text_comes_back(owner, browser, procedure, editor):
    fields = form_at(browser, editor)
    delete(owner, procedure.pk)
    response = browser.post(editor, fields | MINE)
    assert response.status_code == 404 and GIVEN_BACK in response.text


def test_passwords_and_secrets_are_never_given_back(db, client):
    sent = {"old_password": "one-old", "new_password1": "two-new", "secret": "three-leaked", "reason": "four"}
    text = client.post("/admin/password_change/", sent).text
    assert [word in text for word in sent.values()] == [False, False, False, True]


def test_the_editors_panel_gets_a_note_in_place_of_the_login_page(browser, editor):
    fields = form_at(browser, editor)
    browser.logout()
    text = browser.post(editor, fields, headers={"HX-Request": "true"}).text
    assert text.startswith("<p") and "Your login has ended" in text


def test_a_stale_form_leaves_the_fields_that_it_did_not_change(owner, browser):
    add_person(owner, "kim@example.com", role="IC")
    agent, person = create_agent(owner, "bot"), OrgChartRow.objects.get()
    typed = {
        url_of(person, "change"): "name",
        url_of(agent, "change"): "description",
        "/admin/settings/": "index_budget",
    }
    forms = {address: form_at(browser, address) | {name: "700"} for address, name in typed.items()}
    edit_person(owner, person.email, role="VP")
    update_agent(owner, "bot", description="", is_active=False)
    change_settings(owner, min_tool_calls=9, infer_outcomes=True)
    assert [browser.post(address, fields).status_code for address, fields in forms.items()] == [302] * 3
    person.refresh_from_db(), agent.refresh_from_db()
    settings = TeamSettings.of(owner.team_id)
    assert (person.name, person.role, agent.description, agent.is_active) == ("700", "VP", "700", False)
    assert (settings.index_budget, settings.min_tool_calls, settings.infer_outcomes) == (700, 9, True)


def test_a_field_that_both_changed_is_named_and_saved_only_when_sent_again(owner, browser):
    fields = form_at(browser, "/admin/settings/")
    change_settings(owner, index_budget=500, infer_outcomes=True)
    response = browser.post("/admin/settings/", fields | {"index_budget": "700"})
    assert response.status_code == 409 and "is now “500”" in response.text
    browser.post("/admin/settings/", next(forms_in(response))[1])
    settings = TeamSettings.of(owner.team_id)
    assert (settings.index_budget, settings.infer_outcomes) == (700, True)


def test_a_stale_delete_does_not_archive_what_was_published_since(owner, browser, procedure):
    fields = form_at(browser, address := url_of(procedure, "delete"))
    publish(owner, procedure.pk, 1)
    response = browser.post(address, fields)
    assert (response.status_code, Procedure.objects.get().state) == (409, "published") and "Archive" in response.text
    browser.post(address, next(forms_in(response))[1])
    assert Procedure.objects.get().state == "archived"


def test_a_new_token_is_shown_again_for_a_short_time_and_cannot_be_read_from_the_database(browser):
    fields = form_at(browser, address := url_of(ApiToken, "add")) | {"name": "Bot"}
    token = re.search(r"proclib_\w+_\w{48}", browser.post(address, fields).text)[0]
    assert token in browser.post(address, fields).text and token not in str(SentForm.objects.values())
    SentForm.objects.update(sent_at=timezone.now() - timedelta(minutes=11))
    late = browser.post(address, fields, follow=True).text
    assert token not in late and "sent already" in late and ApiToken.objects.count() == 1


def test_a_forms_message_is_shown_once_whether_or_not_the_first_answer_arrived(browser):
    fields = form_at(browser, address := url_of(OrgChartRow, "add")) | {"email": "kim@example.com"}
    first, repeat = (list(map(str, browser.post(address, fields, follow=True).context["messages"])) for _ in "ab")
    assert (len(first), repeat[1:]) == (1, first)


def test_the_same_form_with_other_values_is_another_request(browser):
    fields = form_at(browser, address := url_of(ApiToken, "add"))
    for name in ("one", "two"):
        browser.post(address, fields | {"name": name})
    assert ApiToken.objects.count() == 2


def test_changing_a_password_twice_is_no_failure(owner):
    client, password = Client(), reset_password(owner.label)
    log_in(client, owner, password)
    new = dict.fromkeys(["new_password1", "new_password2"], "made-up-and-long-7")
    fields = form_at(client, "/admin/password_change/") | new | {"old_password": password}
    assert [client.post("/admin/password_change/", fields).url for _ in range(2)] == [
        "/admin/password_change/done/"
    ] * 2


def test_a_team_that_is_made_in_the_admin_is_audited_under_its_maker(owner, browser):
    owner.user.is_superuser = True
    owner.user.save()
    browser.post("/admin/teams/add/", {"name": "Second", "slug": "second"})
    assert AuditEvent.objects.get(action="team.create", target="second").actor == owner.label

"""What the token list, the audit log and the menu say."""

from orgchart.admin.pages import url_of
from orgchart.agents import create_agent, update_agent
from orgchart.models import ApiToken, AuditEvent
from orgchart.people.changing import add_person
from orgchart.tokens import create_token, revoke_token
from procedures_app.lifecycle.rollback import rollback
from procedures_app.team_settings import change_settings
from tests.admin.learning.test_inbox import learn
from tests.cast import document, published, republished


def test_a_token_that_cannot_do_its_work_is_not_shown_as_active(browser, owner):
    add_person(owner, "kim@example.com"), create_agent(owner, "bot")
    made = browser.post(url_of(ApiToken, "add"), {"name": "slip", "can": "use", "person": "kmi@example.com"})
    assert "kmi@example.com is not in the org chart" in made.text
    create_token(owner, ["use"], name="kims", person="kim@example.com"), create_token(owner, ["use"], agent="bot")
    update_agent(owner, "bot", description="", is_active=False)
    for search, status in (("slip", "Not in org chart"), ("kims", "Active"), ("", "Agent deactivated")):
        rows = browser.get(url_of(ApiToken), {"q": search}).text.partition("<tbody")[2]
        assert status in rows and "owner@example.com" in rows and "just now" in rows
        assert ("Active" in rows) == (search != "slip")


def test_events_say_what_was_there_before(browser, owner):
    change_settings(owner, index_budget=500), change_settings(owner, index_budget=None)
    create_agent(owner, "bot", "Old."), update_agent(owner, "bot", description="", is_active=False)
    rollback(owner, republished(owner, published(owner), scope="org").pk, 1)
    page = browser.get(url_of(AuditEvent)).text
    assert "→ 500" in page and "Index budget in tokens: 500 → none" in page
    assert "active: yes → no" in page and "description: Old. → none" in page
    assert "version: 2 → 1" in page and "scope: org → team" in page


def test_a_token_is_named_as_a_target_and_as_an_actor(browser, owner, api):
    robot = api("curate", name="Deploy robot")
    robot.post("/library", {"draft": document()}), revoke_token(owner, robot.row.key)
    found = browser.get(url_of(AuditEvent), {"q": "robot"})
    assert len(found.context["cl"].result_list) == 3
    assert f"Deploy robot ({robot.row.key})" in found.text and f"token {robot.row.key}, Deploy robot" in found.text
    export = browser.get(url_of(AuditEvent, "export"))
    assert "Deploy robot" in export.text and "audit-log-acme.csv" in export["Content-Disposition"]


def test_the_menu_marks_the_inbox_while_a_draft_is_reviewed(browser, api):
    often, _ = learn(api)

    def marked(address):
        groups = browser.get(address).context["sidebar_navigation"]
        return [item["title"] for group in groups for item in group["items"] if item["active"]]

    assert [marked(each) for each in (url_of(often, "review"), url_of(often), "/admin/")] == [
        ["Inbox"],
        ["Library"],
        ["Home"],
    ]

"""The audit log can be searched in the words of the screens, and tokens are shown by their names."""

import html

from django.test import Client

from orgchart.admin.pages import url_of
from orgchart.curators import reset_password, set_least_role_for_runs
from orgchart.models import ApiToken, AuditEvent, Membership
from procedures_app.team_settings import change_settings
from tests.admin.access.test_login import log_in
from tests.admin.access.test_teams_stay_apart import change_password
from tests.cast import published


def found(browser, words):
    page = browser.get(url_of(AuditEvent), {"q": words})
    return [event.action for event in page.context["cl"].result_list], html.unescape(page.text)


def test_each_setting_is_shown_and_found_by_its_label_on_the_screen(browser, owner):
    set_least_role_for_runs(owner, "owner")
    labels = [browser.get(url_of(Membership, "runs")).context["form"]["role"].label]
    for field in browser.get("/admin/settings/").context["form"].visible_fields():
        value = field.value()
        change_settings(owner, **{field.name: not value if isinstance(value, bool) else 100 if value != 0.7 else 0.5})
        labels.append(field.label)
    for label in labels:
        actions, page = found(browser, label)
        assert "team.settings" in actions and f"{label}: " in page, label


def test_a_password_change_is_in_the_log_of_each_of_that_curators_teams(owner, outsider, client):
    Membership.objects.create(user=owner.user, team_id=outsider.team_id)
    log_in(owner.label, old := reset_password(owner.label), client)
    change_password(client, "wrong", "made-up and long enough")
    change_password(client, old, "made-up and long enough")
    assert found(client, "password change")[0] == ["curator.password_change"]
    assert AuditEvent.objects.filter(action="curator.password_change", actor=owner.label).count() == 2


def test_a_lockout_is_logged_once_and_only_in_that_curators_teams(browser, owner, outsider):
    for login in (owner.label.upper(), "nobody@example.com"):
        assert [log_in(login, "wrong", Client()).status_code for _ in range(6)] == [200] * 4 + [429] * 2
    assert list(AuditEvent.objects.filter(action="curator.lockout").values_list("team", "target")) == [
        (owner.team_id, owner.label)
    ]
    assert found(browser, "locked")[0] == ["curator.lockout"]


def test_a_token_that_is_made_in_the_admin_needs_a_name(browser):
    assert browser.post(url_of(ApiToken, "add"), {"can": "use"}).status_code == 400
    assert not ApiToken.objects.exists()


def test_a_tokens_name_stands_beside_what_it_did(browser, owner, api):
    procedure, token = published(owner), api("curate", name="Nightly <b>job")
    token.send("PATCH", f"/library/{procedure.pk}", {"revision": 1, "draft": {"description": "Newer."}})
    assert token.post(f"/library/{procedure.pk}/approval", {"revision": 2}).status_code < 300
    pages = [url_of(procedure, page) for page in ("approval", "detail", "history")]
    for address in ("/admin/", "/admin/approvals/", url_of(AuditEvent), *pages):
        page = browser.get(address).text
        assert (
            0
            < page.count(token.row.key)
            == page.count(f"{token.row.key}, Nightly &lt;b&gt;job")
            + (page.count(f"Nightly &lt;b&gt;job ({token.row.key})"))
        ), address

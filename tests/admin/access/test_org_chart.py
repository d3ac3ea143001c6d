from django.core.files.uploadedfile import SimpleUploadedFile

from orgchart.admin.pages import url_of
from orgchart.models import OrgChartRow
from orgchart.people.changing import add_person
from tests.orgchart.people.files import ANA, BO, CENTRAL_EUROPEAN, CLEAN, THREE, UNDECIDED, chart, load

IMPORT = "/admin/orgchart/orgchartrow/import/"


def preview(browser, data, **values):
    return browser.post(IMPORT, {"file": SimpleUploadedFile("people.csv", data), **values})


def confirm(browser, shown, **values):
    return browser.post(
        IMPORT, {"content": shown.context["content"], "previewed": shown.context["plan"].digest, **values}
    )


def test_a_person_is_added_edited_and_removed(team, owner, browser):
    load(owner, f"email\n{ANA}")
    browser.post(url_of(OrgChartRow, "add"), {"email": BO.upper(), "name": "Bo", "role": "IC", "manager": ANA})
    ana, bo = team.people.all()
    assert "circle" in browser.post(url_of(ana, "change"), {"manager": BO}).context["form"].errors["manager"][0]
    browser.post(url_of(bo, "change"), {"name": "Bo", "role": "VP", "manager": ANA})
    assert "Role: IC to VP" in browser.get(url_of(bo, "history")).text
    browser.post(url_of(ana, "remove"))
    assert chart(team) == [(BO, "Bo", "VP", None)]


def test_a_confirm_removes_nobody_whom_the_preview_did_not_show(team, owner, browser):
    shown = preview(browser, CLEAN, replace="on")
    add_person(owner, "di@example.com")
    again = confirm(browser, shown, replace="on")
    assert (again.status_code, "To remove (1)" in again.text, team.people.count()) == (409, True, 1)
    confirm(browser, again, replace="on")
    assert chart(team) == THREE


def test_markup_in_a_file_shows_as_text(browser):
    for data in (f"email,name,<img src=x>\n{ANA},<img src=x>,", f"email,role\n{ANA},<img src=x>"):
        text = preview(browser, data.encode()).text
        assert "&lt;img src=x" in text
        assert "<img src=x" not in text


def test_an_alphabet_that_is_changed_in_the_preview_is_previewed_before_it_is_used(team, browser):
    assert "does not show its alphabet" in preview(browser, UNDECIDED).text
    shown = preview(browser, CENTRAL_EUROPEAN, encoding="cp1252")
    assert "Check these names: £ukasz Nowak. If they are wrong, choose another alphabet." in shown.text
    assert "Use utf-8, or a code page" in confirm(browser, shown, alphabet="rot13").text
    shown = confirm(browser, shown, alphabet="cp1250")
    assert ("Check these names: Łukasz Nowak." in shown.text, chart(team)) == (True, [])
    confirm(browser, shown, encoding="cp1250", alphabet="cp1250")
    assert team.people.get().name == "Łukasz Nowak"


def test_a_file_with_a_byte_order_mark_keeps_its_letters_when_an_alphabet_is_chosen(team, browser):
    confirm(browser, preview(browser, b"\xef\xbb\xbf" + CLEAN, encoding="cp1250"), encoding="cp1250")
    assert chart(team) == THREE

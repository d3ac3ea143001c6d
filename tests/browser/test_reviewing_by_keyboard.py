import json
import time

from playwright.sync_api import expect

from orgchart.admin.pages import url_of
from orgchart.curators import add_curator
from orgchart.models import ApiToken, AuditEvent, Membership, OrgChartRow
from orgchart.people.changing import add_person
from orgchart.tokens import create_token
from procedures_app.core.documents.document import parse_document
from procedures_app.models import Procedure
from tests.cast import document, learned_draft, published


def draft(team, name, description):
    steps = [{"title": f"Call {name}-{n}", "tools": [f"{name}-{n}"]} for n in (1, 2, 3)]
    return learned_draft(team.pk, None, parse_document(document(name, description=description, steps=steps)))


def press(page, *keys):
    """The last key leads to another page."""
    page.evaluate("shownAt = 0")  # As if the page had been read.
    with page.expect_navigation():
        for key in keys:
            page.keyboard.press(key)


def test_a_reviewer_gets_through_the_inbox_with_keys_alone(page, team, owner):
    target = published(owner)
    first, second = draft(team, "a-brew", "Brew tea."), draft(team, "b-park", "Park the car.")
    twin = learned_draft(team.pk, None, parse_document(document("c-refund", description="Refund the order.")))
    page.goto("/admin/inbox/")
    press(page, "j"), press(page, "j"), press(page, "k")
    expect(page.get_by_text("1 of 3", exact=True)).to_be_visible()
    expect(page.locator("#twin")).to_have_count(0)

    page.keyboard.press("r"), page.keyboard.type("refund order"), press(page, "Enter")
    expect(page.get_by_text("Not renamed. The name refund-order is taken.")).to_be_visible()
    page.get_by_label("Name", exact=True).fill("A pot")  # Its p must not publish.
    press(page, "Enter"), press(page, "2", "Enter")
    assert page.url.endswith(url_of(first, "review"))
    press(page, "p"), press(page, "d")
    expect(page.locator("#twin")).to_contain_text("refund-order")
    press(page, "t")

    first, second, twin = (Procedure.objects.get(pk=each.pk) for each in (first, second, twin))
    assert [step.title for step in first.canonical.document.steps] == ["Call a-brew-1", "Call a-brew-3"]
    assert (first.name, second.state, twin.merged_into) == ("a-pot", "dismissed", target)


def test_the_keys_can_be_turned_off(page, team):
    page.goto(url_of(draft(team, "brew", "Brew tea."), "review"))
    page.get_by_label("Use these keys").uncheck()
    page.reload()
    page.keyboard.press("r")
    expect(page.get_by_label("Name", exact=True)).not_to_be_focused()


def test_filters_are_reached_by_keyboard(page, team, owner):
    published(owner), draft(team, "brew", "Brew tea.")
    page.goto(url_of(Procedure))
    page.locator("#searchbar").focus()
    page.keyboard.press("Tab"), page.keyboard.type("Draft"), page.keyboard.press("Shift+Tab"), press(page, "Enter")
    expect(page.locator("#result_list tbody tr")).to_have_count(1)
    expect(page.get_by_label("Status")).to_have_value("draft")


def test_a_long_email_leaves_every_table_within_the_page(page, owner):
    email = f"{'a' * 60}@{'b' * 60}.example.com"
    add_person(owner, email), add_person(owner, "kim@example.com", manager=email)
    add_curator(owner, email), create_token(owner, ["use"], person=email)
    for width in (1280, 390):
        page.set_viewport_size({"width": width, "height": 800})
        for model in (OrgChartRow, Membership, ApiToken, AuditEvent):
            page.goto(url_of(model))
            box = page.locator("#result_list").bounding_box()
            assert box["x"] + box["width"] <= width, (model, width)


def test_a_number_of_two_digits_drops_that_step(page, team):
    steps = [{"title": f"Call {number}"} for number in range(1, 13)]
    long = learned_draft(team.pk, None, parse_document(document("long", steps=steps)))
    page.goto(url_of(long, "review"))
    press(page, "1", "2", "Enter")
    assert [step.title for step in Procedure.objects.get().draft.steps] == [step["title"] for step in steps[:11]]


def test_a_name_that_was_typed_and_not_saved_stops_a_publish(page, team):
    page.goto(url_of(draft(team, "brew", "Brew tea."), "review"))
    page.get_by_label("Name", exact=True).fill("better-name")
    page.get_by_role("button", name="Publish").click()
    expect(page.get_by_text("You typed a new name.")).to_be_visible()
    assert Procedure.objects.get().state == "draft"
    press(page, "Escape", "p")
    assert Procedure.objects.values_list("name", "state").get() == ("brew", "published")


def test_a_second_press_or_click_as_the_next_draft_opens_does_not_decide_it(page, team):
    first, *_ = (draft(team, name, f"{name}.") for name in ("a-brew", "b-park", "c-walk"))
    page.clock.set_fixed_time(time.time())  # So that each page has only just opened, however slow the test is.
    page.goto(url_of(first, "review"))
    page.evaluate("sessionStorage.keepsLastClick = true")
    press(page, "p")
    page.keyboard.press("p")
    expect(page.get_by_text("so that key did nothing")).to_be_visible()

    with page.expect_navigation():
        page.get_by_role("button", name="Dismiss").click()
    click = json.loads(page.evaluate("sessionStorage['proclib-last-click']"))
    after_a_slow_answer = json.dumps(click | {"at": click["at"] - 3_000})
    page.evaluate("click => sessionStorage['proclib-last-click'] = click", after_a_slow_answer)
    page.mouse.click(click["x"], click["y"])
    assert list(Procedure.objects.values_list("state", flat=True)) == ["published", "dismissed", "draft"]
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("Restored b-park")).to_be_visible()
    assert list(Procedure.objects.values_list("state", flat=True)) == ["published", "draft", "draft"]

"""A team lead's jobs, by mouse and keyboard."""

import zipfile

import pytest
from playwright.sync_api import expect

from orgchart.admin.pages import url_of
from orgchart.models import OrgChartRow
from procedures_app.lifecycle.create import create
from procedures_app.models import Procedure
from tests.admin.learning.test_inbox import learn
from tests.admin.library.test_editor import AWKWARD
from tests.admin.library.test_transfer import SKILL
from tests.browser.test_accessibility import serious_faults
from tests.cast import document, published, republished
from tests.outcomes.conftest import BOTH, ProcedureInUse

pytestmark = pytest.mark.one_database


def follow(page, name):
    page.locator("#main").get_by_role("link", name=name, exact=True).first.click()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def menu(page, name):
    page.locator("#nav-sidebar-inner li").get_by_role("link", name=name).click()


def test_a_draft_is_published_and_an_agent_gets_it(page, owner, api):
    create(owner, document())
    agent = api()
    menu(page, "Library")
    follow(page, "refund-order")
    follow(page, "Publish")
    assert agent.names() == []
    page.get_by_label("Note").fill("First")
    press(page, "Publish")
    expect(page.get_by_text("Published refund-order as version 1.")).to_be_visible()
    assert agent.post("/procedures/refund-order/invoke").json()["version"] == 1


def test_a_learned_draft_is_reviewed_and_published_and_the_rest_dismissed(page, api):
    often, _ = learn(api)
    menu(page, "Inbox")
    follow(page, often.name)
    page.get_by_role("link", name="Example 1 in a run").first.click()
    expect(page.locator(":target")).to_contain_text("get_order")
    page.go_back()
    press(page, "Publish")
    expect(page.get_by_text(f"Published {often.name} as version 1.")).to_be_visible()
    assert api().names() == [often.name]
    menu(page, "Inbox")
    page.get_by_label("Tick all").check()
    press(page, "Dismiss the ticked drafts")
    expect(page.get_by_text("Nothing to review.")).to_be_visible()


def test_a_procedure_is_written_from_scratch_and_its_steps_reordered(page):
    follow(page, "New procedure")
    page.get_by_role("textbox", name="Name", exact=True).fill("make-tea")
    page.get_by_label("What it does").fill("Make tea.")
    page.get_by_label("Title").fill("Pour")
    for title in ("Mistake", "Boil"):
        press(page, "+ Add step")
        page.keyboard.type(title)
    page.get_by_label("Remove step").nth(1).click()
    page.get_by_label("Move step up").nth(1).click()
    expect(page.locator("#size")).to_contain_text("- make-tea: Make tea.")
    assert not Procedure.objects.exists()
    press(page, "Save draft")
    expect(page.get_by_text("Saved the draft.")).to_be_visible()
    assert [step.title for step in Procedure.objects.get().draft.steps] == ["Boil", "Pour"]


def test_a_real_browser_changes_no_byte_that_was_not_touched(page, owner):
    procedure = create(owner, AWKWARD)
    page.goto(url_of(procedure, "change"))
    page.get_by_label("Move step down").first.click()
    press(page, "Save draft")
    expect(page.get_by_text("Saved the draft.")).to_be_visible()
    assert Procedure.objects.get().draft == procedure.draft.model_copy(update={"steps": procedure.draft.steps[::-1]})


def test_versions_are_compared_and_rolled_back(page, owner, api):
    page.goto(url_of(republished(owner, published(owner), description="Refund an invoice."), "history"))
    page.locator("[name=before]").select_option("1")
    press(page, "Compare")
    expect(page.locator("ins")).to_have_text("invoice")
    follow(page, "History")
    follow(page, "Roll back to this")
    press(page, "Roll back")
    expect(page.get_by_text("Agents now get version 1.")).to_be_visible()
    assert api().get("/procedures/refund-order").json()["version"] == 1


def test_the_index_is_previewed_as_a_manager_and_as_an_ic(page, team, owner):
    published(owner, "approve-refund", scope="role:Manager")
    published(owner, "ask-for-approval", scope="role:IC")
    for role in ("Manager", "IC"):
        OrgChartRow.objects.create(team=team, email=f"{role.lower()}@example.com", role=role)
    menu(page, "Preview")
    for role, seen, hidden in [("manager", "approve-refund", "ask-for"), ("ic", "ask-for-approval", "approve-refund")]:
        page.get_by_label("Person").select_option(f"{role}@example.com")
        press(page, "Preview")
        expect(page.locator("#index")).to_contain_text(seen)
        expect(page.locator("#index")).not_to_contain_text(hidden)


def test_a_token_is_made_and_used(page, owner):
    published(owner)
    menu(page, "Tokens")
    follow(page, "New token")
    page.get_by_role("textbox", name="Name").fill("Support bot")
    press(page, "Make token")
    answer = page.request.get("/api/v1/index", headers={"Authorization": f"Bearer {page.inner_text('#secret')}"})
    assert "refund-order" in answer.json()["prompt"]


def test_a_skill_is_previewed_imported_and_exported(page):
    menu(page, "Library")
    follow(page, "Import")
    page.get_by_label("Files").set_input_files({"name": "SKILL.md", "mimeType": "text/markdown", "buffer": SKILL})
    page.get_by_label("Publish them at once").check()
    press(page, "Preview")
    expect(page.get_by_text("Will be published")).to_be_visible()
    assert serious_faults(page) == []
    press(page, "Import")
    follow(page, "Open the library")
    follow(page, "Export")
    with page.expect_download() as download:
        press(page, "Download")
    assert zipfile.ZipFile(download.value.path()).namelist() == ["procedures/shared/make-tea.proc"]


def test_a_suggestion_is_found_from_home_and_applied(page, owner, api):
    in_use = ProcedureInUse(owner, api)
    in_use.work(3, [*BOTH, "send_email"])
    in_use.stats()
    page.reload()
    page.get_by_role("link", name="suggestion to decide on").click()
    press(page, "Add the step to the draft")
    expect(page.get_by_text("No suggestions.")).to_be_visible()
    assert Procedure.objects.get(name="refund-order").draft.steps[-1].tools == ["send_email"]

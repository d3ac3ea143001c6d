from playwright.sync_api import expect

from orgchart.actor import operator
from procedures_app.core.transcripts.transcript import Report
from procedures_app.runs.intake import report_run
from tests.admin.guides import LEFT_OUT, RULE, learned_guide


def test_a_curator_reads_a_lessons_calls_decides_and_publishes_the_guide(page, team):
    call = {"tool": "bash", "arguments": {"command": "pytest -q"}, "error": "pytest: command not found"}
    run, _ = report_run(operator(team), Report(transcript={"request": "Test", "tool_calls": [call]}, project="shop"))
    guide = learned_guide(run.project, run)
    page.goto("/admin/inbox/")
    page.get_by_role("link", name="Lessons").click()
    page.get_by_text("Show the calls").click()
    page.get_by_role("link", name="bash").click()
    expect(page.locator(":target")).to_contain_text("pytest: command not found")
    page.go_back()
    page.get_by_role("button", name="Put in").click()
    expect(page.get_by_text("The draft has 3 of these 3")).to_be_visible()
    page.get_by_role("link", name="Publish").click()
    page.get_by_role("button", name="Publish").click()
    expect(page.get_by_text("Published v1")).to_be_visible()
    guide.refresh_from_db()
    assert guide.canonical.document.rules == [RULE, LEFT_OUT]

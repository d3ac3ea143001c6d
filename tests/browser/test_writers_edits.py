from playwright.sync_api import expect

from orgchart.admin.pages import url_of
from procedures_app.lifecycle.edit import edit
from tests.learning.writing.conftest import Job
from tests.learning.writing.job import PITFALL
from tests.learning.writing.test_small_edits import OURS, TWO_EDITS


def test_a_curator_takes_one_of_a_writers_edits_and_declines_the_other(page, owner, api):
    job = Job(api, None)
    job.report(3)
    edit(owner, job.procedure.pk, job.procedure.revision, {"pitfalls": [OURS], "verification": []})
    job.write(TWO_EDITS)
    page.goto(url_of(job.procedure, "review"))
    page.get_by_role("link", name="See what would change").click()
    page.get_by_role("button", name="Put it in the draft").first.click()
    expect(page.get_by_role("button", name="Decline")).to_have_count(1)
    page.get_by_role("button", name="Decline").click()
    expect(page.get_by_text("Every written claim in it passed a second reading.")).to_be_visible()
    assert (job.procedure.draft.pitfalls, job.procedure.draft.verification) == ([OURS, PITFALL], [])

"""What runs show beyond a draft's text: doubts for its reviewer, and details to add."""

from orgchart.admin.pages import url_of
from procedures_app import tasks
from procedures_app.lifecycle.publish import publish
from procedures_app.models import Procedure
from tests.admin.conftest import logged_in
from tests.cast import published
from tests.learning.workflows.runs import call
from tests.learning.workflows.sessions import session


def cancelling(number, success):
    calls = [call("get_booking", booking_id=f"B{number}"), call("cancel_booking", booking_id=f"B{number}")]
    return {"id": str(number), "success": success, "request": "Cancel my flight booking", "tool_calls": calls}


def learned(api, runs):
    client = api("report,curate")
    for run in runs:
        client.post("/runs", run)
    tasks.run_due_jobs()
    procedure = Procedure.objects.get()
    return procedure, client.get(f"/library/{procedure.pk}/evidence").json()


def test_a_change_that_mostly_failed_is_told_to_the_reviewer_and_not_the_agent(api, owner):
    procedure, evidence = learned(api, [cancelling(number, success=number < 2) for number in range(5)])
    assert evidence["doubts"] == ["3 of the 5 runs that took `cancel_booking` failed. It may have a hidden rule."]
    assert "hidden rule" not in procedure.draft_text
    assert "hidden rule" in logged_in(owner).get(url_of(procedure, "review")).text


def suggestions(client, procedure):
    tasks.run_due_jobs()
    return client.get(f"/library/{procedure.pk}/stats").json()["suggestions"]


def test_a_published_procedure_is_offered_new_details_one_at_a_time(api, owner):
    steps = [{"title": "Install", "tools": ["pnpm install"]}, {"title": "Ship", "tools": ["helm upgrade"]}]
    procedure, client = published(owner, "ship-site", steps=steps, trigger="Ship the site"), api("report,curate")
    for id in "abc":
        client.post(
            "/runs", session(id, ("Ship the site", ["pnpm install --frozen-lockfile", "helm upgrade --atomic"]))
        )
    for _ in range(2):
        [offered] = [each for each in suggestions(client, procedure) if each["kind"] == "add_detail"]
        draft = client.post(f"/library/{procedure.pk}/suggestions/{offered['id']}/apply").json()["draft"]
    assert [step["details"] for step in draft["steps"]] == [
        "Run `pnpm install --frozen-lockfile`.",
        "Run `helm upgrade --atomic`.",
    ]
    assert "add_detail" not in [each["kind"] for each in suggestions(client, procedure)]


def test_a_detail_that_a_curator_took_out_is_not_offered_again(api, owner):
    procedure, _ = learned(
        api, [session(id, ("Ship the site", ["pnpm install --frozen-lockfile", "helm upgrade"])) for id in "abc"]
    )
    client, steps = api("curate"), [{"title": step.title, "tools": step.tools} for step in procedure.draft.steps]
    edited = client.send(
        "PATCH", f"/library/{procedure.pk}", {"revision": procedure.revision, "draft": {"steps": steps}}
    )
    publish(owner, procedure.pk, edited.json()["revision"])
    assert suggestions(client, procedure) == []

"""When a team needs approval, no way in lets one person both write and publish."""

import json

import pytest

from orgchart.actor import operator
from orgchart.admin.pages import url_of
from orgchart.agents import create_agent
from orgchart.errors import Conflict, Forbidden
from procedures_app.approvals.asking import ask_for_approval
from procedures_app.approvals.deciding import approve, decline
from procedures_app.lifecycle.create import create
from procedures_app.lifecycle.edit import edit
from procedures_app.lifecycle.files import attach_file
from procedures_app.lifecycle.move import move_to
from procedures_app.lifecycle.pin import pin
from procedures_app.lifecycle.publish import publish
from procedures_app.lifecycle.rollback import rollback
from procedures_app.lifecycle.unpublish import unpublish
from procedures_app.models import Approval, Procedure
from procedures_app.outcomes.suggestions.deciding import apply_suggestion, try_as_canary
from procedures_app.tasks import run_due_jobs
from procedures_app.team_settings import change_settings
from procedures_app.transfer.agent_templates import create_agent_from_template
from procedures_app.trials.ending import promote_trial, stop_trial
from procedures_app.trials.starting import start_canary
from tests.admin.conftest import logged_in
from tests.admin.forms import forms_in
from tests.cast import Api, document, learned_draft, published, republished, run
from tests.contract.interfaces import GraphQL, Refused, Rest
from tests.trials.conftest import Desk

FIRST, NEWER = "Refund an order.", "The newer text."


@pytest.fixture
def live(owner):
    """Published, in a team that has since come to need approval."""
    procedure = published(owner)
    change_settings(owner, needs_approval=True)
    return procedure


@pytest.fixture
def changed(owner, live):
    """By the owner, as revision 2."""
    return edit(owner, live.pk, 1, {"description": NEWER})


@pytest.fixture
def reviewer(member):
    return member("publisher")


@pytest.fixture
def served(api):
    agent = api("use")
    return lambda: agent.get("/procedures/refund-order").json()["document"]["description"]


def needs_another_publisher(operation, *arguments):
    with pytest.raises(Conflict) as refusal:
        operation(*arguments)
    return refusal.value.code == "approval_required"


def test_a_request_is_listed_commented_on_and_approved_over_rest(owner, reviewer, changed, served):
    writer, reader, address = Api(owner, "curate"), Api(reviewer, "curate"), f"/library/{changed.pk}/approval"
    assert writer.post(address, {"revision": 2, "note": "Clearer."}).status_code == 201
    assert [(each["name"], each["revision"]) for each in reader.get("/approvals").json()["results"]] == [
        (changed.name, 2)
    ]
    assert writer.post(f"{address}/approve", {"revision": 2}).json()["error"]["code"] == "approval_required"
    reader.post(f"{address}/comments", {"comment": "Why?"})
    assert served() == FIRST
    answer = reader.post(f"{address}/approve", {"revision": 2, "comment": "Fine."}).json()
    assert (answer["state"], [each["text"] for each in answer["comments"]]) == ("approved", ["Why?", "Fine."])
    assert (served(), reader.get("/approvals").json()["results"]) == (NEWER, [])
    assert changed.versions.get(number=2).note == "Clearer."


@pytest.mark.parametrize("interface", [Rest, GraphQL])
def test_a_writers_token_cannot_publish_and_anothers_can(owner, reviewer, changed, served, interface):
    with pytest.raises(Refused, match="approval_required"):
        interface(owner, "curate").do("publish", changed.pk, revision=2)
    assert served() == FIRST
    interface(reviewer, "curate").do("publish", changed.pk, revision=2)
    assert (served(), Approval.objects.get().state) == (NEWER, "approved")


def test_writing_with_a_token_counts_for_its_maker_and_its_person(team, owner, reviewer, live):
    Api(owner, "curate").send("PATCH", f"/library/{live.pk}", {"revision": 1, "draft": {"description": NEWER}})
    assert needs_another_publisher(publish, owner, live.pk, 2)
    theirs = Api(operator(team), "curate", person=reviewer.label)
    theirs.send("PATCH", f"/library/{live.pk}", {"revision": 2, "draft": {"overview": "More."}})
    assert needs_another_publisher(publish, reviewer, live.pk, 3)


def test_a_later_edit_by_someone_else_does_not_clear_the_first_writer(owner, reviewer, member, changed):
    edit(member("editor"), changed.pk, 2, {"overview": "A comma."})
    assert needs_another_publisher(publish, owner, changed.pk, 3)
    attach_file(reviewer, changed.pk, "notes.txt", b"A file is text too.")
    assert needs_another_publisher(publish, reviewer, changed.pk, 4)


def test_having_written_an_earlier_version_is_no_bar(owner, reviewer, changed):
    publish(reviewer, changed.pk, 2)
    edit(reviewer, changed.pk, 2, {"overview": "More."})
    assert publish(owner, changed.pk, 3).canonical.number == 3


def test_the_workers_draft_needs_one_publisher(team, owner, live):
    draft = learned_draft(team.pk, None, live.draft.model_copy(update={"name": "learned"}))
    assert publish(owner, draft.pk, draft.revision).state == "published"


def test_an_approval_is_for_one_revision(owner, reviewer, changed, served):
    ask_for_approval(owner, changed.pk, 2)
    edit(owner, changed.pk, 2, {"description": "Slipped in."})
    with pytest.raises(Conflict, match="outdated"):
        approve(reviewer, changed.pk, 2)
    ask_for_approval(owner, changed.pk, 3)
    with pytest.raises(Conflict, match="revision 3, not 2"):
        approve(reviewer, changed.pk, 2)
    assert served() == FIRST


def test_a_publisher_declines_and_an_editor_only_withdraws_their_own(owner, reviewer, member, changed, served):
    editor = member("editor")
    ask_for_approval(owner, changed.pk, 2)
    with pytest.raises(Forbidden):
        decline(editor, changed.pk, 2)
    assert decline(reviewer, changed.pk, 2, "Too vague.").state == "declined"
    ask_for_approval(editor, changed.pk, 2)
    assert (decline(editor, changed.pk, 2).state, served()) == ("withdrawn", FIRST)


def test_the_admin_asks_for_a_writer_and_approves_for_another(owner, reviewer, changed, served):
    def send(actor, page, **clicked):
        browser = logged_in(actor)
        shown = browser.get(url_of(changed, page))
        fields = next(fields for action, fields in forms_in(shown) if not action)
        return shown.text, browser.post(url_of(changed, page), fields | clicked).status_code

    assert "Ask for approval" in send(owner, "publish")[0]
    assert send(owner, "approval", approve="yes")[1] == 409
    assert served() == FIRST and changed.name in logged_in(reviewer).get("/admin/approvals/").text
    assert (send(reviewer, "approval", approve="yes")[1], served()) == (302, NEWER)


def test_an_import_asks_and_never_publishes(owner, reviewer, live, served):
    files = [{"path": "refund-order.proc", "content": json.dumps(document(description=NEWER))}]
    for importer in (owner, reviewer):
        answer = Api(importer, "curate").post("/import", {"files": files, "publish": True}).json()
        assert [(each["published"], each["awaits_approval"]) for each in answer["results"]] == [(False, True)]
    assert (served(), Approval.objects.count()) == (FIRST, 1)
    assert needs_another_publisher(approve, owner, live.pk, 2)
    approve(reviewer, live.pk, 2)
    assert served() == NEWER


def test_an_agents_template_waits_too(owner, live):
    agent, _ = create_agent_from_template(owner, "help", "support", publish=True)
    assert set(Procedure.objects.filter(agent=agent).values_list("state", "approvals__state")) == {("draft", "waiting")}


def test_whoever_applies_a_suggestion_has_written_it(owner, live):
    suggestion = live.suggestions.create(version=live.canonical, kind="add_pitfall", change={"text": "Ask first."})
    assert needs_another_publisher(try_as_canary, owner, live.pk, suggestion.pk)
    assert needs_another_publisher(publish, owner, live.pk, apply_suggestion(owner, live.pk, suggestion.pk).revision)
    assert not live.trials.exists()


def test_a_canary_needs_approval_to_start_and_none_to_be_promoted(owner, reviewer, changed, served):
    assert needs_another_publisher(start_canary, owner, changed.pk, 2, 0.5)
    ask_for_approval(owner, changed.pk, 2, canary_share=0.25)
    with pytest.raises(Conflict, match=r"canary_share of 0\.25"):
        approve(reviewer, changed.pk, 2)
    approve(reviewer, changed.pk, 2, canary_share=0.25)
    assert (changed.trials.get().share, served()) == (0.25, FIRST)
    promote_trial(owner, changed.pk)
    assert served() == NEWER


def test_a_canary_from_before_the_setting_goes_live_by_no_road(owner, reviewer, api, served):
    desk = Desk(owner, api)
    desk.start(promote_when_better=True)
    change_settings(owner, needs_approval=True)
    result = desk.work(60, control=False)
    assert (result["verdict"], result["state"]) == ("better", "running")
    assert needs_another_publisher(promote_trial, owner, desk.procedure.pk)
    stop_trial(owner, desk.procedure.pk)
    assert needs_another_publisher(rollback, owner, desk.procedure.pk, 2)
    assert needs_another_publisher(publish, owner, desk.procedure.pk, 2)
    assert served() == FIRST
    publish(reviewer, desk.procedure.pk, 2)
    assert served() == NEWER


def test_rolling_back_and_unpublishing_are_immediate(owner, served):
    procedure = republished(owner, published(owner), description=NEWER)
    change_settings(owner, needs_approval=True)
    rollback(owner, procedure.pk, 1)
    assert served() == FIRST
    assert unpublish(owner, procedure.pk).canonical is None


def test_an_editor_may_ask_in_a_team_that_needs_no_approval(member, reviewer, served):
    editor = member("editor")
    draft = create(editor, document())
    ask_for_approval(editor, draft.pk, 1)
    publish(reviewer, draft.pk, 1)
    assert (served(), Approval.objects.get().decided_by) == (FIRST, reviewer.label)


def test_a_stopped_canary_needs_approval_again(owner, reviewer, changed, served):
    start_canary(reviewer, changed.pk, 2, 0.1)
    stop_trial(reviewer, changed.pk)
    assert needs_another_publisher(publish, owner, changed.pk, 2)
    assert needs_another_publisher(rollback, owner, changed.pk, 2)
    publish(reviewer, changed.pk, 2)
    assert served() == NEWER


def test_a_request_for_a_canary_is_not_turned_into_a_publish(owner, reviewer, member, changed, served):
    ask_for_approval(owner, changed.pk, 2, canary_share=0.1)
    with pytest.raises(Conflict, match="Only they or a publisher"):
        ask_for_approval(member("editor"), changed.pk, 2)
    ask_for_approval(owner, changed.pk, 2)
    with pytest.raises(Conflict, match="is to publish it"):
        approve(reviewer, changed.pk, 2, canary_share=0.1)
    assert served() == FIRST


def test_publishing_over_a_request_for_a_canary_records_what_was_done(owner, reviewer, changed):
    ask_for_approval(owner, changed.pk, 2, canary_share=0.1)
    publish(reviewer, changed.pk, 2)
    assert list(changed.approvals.values_list("state", "canary_share")) == [("approved", None), ("outdated", 0.1)]


@pytest.mark.parametrize(("verb", "value"), [(move_to, {"agent": None}), (pin, True)])
def test_a_change_of_audience_outdates_the_request(owner, live, verb, value):
    draft = create(owner, document("new"), agent=create_agent(owner, "bot").name)
    ask_for_approval(owner, draft.pk, 1)
    verb(owner, draft.pk, value)
    assert draft.approvals.get().state == "outdated"


def test_whoever_proposed_the_text_has_written_it(team, owner, reviewer, member, api, live):
    for number in range(2):
        api("report").post("/runs", run(f"job-{number}", ["get_order", "issue_refund"], request="Refund an order"))
    run_due_jobs()
    answer = Api(reviewer, "propose").post(
        f"/briefs/{live.pk}/proposals", {"revision": 1, "draft": {"description": NEWER}}
    )
    assert answer.json() == {"status": "suggested"}
    apply_suggestion(member("editor"), live.pk, live.suggestions.get(kind="proposal").pk)
    assert needs_another_publisher(publish, reviewer, live.pk, 2)
    assert publish(owner, live.pk, 2).canonical.number == 2


def import_library(actor, *documents):
    files = [{"path": f"procedures/shared/{each['name']}.proc", "content": json.dumps(each)} for each in documents]
    return Api(actor, "curate").post("/import", {"files": files, "publish": True, "prune": True}).json()


def test_an_import_does_not_ask_again_for_text_that_was_declined(owner, reviewer, live):
    import_library(owner, document(description=NEWER))
    decline(reviewer, live.pk, 2)
    [result] = import_library(owner, document(description=NEWER))["results"]
    assert "declined this text" in result["warnings"][0] and Approval.objects.get().state == "declined"


def test_a_renamed_procedure_stays_until_its_new_name_is_approved(owner, reviewer, live, api):
    answer = import_library(owner, document("renamed"))
    assert "Nothing is pruned" in answer["warnings"][0] and api().names() == ["refund-order"]
    approve(reviewer, answer["results"][0]["id"], 1)
    import_library(owner, document("renamed"))
    assert api().names() == ["renamed"]


def test_the_overview_offers_a_writer_to_ask_and_shows_a_decline(owner, reviewer, changed):
    assert "Ask for approval" in logged_in(owner).get(url_of(changed)).text
    assert "Ask for approval" not in logged_in(reviewer).get(url_of(changed)).text
    ask_for_approval(owner, changed.pk, 2)
    decline(reviewer, changed.pk, 2)
    assert "Approval declined" in logged_in(owner).get(url_of(changed)).text

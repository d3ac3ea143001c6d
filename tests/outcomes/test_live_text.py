import pytest

from procedures_app.admin.procedure_header import rolled_back_version
from procedures_app.lifecycle.edit import edit
from procedures_app.lifecycle.rollback import rollback
from procedures_app.models import Procedure, SupersededVersion
from procedures_app.outcomes.suggestions.deciding import try_as_canary
from procedures_app.trials.ending import stop_trial
from procedures_app.trials.starting import start_canary
from tests.cast import document, republished
from tests.outcomes.conftest import BOTH

WITH_A_NOTE = (*BOTH, "send_note")
BAD = {"pitfalls": ["Refund twice, to be sure."]}


def roll_back(owner, procedure, **changes):
    rollback(owner, republished(owner, procedure, **changes).pk, 1)


def lose_a_canary(owner, procedure, **changes):
    trial = start_canary(owner, procedure.pk, edit(owner, procedure.pk, procedure.revision, changes).revision, 0.5)
    stop_trial(owner, procedure.pk)
    SupersededVersion.objects.create(version=trial.candidate)  # As for one that was found to be worse.


def tools_and_pitfalls():
    draft = Procedure.objects.get(name="refund-order").draft
    return tuple(tool for step in draft.steps for tool in step.tools), draft.pitfalls


@pytest.mark.parametrize("reject", [roll_back, lose_a_canary])
@pytest.mark.parametrize("as_canary", [False, True])
def test_a_suggestion_applies_to_the_text_that_is_live(in_use, owner, reject, as_canary):
    reject(owner, in_use.procedure, **BAD)
    in_use.work(3, WITH_A_NOTE)
    if as_canary:
        try_as_canary(owner, in_use.procedure.pk, in_use.stats()["suggestions"][0]["id"])
    else:
        in_use.decide("apply", "add_step")
    assert tools_and_pitfalls() == (WITH_A_NOTE, [])


def test_dismissing_a_suggestion_leaves_the_warning(in_use, owner):
    roll_back(owner, in_use.procedure, **BAD)
    in_use.work(3, WITH_A_NOTE)
    in_use.decide("dismiss", "add_step")
    assert rolled_back_version(Procedure.objects.get(name="refund-order")).number == 2


def test_a_draft_that_was_edited_from_the_bad_text_is_neither_dropped_nor_built_on_until_a_person_has(in_use, owner):
    procedure = republished(owner, in_use.procedure, **BAD)
    procedure = edit(owner, procedure.pk, procedure.revision, {"description": "Refund an order in full."})
    rollback(owner, procedure.pk, 1)
    in_use.work(3, WITH_A_NOTE)
    assert "edited from version 2" in in_use.decide("apply", "add_step")["error"]["message"]
    edit(owner, procedure.pk, procedure.revision, {"pitfalls": ["Refund once."]})
    in_use.decide("apply", "add_step")
    assert tools_and_pitfalls() == (WITH_A_NOTE, ["Refund once."])


def test_a_change_that_a_rejected_version_had_says_so(in_use, owner):
    roll_back(owner, in_use.procedure, steps=[*document()["steps"], {"title": "Tell", "tools": ["send_note"]}], **BAD)
    in_use.work(3, WITH_A_NOTE)
    assert "This change was in version 2, which was rolled back" in in_use.stats()["suggestions"][0]["message"]


def test_the_suggestion_that_made_a_rejected_version_is_not_made_again(in_use, owner):
    in_use.work(3, WITH_A_NOTE)
    in_use.decide("apply", "add_step")
    roll_back(owner, in_use.procedure)
    assert in_use.kinds() == []

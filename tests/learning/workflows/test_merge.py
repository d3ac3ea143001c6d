import pytest

from orgchart.errors import Conflict, Invalid, NotFound
from orgchart.models import AuditEvent
from procedures_app.learning.workflows.evidence import evidence_of
from procedures_app.learning.workflows.merge import merge_into
from tests.cast import published, run
from tests.learning.workflows.runs import refund


def test_evidence_and_later_runs_go_to_the_target(learn, owner):
    source, target = learn(run("a")).evidence_for, learn(refund("b")).evidence_for
    merge_into(owner, source.pk, target.pk)
    source.refresh_from_db()
    assert learn(run("c")).evidence_for == target
    assert (source.state, source.evidence.count(), evidence_of(target)["runs"]) == ("dismissed", 0, 3)
    assert AuditEvent.objects.filter(action="procedure.merge").count() == 1


def test_only_a_learned_draft_goes_into_another_procedure_of_the_team(learn, owner, outsider):
    draft, ours, theirs = learn(run("a")).evidence_for, published(owner), published(outsider)
    for actor, source, target, refusal in (
        (owner, draft, draft, Invalid),
        (owner, ours, draft, Conflict),
        (owner, draft, theirs, NotFound),
        (outsider, draft, theirs, NotFound),
    ):
        with pytest.raises(refusal):
            merge_into(actor, source.pk, target.pk)
    assert merge_into(owner, draft.pk, ours.pk).evidence.count() == 1

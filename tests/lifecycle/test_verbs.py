from unittest.mock import patch

import pytest

from orgchart.errors import Conflict, Invalid
from procedures_app.core.documents.document import parse_document
from procedures_app.core.learning.write.draft import Draft
from procedures_app.learning.workflows.drafting import refresh_draft
from procedures_app.lifecycle.create import create
from procedures_app.lifecycle.delete import delete
from procedures_app.lifecycle.edit import edit
from procedures_app.lifecycle.publish import publish
from procedures_app.lifecycle.restore import restore
from procedures_app.lifecycle.rollback import rollback
from procedures_app.models import EvidenceTotals, Procedure
from tests.cast import document, learned_draft, published, republished


@pytest.fixture
def learned(team):
    return learned_draft(team.pk, None, parse_document(document()))


def rewrite(procedure, **keys):
    """As the worker would, if its evidence now said this."""
    EvidenceTotals.objects.get_or_create(procedure=procedure)
    before = Procedure.objects.get(pk=procedure.pk).revision
    with patch(
        "procedures_app.learning.workflows.drafting.write_draft",
        return_value=Draft(parse_document(document(**keys)), [], [], 1),
    ):
        refresh_draft(procedure.pk)
    return Procedure.objects.get(pk=procedure.pk).revision != before


def test_a_publish_takes_what_the_person_saw_when_only_the_worker_has_written_since(owner, learned):
    rewrite(learned, description="Never reviewed.")
    assert publish(owner, learned.pk, 1).canonical.document.description == "Refund an order."
    assert rewrite(learned, description="Too late.") is False


def test_an_edit_starts_from_what_the_person_saw_and_ends_the_workers_rewriting(owner, learned):
    rewrite(learned, description="Never reviewed.")
    draft = edit(owner, learned.pk, 1, {"trigger": "Mine"}).draft
    assert (draft.description, draft.trigger) == ("Refund an order.", "Mine")
    assert rewrite(learned) is False
    with pytest.raises(Conflict):
        edit(owner, learned.pk, 2, {"trigger": "Stale"})


def test_the_worker_raises_the_revision_only_for_new_text_and_cannot_set_a_scope(learned):
    rewrite(learned, scope="role:VP")
    learned.refresh_from_db()
    assert (learned.revision, learned.draft.scope) == (1, "team")


def test_dismissing_frees_the_name_and_restoring_finds_another(owner, learned):
    assert delete(owner, learned.pk).state == "dismissed"
    create(owner, document())
    restored = restore(owner, learned.pk)
    assert (restored.state, restored.name, restored.draft.name) == ("draft", "refund-order-2", "refund-order-2")


def test_a_name_is_fixed_once_published_and_kept_by_an_archived_procedure(owner):
    procedure = published(owner)
    with pytest.raises(Invalid, match="fixed"):
        edit(owner, procedure.pk, 1, {"name": "other"})
    delete(owner, procedure.pk)
    with pytest.raises(Conflict, match="archived"):
        create(owner, document())


def test_a_version_stays_superseded_until_it_is_canonical_again(owner):
    procedure = published(owner)
    for text in "Two", "Three":
        republished(owner, procedure, description=text)

    def statuses(current):
        return [version.status for version in current.versions.order_by("number")]

    assert statuses(rollback(owner, procedure.pk, 1)) == ["canonical", "superseded", "superseded"]
    assert statuses(rollback(owner, procedure.pk, 3)) == ["previous", "superseded", "canonical"]
    assert statuses(republished(owner, procedure, description="Four"))[1:] == ["superseded", "previous", "canonical"]


def test_each_verb_leaves_its_author_in_the_audit_log_and_the_history(team, owner):
    procedure = republished(owner, published(owner), description="Two")
    events = team.audit_events.filter(action__startswith="procedure.").order_by("id")
    assert [each.action.removeprefix("procedure.") for each in events] == ["create", "publish", "edit", "publish"]
    assert {each.actor for each in events} == {"owner@example.com"}
    assert {each.history_user for each in procedure.history.all()} == {owner.user}

"""Accepts a writer's proposal, or reverts one. A proposal never publishes anything."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Literal

from django.db import transaction

from orgchart import audit
from orgchart.actor import Actor
from orgchart.errors import Conflict, Invalid
from procedures_app import visibility
from procedures_app.core.documents.document import Document
from procedures_app.core.writer_briefs.checks import part_path
from procedures_app.core.writer_briefs.cited import WorkflowRun
from procedures_app.core.writer_briefs.edits import edits_between
from procedures_app.core.writer_briefs.parts import CLAIMS, Proposed, parts_of, with_keys
from procedures_app.core.writer_briefs.second_reading import DROPPED
from procedures_app.learning.workflows.drafting import drop_proposals, mined_document
from procedures_app.learning.writing import guide_proposals
from procedures_app.learning.writing.briefs import cited_runs
from procedures_app.learning.writing.checking import Checked, check
from procedures_app.learning.writing.declined import without_declined
from procedures_app.learning.writing.small_edits import parts_of_edit, suggest_edits
from procedures_app.learning.writing.verdicts import safe_remark, store_verdict, withdraw_verdict
from procedures_app.library import change, learned
from procedures_app.models import EvidenceTotals, Procedure, Run, RunsWrittenUp, WriterProposal

Status = Literal["applied", "suggested", "declined"]
MOST_EDITS = 8


def propose(actor: Actor, procedure_id: int, proposed: Proposed, *, tries_left: int | None = None) -> Status:
    """Check a proposal. Apply it if no person has edited the draft, and otherwise suggest it as small edits.

    `tries_left` is for a model, which cannot try as often as it likes. At 0, it loses the parts that fail, and no more.
    """
    procedure = visibility.proposable_procedure(actor, procedure_id)
    seen = change.draft_as_seen(procedure, proposed.revision)
    runs = cited_runs(procedure, {citation.run for citation in proposed.citations})
    writer = f"{actor.agent}, by {actor.label}" if actor.agent else actor.label
    if verdict := proposed.verdict:
        verdict = verdict.model_copy(update={"reason": safe_remark(verdict.reason, runs.values())})
        with _taking(actor, procedure_id, proposed.revision, runs) as procedure:
            store_verdict(actor, procedure, verdict, runs, writer)
            return _noted(actor, procedure, "declined")
    if proposed.draft.get("name", seen.name) != seen.name and procedure.versions.exists():
        raise Invalid.at("name", "A name is fixed once it has been published. Leave this key out.")
    checked = check(seen, proposed, runs, is_last_try=tries_left == 0)
    if checked.written == seen and tries_left is None:
        raise Invalid.at("draft", "This changes nothing.")
    with _taking(actor, procedure_id, proposed.revision, runs) as procedure:
        status: Status = "applied"
        if checked.written == seen:
            status = "declined"
        elif procedure.kind == Procedure.Kind.GUIDE:
            status = _take_lines(actor, procedure, seen, checked, runs, writer)
        elif learned.is_unedited_draft(procedure):
            _apply(actor, procedure, checked, list(runs), writer)
        else:
            status = _suggest(actor, procedure, seen, checked, list(runs), writer, may_refuse=bool(tries_left))
        if status != "declined":
            withdraw_verdict(procedure)
        return _noted(actor, procedure, status)


def go_back_to_outline(actor: Actor, procedure_id: int, revision: int) -> Procedure:
    """Revert a draft that only a writer has changed to its outline. A new brief comes once its runs have grown."""
    with change.changing(actor, procedure_id) as procedure:
        change.draft_as_seen(procedure, revision)
        if not can_go_back(procedure):
            raise Conflict("This draft holds no proposal, or a person has edited it since. Use the editor instead.")
        if mined_document(procedure) is None:
            raise Conflict("It has no successful runs left, so there is no outline. Edit or dismiss it instead.")
        drop_proposals(procedure.proposals.filter(is_applied=True))
        RunsWrittenUp.objects.filter(pk=procedure.pk).update(awaits_reading=False)
        audit.record(actor, "proposal.drop", procedure.audit_target, procedure=procedure.pk)
    return visibility.curated_procedure(actor, procedure_id)


def can_go_back(procedure: Procedure) -> bool:
    return learned.is_unedited_draft(procedure) and procedure.proposals.filter(is_applied=True).exists()


@contextmanager
def _taking(actor: Actor, procedure_id: int, revision: int, runs: Mapping[int, WorkflowRun]) -> Iterator[Procedure]:
    """Take the team's lock, and make sure that what the slow checks relied on still holds."""
    with transaction.atomic():
        change.lock_team(actor.team_id)
        procedure = visibility.proposable_procedure(actor, procedure_id)
        change.draft_as_seen(procedure, revision)
        if Run.objects.filter(pk__in=runs, content__isnull=False, is_erased=False).count() < len(runs):
            raise Conflict("One of this procedure's runs has just been erased. Read the brief again.")
        yield procedure


def _noted(actor: Actor, procedure: Procedure, status: Status) -> Status:
    values = {"runs_when_written": visibility.support_of(procedure).evidence_runs, "problem": ""}
    RunsWrittenUp.objects.update_or_create(procedure=procedure, defaults=values)
    audit.record(actor, "procedure.propose", procedure.audit_target, procedure=procedure.pk, status=status)
    return status


def _apply(actor: Actor, procedure: Procedure, checked: Checked, run_pks: list[int], writer: str) -> None:
    """Make the proposal the draft. It is added to what writers have written before."""
    proposal = procedure.proposals.filter(is_applied=True).first()
    proposal = proposal or WriterProposal(procedure=procedure, is_applied=True, draft={}, parts=[])
    keys = checked.passed_keys
    if "steps" in keys and "overview" not in proposal.draft:
        keys.setdefault("overview", "")  # The outline's overview is about the outline's steps.
    document = with_keys(procedure.draft, keys)
    wordings = {part.wording for part in parts_of(document)}
    earlier = [part for part in proposal.parts if part["wording"] in wordings]
    if proposal.pk and proposal.draft.keys() <= keys.keys() and not earlier:
        proposal.runs.clear()  # Nothing that was written from them is left.
    proposal.draft |= keys
    proposal.parts = [*earlier, *checked.stored_parts(writer), *_refused_parts(checked, writer)]
    proposal.save()
    proposal.runs.add(*run_pks)
    learned.save_proposed_draft(actor, procedure, document)
    EvidenceTotals.objects.filter(pk=procedure.pk).update(adds_nothing=False)


def _refused_parts(checked: Checked, writer: str) -> list[dict[str, Any]]:
    """Note for the reviewer what the checks took out. Its text is not kept, since it may hold a secret."""
    parts = []
    for part, kind in checked.refused.items():
        which = f"number {int(part.path.partition('.')[2]) + 1} of the writer's" if part.key in CLAIMS else "it"
        problem = f"The checks refused {which} twice ({kind})."
        parts.append(
            {"wording": f"{part.key}\n", "writer": writer, "citations": [], "reading": DROPPED, "problem": problem}
        )
    return parts


def _suggest(
    actor: Actor,
    procedure: Procedure,
    seen: Document,
    checked: Checked,
    run_pks: list[int],
    writer: str,
    *,
    may_refuse: bool,
) -> Status:
    passing = edits_between(seen, checked.keys)
    refused = {part.wording for part in checked.refused}
    passing = [edit for edit in passing if not ((part := edit.part_in(checked.written)) and part.wording in refused)]
    # A refused item may have been meant to take the place of one that the proposal removes.
    passing = [edit for edit in passing if edit.after is not None or all(p.key != edit.key for p in checked.refused)]
    edits = without_declined(procedure, seen, passing)
    if may_refuse and len(edits) > MOST_EDITS:
        problem = f"This makes {len(edits)} edits to a person's text. Make the {MOST_EDITS} or fewer that matter most."
        raise Invalid.at("draft", f"{problem} Repeat every other item word for word.")
    if not edits:
        return "declined"
    parts = {part["wording"]: part for part in checked.stored_parts(writer)}
    with_parts = [(edit, parts_of_edit(edit, seen, checked.written, parts)) for edit in edits]
    suggest_edits(procedure, with_parts, run_pks, writer, actor.label)
    return "suggested"


def _take_lines(
    actor: Actor, guide: Procedure, seen: Document, checked: Checked, runs: dict[int, WorkflowRun], writer: str
) -> Status:
    """Give a guide the lines that passed, with their citations renumbered to match."""
    document = with_keys(seen, checked.passed_keys)
    paths = {part.wording: part.path for part in parts_of(document)}
    moved = {part.path: paths[part.wording] for part in parts_of(checked.written) if part.wording in paths}
    citations = [
        each.model_copy(update={"path": moved[path]})
        for each in checked.citations
        if (path := part_path(each.path)) in moved
    ]
    return guide_proposals.take_lines(actor, guide, document, citations, runs, writer)

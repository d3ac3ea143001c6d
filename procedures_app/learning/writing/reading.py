"""Asks for the second reading of a procedure's written claims, and drops or marks those that fail."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from orgchart import audit
from orgchart.actor import Actor
from orgchart.errors import Conflict
from procedures_app import visibility
from procedures_app.core.transcripts.fingerprint import digest
from procedures_app.core.writer_briefs.cited import WorkflowRun
from procedures_app.core.writer_briefs.parts import CLAIMS, parts_of, with_keys
from procedures_app.core.writer_briefs.second_reading import DROPPED, FAILED, HELD, Claim, problems_read, reading_prompt
from procedures_app.learning.writing import guide_proposals
from procedures_app.learning.writing.briefs import runs_behind
from procedures_app.learning.writing.verdicts import safe_remark
from procedures_app.library import change, learned
from procedures_app.models import Procedure, RunsWrittenUp, WriterProposal

# A procedure still works without one of these. It needs its steps, its inputs, and the sentences that find it.
_DROPPABLE = ("pitfalls", "verification", "rules", "overview")


def unread_claims(procedure: Procedure) -> list[Claim]:
    if procedure.kind == Procedure.Kind.GUIDE:
        rules = procedure.draft.rules
        lines = guide_proposals.unread_lines(procedure)
        return [Claim("rules" if text in rules else "pitfalls", text, citations) for text, citations in lines]
    in_draft = {part.wording for part in parts_of(procedure.draft)}
    return [
        _claim(part)
        for proposal in _open_proposals(procedure)
        for part in proposal.parts
        if "reading" not in part and (part["wording"] in in_draft or not proposal.is_applied)
        if not part["wording"].startswith("name\n")
    ]


def fingerprint_of(claims: list[Claim]) -> str:
    return digest([[claim.key, claim.text] for claim in claims])[:16]


def prompt_for(procedure: Procedure, claims: list[Claim]) -> str:
    runs = {run.id: run for run in _runs(procedure, claims)}
    return reading_prompt(claims, runs, is_guide=procedure.kind == Procedure.Kind.GUIDE)


def take_reading(actor: Actor, procedure_id: int, fingerprint: str, reply: str) -> tuple[int, int, int]:
    """Act on a reading. Return how many claims there were, how many it judged, and how many of those failed."""
    procedure = visibility.proposable_procedure(actor, procedure_id)
    claims = _claims_asked(procedure, fingerprint)
    read = problems_read(reply, len(claims))
    runs = _runs(procedure, claims) if any(read.values()) else []
    problems = {claims[at][:2]: problem and safe_remark(problem, runs) for at, problem in read.items()}
    failed = sum(map(bool, read.values()))
    with transaction.atomic():
        change.lock_team(actor.team_id)
        procedure = visibility.proposable_procedure(actor, procedure_id)
        _claims_asked(procedure, fingerprint)
        if procedure.kind == Procedure.Kind.GUIDE:
            guide_proposals.note_second_reading(procedure, {text: problem for (_, text), problem in problems.items()})
        for proposal in _open_proposals(procedure):
            _note_reading(actor, procedure, proposal, problems)
        RunsWrittenUp.objects.filter(pk=procedure_id).update(awaits_reading=False)
        if read:
            counts = {"claims": len(read), "failed": failed}
            audit.record(actor, "proposal.read", procedure.audit_target, procedure=procedure_id, **counts)
    return len(claims), len(read), failed


def _claims_asked(procedure: Procedure, fingerprint: str) -> list[Claim]:
    claims = unread_claims(procedure)
    if not claims or fingerprint_of(claims) != fingerprint:
        raise Conflict("These claims have been read, changed or removed since the question. Ask for a new question.")
    return claims


def _open_proposals(procedure: Procedure) -> list[WriterProposal]:
    return list(procedure.proposals.filter(is_declined=False, verdict="").order_by("pk"))


def _claim(part: Mapping[str, Any]) -> Claim:
    key, _, text = part["wording"].partition("\n")
    return Claim(key, text, part["citations"], part.get("was", ""))


def _runs(procedure: Procedure, claims: list[Claim]) -> list[WorkflowRun]:
    return list(runs_behind(procedure, {each["run"] for claim in claims for each in claim.citations}).values())


def _note_reading(actor: Actor, procedure: Procedure, proposal: WriterProposal, problems: Mapping[Any, str]) -> None:
    for part in proposal.parts:
        if "reading" not in part and (problem := problems.get(_claim(part)[:2])) is not None:
            part |= {"reading": FAILED, "problem": problem} if problem else {"reading": HELD}
    failed = [part for part in proposal.parts if part.get("reading") == FAILED]
    if failed and not proposal.is_applied:
        proposal.delete()  # The person's text is whole without this edit.
        return
    if failed and learned.is_unedited_draft(procedure):
        _drop(actor, procedure, proposal, failed)
    proposal.save()


def _drop(actor: Actor, procedure: Procedure, proposal: WriterProposal, failed: list[dict[str, Any]]) -> None:
    document = procedure.draft
    for part in failed:
        key, text, *_ = _claim(part)
        if key in _DROPPABLE:
            left = [each for each in getattr(document, key) if each != text] if key in CLAIMS else ""
            if not document.model_copy(update={key: left}).is_empty:
                document, proposal.draft[key], part["reading"] = with_keys(document, {key: left}), left, DROPPED
    if document != procedure.draft:
        learned.save_proposed_draft(actor, procedure, document)

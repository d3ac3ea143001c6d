"""What a reviewer is told about a writer's work: what its second reading found, and its verdict."""

from typing import Any

from orgchart.actor import Actor
from procedures_app import visibility
from procedures_app.core.documents.diffing import PART_LABELS
from procedures_app.core.documents.document import Document
from procedures_app.core.writer_briefs.second_reading import DROPPED, HELD
from procedures_app.learning.guides.composing import SECTIONS, lines_in
from procedures_app.learning.workflows.evidence import evidence_of
from procedures_app.learning.workflows.writers import applied_parts, written_parts
from procedures_app.learning.writing.guide_proposals import NO_SECOND_READING
from procedures_app.models import Procedure, RunsWrittenUp


def evidence_for_review(actor: Actor, procedure: Procedure) -> dict[str, Any]:
    evidence = visibility.readable_evidence(actor, evidence_of(procedure))
    return evidence | {"writing": evidence["writing"] | writing_notes(actor, procedure, procedure.draft)}


def writing_notes(actor: Actor, procedure: Procedure, document: Document) -> dict[str, Any]:
    """Return the `problem` with a writer's last try, its `verdict`, and the second reading of a document's claims.

    `unread` and `held` are counts. `failed` has the claims that are still in the document, and `dropped` the others.
    """
    is_guide = procedure.kind == Procedure.Kind.GUIDE
    reading = _reading_of_guide(procedure, document) if is_guide else _reading_of_workflow(procedure, document)
    problem = RunsWrittenUp.objects.filter(pk=procedure.pk).values_list("problem", flat=True).first()
    return visibility.readable_writing(actor, reading | {"problem": problem or "", "verdict": _verdict(procedure)})


def _reading_of_workflow(procedure: Procedure, document: Document) -> dict[str, Any]:
    claims = {part: origin for part, origin in written_parts(procedure, document).items() if part.key != "name"}
    dropped = [part for part in applied_parts(procedure) if part.get("reading") == DROPPED]
    return {
        "unread": sum("reading" not in origin for origin in claims.values()),
        "held": sum(origin.get("reading") == HELD for origin in claims.values()),
        "failed": [
            _failure(part.path, part.text, each["problem"]) for part, each in claims.items() if "problem" in each
        ],
        "dropped": [
            _failure(key, text, part["problem"])
            for part in dropped
            for key, _, text in [part["wording"].partition("\n")]
            if part not in claims.values()
        ],
    }


def _reading_of_guide(guide: Procedure, document: Document) -> dict[str, Any]:
    written, lines = list(guide.lessons.exclude(writer="").exclude(runs=0).filter(reworded="")), lines_in(document)
    doubted = [each for each in written if each.warning not in ("", NO_SECOND_READING)]
    failures = [(each.text in lines, _failure(SECTIONS[each.kind], each.text, each.warning)) for each in doubted]
    return {
        "unread": sum(each.warning == NO_SECOND_READING for each in written if each.text in lines),
        "held": sum(not each.warning for each in written if each.text in lines),
        "failed": [failure for is_in, failure in failures if is_in],
        "dropped": [failure for is_in, failure in failures if not is_in],
    }


def _failure(path: str, text: str, problem: str) -> dict[str, str]:
    key, _, number = path.partition(".")
    place = PART_LABELS[key] + (f", number {int(number) + 1}" if number else "")
    return {"place": place, "text": text, "problem": problem}


def _verdict(procedure: Procedure) -> dict[str, Any] | None:
    proposal = procedure.proposals.exclude(verdict="").first()
    if proposal is None:
        return None
    (part,) = proposal.parts
    reason = part["wording"].partition("\n")[2]
    return {"kind": proposal.verdict, "reason": reason, "of": proposal.repeats_id, "writer": part["writer"]}

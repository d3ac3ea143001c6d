"""Removes text from all that the worker has learned and written, so that it cannot return in a draft or suggestion.

Callers hold the team's lock, except when they call `evidence_holding`.
"""

import json
from collections.abc import Callable, Collection, Iterable
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from orgchart.batches import batches
from procedures_app import jobs
from procedures_app.core.documents.document import slugify_name
from procedures_app.core.documents.scrubbing import Scrubber, without_words
from procedures_app.core.learning.forgetting import ERASED, words_in
from procedures_app.core.learning.keys import without_kind
from procedures_app.library import change, learned
from procedures_app.library.learned_requests import forget_requests_holding
from procedures_app.models import (
    AgentTools,
    Approval,
    ApprovalComment,
    Evidence,
    EvidenceTotals,
    Lesson,
    Procedure,
    Rehearsal,
    Run,
    RunCluster,
    RunScore,
    Suggestion,
    VersionTotals,
    WriterProposal,
)

_LEARNED_FIELDS = ("facts", "example", "signature", "sequence")


def evidence_holding(team_id: int, scrubber: Scrubber) -> list[int]:
    """Return the ids of the evidence that contains the text.

    This reads every row, so call it before locking the team.
    """
    rows = Evidence.objects.filter(team_id=team_id).values_list("pk", *_LEARNED_FIELDS)
    return [
        pk
        for pk, facts, example, signature, sequence in rows.iterator()
        if scrubber.finds_in_any_case([*facts, example, *signature[:2], *(step for step, _ in sequence)])
    ]


def unlearn(team_id: int, scrubber: Scrubber, evidence_ids: list[int]) -> None:
    holds = scrubber.finds_in_any_case

    def clean(value: Any) -> Any:
        """Return the value without the keys and items that contain the text."""
        if isinstance(value, dict):
            return {key: clean(item) for key, item in value.items() if not holds(key)}
        return [item for item in value if not holds(item)] if isinstance(value, list) else value

    change.note_evidence_change(team_id)
    forget_requests_holding(team_id, scrubber)
    for row in Evidence.objects.in_bulk(evidence_ids).values():
        row.facts, row.sequence, row.example = (
            clean(row.facts),
            clean(row.sequence),
            "" if holds(row.example) else row.example,
        )
        row.signature = [*map(clean, row.signature[:2]), *row.signature[2:]]
        row.save(update_fields=_LEARNED_FIELDS)
    for totals in EvidenceTotals.objects.filter(procedure__team_id=team_id):
        if holds([*totals.successes, *totals.failures, totals.claims, totals.examples]):
            totals.successes, totals.failures, totals.examples = map(
                clean, (totals.successes, totals.failures, totals.examples)
            )
            totals.claims = {text: claim for text, claim in totals.claims.items() if not holds([text, claim])}
            totals.edition += 1
            totals.save()
            jobs.enqueue(team_id, "draft", totals.pk)
    of_the_team = {"procedure__team_id": team_id}
    tables: list[tuple[Any, str]] = [
        (VersionTotals.objects.filter(**of_the_team), "counts"),
        (RunScore.objects.filter(run__team_id=team_id), "facts"),
        *((AgentTools.objects.filter(team_id=team_id), field) for field in ("recent", "ever")),
    ]
    for rows, field in tables:
        for pk, value in [each for each in rows.values_list("pk", field).iterator() if holds(each[1])]:
            rows.filter(pk=pk).update(**{field: clean(value)})
    runs = Run.objects.filter(team_id=team_id)
    for pk, *names in [each for each in runs.values_list("pk", "steps", "invoked").iterator() if holds(each[1:])]:
        steps, invoked = ([ERASED if holds(name) else name for name in each] for each in names)
        runs.filter(pk=pk).update(steps=steps, invoked=invoked)
    for cluster in RunCluster.objects.filter(**of_the_team, routine__isnull=False):
        if cluster.routine and holds(cluster.routine):
            cluster.routine = [ERASED if holds(cluster.routine[0]) else cluster.routine[0], clean(cluster.routine[1])]
            cluster.save(update_fields=["routine"])
    for proposal in WriterProposal.objects.filter(**of_the_team):
        if holds([proposal.draft, proposal.parts]):
            proposal.delete()
            jobs.enqueue(team_id, "draft", proposal.procedure_id)
    Rehearsal.objects.filter(**of_the_team).delete()  # A model's calls may repeat any part of the text.
    for suggestion in Suggestion.objects.filter(**of_the_team):
        if holds([suggestion.message, suggestion.evidence, suggestion.change]):
            suggestion.delete()
    for lesson in Lesson.objects.filter(guide__team_id=team_id):
        if holds([lesson.text, lesson.reworded, lesson.warning, lesson.reason, lesson.left_out]):
            lesson.reworded = "" if holds(lesson.reworded) else lesson.reworded
            lesson.forget_text()
            lesson.save()
            jobs.enqueue(team_id, "guide_changed", lesson.guide_id)
    for comment in ApprovalComment.objects.filter(approval__procedure__team_id=team_id):
        if holds(comment.text):
            comment.text = ERASED
            comment.save()
    for approval in Approval.objects.filter(**of_the_team).exclude(note=""):
        if holds(approval.note):
            approval.note = ERASED
            approval.save()
    # The worker puts what it quotes in lower case, and joins it with hyphens in a name.
    pieces = {form for piece in scrubber.pieces for form in (piece.lower(), slugify_name(piece)) if form}
    take_out_of_drafts(Procedure.objects.filter(team_id=team_id), pieces)
    drop_the_workers_history(team_id)


def drop_quotes(procedure_id: int, words: Collection[str]) -> None:
    """Delete a procedure's claims and suggestions that contain any of the words.

    Suggestions come back if the remaining runs support them.
    """

    def holds(value: Any) -> bool:
        return not words_in([json.dumps(value, ensure_ascii=False).replace("\\t", " ")]).isdisjoint(words)

    for claims in EvidenceTotals.objects.filter(pk=procedure_id).values_list("claims", flat=True):
        kept = {text: claim for text, claim in claims.items() if not holds([text, without_kind(claim[0])])}
        EvidenceTotals.objects.filter(pk=procedure_id).update(claims=kept)
    for suggestion in Suggestion.objects.filter(procedure=procedure_id, dismissed=False, proposal=None):
        if holds([suggestion.message, suggestion.change]):
            suggestion.delete()


def take_out_of_drafts(procedures: Iterable[Procedure], words: Collection[str]) -> None:
    """Remove words from drafts that only the worker has written. People decide about text they edited or published."""
    for procedure in procedures if words else ():
        if procedure.source == Procedure.Source.EXTRACTED and procedure.curated_revision == 0:
            document = without_words(procedure.draft, words)
            if document != procedure.draft and change.set_draft_text(
                procedure, change.under_a_free_name(document, procedure)
            ):
                learned.save_rewritten_drafts(procedure.team_id, [procedure])


def drop_the_workers_history(team_id: int) -> None:
    """Blank the text of the worker's earlier drafts, since any of them may quote any run. Authors and dates stay."""
    is_current = Exists(Procedure.objects.filter(pk=OuterRef("id"), draft_sha256=OuterRef("draft_sha256")))
    rows = Procedure.history.filter(team_id=team_id, source=Procedure.Source.EXTRACTED, curated_revision=0)
    rows.filter(~is_current).exclude(name="").update(draft_text="", name="")


def drop_earlier_drafts(rows: QuerySet[Any], holds: Callable[[str], bool]) -> None:
    """Blank the earlier drafts in these history rows for which `holds` is true, whoever wrote them. Versions stay."""
    is_current = Exists(Procedure.objects.filter(pk=OuterRef("id"), draft_sha256=OuterRef("draft_sha256")))
    earlier = rows.filter(~is_current).exclude(draft_text="").values_list("pk", "draft_text")
    for batch in batches([pk for pk, text in earlier.iterator(100) if holds(text)]):
        rows.filter(pk__in=batch).update(draft_text="", name="")

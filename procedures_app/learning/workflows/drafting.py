"""Keeps learned drafts up to date with their evidence. Their text is generated outside the team's lock."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from django.db import transaction
from django.db.models import QuerySet, Window
from django.db.models.functions import RowNumber

from orgchart.batches import batches
from procedures_app import jobs, language_model
from procedures_app.core.documents.document import Document
from procedures_app.core.learning.tally import Tally
from procedures_app.core.learning.write.draft import Draft, with_request, write_draft
from procedures_app.core.writer_briefs.parts import emptied, with_keys
from procedures_app.events.announcing import announce_ready_drafts
from procedures_app.language_model import allowance
from procedures_app.learning.workflows.cohorts import Cohort
from procedures_app.library import learned
from procedures_app.library.change import lock_team
from procedures_app.models import Evidence, EvidenceTotals, Procedure, WriterProposal
from procedures_app.models.learning.evidence import SESSION

_BATCH_SIZE = 50
_LATEST_RUNS = 30  # The path that a draft shows is chosen among these.
_DRAFT_SUMMARY_FIELDS = ["claims", "usefulness", "adds_nothing", "is_stale"]


def mined_draft(totals: EvidenceTotals) -> Draft | None:
    """Return the draft that the evidence gives now, whoever wrote the procedure's current text."""
    return _write(totals, _latest_facts([totals.pk])[totals.pk])


def mined_document(procedure: Procedure) -> Document | None:
    totals = EvidenceTotals.objects.filter(pk=procedure.pk).first()
    draft = mined_draft(totals) if totals else None
    return draft.document if draft else None


def drop_proposals(proposals: QuerySet[WriterProposal]) -> None:
    """Delete proposals, and return unedited drafts to their mined text. The caller holds the team's lock."""
    for proposal in (
        proposals.filter(is_applied=True, procedure__curated_revision=0).select_related("procedure").distinct()
    ):
        procedure, team_id = proposal.procedure, proposal.procedure.team_id
        document = mined_document(procedure) or emptied(procedure.draft, proposal.draft, f"procedure-{procedure.pk}")
        learned.save_rewritten_drafts(team_id, learned.set_learned_drafts(team_id, [(procedure, document)]), "unwrite")
    WriterProposal.objects.filter(pk__in=list(proposals.values_list("pk", flat=True))).delete()


def first_drafts(
    cohort: Cohort, totals: Mapping[int, EvidenceTotals], rows: Iterable[Evidence]
) -> dict[int, Procedure]:
    """Return an unsaved procedure for each entry of `totals` that is new, which means that its key is below 0.

    `rows` holds the evidence of those entries, with their keys as `procedure_id`.
    """
    team_id, agent_id, project_id = cohort
    new = {key: each for key, each in totals.items() if key < 0}
    supporting = sorted((row for row in rows if row.supports), key=lambda row: (-row.run_id, row.first_call))
    latest = _one_for_each_session((row.procedure_id, row.session, row.facts, row.example) for row in supporting)
    drafts = {}
    for key, each in new.items():
        draft = _write(each, latest[key])
        assert draft is not None  # Evidence with no step to show does not count.
        _set_draft_summary(each, draft)
        each.is_stale = language_model.is_configured()
        place = {"team_id": team_id, "agent_id": agent_id, "project_id": project_id}
        drafts[key] = Procedure(**place, source=Procedure.Source.EXTRACTED), draft.document
    learned.set_learned_drafts(team_id, list(drafts.values()))
    return {key: procedure for key, (procedure, _) in drafts.items()}


def refresh_draft(procedure_id: int) -> None:
    refresh_drafts([procedure_id], even_if_current=True)


def refresh_drafts(procedure_ids: Iterable[int], *, even_if_current: bool = False) -> None:
    """Rewrite the learned drafts whose evidence has changed. The procedures must all belong to one team."""
    wanted = EvidenceTotals.objects.select_related("procedure").filter(
        procedure__source=Procedure.Source.EXTRACTED,
        procedure__state__in=[Procedure.State.DRAFT, Procedure.State.DISMISSED],
        **({} if even_if_current else {"is_stale": True}),
    )
    for batch in batches(sorted(procedure_ids), _BATCH_SIZE):
        while (chosen := list(wanted.filter(pk__in=batch).order_by("-runs", "pk"))) and not _rewrite(chosen):
            pass  # A name that was free has just been taken.


def _rewrite(chosen: list[EvidenceTotals]) -> bool:
    """Rewrite and save these drafts. Return False, saving nothing, if a name that was chosen has been taken.

    A draft whose counts changed meanwhile is not saved: it will be written again from the new counts.
    """
    team_id, pks = chosen[0].procedure.team_id, [each.pk for each in chosen]
    latest = _latest_facts(pks)
    proposed = dict(WriterProposal.objects.filter(procedure__in=pks, is_applied=True).values_list("procedure", "draft"))
    sends_runs = allowance.may_send_runs(team_id)
    seen = {(each.pk, each.edition, each.procedure.changed_at) for each in chosen}
    documents = []
    for each in chosen:
        draft = _write(each, latest[each.pk])
        each.usefulness, each.is_stale = draft.usefulness if draft else 0, False
        if draft and learned.is_unedited_draft(each.procedure):
            document = draft.document
            _set_draft_summary(each, draft)
            documents.append(
                (each.procedure, with_keys(document, proposed[each.pk]) if each.pk in proposed else document)
            )
        each.adds_nothing = bool(draft and draft.adds_nothing) and each.pk not in proposed
    rewritten = learned.set_learned_drafts(team_id, documents)
    with transaction.atomic():
        lock_team(team_id)
        now = EvidenceTotals.objects.filter(pk__in=pks).values_list("pk", "edition", "procedure__changed_at")
        unchanged = {pk for pk, *_ in seen.intersection(now)}
        rewritten = [procedure for procedure in rewritten if procedure.pk in unchanged]
        if not learned.names_are_free(team_id, rewritten):
            return False
        learned.save_rewritten_drafts(team_id, rewritten)
        # Only these fields are sent to the database, because the counts are large.
        notes = [
            EvidenceTotals(pk=e.pk, **{name: getattr(e, name) for name in _DRAFT_SUMMARY_FIELDS})
            for e in chosen
            if e.pk in unchanged
        ]
        EvidenceTotals.objects.bulk_create(
            notes,
            update_conflicts=True,
            unique_fields=["procedure"],
            update_fields=_DRAFT_SUMMARY_FIELDS,
        )
        announce_ready_drafts(each.pk for each in notes if each.usefulness)
        if moved := {pk for pk, *_ in now} - unchanged:
            jobs.enqueue_many(team_id, "draft", moved)
        if sends_runs:
            jobs.enqueue_once(team_id, "write", team_id)
    return True


def _write(totals: EvidenceTotals, latest: list[dict[str, int]]) -> Draft | None:
    return write_draft(latest, Tally(totals.successes), Tally(totals.failures), totals.examples)


def _set_draft_summary(totals: EvidenceTotals, draft: Draft) -> None:
    claims = [*(claim for _, claim in draft.details), *draft.pitfalls, *draft.verification]
    totals.claims = {claim.text: [claim.fact, claim.among] for claim in claims}
    totals.usefulness, totals.adds_nothing = draft.usefulness, draft.adds_nothing


def _latest_facts(procedure_ids: Sequence[int]) -> dict[int | None, list[dict[str, int]]]:
    """Return the facts of each procedure's latest successful runs. Runs whose contents are still held come first."""
    rank = Window(RowNumber(), partition_by="procedure", order_by=["is_expired", "-run_id", "first_call"])
    supporting = Evidence.objects.filter(procedure__in=procedure_ids, succeeded=True, counts=True)
    chosen = supporting.annotate(rank=rank).filter(rank__lte=2 * _LATEST_RUNS).values("pk")
    rows = Evidence.objects.filter(pk__in=chosen).order_by("is_expired", "-run_id", "first_call")
    return _one_for_each_session(rows.values_list("procedure", SESSION, "facts", "example").iterator(200))


def _one_for_each_session(
    rows: Iterable[tuple[int | None, int, dict[str, int], str]],
) -> dict[int | None, list[dict[str, int]]]:
    """Sort runs' facts by procedure, and add each one's request to them.

    A session that repeats itself agrees with nobody.
    """
    found: dict[int | None, dict[int, dict[str, int]]] = defaultdict(dict)
    for procedure_id, session, facts, example in rows:
        if len(found[procedure_id]) < _LATEST_RUNS:
            found[procedure_id].setdefault(session, with_request(facts, example))
    return defaultdict(list, {pk: list(sessions.values()) for pk, sessions in found.items()})

"""Erases runs, together with all the wording that was learned from them."""

from dataclasses import dataclass

from django.db import transaction

from orgchart import audit
from orgchart.actor import Actor
from orgchart.batches import batches
from orgchart.emails import clean_email
from orgchart.errors import Conflict, Invalid
from orgchart.text import check_text
from procedures_app import uses, visibility
from procedures_app.core.documents.scrubbing import Scrubber
from procedures_app.core.transcripts.fingerprint import digest
from procedures_app.disk import overwrite_old_pages
from procedures_app.erasing.contents import erase_run
from procedures_app.erasing.forget import forget_runs
from procedures_app.erasing.project_names import erase_names_holding, is_named_for
from procedures_app.erasing.trail import trail_of
from procedures_app.library.change import lock_team
from procedures_app.library.unlearn import drop_earlier_drafts, evidence_holding, unlearn
from procedures_app.models import Evidence, Procedure, Run, RunContent, Trace, TraceSpan
from procedures_app.runs.erased_people import replace_address
from procedures_app.write_pauses import with_pauses

_SHORTEST_TEXT = 3  # Bytes.
_BATCH_SIZE = 50


@dataclass(frozen=True)
class Erasure:
    run_pks: list[int]
    drafts: int  # The number of unedited drafts, which are rewritten from the remaining runs.
    to_decide: list[Procedure]  # Edited or published procedures, which are left for a person to decide on.

    @property
    def preview(self) -> str:
        """Stands for exactly these runs."""
        return digest(sorted(self.run_pks))[:12]


def erase_runs(
    actor: Actor,
    *,
    person: str | None = None,
    containing: str | None = None,
    dry_run: bool = False,
    previewed: str | None = None,
) -> Erasure:
    """Erase one person's runs, or the runs that contain a text in any letter case. If interrupted, call it again.

    With `previewed`, a dry run's `preview`, nothing is erased unless the runs are still the ones that it showed.
    """
    actor.require_role("owner")
    runs = visibility.curated_runs(actor)
    if (person is None) == (containing is None):
        raise Invalid("Give either a person or a text.")
    scrubber = None if containing is None else _scrubber_for(containing)
    email = None if person is None else clean_email(person, "person")
    run_pks = _holding(actor, scrubber) if scrubber else list(runs.filter(person=email).values_list("pk", flat=True))
    erasure = _planned(actor, run_pks, scrubber)
    if dry_run:
        return erasure
    if previewed not in (None, erasure.preview):
        problem = f"The runs have changed since the preview: {len(run_pks):,} match now. Nothing was erased."
        raise Conflict(f"{problem} Preview again.", code="stale_preview")
    uses.flush()  # Those that a killed web process left would bring the address back.
    _erase(actor, run_pks)
    evidence = evidence_holding(actor.team_id, scrubber) if scrubber else []
    spans = TraceSpan.objects.filter(trace__team_id=actor.team_id).values_list("trace", "text")
    waiting = {pk for pk, text in spans.iterator() if scrubber.finds_in_any_case(text)} if scrubber else set()
    with transaction.atomic():
        lock_team(actor.team_id)
        traces = Trace.objects.filter(team_id=actor.team_id)  # Those that have not become runs yet.
        (traces.filter(pk__in=waiting) if scrubber else traces.filter(person=email)).delete()
        if email:
            replace_address(actor.team_id, email)
        if scrubber:
            unlearn(actor.team_id, scrubber, evidence)
            erase_names_holding(actor.team_id, scrubber)
            drop_earlier_drafts(Procedure.history.filter(team_id=actor.team_id), scrubber.finds_in_any_case)
        audit.record(actor, "runs.erase", "runs with a text" if scrubber else "a person's runs", runs=len(run_pks))
    overwrite_old_pages()
    return erasure


def erase_one_run(actor: Actor, run_id: str) -> Erasure:
    actor.require_role("owner")
    erasure = _planned(actor, [visibility.reachable_run(actor, run_id).pk], None)
    _erase(actor, erasure.run_pks)
    overwrite_old_pages()
    return erasure


def _scrubber_for(text: str) -> Scrubber:
    if len((text := check_text("containing", text).strip()).encode()) < _SHORTEST_TEXT:
        raise Invalid.at("containing", f"Give {_SHORTEST_TEXT} or more characters.")
    return Scrubber([text])


def _holding(actor: Actor, scrubber: Scrubber) -> list[int]:
    """Return the keys of the runs that contain the text. For an expired run, only its evidence can be searched."""
    contents = RunContent.objects.filter(run__team_id=actor.team_id).select_related("run")
    found = {each.pk for each in contents.iterator(20) if scrubber.finds_in_run(each.text)}
    for batch in batches(evidence_holding(actor.team_id, scrubber)):
        found.update(Evidence.objects.filter(pk__in=batch, run__content=None).values_list("run", flat=True))
    return sorted(found)


def _planned(actor: Actor, run_pks: list[int], scrubber: Scrubber | None) -> Erasure:
    trail = trail_of(actor, run_pks)
    to_decide = {each.procedure.pk: each.procedure for each in trail if each.needs_a_person}
    edited = visibility.curated_procedures(actor).exclude(curated_revision=0)
    edited = edited.exclude(pk__in=[each.procedure.pk for each in trail if each.goes_with_the_runs])
    for procedure in edited.iterator() if scrubber else ():
        texts = [procedure.draft_text, *procedure.versions.values_list("text", flat=True)]
        if scrubber and (scrubber.finds_in_any_case(texts) or is_named_for(str(procedure.project or ""), scrubber)):
            to_decide[procedure.pk] = procedure
    return Erasure(run_pks, sum(not each.needs_a_person for each in trail), list(to_decide.values()))


def _erase(actor: Actor, run_pks: list[int]) -> None:
    for batch in with_pauses(batches(run_pks, _BATCH_SIZE)):
        with transaction.atomic():
            lock_team(actor.team_id)
            for run_id in Run.objects.filter(pk__in=batch).order_by("pk").values_list("run_id", flat=True):
                erase_run(actor, run_id)
            forget_runs(batch)

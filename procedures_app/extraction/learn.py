"""Learn from one run. Safe to repeat, and to call again when the run is continued or relabelled."""

from django.db import transaction

from procedures_app.core.mining.draft import with_example, write_draft
from procedures_app.core.mining.grouping import Sketch
from procedures_app.core.mining.observation import Observation, observe
from procedures_app.core.mining.tally import Tally
from procedures_app.extraction.counting import count, withdraw
from procedures_app.extraction.drafting import refresh_draft
from procedures_app.extraction.forget import drop_wording
from procedures_app.extraction.placing import place
from procedures_app.lifecycle.change import lock_team
from procedures_app.lifecycle.learned import create_learned_draft, is_the_workers
from procedures_app.models import Evidence, Lesson, Pattern, Procedure, Run, TeamSettings

_UNSUCCESSFUL = "The run did not succeed. It still informs pitfalls and statistics."


def learn_from_run(run_pk: int) -> None:
    touched = None
    while touched is None:
        touched = _learn(run_pk)
    for procedure_id in touched:
        refresh_draft(procedure_id)


def _learn(run_pk: int) -> set[int] | None:
    """The procedures whose drafts may change, or None if the run changed meanwhile and must be read again."""
    run = Run.objects.select_related("content").filter(pk=run_pk).first()
    if run is None or run.success is None:
        return set()
    settings, transcript = TeamSettings.of(run.team_id), run.transcript()
    observation = observe(transcript) if transcript else _remembered(run)
    reason = _reason_to_skip(run, settings, observation)
    target = place(run, observation) if observation else None

    with transaction.atomic():
        lock_team(run.team_id)
        now = Run.objects.select_for_update(of=["self"]).values_list("success", "fingerprint", "content").get(pk=run_pk)
        if now != (run.success, run.fingerprint, run_pk if transcript else None):
            return None
        before = Evidence.objects.filter(pk=run_pk).first()
        former = before.procedure_id if before else None
        if observation and settings.extraction_enabled:
            target = _record(run, observation, before, target, reason)
        elif before:
            withdraw(run, before)
            before.delete()
        if former and not Evidence.objects.filter(pk=run_pk, procedure=former).exists():
            drop_wording(run_pk, former)
        Run.objects.filter(pk=run_pk).update(
            status=Run.Status.SKIPPED if reason else Run.Status.LEARNED,
            reason=reason,
            evidence_for=None if reason else target,
            job_of=target,
        )
    if former or not target or not observation:
        return {pk for pk in (former, target) if pk}
    return {target} if _may_change_the_draft(observation, target) else set()


def _may_change_the_draft(observation: Observation, procedure_id: int) -> bool:
    """One more ordinary run among many moves little, so a draft is then written again as evidence grows by a tenth."""
    changes = Lesson.objects.values_list("edition", flat=True).filter(pk=procedure_id).first() or 0
    return changes % max(changes // 10, 1) == 0 or any(key.startswith("error") for key in observation.facts)


def _record(run: Run, seen: Observation, before: Evidence | None, target: int | None, reason: str) -> int | None:
    """Replace what the run counted for with what it counts for now, and give the procedure whose job it is."""
    evidence = Evidence(
        run=run, succeeded=bool(run.success), sketch=seen.sketch.to_json(), facts=seen.facts, example=seen.example
    )
    counts = reason in ("", _UNSUCCESSFUL)
    former = before.procedure_id if before else None
    if before and former:
        same = before.sketch == evidence.sketch and (before.succeeded or not run.success)
        if same and counts and (before.succeeded, before.facts) == (run.success, seen.facts):
            return former
        withdraw(run, before)
        target = former if same else target
    # Since the run was placed, a curator may have merged or removed its procedure, or another worker drafted it.
    if _needs_placing(target) and (target or not reason):
        target = place(run, seen)
    if target is None and not reason:
        target = _left_empty(former) or _new_draft(run, seen)
    if before:
        before.delete()
    if target and counts:
        count(run, evidence, target)
    else:
        evidence.save(force_insert=True)
    return target


def _needs_placing(target: int | None) -> bool:
    if target and Pattern.objects.filter(procedure=target).exists():
        return False
    return not target or not Procedure.objects.filter(pk=target).exclude(state=Procedure.State.DISMISSED).exists()


def _remembered(run: Run) -> Observation | None:
    """A run can be relabelled after its contents are gone."""
    evidence = Evidence.objects.filter(pk=run.pk).first()
    if evidence is None:
        return None
    return Observation(Sketch.from_json(evidence.sketch), evidence.facts, evidence.example, frozenset())


def _reason_to_skip(run: Run, settings: TeamSettings, observation: Observation | None) -> str:
    if not settings.extraction_enabled:
        return "Learning from runs is turned off for this team."
    if observation is None:
        return "The run's contents were erased before it could be learned from."
    if not run.success:
        return _UNSUCCESSFUL
    if run.confidence is not None and run.confidence < settings.min_confidence:
        return f"Its confidence, {run.confidence:g}, is below the team's least, {settings.min_confidence:g}."
    if len(run.steps) < settings.min_tool_calls:
        made = f"{len(run.steps)} tool call{'' if len(run.steps) == 1 else 's'}"
        return f"It made {made}, scratch tools aside; the team's least is {settings.min_tool_calls}."
    if len(set(run.steps)) < 2:
        return "It used only one tool, and a procedure takes two or more different tools."
    if not Tally(dict.fromkeys(observation.facts, 1)).of("step"):
        return "Every one of its tool calls ended in an error."
    return ""


def _left_empty(procedure_id: int | None) -> int | None:
    """A draft that rested on the first part of this run alone goes on with the whole run."""
    lesson = Lesson.objects.select_related("procedure").filter(pk=procedure_id or 0).first()
    if lesson is None or lesson.successes or not is_the_workers(lesson.procedure):
        return None
    Pattern.objects.filter(procedure=lesson.pk).delete()
    return lesson.pk


def _new_draft(run: Run, observation: Observation) -> int:
    draft = write_draft(Tally(dict.fromkeys(observation.facts, 1)), Tally({}), with_example([], observation.example))
    assert draft is not None  # A run with no step to show has been skipped.
    return create_learned_draft(run.team_id, run.agent_id, draft.document).pk

"""Which procedures are worth writing up, and what a writer is shown of one."""

from collections.abc import Collection
from typing import Any, cast

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce

from orgchart.actor import Actor
from orgchart.errors import Invalid, NotFound
from procedures_app import visibility
from procedures_app.core.privacy.redaction import redact_json
from procedures_app.core.text.words import terms
from procedures_app.core.writer_briefs.cited import WorkflowRun
from procedures_app.core.writer_briefs.cutting import cut, size_of
from procedures_app.core.writer_briefs.excerpts import shown_runs
from procedures_app.core.writer_briefs.instructions import instructions_for
from procedures_app.core.writer_briefs.workflow_excerpts import chosen_runs, step_counts, workflow_excerpts
from procedures_app.learning.guides.places import Place
from procedures_app.learning.writing import guide_briefs
from procedures_app.learning.writing.declined import declined_edits
from procedures_app.library import learned
from procedures_app.models import Evidence, Lesson, Procedure, Run, RunsWrittenUp

MOST_LISTED = 200
# In characters. The statement that did a workflow's work comes on top, so that it need not be cut.
_ROOM_FOR_RUNS: dict[str, int] = {Procedure.Kind.WORKFLOW: 13_000, Procedure.Kind.GUIDE: 38_000}
_USUAL_EXCERPTS: dict[str, int] = {Procedure.Kind.WORKFLOW: 3_000, Procedure.Kind.GUIDE: 1_000}  # Of one run.
_LEAST_FOR_RUNS, _USUAL_REST = 1_200, 5_500
_RECENT, _SUCCESSES_READ, _FAILURES_READ = 300, 40, 2
_MOST_NOTED, _MOST_CITED = 15, 60
_MOST_OTHERS, _OTHERS_COMPARED = 3, 200
_SHOWN_KEYS: dict[str, set[str]] = {
    Procedure.Kind.WORKFLOW: {"name", "description", "trigger", "overview", "inputs", "outputs"}
    | {"steps", "rules", "pitfalls", "verification"},
    Procedure.Kind.GUIDE: {"name", "rules", "pitfalls"},
}


def pending_briefs(actor: Actor, since: str = "runs_when_written") -> QuerySet[Any]:
    """Return the procedures never written up, or whose runs have grown by half since.

    Guides come first, then the best supported. Those whose last proposal was refused come last.
    """
    then = Coalesce(f"brief__{since}", 0)
    procedures = visibility.with_evidence_runs(visibility.proposable_procedures(actor)).alias(then=then)
    has_moved = Q(evidence_runs__gte=F("then") + 2) & Q(evidence_runs__gte=F("then") * 3 / 2)
    is_learned_draft = Q(source=Procedure.Source.EXTRACTED, state=Procedure.State.DRAFT)
    is_ready = Q(usefulness__gt=0) | ~is_learned_draft
    is_held = Exists(Evidence.objects.filter(procedure=OuterRef("pk"), succeeded=True, counts=True, is_expired=False))
    has_lessons = Exists(Lesson.objects.filter(guide=OuterRef("pk")).exclude(citations=[]))
    is_pending = (has_moved & is_ready & Q(is_held)) | ((has_moved | Q(then=0)) & Q(has_lessons))
    was_refused = Exists(RunsWrittenUp.objects.filter(pk=OuterRef("pk")).exclude(problem=""))
    return cast(
        "QuerySet[Any]",
        procedures.filter(is_pending | Q(brief__awaits_reading=True)).order_by(
            was_refused, "kind", "-evidence_runs", "pk"
        ),
    )


def listed_briefs(actor: Actor, limit: int) -> dict[str, Any]:
    pending = pending_briefs(actor)
    entries = [
        {"id": each.pk, "name": each.name, "revision": each.revision, "runs": each.evidence_runs, "kind": each.kind}
        | {"project": each.project and each.project.name, "tokens": _tokens(each)}
        for each in pending.select_related("project")[:limit]
    ]
    return {"results": entries, "count": pending.count()}


def brief_for(actor: Actor, procedure_id: int) -> dict[str, Any]:
    procedure = visibility.proposable_procedure(actor, procedure_id)
    is_guide = procedure.kind == Procedure.Kind.GUIDE
    brief, _ = redact_json(  # A person's text may hold a secret.
        {
            "draft": procedure.draft.model_dump(include=_SHOWN_KEYS[procedure.kind]),
            "declined": guide_briefs.declined_lines(procedure) if is_guide else declined_edits(procedure),
            "others": [] if is_guide else _others(actor, procedure),
        }
    )
    is_edited = not learned.is_unedited_draft(procedure)
    brief["instructions"] = instructions_for(procedure.kind, is_edited=is_edited)
    brief["is_outline"] = not (is_edited or procedure.proposals.filter(is_applied=True).exists())
    brief = {"id": procedure.pk, "revision": procedure.revision, "kind": procedure.kind} | brief
    read = {} if is_guide else _latest_runs(procedure)
    brief |= {} if is_guide else {"step_counts": step_counts([*read.values()])}
    used = size_of(brief | {"runs": []})
    room = max(min(_ROOM_FOR_RUNS[procedure.kind], settings.PROCLIB_BRIEF_SIZE - used), _LEAST_FOR_RUNS)
    shown: dict[str, Any]
    if is_guide:
        runs, shown = guide_briefs.shown_of(procedure, room)
    else:
        runs, spare = _chosen(read), max(settings.PROCLIB_BRIEF_SIZE - used - room, 0)
        shown = {"runs": shown_runs(workflow_excerpts([*runs.values()]), room, spare) if runs else []}
    if not shown["runs"]:
        raise NotFound(
            f"{procedure.name} has no runs whose contents are still held, so there is nothing to write from."
        )
    _note_shown(procedure, list(runs))
    return cast(dict[str, Any], brief | shown)


def cited_runs(procedure: Procedure, cited: Collection[str]) -> dict[int, WorkflowRun]:
    """Return the cited runs by primary key, and a workflow's shown ones: a proposal holds personal data of neither."""
    if len(cited) > _MOST_CITED:
        raise Invalid.at("citations", f"Cite at most {_MOST_CITED} runs.")
    if procedure.kind == Procedure.Kind.GUIDE:
        return guide_briefs.runs_of(procedure, _keys_of(procedure, cited))
    return runs_behind(procedure, cited)


def runs_behind(procedure: Procedure, cited: Collection[str]) -> dict[int, WorkflowRun]:
    """Return the cited runs and those that the brief drew on, by primary key. A guide's come newest first."""
    wanted = _keys_of(procedure, cited)
    shown = RunsWrittenUp.objects.filter(pk=procedure.pk).values_list("shown_runs", flat=True).first() or []
    if procedure.kind == Procedure.Kind.GUIDE:
        return guide_briefs.runs_of(procedure, wanted.union(shown))
    episodes = _held_episodes(procedure).filter(run__in=wanted.union(shown or _chosen(_latest_runs(procedure))))
    return _runs_of(list(episodes))


def _keys_of(procedure: Procedure, run_ids: Collection[str]) -> set[int]:
    return set(Run.objects.filter(team_id=procedure.team_id, run_id__in=run_ids).values_list("pk", flat=True))


def _tokens(procedure: Any) -> int:
    runs = Place.of(procedure).runs().count() if procedure.kind == Procedure.Kind.GUIDE else procedure.evidence_runs
    excerpts = min(_ROOM_FOR_RUNS[procedure.kind], runs * _USUAL_EXCERPTS[procedure.kind])
    return int(min(excerpts + _USUAL_REST, settings.PROCLIB_BRIEF_SIZE)) // 4


def _others(actor: Actor, procedure: Procedure) -> list[dict[str, str]]:
    """Return the workflows of the same agent and project whose words are most like this one's."""

    def words(each: Procedure) -> frozenset[int]:
        return terms(f"{each.name} {each.draft.trigger} {each.draft.description}")

    peers = visibility.proposable_procedures(actor).filter(
        kind=procedure.kind, agent=procedure.agent_id, project=procedure.project_id
    )
    own = words(procedure)
    others = visibility.with_evidence_runs(peers.exclude(pk=procedure.pk)).order_by("-evidence_runs", "pk")
    nearest = sorted(others[:_OTHERS_COMPARED], key=lambda each: -len(own & words(each)))
    return [{"name": each.name, "trigger": cut(each.draft.trigger, 160)} for each in nearest[:_MOST_OTHERS]]


def _note_shown(procedure: Procedure, run_pks: list[int]) -> None:
    """Record which runs a brief showed, so that erasing any of them also removes the proposal.

    The brief may show other runs by the time that the proposal arrives.
    """
    with transaction.atomic():
        status, _ = RunsWrittenUp.objects.select_for_update().get_or_create(procedure=procedure)
        status.shown_runs = list(dict.fromkeys([*run_pks, *status.shown_runs]))[: max(_MOST_NOTED, 3 * len(run_pks))]
        status.save(update_fields=["shown_runs"])


def _held_episodes(procedure: Procedure) -> QuerySet[Evidence]:
    rows = Evidence.objects.filter(procedure=procedure, run__content__isnull=False, run__is_erased=False)
    return rows.filter(Q(counts=True) | Q(succeeded=False)).only(
        "run", "original", "kind", "first_call", "last_call", "succeeded"
    )


def _latest_runs(procedure: Procedure) -> dict[int, WorkflowRun]:
    by_session: dict[int, Evidence] = {}
    for row in _held_episodes(procedure).order_by("-run__started_at", "-run_id", "first_call")[:_RECENT]:
        by_session.setdefault(row.session, row)
    successes = [row for row in by_session.values() if row.succeeded][:_SUCCESSES_READ]
    return _runs_of(successes + [row for row in by_session.values() if not row.succeeded][:_FAILURES_READ])


def _chosen(runs: dict[int, WorkflowRun]) -> dict[int, WorkflowRun]:
    keys = {run: pk for pk, run in runs.items()}
    return {keys[run]: run for run in chosen_runs(list(keys))}


def _runs_of(rows: list[Evidence]) -> dict[int, WorkflowRun]:
    stored, found = Run.objects.select_related("content").in_bulk({row.run_id for row in rows}), {}
    for pk in dict.fromkeys(row.run_id for row in rows):
        if pk in stored and (transcript := stored[pk].transcript()):
            own, every = [row for row in rows if row.run_id == pk], range(len(transcript.tool_calls))
            spans = (
                every if row.kind == Evidence.Kind.RUN else every[row.first_call : row.last_call + 1] for row in own
            )
            calls = {call for span in spans for call in span}
            found[pk] = WorkflowRun(stored[pk].run_id, transcript, calls, succeeded=any(row.succeeded for row in own))
    return found

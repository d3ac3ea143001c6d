"""Which procedure a run belongs to. The work is bounded however many runs a team has."""

from threading import Lock

from cachetools import LRUCache, cached
from django.db.models import Q

from procedures_app.core.mining.fitting import Profile
from procedures_app.core.mining.grouping import Sketch, attempted_job, fitting_jobs
from procedures_app.core.mining.observation import Observation
from procedures_app.models import Pattern, Procedure, Run
from procedures_app.serving.uses import uses_naming

_SHORTLIST = 60
_OTHER_KINDS = 8
_LONG_REQUEST = 10
# What a person wrote or imported wins over a learned draft that fits about as well.
_HEAD_START = 0.5
_A_PERSONS = Q(curated_revision__gt=0) | ~Q(state__in=["draft", "dismissed"]) | ~Q(source="extracted")


def place(run: Run, observation: Observation) -> int | None:
    """The id of the procedure whose job the run did or, if it failed, tried to do."""
    sketch, written = observation.sketch, _written_by_people(run)
    jobs = _shortlist(run, sketch, {pk for pk, _, _ in written})
    loaded = observation.invoked
    if written:  # Only what a person has published can have been used.
        loaded = loaded.union(uses_naming(run).values_list("version__procedure__name", flat=True))
    scores = fitting_jobs(sketch, jobs)
    for pk, source, profile in written:
        invoked = profile is not None and profile.name in loaded
        if profile and (fit := profile.fit(sketch, invoked=invoked, succeeded=bool(run.success))):
            scores[pk] = max(scores.get(pk, 0), fit + _HEAD_START * (source != Procedure.Source.EXTRACTED))
    best = max(scores, key=scores.__getitem__, default=None)
    if run.success or (best is not None and (sketch.changes or loaded)):
        return best
    return attempted_job(sketch, jobs) or best


def members_of(pattern: Pattern) -> list[Sketch]:
    return [Sketch.from_json(pattern.members[key]) for key in sorted(pattern.members, key=int)]


def _shortlist(run: Run, sketch: Sketch, written: set[int]) -> dict[int, list[Sketch]]:
    patterns = Pattern.objects.filter(
        Q(agent=run.agent_id) | Q(procedure__agent=run.agent_id) | Q(procedure__in=written),
        procedure__team_id=run.team_id,
    ).order_by("-runs", "pk")
    alike = patterns.filter(changes_key=sketch.changes_key)
    chosen = set(alike[:_SHORTLIST])
    if len(chosen) == _SHORTLIST:
        chosen.update(alike.order_by("-last_run")[:_SHORTLIST], alike.filter(tools_key=sketch.tools_key)[:_SHORTLIST])
    # Jobs with other changes help to place a failed run, and show which words of a long request are in every one.
    if not run.success or len(sketch.asked) >= _LONG_REQUEST:
        chosen.update(patterns[: _OTHER_KINDS if run.success else _SHORTLIST])
    jobs: dict[int, list[Sketch]] = {}
    for pattern in sorted(chosen, key=lambda pattern: pattern.pk):
        jobs.setdefault(pattern.procedure_id, []).extend(members_of(pattern))
    return jobs


def _written_by_people(run: Run) -> list[tuple[int, str, Profile | None]]:
    """What a person has written or taken up, for this run's agent or for all. One that is put away has no profile."""
    procedures = Procedure.objects.filter(_A_PERSONS, Q(agent=run.agent_id) | Q(agent=None), team_id=run.team_id)
    rows = procedures.order_by("pk").values_list("pk", "source", "state", "draft_sha256", "canonical__sha256")
    return [
        (pk, source, None if state in Procedure.PUT_AWAY else _profile(pk, published or draft))
        for pk, source, state, draft, published in rows
    ]


@cached(LRUCache(maxsize=25_000), lock=Lock())
def _profile(pk: int, _sha256: str) -> Profile | None:
    """Of what agents get or, before that, of the draft. The hash is there to key the cache."""
    procedure = Procedure.objects.select_related("canonical").filter(pk=pk).first()
    if procedure is None:
        return None
    return Profile.of((procedure.canonical and procedure.canonical.document) or procedure.draft)

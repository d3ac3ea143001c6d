"""Which procedure a run belongs to. The work is bounded however many runs a team has."""

from threading import Lock

from cachetools import LRUCache, cached
from django.db.models import Q, QuerySet

from procedures_app.core.mining.fitting import Profile
from procedures_app.core.mining.grouping import Sketch, attempted_job, fitting_jobs
from procedures_app.core.mining.observation import Observation
from procedures_app.models import Pattern, Procedure, Run

_SHORTLIST = 60
# What a person wrote or imported wins over a learned draft that fits about as well.
_HEAD_START = 0.5
_A_PERSONS = Q(curated_revision__gt=0) | ~Q(state__in=["draft", "dismissed"]) | ~Q(source="extracted")


def place(run: Run, observation: Observation) -> int | None:
    """The id of the procedure whose job the run did or, if it failed, tried to do."""
    sketch, jobs = observation.sketch, _shortlist(run, observation.sketch)
    scores = fitting_jobs(sketch, jobs)
    for pk, source, profile in _written_by_people(run):
        fit = profile.fit(sketch, invoked=profile.name in observation.invoked, succeeded=bool(run.success))
        if fit:
            scores[pk] = max(scores.get(pk, 0), fit + _HEAD_START * (source != Procedure.Source.EXTRACTED))
    best = max(scores, key=scores.__getitem__, default=None)
    if run.success or (best is not None and (sketch.changes or observation.invoked)):
        return best
    return attempted_job(sketch, jobs) or best


def members_of(pattern: Pattern) -> list[Sketch]:
    return [Sketch.from_json(pattern.members[key]) for key in sorted(pattern.members, key=int)]


def _open_to(run: Run) -> QuerySet[Procedure]:
    """An agent's run counts for its own procedures, and for shared ones that a person has taken up."""
    return Procedure.objects.filter(Q(agent=run.agent_id) | (Q(agent=None) & _A_PERSONS), team_id=run.team_id)


def _shortlist(run: Run, sketch: Sketch) -> dict[int, list[Sketch]]:
    patterns = Pattern.objects.filter(
        Q(agent=run.agent_id) | Q(procedure__in=_open_to(run)), procedure__team_id=run.team_id
    )
    rows = list(patterns.order_by("-runs", "pk").values_list("pk", "changes_key", "tools_key", "last_run"))
    changes, tools = sketch.changes_key, sketch.tools_key
    alike = [row for row in rows if row[1] == changes]
    latest = sorted(alike, key=lambda row: -row[3])
    # The best supported of any kind are there to place failed runs, and to show which words every request has.
    chosen = [*rows[: _SHORTLIST // 2], *alike[:_SHORTLIST], *latest[:_SHORTLIST]]
    chosen += [row for row in alike if row[2] == tools][:_SHORTLIST]
    jobs: dict[int, list[Sketch]] = {}
    for pattern in Pattern.objects.filter(pk__in={row[0] for row in chosen}).order_by("pk"):
        jobs.setdefault(pattern.procedure_id, []).extend(members_of(pattern))
    return jobs


def _written_by_people(run: Run) -> list[tuple[int, str, Profile]]:
    procedures = _open_to(run).filter(_A_PERSONS).exclude(state__in=Procedure.PUT_AWAY)
    rows = procedures.order_by("pk").values_list("pk", "source", "draft_sha256", "canonical__sha256")
    found = [(pk, source, _profile(pk, published or draft)) for pk, source, draft, published in rows]
    return [(pk, source, profile) for pk, source, profile in found if profile]


@cached(LRUCache(maxsize=5_000), lock=Lock())
def _profile(pk: int, _sha256: str) -> Profile | None:
    """Of what agents get or, before that, of the draft. The hash is there to key the cache."""
    procedure = Procedure.objects.select_related("canonical").filter(pk=pk).first()
    if procedure is None:
        return None
    return Profile.of((procedure.canonical and procedure.canonical.document) or procedure.draft)

"""Matches an episode to a procedure, by the text that people wrote and by what the agent loaded."""

from collections.abc import Collection, Iterable
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache
from django.db.models import Q

from orgchart.batches import batches
from procedures_app.core.documents.document import Document
from procedures_app.core.learning.group.fitting import FITS, Profile
from procedures_app.core.learning.group.routines import Routine
from procedures_app.core.learning.signature import RunSignature
from procedures_app.learning.workflows.decisions import Decisions
from procedures_app.models import Procedure, Run
from procedures_app.uses import named_in_uses, uses_naming

_cache: LRUCache[tuple[int, str], Profile] = LRUCache(25_000)
_cache_lock = Lock()


class Fit(NamedTuple):
    procedure_id: int
    was_loaded: bool


class Documents:
    def __init__(self, decisions: Decisions, runs: Iterable[Run], known_by_runs: Collection[int]) -> None:
        """Load the profiles of the procedures that episodes can be matched to by text.

        A learned procedure is normally matched by its runs. Its text is used only if the agent loaded it, or if those
        runs have expired.
        """
        self._decisions, self._known_by_runs = decisions, known_by_runs
        self._profiles: dict[int, Profile] = {}
        if wanted := set(decisions.decided()):
            procedures = Procedure.objects.filter(team_id=decisions.cohort.team_id, is_decided=True).order_by("pk")
            procedures = procedures.exclude(Q(state=Procedure.State.ARCHIVED) & ~Q(source=Procedure.Source.EXTRACTED))
            self._profiles = _profiles_of(
                (pk, published or draft)
                for pk, draft, published in procedures.values_list("pk", "draft_sha256", "canonical__sha256")
                if pk in wanted and (published or self._is_known_by_text(pk))
            )
        runs = list(runs) if self._profiles else []
        self._loaded = {run.pk: set(run.invoked) for run in runs}
        for run in named_in_uses(runs):
            self._loaded[run.pk].update(uses_naming(run).values_list("version__procedure__name", flat=True))

    def best_fit(self, run_pk: int, signature: RunSignature, *, succeeded: bool, is_main: bool) -> Fit | None:
        scores: dict[Fit, float] = {}
        for pk, profile in self._profiles.items():
            loaded = is_main and profile.name in self._loaded.get(run_pk, ())
            if (loaded or self._is_known_by_text(pk)) and (
                score := profile.fit(signature, invoked=loaded, succeeded=succeeded)
            ):
                scores[Fit(pk, loaded)] = score
        # As when they are served, the project's procedure comes before one that has no project.
        ranks = {
            fit: (score >= 2 * FITS, self._decisions.is_the_projects_own(fit.procedure_id), score)
            for fit, score in scores.items()
        }
        return max(ranks, key=ranks.__getitem__, default=None)

    def _is_known_by_text(self, pk: int) -> bool:
        return self._decisions.is_hand_written(pk) or pk not in self._known_by_runs


def written_routine(decisions: Decisions, routine: Routine) -> int | None:
    """Return the id of the procedure that a person has written for a routine, if there is one."""
    procedures = Procedure.objects.filter(team_id=decisions.cohort.team_id).exclude(source=Procedure.Source.EXTRACTED)
    rows = procedures.exclude(state=Procedure.State.ARCHIVED).values_list("pk", "draft_sha256", "canonical__sha256")
    profiles = _profiles_of((pk, published or draft) for pk, draft, published in rows if decisions.applies(pk))
    return next((pk for pk, profile in profiles.items() if profile.describes(routine)), None)


def _profiles_of(procedures: Iterable[tuple[int, str]]) -> dict[int, Profile]:
    """Return the profile of each procedure's canonical version or, without one, of its draft, in the order given.

    A procedure is given as its id and the hash of that text. The hash only keys the cache.
    """
    keys = list(procedures)
    with _cache_lock:
        found = {pk: _cache.get((pk, sha256)) for pk, sha256 in keys}
    for batch in batches(key for key in keys if found[key[0]] is None):
        hashes = dict(batch)
        texts = Procedure.objects.filter(pk__in=hashes).values_list("pk", "canonical__text", "draft_text")
        loaded = {pk: Profile.of(Document.from_stored(published or draft)) for pk, published, draft in texts}
        with _cache_lock:
            _cache.update({(pk, hashes[pk]): profile for pk, profile in loaded.items()})
        found |= loaded
    return {pk: profile for pk, profile in found.items() if profile}

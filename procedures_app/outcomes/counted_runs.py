"""The runs behind each count and rate of a procedure.

`uses` names the runs that invoked any procedure. Any other count is named by a procedure's id, a slash and a path:

    uses, uses/V               runs that invoked it, or its version V
    succeeded, failed          its evidence
    source                     the run that a person made it from
    inferred                   the evidence whose success was only inferred
    steps/I, pitfalls/I, ...   the evidence for one part of the draft
    version/V                  runs that count for version V; with 0, for the workflow done without the procedure
    version/V/said             those that gave their own outcome
    version/V/with/done/I      those that took step I; `without` for the others
    version/V/with/added/TOOL  those that used a tool which no step names
    hit/LINE/before            runs that hit a line's failure before it was published; `after` for those since
    trial/T/ARM                runs that count in an arm of the trial with the id T
"""

import re
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet

from orgchart.actor import Actor
from orgchart.errors import NotFound
from orgchart.json_search import has_item
from procedures_app import visibility
from procedures_app.core.learning.facts import Ran
from procedures_app.core.learning.keys import Fact
from procedures_app.core.outcomes.following import Added, Did, key_of
from procedures_app.learning.workflows.evidence import evidence_of
from procedures_app.models import Effect, Procedure, RunDraft, RunScore, Use, VersionTotals
from procedures_app.trials.counting import runs_by_arm

_MOST_FOR_A_PART = 10_000
_NO_SUCH_COUNT = "There is no such count. The draft may have changed since."


class CountedRuns(NamedTuple):
    which: Q
    words: str


def counted_runs(actor: Actor, name: str) -> CountedRuns:
    actor.require("curate")
    if name == "uses":
        return _runs_of_uses(Use.objects.filter(team_id=actor.team_id), "a procedure")
    if not (found := re.fullmatch(r"([0-9]{1,18})/(.+)", name)):
        raise NotFound(_NO_SUCH_COUNT)
    procedure, path = visibility.curated_procedure(actor, int(found[1])), found[2]
    if found := re.fullmatch(r"uses(?:/([0-9]{1,9}))?", path):
        return _that_invoked(procedure, found[1])
    if path == "source":
        made_from = RunDraft.objects.filter(procedure=procedure).values("run")
        return CountedRuns(Q(pk__in=made_from), f"The run that {procedure} was made from.")
    if path in ("succeeded", "failed", "inferred"):
        return _in_evidence(actor, procedure, path)
    if found := re.fullmatch(r"(steps|pitfalls|verification|suggested_pitfalls)/([0-9]{1,9})", path):
        return _supporting(procedure, found[1], int(found[2]))
    if found := re.fullmatch(r"version/([0-9]{1,9})(?:/(said|with|without)(?:/done/([0-9]{1,9})|/added/(.+))?)?", path):
        return _scored(procedure, int(found[1]), *found.groups()[1:])
    if found := re.fullmatch(r"hit/(\w+/(before|after))", path):
        counted = Effect.objects.filter(pk=procedure.pk).values_list("hit_runs", flat=True).first() or {}
        if found[1] in counted:
            when = "before it was published" if found[2] == "before" else "though they had loaded it"
            return CountedRuns(
                Q(pk__in=counted[found[1]]), f"Runs that hit what a line of {procedure} is about, {when}."
            )
    if found := re.fullmatch(r"trial/([0-9]{1,18})/(control|trial)", path):
        for trial in procedure.trials.filter(pk=found[1]):
            runs = runs_by_arm(trial).filter(arm=found[2]).values("pk")
            return CountedRuns(Q(pk__in=runs), f"Runs in the {found[2]} arm of a {trial.kind} of {procedure}.")
    raise NotFound(_NO_SUCH_COUNT)


def _that_invoked(procedure: Procedure, number: str | None) -> CountedRuns:
    uses = Use.objects.filter(version__procedure=procedure)
    if number:
        return _runs_of_uses(uses.filter(version__number=number), f"version {number} of {procedure}")
    return _runs_of_uses(uses, procedure.name)


def _runs_of_uses(uses: QuerySet[Use], what: str) -> CountedRuns:
    uses = uses.filter(held_out=False)
    which = Q(pk__in=uses.values("joined")) | Q(run_id__in=uses.values("run_id"))
    return CountedRuns(which, f"Runs that invoked {what}. A use whose run was never reported is not here.")


def _in_evidence(actor: Actor, procedure: Procedure, kind: str) -> CountedRuns:
    evidence = visibility.curated_evidence(actor).filter(procedure=procedure, counts=True)
    succeeded = Q(pk__in=evidence.filter(succeeded=True).values("run"))
    if kind == "failed":
        return CountedRuns(Q(pk__in=evidence.values("run")) & ~succeeded, f"Runs that failed at {procedure}.")
    if kind == "inferred":
        return CountedRuns(succeeded & Q(success=None), f"Runs whose success at {procedure} was only inferred.")
    return CountedRuns(succeeded, f"Runs that succeeded at {procedure}, and are its evidence.")


def _supporting(procedure: Procedure, part: str, index: int) -> CountedRuns:
    for item in evidence_of(procedure, links=_MOST_FOR_A_PART)[part][index : index + 1]:
        latest = f"The latest {_MOST_FOR_A_PART:,} runs" if (item["runs"] or 0) > _MOST_FOR_A_PART else "Runs"
        words = f"{latest} behind this in {procedure}: {item.get('title') or item['text']}"
        return CountedRuns(Q(run_id__in=[link["run"] for link in item["links"]]), words)
    raise NotFound(_NO_SUCH_COUNT)


def _scored(procedure: Procedure, number: int, side: str | None, index: str | None, tool: str | None) -> CountedRuns:
    """Select the runs that count for a version. `side`, `index` and `tool` are the rest of the count's path."""
    run_scores = RunScore.objects.filter(
        run=OuterRef("pk"), version_totals__procedure=procedure, version_totals__number=number
    )
    run_scores = run_scores.filter(_having(Ran(), self_reported=side == "said"))
    words = f"Runs that loaded version {number} of {procedure}"
    if number == VersionTotals.NOTHING_LOADED:
        words = f"Runs that did the workflow of {procedure} without it"
    if index or tool:
        fact, thing = (Did(int(index)), f"step {int(index) + 1}") if index else (Added(str(tool)), f"`{tool}`")
        run_scores = run_scores.filter(_having(fact)) if side == "with" else run_scores.exclude(_having(fact))
        words += f", {side} {thing}"
    return CountedRuns(Q(Exists(run_scores)), words + ", and gave their own outcome" * (side == "said") + ".")


def _having(fact: Fact, *, self_reported: bool = False) -> Q:
    succeeded, failed = (key_of(fact, success=success, self_reported=self_reported) for success in (True, False))
    return has_item("facts", succeeded) | has_item("facts", failed)

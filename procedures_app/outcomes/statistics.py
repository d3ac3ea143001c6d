"""Statistics on whether a procedure works. They come from running totals, so more runs do not make them slower."""

from collections import Counter
from typing import Any

from django.db.models import Sum
from pydantic import BaseModel, Field
from pydantic.json_schema import SkipJsonSchema

from orgchart.actor import Actor
from procedures_app import visibility
from procedures_app.core.documents.diffing import Change, compare
from procedures_app.core.learning.keys import Fact
from procedures_app.core.outcomes.following import Added, Did, MadeCalls, OutcomeTally
from procedures_app.core.outcomes.rates import ENOUGH_RUNS, Rate, median_of, wilson_interval
from procedures_app.core.outcomes.suggestion_kinds import KINDS
from procedures_app.models import DailyUses, Procedure, ProcedureVersion, VersionTotals, WriterProposal
from procedures_app.outcomes.effect.of_a_procedure import LineEffect, Savings, effect_of
from procedures_app.outcomes.suggestions.deciding import open_suggestions, proposed_draft

CAVEAT = (
    "These figures are observed, not an experiment: runs were not assigned to versions at random, so a difference may "
    "come from the requests or the agents. A trial can tell."
)
_ADDED_SHOWN = 10


class Ended(BaseModel):
    runs: int = Field(description="Runs with an outcome.")
    successes: int
    success_rate: float | None
    interval: tuple[float, float] | None = Field(description="Wilson, 95%.")
    too_few_runs: bool
    summary: str

    @property
    def failures(self) -> int:
        return self.runs - self.successes


class Outcomes(Ended):
    median_tool_calls: float | None
    self_reported: Ended = Field(description="Counted in nothing else.")


class Followed(BaseModel):
    fact: SkipJsonSchema[str] = Field(default="", exclude=True)  # What the runs are counted by, such as `done/2`.
    title: str
    tools: list[str]
    done: int
    done_rate: float | None
    with_it: Ended
    without_it: Ended


class VersionStats(Outcomes):
    number: int
    status: str
    uses: int
    steps: list[Followed] = Field(description="Those that name tools.")
    added_tools: list[Followed] = Field(description="Those that agents use and no step names.")


class OpenSuggestion(BaseModel):
    id: int
    kind: str = Field(examples=list(KINDS))
    message: str
    action: str = Field(description="What applying it does.")
    evidence: dict[str, Any]
    change: dict[str, Any]
    diff: list[dict[str, str]] = Field(default=[], description="For a proposal: each `part`, `before` and `after`.")
    unread: bool = Field(default=False, description="It is a writer's text that has had no second reading.")


class Stats(BaseModel):
    versions: list[VersionStats] = Field(description="Oldest first.")
    without_procedure: Outcomes = Field(description="Runs of this workflow that loaded nothing.")
    effect: list[LineEffect] = Field(description="For each pitfall, further fix and rule of the canonical version.")
    savings: Savings | None = Field(description="Their total, if it has any.")
    suggestions: list[OpenSuggestion]
    note: str


def stats_of(actor: Actor, procedure_id: int) -> Stats:
    procedure = visibility.curated_procedure(actor, procedure_id)
    counts = dict(procedure.version_totals.values_list("number", "counts"))
    days = DailyUses.objects.filter(version__procedure=procedure)
    uses = dict(days.values("version").annotate(total=Sum("uses")).values_list("version", "total"))
    effect, savings = effect_of(procedure)
    return Stats(
        versions=[
            _version(version, counts.get(version.number, {}), uses.get(version.pk, 0))
            for version in visibility.versions_of(procedure).order_by("number")
        ],
        without_procedure=_outcomes(counts.get(VersionTotals.NOTHING_LOADED, {})),
        effect=effect,
        savings=savings,
        suggestions=[
            OpenSuggestion(
                **vars(each), action=KINDS[each.kind].action, unread=each.unread, diff=_diff(procedure, each.proposal)
            )
            for each in open_suggestions(actor).filter(procedure=procedure)
        ],
        note=CAVEAT,
    )


def _diff(procedure: Procedure, proposal: WriterProposal | None) -> list[dict[str, str]]:
    def side(change: Change, other: str) -> str:
        return "".join(piece.text for piece in change.pieces if piece.kind != other)

    changes = compare(procedure.draft, proposed_draft(procedure, proposal)) if proposal else []
    return [{"part": each.label, "before": side(each, "added"), "after": side(each, "removed")} for each in changes]


def canonical_rates(procedures: list[Any]) -> dict[int, Ended]:
    """Return the success rate of each procedure's canonical version, in one query, for a page of the library."""
    numbers = {each.pk: each.canonical.number for each in procedures if each.canonical}
    scores = VersionTotals.objects.filter(procedure__in=numbers, number__in=set(numbers.values()))
    return {
        score.procedure_id: _ended(OutcomeTally(score.counts).rate)
        for score in scores
        if score.number == numbers[score.procedure_id]
    }


def _version(version: ProcedureVersion, counts: dict[str, int], uses: int) -> VersionStats:
    steps, tally = enumerate(getattr(version.document, "steps", [])), OutcomeTally(counts)
    return VersionStats(
        **dict(_outcomes(counts)),
        number=version.number,
        status=version.status,
        uses=uses,
        steps=[_followed(step.title, step.tools, tally, Did(index)) for index, step in steps if step.tools],
        added_tools=[_followed(name, [name], tally, Added(name)) for name in tally.added_tools()[:_ADDED_SHOWN]],
    )


def _outcomes(counts: dict[str, int]) -> Outcomes:
    tally, calls = OutcomeTally(counts), Counter[int]()
    for each, count in [*tally.successes.of(MadeCalls).items(), *tally.failures.of(MadeCalls).items()]:
        calls[each.number] += count
    said = _ended(OutcomeTally(counts, self_reported=True).rate)
    return Outcomes(**dict(_ended(tally.rate)), median_tool_calls=median_of(calls), self_reported=said)


def _followed(title: str, tools: list[str], tally: OutcomeTally, fact: Fact) -> Followed:
    having, lacking = tally.with_and_without(fact)
    share = having.runs / (having.runs + lacking.runs) if having.runs or lacking.runs else None
    ended = {"with_it": _ended(having), "without_it": _ended(lacking)}
    path = "/".join([fact.kind, *fact.parts()])
    return Followed(fact=path, title=title, tools=tools, done=having.runs, done_rate=share, **ended)


def _ended(rate: Rate) -> Ended:
    too_few = rate.runs < ENOUGH_RUNS
    summary = f"too few runs ({rate.successes} of {rate.runs} succeeded)" if too_few else f"{rate} succeeded"
    return Ended(
        runs=rate.runs,
        successes=rate.successes,
        success_rate=rate.share if rate.runs else None,
        interval=wilson_interval(rate) if rate.runs else None,
        too_few_runs=too_few,
        summary=summary if rate.runs else "too few runs (none has an outcome)",
    )

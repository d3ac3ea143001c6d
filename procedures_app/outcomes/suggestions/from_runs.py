"""Suggestions that come from how runs went. Self-reported and inferred outcomes raise none."""

import re
from collections.abc import Iterator

from django.db.models import Exists, OuterRef

from procedures_app.core.documents.document import Document, Step
from procedures_app.core.learning.facts import Ran
from procedures_app.core.learning.keys import Fact
from procedures_app.core.learning.write.draft import with_example
from procedures_app.core.learning.write.outline import USUAL
from procedures_app.core.learning.write.phrasing import title
from procedures_app.core.outcomes.following import Added, AddedAfter, Did, FailedAt, key_of
from procedures_app.core.outcomes.rates import Rate, is_clearly_worse
from procedures_app.core.steps.effects import canonical_step
from procedures_app.core.steps.names import does_step, split_step
from procedures_app.core.text.tool_names import bare_name
from procedures_app.learning.workflows.evidence import evidence_of
from procedures_app.models import Evidence, Run, RunScore, Trial, Use, VersionTotals
from procedures_app.outcomes.suggestions.types import AGREEING_RUNS, NewSuggestion, ProcedureUnderReview
from procedures_app.trials.counting import count_arms, final_verdict

_LEAST_SHARE_TO_ADD = 0.6
_LEAST_SHARE_SKIPPING = 0.3
_TOLERATED_RATE_DROP = 0.1
_RECENT = 20
_LINKS = 5


def rollback(subject: ProcedureUnderReview) -> Iterator[NewSuggestion]:
    number, now = subject.version.number, subject.tally.rate
    earlier = {other: tally.rate for other, tally in subject.tallies.items() if 0 < other < number}
    # Prefer a trial's figures: its two arms ran in the same weeks, which two versions' lifetime totals did not.
    on_success = subject.procedure.trials.filter(judged_on=Trial.JudgedOn.SUCCESS)
    for trial in on_success.filter(candidate=subject.version, control__number__in=earlier):
        earlier[trial.control.number] = Rate(0, 0) if final_verdict(trial) == "better" else count_arms(trial)[0].rate
    better = [other for other, rate in earlier.items() if is_clearly_worse(now, rate, comparisons=len(earlier))]
    intact = subject.procedure.versions.filter(number__in=better).exclude(text="").values_list("number", flat=True)
    if (best := max(intact, key=lambda other: (earlier[other].share, other), default=None)) is not None:
        message = f"Roll back to version {best}: it succeeded in {earlier[best]}, and version {number} in {now}."
        evidence = {"runs": now.runs, "successes": now.successes, "earlier": earlier[best]._asdict()}
        yield NewSuggestion("rollback", number, message, evidence, {"version": best})


def steps_to_add(subject: ProcedureUnderReview) -> Iterator[NewSuggestion]:
    tally, successes = subject.tally, subject.tally.rate.successes
    named = [tool for step in subject.draft.steps for tool in step.tools]
    for name in tally.added_tools():
        runs = tally.successes.count(Added(name))
        # Another way of doing an existing step, such as a lookup by email instead of by name, is not a new step.
        is_covered = (
            does_step(name, named)
            or canonical_step(name) in map(canonical_step, named)
            or _is_mentioned(name, subject.draft)
        )
        if runs < max(AGREEING_RUNS, _LEAST_SHARE_TO_ADD * successes) or is_covered:
            continue
        step = Step(title=title([name]), details=f"Call `{name}`.", tools=[name], optional=runs < USUAL * successes)
        message = (
            f"Add {'an optional' if step.optional else 'a'} step for {name}: "
            f"{runs} of {successes} successful runs used it, and no step names it."
        )
        evidence = {"runs": runs, "of": successes, "links": _links(subject, Added(name))}
        yield NewSuggestion(
            "add_step", name, message, evidence, {"step": step.model_dump(), "after": _before(subject, name)}
        )


def _is_mentioned(name: str, draft: Document) -> bool:
    """Whether the draft names a tool in a step's text or in `tools_used`, as people and strict `.proc` files do."""
    tool, operation = split_step(name)
    prose = " ".join(f"{step.title} {step.details}" for step in draft.steps if not step.tools)
    in_prose = re.search(rf"(?<!\w){re.escape(operation or bare_name(tool))}(?!\w)", prose)
    return bool(in_prose) or (not any(step.tools for step in draft.steps) and does_step(name, draft.tools_used))


def _before(subject: ProcedureUnderReview, name: str) -> list[list[str]]:
    """The tools of the steps that an addition usually follows: other additions, then one of the version's own."""
    found: list[list[str]] = []
    successes = subject.tally.successes
    for usual in list(successes.of(AddedAfter, step=name))[:1]:
        addition = usual.addition
        while addition and [addition] not in found:
            found.append([addition])
            addition = next((each.addition for each in successes.of(AddedAfter, step=addition)), "")
        found += [subject.published.steps[usual.index].tools] if usual.index >= 0 else []
    return found


def steps_to_make_optional(subject: ProcedureUnderReview) -> Iterator[NewSuggestion]:
    required = [step.tools for step in subject.draft.steps if step.tools and not step.optional]
    for index, step in enumerate(subject.published.steps):
        having, lacking = subject.tally.with_and_without(Did(index))
        successes = having.successes + lacking.successes
        skipping = lacking.successes - subject.tally.successes.count(FailedAt(index))
        is_skipped = skipping >= max(AGREEING_RUNS, _LEAST_SHARE_SKIPPING * successes)
        is_harmless = lacking.share >= max(0.5, having.share - _TOLERATED_RATE_DROP)
        if step.tools in required and not step.optional and is_skipped and is_harmless:
            message = f'Make step {index + 1}, "{step.title}", optional: without it, {lacking} succeeded.'
            links = _links(subject, Ran(), lacking=Did(index))
            evidence = {"runs": lacking.successes, "of": successes, "links": links}
            yield NewSuggestion("make_optional", step.tools, message, evidence, {"tools": step.tools})


def pitfalls_and_details_to_add(subject: ProcedureUnderReview) -> Iterator[NewSuggestion]:
    """Suggest pitfalls, and then details and checks with the best supported first."""
    shown = evidence_of(subject.procedure) if subject.tallies or subject.procedure.clusters.exists() else {}
    details = sorted(shown.get("suggested_details", []), key=lambda each: -each["runs"])
    for each in [*shown.get("suggested_pitfalls", []), *details]:
        linked = Run.objects.filter(team=subject.procedure.team_id, run_id__in=[at["run"] for at in each["links"]])
        if linked.filter(self_reported=False, success__isnull=False).count() < AGREEING_RUNS:
            continue
        text, seen, evidence = each["text"], each["summary"], {key: each[key] for key in ("runs", "of", "links")}
        if "tools" not in each:  # Its first sentence names the fault; the remedy after it may change with more runs.
            yield NewSuggestion(
                "add_pitfall", _fault_in(text), f"Add a pitfall, seen {seen}: {text}", evidence, {"text": text}
            )
        elif each["tools"]:
            message = f"Add to the step for {each['tools'][0]}, as seen {seen}: {text}"
            yield NewSuggestion("add_detail", text, message, evidence, {"text": text, "tools": each["tools"]})
        else:
            yield NewSuggestion("add_check", text, f"Add a check, seen {seen}: {text}", evidence, {"text": text})


def _fault_in(pitfall: str) -> str:
    """Return what a pitfall's suggestion is known by: its first sentence, in the wording that every release has hashed.

    A dismissed suggestion keeps only that hash, so no migration could carry it over to another wording.
    """
    return re.sub(
        r"can fail with `(.)(.*)`",
        lambda said: f'can fail with "{said[1].lower()}{said[2]}"',
        pitfall.partition(". ")[0],
    )


def examples_to_add(subject: ProcedureUnderReview) -> Iterator[NewSuggestion]:
    if VersionTotals.NOTHING_LOADED not in subject.tallies:
        return
    run_scores = RunScore.objects.filter(version_totals__procedure=subject.procedure, run__self_reported=False)
    held_out = Use.objects.filter(joined=OuterRef("run"), held_out=True, version__procedure=subject.procedure)
    run_scores = run_scores.exclude(Exists(held_out))  # Held-out runs did ask for the procedure.
    since = run_scores.filter(run__received_at__gte=subject.version.published_at).order_by("-pk")
    recent = list(since.values_list("run", "run__run_id", "version_totals__number")[:_RECENT])
    missed = {pk: run_id for pk, run_id, number in recent if number == VersionTotals.NOTHING_LOADED}
    if len(missed) < max(AGREEING_RUNS, len(recent) / 2):
        return
    examples: list[str] = []
    for example in (
        Evidence.objects.filter(run__in=missed, is_main=True).order_by("run_id").values_list("example", flat=True)
    ):
        if example not in subject.draft.examples:
            examples = with_example(examples, example)
    if examples and subject.draft.examples == subject.published.examples:
        message = (
            f"{len(missed)} of the last {len(recent)} runs of this workflow did not load it. "
            "Add their requests to its examples, or sharpen its trigger."
        )
        evidence = {"runs": len(missed), "of": len(recent), "links": [{"run": id} for id in missed.values()][:_LINKS]}
        yield NewSuggestion("add_examples", None, message, evidence, {"examples": examples})


def _links(subject: ProcedureUnderReview, having: Fact, lacking: Fact | None = None) -> list[dict[str, str]]:
    """Return links to the version's latest successful runs of which one fact is true, and another is not."""
    wanted, unwanted = key_of(having, success=True), lacking and key_of(lacking, success=True)
    run_scores = RunScore.objects.filter(
        version_totals__procedure=subject.procedure, version_totals__number=subject.version.number
    )
    recent = run_scores.order_by("-pk").values_list("run__run_id", "facts")[: 5 * _RECENT]
    return [{"run": run_id} for run_id, facts in recent if wanted in facts and unwanted not in facts][:_LINKS]

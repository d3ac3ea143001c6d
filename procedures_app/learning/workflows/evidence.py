"""Finds the runs that support each part of a draft. Callers have checked that the actor may curate the procedure."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from procedures_app.core.documents.document import Document, Step
from procedures_app.core.documents.rendering import body
from procedures_app.core.learning.facts import Lacked, Took, TookOneOf, fact_in
from procedures_app.core.learning.tally import Claim, Tally
from procedures_app.core.learning.write.draft import Draft
from procedures_app.core.learning.write.phrasing import code
from procedures_app.core.steps.effects import canonical_step
from procedures_app.core.steps.names import REPEAT_SUFFIX, does_step
from procedures_app.learning.workflows.drafting import mined_draft
from procedures_app.learning.workflows.writers import with_writers
from procedures_app.models import Evidence, EvidenceTotals, Procedure
from procedures_app.models.learning.evidence import SESSION

_LINKS = 5
_EPISODES_PER_LINK = 200  # How far back to look for links.


@dataclass
class _Support:
    """The runs that support one part of a draft: those of which any of `facts` is true."""

    facts: list[str]
    among: str = "successful"
    runs: int | None = None  # None until counted.
    is_of_a_lack: bool = False  # The runs are those of which `facts` are not true.
    links: list[dict[str, Any]] = field(default_factory=list)

    def call_in(self, succeeded: bool, facts: dict[str, int]) -> int | None:
        if self.among != "all" and succeeded != (self.among == "successful"):
            return None
        if self.is_of_a_lack:
            return 0 if facts.keys().isdisjoint(self.facts) else None
        return min((facts[key] for key in self.facts if key in facts), default=None)


def evidence_of(procedure: Procedure, links: int = _LINKS) -> dict[str, Any]:
    """Each step, pitfall and check has `runs`, `of`, a `summary` and `links` (a run's id and a call's index from 0).

    Where runs cannot show it (a step that names no tool, a person's own pitfall), `runs` is null.
    `suggested_pitfalls` are those that the evidence supports and the draft lacks.
    `suggested_details` are likewise commands, values and conditions for a step, and checks (which have no `tools`).
    `doubts` name the changes that failed more often than they succeeded.
    """
    totals = EvidenceTotals.objects.filter(pk=procedure.pk).first() or EvidenceTotals(procedure=procedure)
    tallies = {"successful": Tally(totals.successes), "failed": Tally(totals.failures)}
    tallies["all"] = Tally(Counter(totals.successes) + Counter(totals.failures))
    document, mined = procedure.draft, mined_draft(totals)
    current = [*mined.pitfalls, *mined.verification] if mined else []
    claims = totals.claims | {claim.text: [claim.fact, claim.among] for claim in current}
    written = {tuple(claims[text]) for text in document.pitfalls if text in claims}
    texts = {
        "pitfalls": document.pitfalls,
        "verification": document.verification,
        "suggested_pitfalls": [c.text for c in (mined.pitfalls if mined else []) if (c.fact, c.among) not in written],
    }
    new_details = _new_details_and_checks(mined, document, totals.claims) if mined else []
    claims |= {claim.text: [claim.fact, claim.among] for _, claim in new_details}
    texts["suggested_details"] = [claim.text for _, claim in new_details]
    steps = [_step_support(step, document.steps[:at], tallies["successful"]) for at, step in enumerate(document.steps)]
    said = {text: _claim_support(claims[text], tallies) for part in texts.values() for text in part if text in claims}
    _read_runs(procedure, [support for support in [*steps, *said.values()] if support], links)
    shown = {key: [{"text": text, **_shown(said.get(text), tallies)} for text in part] for key, part in texts.items()}
    for each, (tools, _) in zip(shown["suggested_details"], new_details, strict=True):
        each["tools"] = tools
    found = {
        "adds_nothing": bool(mined and mined.adds_nothing),
        "doubts": list(mined.doubts) if mined else [],
        "runs": tallies["successful"].runs,
        "inferred_runs": _inferred_runs(procedure),
        "failed_runs": tallies["failed"].runs,
        "steps": [
            {"title": step.title, "tools": step.tools, **_shown(support, tallies)}
            for step, support in zip(document.steps, steps, strict=True)
        ],
        **shown,
    }
    return with_writers(procedure, found)


def _inferred_runs(procedure: Procedure) -> int:
    """Count the supporting runs that have no reported or labelled outcome for the whole run."""
    supporting = Evidence.objects.filter(procedure=procedure, succeeded=True, counts=True, run__success=None)
    return supporting.values_list(SESSION).distinct().count()


def _new_details_and_checks(mined: Draft, document: Document, written: dict[str, Any]) -> list[tuple[list[str], Claim]]:
    """Return the mined details and checks that are new to the document, each with its step's tools.

    This leaves out what the worker wrote earlier, which a person has already seen, and what the document says in other
    words.
    """
    text, found = body(document), []
    checks: list[tuple[list[str], Claim]] = [([], claim) for claim in mined.verification]
    for tools, claim in [*mined.details, *checks]:
        own = next((step.tools for step in document.steps if any(does_step(tool, step.tools) for tool in tools)), [])
        quoted = [re.sub(r" ?<\w+>", "", each) for each in re.findall(r"`([^`\n]+)`", claim.text)]
        is_new = (
            claim.text not in written and quoted and not all(each in re.sub(r" ?<\w+>", "", text) for each in quoted)
        )
        # A step's number means nothing in a document that a person has ordered.
        if is_new and (own or not tools):
            found.append(
                (
                    own,
                    claim._replace(
                        text=re.sub(
                            r"\bstep (\d+)", lambda n: code(mined.document.steps[int(n[1]) - 1].tools[0]), claim.text
                        )
                    ),
                )
            )
    return found


def _step_support(step: Step, earlier: list[Step], tally: Tally) -> _Support | None:
    if not step.tools:
        return None
    names = [each.step for each in tally.of(Took)]
    taken = [name for name in names if not name.endswith(REPEAT_SUFFIX) and does_step(name, step.tools)]
    if any(other.tools == step.tools for other in earlier):
        taken = [name + REPEAT_SUFFIX for name in taken if name + REPEAT_SUFFIX in names] or taken
    support = _Support([Took(name).key for name in taken])
    if len(taken) <= 1:
        support.runs = sum(tally.count(Took(name)) for name in taken)
    elif set(taken) == {name for name in names if canonical_step(name) == canonical_step(taken[0])}:
        support.runs = tally.count(TookOneOf(canonical_step(taken[0])))
    return support


def _claim_support(claim: list[str], tallies: dict[str, Tally]) -> _Support:
    key, among = claim
    tally = tallies[among]
    if isinstance(fact := fact_in(key), Lacked):
        return _Support([fact.lacked], among, max(tally.runs - tally.counts.get(fact.lacked, 0), 0), is_of_a_lack=True)
    return _Support([key], among, min(tally.counts.get(key, 0), tally.runs))


def _read_runs(procedure: Procedure, supports: list[_Support], links: int) -> None:
    """Find links, and count what the tally cannot: runs that took any of several unrelated steps."""
    uncounted = [support for support in supports if support.runs is None]
    for support in uncounted:
        support.runs = 0
    counted = Evidence.objects.filter(procedure=procedure, counts=True)
    counted = counted.order_by("-run__started_at", "-run_id", "-succeeded", "first_call", "kind")
    rows = counted.values_list(SESSION, "run__run_id", "succeeded", "facts")
    rows = rows if uncounted else rows[: links * _EPISODES_PER_LINK]
    seen = set()
    for session, run_id, succeeded, facts in rows.iterator(chunk_size=100):
        if session in seen:  # A run counts once, with its copies, by its first success at this workflow.
            continue
        seen.add(session)
        for support in supports:
            if (call := support.call_in(succeeded, facts)) is None:
                continue
            if any(support is other for other in uncounted):
                support.runs = (support.runs or 0) + 1
            if len(support.links) < links:
                support.links.append({"run": run_id, "call": call})
        if not uncounted and all(len(support.links) >= min(links, support.runs or 0) for support in supports):
            break


def _shown(support: _Support | None, tallies: dict[str, Tally]) -> dict[str, Any]:
    if support is None:
        return {"runs": None, "of": None, "summary": "", "links": []}
    total = tallies[support.among].runs
    summary = f"in {support.runs} of {total} {'failed ' * (support.among == 'failed')}run{'s' * (total != 1)}"
    return {"runs": support.runs, "of": total, "summary": summary, "links": support.links}

"""What a curator reads of a procedure's latest rehearsal."""

from datetime import datetime

from pydantic import BaseModel, Field

from orgchart.actor import Actor
from procedures_app.core.rehearsal.counts import Counts, Judged, count, is_unneeded, sentence
from procedures_app.core.rehearsal.judging import Verdict
from procedures_app.core.transcripts.fingerprint import digest
from procedures_app.models import Procedure, RehearsedMoment


class Answer(BaseModel):
    verdict: Verdict
    call: str


class MomentResult(BaseModel):
    run: str
    call: int = Field(description="The run's own next call, counted from 0.")
    failed: bool = Field(description="Whether that call failed.")
    line: str = Field(description="The pitfall that speaks of the failure, if the draft still has it.")
    without_draft: Answer
    with_draft: Answer


class RehearsalResult(Counts):
    revision: int
    is_current: bool = Field(description="The draft is still at that revision.")
    writer: str
    started_at: datetime
    summary: str
    unneeded: list[str] = Field(description="The draft's pitfalls that the model did not need.")
    moments: list[MomentResult] = Field(description="Empty for a role from which runs are withheld.")


def latest_rehearsal(actor: Actor, procedure: Procedure) -> RehearsalResult | None:
    """Return the latest finished rehearsal, counting only the moments whose runs' contents are still held."""
    actor.require("curate")
    stored = RehearsedMoment.objects.filter(rehearsal__procedure=procedure, rehearsal__is_finished=True)
    rows = list(stored.select_related("rehearsal", "content__run").defer("content__text", "content__request"))
    if not any(each.line for each in rows):
        return None
    rehearsal, lines = rows[0].rehearsal, {digest(line): line for line in procedure.draft.pitfalls}
    judged = [Judged(each.line, each.answers["without"]["verdict"], each.answers["with"]["verdict"]) for each in rows]
    counts = count(judged)
    summary = sentence(counts, rehearsal.writer)
    if rehearsal.revision != procedure.revision:
        summary += f" That was revision {rehearsal.revision}, and the draft has changed since."
    return RehearsalResult(
        **counts.model_dump(),
        revision=rehearsal.revision,
        is_current=rehearsal.revision == procedure.revision,
        writer=rehearsal.writer,
        started_at=rehearsal.started_at,
        summary=summary,
        unneeded=[line for key, line in lines.items() if is_unneeded(key, judged)],
        moments=[_result(each, lines) for each in rows] if actor.reads_runs else [],
    )


def _result(moment: RehearsedMoment, lines: dict[str, str]) -> MomentResult:
    return MomentResult(
        run=moment.content.run.run_id,
        call=moment.call,
        failed=bool(moment.line),
        line=lines.get(moment.line, ""),
        without_draft=moment.answers["without"],
        with_draft=moment.answers["with"],
    )
